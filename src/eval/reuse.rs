//! Computes a costly expression once for all the instances and rounds that give it the same inputs.
//!
//! An expression that has been costly is recorded the next time: each reference that leads out of
//! it, in order, with its value. Later evaluations follow those references again, and take the
//! recorded result if every one gives the same. They stop at the first difference, so nothing is
//! read that the expression itself would not read.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::memo::Input;
use super::{Binding, Env, Evaluated, Evaluator};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Access, Expr, ExprKind, Loop, Name, TemplatePart};
use crate::value::Value;

/// Cheaper work is not worth remembering.
const COSTLY_STEPS: u64 = 200;
/// Instances often take turns among a few inputs, such as zones.
const RESULTS_PER_SITE: usize = 4;

/// Code that its place identifies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Expression(Span),
    /// A conditional also converts its result, which no step pays for.
    Conditional(Span),
    /// A `%{ for }`, by its collection.
    Directive(Span),
}

impl Site {
    /// `None` for what is cheap in itself. Also for code that was parsed from computed text, in
    /// which every part has the same span.
    pub(super) fn of(expr: &Expr) -> Option<Self> {
        let part = match &expr.kind {
            ExprKind::Call(call) => call.name_span,
            ExprKind::For(body) => body.head.collection.span,
            ExprKind::Object(items) => items.first()?.0.span,
            ExprKind::Tuple(items) => items.first()?.span,
            ExprKind::Traversal(base, accesses) if accesses.iter().any(is_splat) => base.span,
            ExprKind::Conditional(operands) => {
                return (operands[0].span != expr.span).then_some(Self::Conditional(expr.span));
            }
            _ => return None,
        };
        (part != expr.span).then_some(Self::Expression(expr.span))
    }

    pub(super) fn of_directive(head: &Loop, body: &[TemplatePart]) -> Option<Self> {
        let part = match body.first()? {
            TemplatePart::Literal(_, span) | TemplatePart::Interpolation(_, span) => *span,
            TemplatePart::If(condition, ..) => condition.span,
            TemplatePart::For(inner, _) => inner.collection.span,
        };
        (part != head.collection.span).then_some(Self::Directive(head.collection.span))
    }
}

fn is_splat(access: &Access) -> bool {
    matches!(access, Access::Splat(_))
}

/// The costly sites.
#[derive(Default)]
pub struct Reuse(HashMap<Site, History>);

#[derive(Default)]
struct History {
    /// The latest first.
    results: Vec<Rc<Recorded>>,
    misses_in_a_row: usize,
}

struct Recorded {
    reads: Vec<Read>,
    /// The result in the memo, with the inputs that did not come through `reads`.
    index: usize,
    assumed_success: bool,
}

/// The start of a reference, up to its first index or splat.
struct Read {
    root: Name,
    attributes: Vec<Access>,
    span: Span,
    value: Value,
    /// What reading it depended on. Empty once it is clear that the result does not, as when only
    /// the type of a conditional's other side was needed.
    inputs: Vec<Input>,
}

/// The reads of an evaluation that is under way.
pub struct Recording {
    /// The names that were bound outside the expression.
    outer_bindings: Option<Rc<Binding>>,
    enclosing: Option<Rc<Recording>>,
    paths: RefCell<HashSet<Vec<Name>>>,
    reads: RefCell<Vec<Read>>,
    has_failed_read: Cell<bool>,
}

impl Recording {
    /// Whether a loop inside the expression binds this name.
    fn binds(&self, name: &str, env: &Env) -> bool {
        let outer = self.outer_bindings.as_ref().map(Rc::as_ptr);
        let mut next = env.bindings.as_ref();
        while let Some(binding) = next
            && Some(Rc::as_ptr(binding)) != outer
        {
            if &*binding.name == name {
                return true;
            }
            next = binding.outer.as_ref();
        }
        false
    }
}

