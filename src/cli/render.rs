//! The `render` command, which picks one payload by its address and prints it.

use std::io::IsTerminal;

use super::choice::{RenderTarget, choose};
use super::console::Console;
use super::{Invocation, Status};
use crate::engine::{ListedSink, RenderForm, Rendering, Session, WorkUnit};
use crate::payload::view::Sensitive;
use crate::report::{printable, printable_lines};
use crate::source::Problem;
use crate::wording::listed;

pub fn run(
    invocation: &Invocation,
    target: &RenderTarget,
    form: RenderForm,
    sensitive: Sensitive,
) -> Result<Status, Problem> {
    let console = &invocation.console;
    invocation.in_session(invocation.request(target.file.as_slice())?, |session| {
        // Without its own settings, an address meant for this folder could match in another.
        if let Some(problem) = session.configuration_error(&invocation.working_directory) {
            return Err(vec![problem.clone()]);
        }
        let (discovery, mut analysis) = session.discover();
        let unsearched = analysis.problems.clone();
        let units = discovery.units();
        let mut list = |units: &[WorkUnit]| {
            let sinks = units
                .iter()
                .flat_map(|unit| session.sinks(unit, &discovery, &mut analysis));
            sinks.collect::<Vec<_>>()
        };
        let mut sinks = Vec::new();
        if !session.has_chosen_environment() {
            sinks = list(&without_environments(session, &units));
        }
        if target.among(&sinks).is_empty() {
            sinks = list(&units);
        }
        let sink = match choose(invocation, session, &sinks, target) {
            Ok(sink) => sink,
            Err(message) => {
                analysis.problems.push(Problem::new(message));
                return Err(analysis.problems);
            }
        };
        let rendering = sink.render(form, sensitive)?;
        for problem in &unsearched {
            remark_unsearched(console, session, problem);
        }
        if !session.has_chosen_environment() {
            remark_environments(console, sink, &units);
        }
        Ok(print(console, &rendering))
    })
}

/// Each module once, as Terraform would take it with no more flags than were given. One that
/// Terragrunt runs has no such form, and stays in its units.
fn without_environments(session: &Session, units: &[WorkUnit]) -> Vec<WorkUnit> {
    let as_it_stands = |unit: &WorkUnit| match unit.root() {
        _ if unit
            .environment()
            .is_some_and(|it| it.terragrunt_unit().is_some()) =>
        {
            unit.clone()
        }
        Some(root) => WorkUnit::Root(root.to_owned(), session.as_it_stands(root)),
        None => unit.clone(),
    };
    let mut units: Vec<WorkUnit> = units.iter().map(as_it_stands).collect();
    units.dedup();
    units
}

fn remark_environments(console: &Console, sink: &ListedSink, units: &[WorkUnit]) {
    let own = units
        .iter()
        .filter(|unit| unit.root() == Some(&sink.folder));
    let names: Vec<&str> = own.filter_map(WorkUnit::environment_name).collect();
    let remark = match sink.environment() {
        Some(name) => format!("This is the payload in environment {name}."),
        None if names.is_empty() => return,
        None => format!(
            "This is the payload without an environment. --environment picks one of {}.",
            listed(&names, 10)
        ),
    };
    console.remark(&(printable(&remark) + "\n"));
}

fn remark_unsearched(console: &Console, session: &Session, problem: &Problem) {
    let file = match problem.span {
        Some(span) => format!("{}: ", session.sources().file(span.file).name),
        None => String::new(),
    };
    let remark = format!("Some modules were not searched: {file}{}", problem.message);
    console.remark(&(printable(&remark) + "\n"));
}

fn print(console: &Console, rendering: &Rendering) -> Status {
    if !rendering.conditions.is_empty() {
        let conditions = printable(&listed(&rendering.conditions, 8));
        console.remark(&format!(
            "This is the largest of {} variants: {conditions}.\n",
            rendering.variants
        ));
    }
    // A pipe gets the exact bytes.
    if !std::io::stdout().is_terminal() {
        return console.print(&rendering.bytes, Status::Clean);
    }
    let text = printable_lines(&String::from_utf8_lossy(&rendering.bytes));
    console.print(text.as_bytes(), Status::Clean)
}
