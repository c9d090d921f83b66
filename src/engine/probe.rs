//! What an editor asks of one file: what its callers give it, and which files it names.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use super::passes::Pass;
use super::{Rendering, Session, WorkUnit};
use crate::eval::{Evaluator, TemplateUse, function_names};
use crate::guard::guarded;
use crate::limits;
use crate::payload::view::{self, Sensitive};
use crate::payload::{Size, value_view};
use crate::source::{SourceFile, Span};
use crate::syntax::{self, Expr, ExprKind, Loop, TemplateCursor, TextLocation};
use crate::value::{Assumptions, Text, Value};

/// One call that renders the probed file, with one set of variables.
pub struct ProbedCall<'a, 's> {
    evaluator: &'a mut Evaluator<'s>,
    used: &'a TemplateUse,
    file: &'a SourceFile,
}

/// A variable or an attribute that can be written at a place.
pub struct VisibleName {
    pub name: String,
    /// Its value, in a few words.
    pub value: String,
}

/// The functions that a template can call, sorted.
pub fn callable_functions() -> Vec<&'static str> {
    /// These are not in the evaluator's tables: they take expressions, or their results are holes.
    const OTHERS: [&str; 6] = ["bcrypt", "can", "plantimestamp", "timestamp", "try", "uuid"];
    let mut names: Vec<&str> = function_names().chain(OTHERS).collect();
    names.sort_unstable();
    names.dedup();
    names
}

impl Session {
    /// Asks each call in a unit that renders `file`, which the session's request must probe.
    pub fn ask_calls<T>(
        &self,
        unit: &WorkUnit,
        file: &SourceFile,
        ask: impl Fn(&mut ProbedCall) -> T,
    ) -> Vec<T> {
        let mut answers = Vec::new();
        // A later pass takes defaults for holes, so it counts only for the calls that it adds.
        let mut asked = HashSet::new();
        for mut pass in self.passes_of(unit) {
            let Some(mut probe) = pass.evaluator.probe.take() else {
                continue;
            };
            probe.uses.retain(|used| !asked.contains(&used.call));
            for used in &probe.uses {
                asked.insert(used.call);
                let mut call = ProbedCall {
                    evaluator: &mut pass.evaluator,
                    used,
                    file,
                };
                answers.extend(guarded(used.call, || ask(&mut call)));
            }
        }
        answers
    }

    /// The files that a unit reads through a path in the probed file, with the place of each path.
    pub fn files_named(&self, unit: &WorkUnit) -> Vec<(Span, PathBuf)> {
        let mut named = Vec::new();
        for pass in self.passes_of(unit) {
            for (place, file) in pass.evaluator.probe.into_iter().flat_map(|it| it.reads) {
                let path = self.sources().file(file).path.clone();
                named.push((self.up_to_first_argument(place), path));
            }
        }
        named
    }

    /// A template's variables lead elsewhere than its path does.
    fn up_to_first_argument(&self, place: Span) -> Span {
        let text = self.sources().text(place);
        if let Ok(expr) = syntax::parse_expression(text, TextLocation::Verbatim(place))
            && let ExprKind::Call(call) = &expr.kind
            && call.name.ends_with("templatefile")
            && let Some(path) = call.arguments.first()
        {
            let end = path.span.end;
            return Span { end, ..place };
        }
        place
    }

    fn passes_of(&self, unit: &WorkUnit) -> Vec<Pass<'_>> {
        let WorkUnit::Root(root, environment) = unit else {
            return Vec::new();
        };
        match self.checker_in(root, environment) {
            Ok(checker) => checker.passes(root).0,
            Err(_) => Vec::new(),
        }
    }
}

impl ProbedCall<'_, '_> {
    pub fn place(&self) -> Span {
        self.used.call
    }

    /// Where the call is given a variable.
    pub fn argument(&self, name: &str) -> Option<Span> {
        let value = self.used.variables.known_entries()?.get(name)?;
        value.key_span(name).or(value.origin.span)
    }

