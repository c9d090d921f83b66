//! Answers questions about one value: `render` and `eval`.

use std::path::{Path, PathBuf};

use super::sites::{self, Site};
use super::{Analysis, Session};
use crate::eval::{Env, Evaluator, ScopeId, Trace};
use crate::guard::guarded;
use crate::limits;
use crate::payload::view::{self, Sensitive};
use crate::payload::{Innermost, Size};
use crate::source::Problem;
use crate::syntax::{self, TextLocation};
use crate::value::{Cause, Kind, Value};

pub struct Target<'a> {
    pub address: &'a str,
    pub attribute: Option<&'a str>,
    /// The attribute's own value, with its layers on.
    pub is_raw: bool,
    pub sensitive: Sensitive,
}

pub struct Rendering {
    pub bytes: Vec<u8>,
    /// What the user should know about them.
    pub remarks: Vec<String>,
}

impl Session<'_> {
    pub fn render(&self, target: &Target) -> Result<Rendering, Vec<Problem>> {
        let discovery = self.discover();
        let mut outside = Analysis::default();
        let mut sites: Vec<(PathBuf, Site)> = self.crossplane_sites(&discovery, &mut outside);
        for root in discovery.modules.iter().filter(|root| self.may_hold(root, &self.sink_types, true)) {
            let (found, trace) =
                sites::collect(self, &mut Evaluator::new(&self.workspace, self.workspace.module(root)));
            outside.merge(&trace, "a block");
            sites.extend(found.into_iter().map(|site| (root.clone(), site)));
        }
        sites.retain(|(_, site)| site.variants(limits::VARIANTS).0.iter().any(|variant| !variant.value.is_null()));
        sites.retain(|(_, site)| {
            !matches!(site.sink.kind, crate::catalog::Kind::HarvesterKeys)
                && (site.sink.kind != crate::catalog::Kind::Total || !site.listed_only_if_large)
        });
        let site = self.choose(&sites, target).map_err(|problem| [outside.problems, vec![problem]].concat())?;
        guarded(site.span, || self.show(site, target)).map_err(|problem| vec![problem])?
    }

    fn choose<'a, 'w>(&self, sites: &'a [(PathBuf, Site<'w>)], target: &Target) -> Result<&'a Site<'w>, Problem> {
        let mut chosen: Vec<&(PathBuf, Site)> =
            sites.iter().filter(|(_, site)| site.address == target.address).collect();
        if chosen.is_empty() {
            // Instances that do not differ are listed once, without their keys.
            chosen.extend(sites.iter().filter(|(_, site)| {
                is_instance_of(target.address, &site.address) || is_instance_of(&site.address, target.address)
            }));
        }
        let mut narrow = |keep: &dyn Fn(&(PathBuf, Site)) -> bool| {
            if chosen.iter().any(|candidate| keep(candidate)) {
                chosen.retain(|candidate| keep(candidate));
            }
        };
        narrow(&|(root, _)| self.folders.contains(root));
        let is_named = |site: &Site, name: &str| {
            site.attribute == name
                || site.attribute.replace(['[', '.'], " ").replace([']', '"'], "").rsplit(' ').next() == Some(name)
        };
        match target.attribute {
            Some(name) => narrow(&|(_, site)| is_named(site, name)),
            None => narrow(&|(_, site)| site.sink.kind == crate::catalog::Kind::Payload && !site.listed_only_if_large),
        }
        let (headline, listed) = match (chosen.as_slice(), target.attribute) {
            ([], _) if sites.is_empty() => {
                return Err(Problem::new(format!("there is no payload at {}, nor any other here", target.address)));
            }
            ([], _) => (
                format!("there is no payload at {}. These exist", target.address),
                sites.iter().filter(|(_, site)| !site.listed_only_if_large).collect(),
            ),
            ([(_, site), ..], Some(name)) if !is_named(site, name) => {
                (format!("{} has no payload in {name}. It has", target.address), chosen)
            }
            ([(_, site)], _) => return Ok(site),
            _ => (
                format!(
                    "{} names several payloads. Pick one by its key, with --attribute or with --chdir",
                    target.address
                ),
                chosen,
            ),
        };
        let line = |(root, site): &&(PathBuf, Site)| {
            let place = if self.folders.contains(root) {
                String::new()
            } else {
                format!("  (in {})", self.sources().name(root))
            };
            format!("\n  {}  {}{place}", site.address, site.attribute)
        };
        Err(Problem::new(format!("{headline}:{}", listed.iter().map(line).collect::<String>())))
    }

    fn show(&self, site: &Site, target: &Target) -> Result<Rendering, Vec<Problem>> {
        stopped(&site.trace, &site.name())?;
        let (variants, _) = site.variants(limits::VARIANTS);
        let size = |value: &Value| value.to_text().ok().map(|text| Size::of(&text).min);
        let variant =
            variants.iter().rev().filter(|variant| !variant.value.is_null()).max_by_key(|variant| size(&variant.value));
        let variant = variant.ok_or_else(|| vec![Problem::new(format!("{} is null", site.name()))])?;
        let text = variant.value.to_text().map_err(|fault| vec![failure(&fault, &site.name())])?;
        let conditions: Vec<&str> = variant.conditions.iter().map(|(guard, side)| guard.describe(*side)).collect();
        let remarks = (!conditions.is_empty()).then(|| {
            format!("This is the largest of {} variants: {}", variants.len(), crate::wording::listed(&conditions, 8))
        });
        let name = site.name();
        let subject = self.subject(site, &name, variant, None);
        let bytes = match subject.layers().filter(|_| !target.is_raw).map(|peeled| &peeled.body) {
            None => view::show(&text, target.sensitive).text.into(),
            Some(Innermost::Text(inner)) => view::show(inner, target.sensitive).text.into(),
            Some(Innermost::Binary(bytes, origin)) => view::show_binary(bytes, origin.secrecy, target.sensitive),
            Some(Innermost::Unread(limit)) => {
                return Err(vec![Problem::at(site.span, "Limit reached", format!("{name} passes {limit}"))]);
            }
        };
        Ok(Rendering { bytes, remarks: remarks.into_iter().collect() })
    }

    /// The value of an expression in the root module, as JSON.
    pub fn evaluate(&self, root: &Path, expression: &str, sensitive: Sensitive) -> Result<String, Vec<Problem>> {
        let source = self.sources().register_argument("expression", expression);
        let expr = syntax::parse_expression(source.text(), TextLocation::Verbatim(source.span()))
            .map_err(|problem| vec![problem])?;
        let mut evaluator = Evaluator::new(&self.workspace, self.workspace.module(root));
        let evaluate = || {
            evaluator.traced(|evaluator| {
                evaluator
                    .eval(&expr, &Env::of(ScopeId::ROOT))
                    .and_then(|value| evaluator.with_outputs(value, expr.span))
            })
        };
        let (result, mut trace) = guarded(source.span(), evaluate).map_err(|problem| vec![problem])?;
        trace.problems.extend_from_slice(&self.workspace.module(root).unreadable);
        stopped(&trace, "the expression")?;
        let value = result.map_err(|fault| vec![failure(&fault, "the expression")])?;
        if let Some(hole) = value.holes().iter().find(|hole| hole.cause != Cause::Toolchain) {
            return Err(vec![Problem::new(format!("the value is not known: {}", hole.reason()))]);
        }
        as_json(&value, sensitive).ok_or_else(|| {
            vec![Problem::new(format!(
                "the value is not known: {}",
                value.holes().first().map_or_else(|| "JSON has no infinity".to_owned(), |hole| hole.reason())
            ))]
        })
    }
}