impl Evaluator<'_> {
    /// The result of `work`, which evaluates the code at `site` in the environment that it is
    /// given.
    pub(super) fn reusing(
        &mut self,
        site: Option<Site>,
        env: &Env,
        work: impl FnOnce(&mut Self, &Env) -> Evaluated,
    ) -> Evaluated {
        // What Terragrunt's functions give depends on the file that they are called in.
        let Some(site) = site.filter(|_| !self.is_terragrunt(env.scope)) else {
            return work(self, env);
        };
        if !self.reuse.0.contains_key(&site) {
            let before = self.budget.spent();
            let result = work(self, env);
            if is_costly(site, self.budget.spent() - before, &result) {
                self.reuse.0.entry(site).or_default();
            }
            return result;
        }
        let reused = self.earlier_result(site, env);
        let history = self.reuse.0.entry(site).or_default();
        if let Some(result) = reused {
            history.misses_in_a_row = 0;
            return result;
        }
        // A site that keeps differing is recorded less and less often.
        history.misses_in_a_row += 1;
        let misses = history.misses_in_a_row;
        if misses <= RESULTS_PER_SITE || misses.is_power_of_two() {
            self.record(site, env, work)
        } else {
            work(self, env)
        }
    }

    fn earlier_result(&mut self, site: Site, env: &Env) -> Option<Evaluated> {
        for recorded in self.reuse.0.get(&site)?.results.clone() {
            let Some(inputs) = self.read_again(&recorded.reads, env) else {
                continue;
            };
            self.memo.record_all(inputs);
            self.assumed_success |= recorded.assumed_success;
            return Some(self.memo.recall(recorded.index));
        }
        None
    }

    /// What the reads depend on in this environment, unless one of them gives another value.
    fn read_again(&mut self, reads: &[Read], env: &Env) -> Option<Vec<Input>> {
        let mut all_inputs = Vec::new();
        for read in reads {
            self.charge(1);
            self.note_read(&read.root, &read.attributes, read.span, env);
            let (value, inputs) = self.isolated(|evaluator| {
                evaluator.reference(&read.root, &read.attributes, read.span, env)
            });
            if !value.ok()?.is_interchangeable_with(&read.value) {
                return None;
            }
            if !read.inputs.is_empty() {
                all_inputs.extend(inputs);
            }
        }
        Some(all_inputs)
    }

    fn record(
        &mut self,
        site: Site,
        env: &Env,
        work: impl FnOnce(&mut Self, &Env) -> Evaluated,
    ) -> Evaluated {
        let recording = Rc::new(Recording {
            outer_bindings: env.bindings.clone(),
            enclosing: env.recording.clone(),
            paths: RefCell::default(),
            reads: RefCell::default(),
            has_failed_read: Cell::default(),
        });
        let env = Env {
            recording: Some(recording.clone()),
            ..env.clone()
        };
        let fresh_holes = self.fresh_holes;
        let ((result, assumed_success), inputs) = self.isolated(|evaluator| {
            evaluator.assumed_success = false;
            (work(evaluator, &env), evaluator.assumed_success)
        });
        self.assumed_success |= assumed_success;
        self.memo.record_all(inputs.iter().cloned());
        // A fresh hole, from `uuid()` or from a limit, equals no other.
        let is_repeatable = self.fresh_holes == fresh_holes
            && self.exhausted().is_none()
            && !recording.has_failed_read.get();
        if is_repeatable {
            let mut reads = recording.reads.take();
            let own_inputs = divide_inputs(inputs, &mut reads);
            let recorded = Recorded {
                reads,
                index: self.keep(result.clone(), own_inputs),
                assumed_success,
            };
            let results = &mut self.reuse.0.entry(site).or_default().results;
            results.insert(0, Rc::new(recorded));
            results.truncate(RESULTS_PER_SITE);
        }
        result
    }

    /// Adds a reference that is about to be followed to each recording that it leads out of.
    pub(super) fn note_read(&mut self, root: &Name, accesses: &[Access], span: Span, env: &Env) {
        let mut next = env.recording.as_deref();
        while let Some(recording) = next
            && !recording.binds(root, env)
        {
            next = recording.enclosing.as_deref();
            let names = || accesses.iter().map_while(attribute_name).cloned();
            let path = std::iter::once(root.clone()).chain(names()).collect();
            if !recording.paths.borrow_mut().insert(path) {
                continue;
            }
            let attributes: Vec<Access> = names().map(Access::Attribute).collect();
            match self.isolated(|evaluator| evaluator.reference(root, &attributes, span, env)) {
                (Ok(value), inputs) => recording.reads.borrow_mut().push(Read {
                    root: root.clone(),
                    attributes,
                    span,
                    value,
                    inputs,
                }),
                (Err(_), _) => recording.has_failed_read.set(true),
            }
        }
    }
}

fn attribute_name(access: &Access) -> Option<&Name> {
    match access {
        Access::Attribute(name) => Some(name),
        Access::Index(_) | Access::Splat(_) => None,
    }
}

fn is_costly(site: Site, steps: u64, result: &Evaluated) -> bool {
    let unpaid = match (site, result) {
        (Site::Conditional(_), Ok(value)) => value.summary().weight / limits::BYTES_PER_STEP,
        _ => 0,
    };
    steps.saturating_add(unpaid) >= COSTLY_STEPS
}

/// Leaves each read with the inputs of a result that came through it, and returns the others.
fn divide_inputs(mut inputs: Vec<Input>, reads: &mut [Read]) -> Vec<Input> {
    let used: HashSet<&Input> = inputs.iter().collect();
    for read in reads.iter_mut() {
        read.inputs.retain(|input| used.contains(input));
    }
    let of_reads: HashSet<&Input> = reads.iter().flat_map(|read| &read.inputs).collect();
    inputs.retain(|input| !of_reads.contains(input));
    inputs
}
