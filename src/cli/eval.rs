//! The `eval` command, which prints the value of an expression as JSON.

use std::path::Path;

use super::{Invocation, Status};
use crate::engine::{Session, WorkUnit};
use crate::payload::view::{self, Sensitive};
use crate::report::{OutputFormat, json_text, printable};
use crate::source::Problem;
use crate::value::{Cause, Kind, Text, Value};
use crate::wording::listed;

pub(super) fn run(
    invocation: &Invocation,
    expression: &str,
    sensitive: Sensitive,
) -> Result<Status, Problem> {
    invocation.in_session(invocation.request(&[])?, |session| {
        let json = evaluate_as_json(
            session,
            &invocation.working_directory,
            expression,
            sensitive,
        )
        .inspect_err(|_| suggest_environments(invocation, session))?;
        let line = json_text(&json) + "\n";
        Ok(invocation.console.print(line.as_bytes(), Status::Clean))
    })
}

/// The value that is missing may be in a variable file.
fn suggest_environments(invocation: &Invocation, session: &Session) {
    if session.has_chosen_environment() || invocation.format() != OutputFormat::Default {
        return;
    }
    let mut units = session.discover().0.units();
    let here = invocation.working_directory.as_path();
    if units
        .iter()
        .any(|unit| terragrunt_folder(unit) == Some(here))
    {
        return;
    }
    units.retain(|unit| unit.root() == Some(here) || terragrunt_folder(unit).is_some());
    let names: Vec<&str> = units
        .iter()
        .filter_map(WorkUnit::environment_name)
        .collect();
    if !names.is_empty() {
        let remark = format!(
            "No environment was used. --environment picks one of {}.",
            listed(&names, 10)
        );
        invocation.console.remark(&(printable(&remark) + "\n"));
    }
}

fn terragrunt_folder(unit: &WorkUnit) -> Option<&Path> {
    Some(unit.environment()?.terragrunt_unit()?.folder())
}

/// Fails unless the whole value is known.
pub fn evaluate_as_json(
    session: &Session,
    root: &Path,
    expression: &str,
    sensitive: Sensitive,
) -> Result<String, Vec<Problem>> {
    let value = session.evaluate(root, expression)?;
    let unknown = |reason: &str| vec![Problem::new(format!("the value is not known: {reason}"))];
    let holes = value.holes();
    if let Some(hole) = holes.iter().find(|hole| hole.cause == Cause::Undeclared) {
        let message = format!("the expression cannot be computed: {}", hole.reason());
        return Err(vec![Problem::new(message)]);
    }
    if let Some(hole) = holes.iter().find(|hole| hole.cause != Cause::Toolchain) {
        return Err(unknown(&hole.reason()));
    }
    match (to_json(&value, sensitive), holes.first()) {
        (Some(json), _) => Ok(json),
        (None, Some(hole)) => Err(unknown(&hole.reason())),
        (None, None) => Err(unknown("JSON has no infinity")),
    }
}

/// Written here because numbers may have more digits than a JSON library keeps.
fn to_json(value: &Value, sensitive: Sensitive) -> Option<String> {
    // Text is masked piece by piece, and anything else as a whole.
    let has_pieces = value.as_text().is_some_and(|text| !text.is_empty());
    if !has_pieces && let Some(mask) = sensitive.mask(value.origin.secrecy) {
        return Some(quoted(&format!("«{mask}»")));
    }
    match &value.kind {
        Kind::Null(_) => Some("null".to_owned()),
        Kind::Bool(value) => Some(value.to_string()),
        Kind::Number(number) if number.ratio().is_some() => Some(number.to_string()),
        Kind::Text(text) if is_known(text) => Some(quoted(&view::show(text, sensitive).text)),
        Kind::Sequence(list) => {
            let mut items = Vec::new();
            for item in list.items.iter() {
                items.push(to_json(item, sensitive)?);
            }
            Some(format!("[{}]", items.join(",")))
        }
        Kind::Mapping(map) => {
            let mut members = Vec::new();
            for (key, item) in map.entries.iter() {
                members.push(format!("{}:{}", quoted(key), to_json(item, sensitive)?));
            }
            Some(format!("{{{}}}", members.join(",")))
        }
        Kind::Number(_) | Kind::Text(_) | Kind::Unknown(_) | Kind::Choice(_) | Kind::Failed(_) => {
            None
        }
    }
}

fn is_known(text: &Text) -> bool {
    let mut is_known = true;
    text.for_each_leaf(&mut |piece| is_known &= piece.summary().is_known);
    is_known
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