    /// What an expression at the cursor can be, in words. `None` if it does not parse.
    pub fn describe(
        &mut self,
        cursor: &TemplateCursor,
        expression: Range<usize>,
    ) -> Option<Vec<String>> {
        let values = self.values(cursor, expression)?;
        Some(values.iter().flat_map(value_view::describe).collect())
    }

    pub fn variables(&self) -> Vec<VisibleName> {
        names_in(&self.used.variables)
    }

    /// The attributes of a reference at the cursor.
    pub fn attributes(&mut self, cursor: &TemplateCursor, of: Range<usize>) -> Vec<VisibleName> {
        let values = self.values(cursor, of).unwrap_or_default();
        let sides = values.iter().flat_map(Value::sides);
        sides.flat_map(|(_, side)| names_in(&side)).collect()
    }

    /// The largest variant of the whole template, masked, or why it cannot be rendered.
    pub fn render(&mut self) -> Result<Rendering, String> {
        let template = self.evaluator.workspace.template(self.file).as_ref();
        let template = template.map_err(|problem| problem.message.clone())?;
        let value = self
            .evaluate(&[], template)
            .pop()
            .unwrap_or_else(Value::null);
        let variants = value.variants(&Assumptions::default(), limits::VARIANTS);
        let mut largest = Err("it has no value".to_owned());
        for (conditions, variant) in &variants.each {
            match (variant.to_text(), &largest) {
                (Ok(text), Ok((longest, _))) if length(&text) <= length(longest) => {}
                (Ok(text), _) => largest = Ok((text, conditions)),
                (Err(error), Err(_)) => largest = Err(error.to_string()),
                (Err(_), Ok(_)) => {}
            }
        }
        let (text, conditions) = largest?;
        let conditions = conditions.iter();
        Ok(Rendering {
            bytes: view::show(&text, Sensitive::Masked).text.into(),
            variants: variants.each.len(),
            size: Some((Size::of(&text), "bytes")),
            limit: None,
            conditions: conditions
                .map(|(guard, side)| guard.describe(*side).to_owned())
                .collect(),
        })
    }

    fn values(&mut self, cursor: &TemplateCursor, expression: Range<usize>) -> Option<Vec<Value>> {
        let text = self.file.text();
        let expr = self.parse(expression)?;
        // Only the loops that it depends on, so that it has a value where another has no rounds.
        let mut needed: HashSet<String> = names_used_by(&expr).collect();
        let mut loops = Vec::new();
        for written in cursor.loops.iter().rev() {
            let key = written.key.clone().map(|key| &text[key]);
            let value = &text[written.value.clone()];
            let declares_key = key.is_some_and(|key| needed.remove(key));
            if !needed.remove(value) && !declares_key {
                continue;
            }
            let collection = self.parse(written.collection.clone())?;
            needed.extend(names_used_by(&collection));
            loops.push(Loop {
                key: key.map(Into::into),
                value: value.into(),
                collection,
            });
        }
        loops.reverse();
        Some(self.evaluate(&loops, &expr))
    }

    fn evaluate(&mut self, loops: &[Loop], expr: &Expr) -> Vec<Value> {
        let used = self.used;
        let evaluate = |evaluator: &mut Evaluator| evaluator.values_in_template(used, loops, expr);
        self.evaluator.traced(evaluate).0
    }

    fn parse(&self, range: Range<usize>) -> Option<Expr> {
        let location = TextLocation::Verbatim(self.file.span().part(range.clone()));
        syntax::parse_expression(self.file.text().get(range)?, location).ok()
    }
}

fn length(text: &Text) -> u64 {
    text.length().min
}

fn names_used_by(expr: &Expr) -> impl Iterator<Item = String> {
    let names = expr.free_variables().into_iter();
    names.map(|(name, _)| name.to_string())
}

/// The keys of a secret object are secret too.
fn names_in(object: &Value) -> Vec<VisibleName> {
    const MOST_BYTES: usize = 60;
    let mut names = Vec::new();
    if object.own_secrecy().is_secret() {
        return names;
    }
    for (name, value) in object.known_entries().into_iter().flatten() {
        names.push(VisibleName {
            name: name.to_string(),
            value: value_view::brief(value, MOST_BYTES),
        });
    }
    names
}