/// Whether `specific` is `general` with more instance keys.
fn is_instance_of(specific: &str, general: &str) -> bool {
    let (mut specific, mut general) = (specific, general);
    loop {
        let shared = specific.chars().zip(general.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        (specific, general) = (&specific[shared..], &general[shared..]);
        let key_end = if specific.starts_with("[\"") {
            specific.find("\"]").map(|at| at + 2)
        } else {
            specific.find(']').map(|at| at + 1)
        };
        match key_end.filter(|_| specific.starts_with('[')) {
            Some(end) => specific = &specific[end..],
            None => return specific.is_empty() && general.is_empty(),
        }
    }
}

fn stopped(trace: &Trace, what: &str) -> Result<(), Vec<Problem>> {
    let mut analysis = Analysis::default();
    analysis.merge(trace, what);
    if analysis.problems.is_empty() { Ok(()) } else { Err(analysis.problems) }
}

fn failure(fault: &crate::value::EvalError, what: &str) -> Problem {
    Problem {
        kind: crate::source::ProblemKind::EvaluationFailed,
        message: format!("{what} cannot be computed: {fault}"),
        span: fault.span(),
    }
}

/// Written here because numbers may have more digits than a JSON library keeps.
fn as_json(value: &Value, sensitive: Sensitive) -> Option<String> {
    let string = |text: &str| serde_json::Value::from(text).to_string();
    if let Some(mask) =
        sensitive.mask(value.origin.secrecy).filter(|_| value.as_text().is_none_or(|text| text.is_empty()))
    {
        return Some(string(&format!("«{mask}»")));
    }
    Some(match &value.kind {
        Kind::Null(_) => "null".to_owned(),
        Kind::Bool(value) => value.to_string(),
        Kind::Number(number) => number.ratio().map(|_| number.to_string())?,
        Kind::Text(text) => {
            let mut has_hole = false;
            text.for_each_leaf(&mut |piece| has_hole |= !piece.summary().is_known);
            (!has_hole).then(|| string(&view::show(text, sensitive).text))?
        }
        Kind::Sequence(list) => format!(
            "[{}]",
            list.items.iter().map(|item| as_json(item, sensitive)).collect::<Option<Vec<_>>>()?.join(",")
        ),
        Kind::Mapping(map) => {
            let entries =
                map.entries.iter().map(|(key, item)| Some(format!("{}:{}", string(key), as_json(item, sensitive)?)));
            format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(","))
        }
        Kind::Unknown(_) | Kind::Choice(_) | Kind::Failed(_) => return None,
    })
}
