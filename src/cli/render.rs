//! The `render` command, which picks one payload by its address and prints it.

use std::io::IsTerminal;

use super::console::Console;
use super::{Invocation, Status};
use crate::engine::{ListedSink, RenderForm, Rendering, Session, WorkUnit};
use crate::payload::view::Sensitive;
use crate::plan::address::is_instance_of;
use crate::report::{printable, printable_lines};
use crate::source::Problem;
use crate::wording::listed;

pub struct RenderTarget<'a> {
    pub address: &'a str,
    pub attribute: Option<&'a str>,
}

pub fn run(
    invocation: &Invocation,
    target: &RenderTarget,
    form: RenderForm,
    sensitive: Sensitive,
) -> Result<Status, Problem> {
    let console = &invocation.console;
    invocation.in_session(invocation.request(&[])?, |session| {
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
        if at_address(&sinks, target.address).is_empty() {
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

/// The one sink that a target means, or a message that lists what it could mean.
fn choose<'a, 's>(
    invocation: &Invocation,
    session: &Session,
    sinks: &'a [ListedSink<'s>],
    target: &RenderTarget,
) -> Result<&'a ListedSink<'s>, String> {
    let address = target.address;
    if sinks.is_empty() {
        return Err(format!(
            "there is no payload at {address}, nor any other here"
        ));
    }
    let is_here = |sink: &ListedSink| sink.folder == invocation.working_directory;
    let list = |sinks: &[&ListedSink]| {
        let mut lines = String::new();
        for sink in sinks {
            lines += &format!("\n  {}  {}", sink.address(), sink.attribute());
            if let Some(name) = sink.environment() {
                lines += &format!("  (environment {name})");
            }
            if !is_here(sink) {
                lines += &format!("  (in {})", session.sources().name(&sink.folder));
            }
        }
        lines
    };

    let mut candidates = at_address(sinks, address);
    if candidates.is_empty() {
        let others: Vec<&ListedSink> = sinks.iter().filter(|sink| !sink.is_minor()).collect();
        return Err(format!(
            "there is no payload at {address}. These exist:{}",
            list(&others)
        ));
    }
    prefer(&mut candidates, is_here);
    prefer(&mut candidates, |sink| sink.environment().is_some());
    if let Some(name) = target.attribute {
        if !candidates
            .iter()
            .any(|sink| is_named(sink.attribute(), name))
        {
            return Err(format!(
                "{address} has no payload in {name}. It has:{}",
                list(&candidates)
            ));
        }
        candidates.retain(|sink| is_named(sink.attribute(), name));
    } else {
        prefer(&mut candidates, |sink| sink.is_catalogued());
        prefer(&mut candidates, |sink| {
            sink.is_payload() && !sink.is_minor()
        });
    }
    if let [only] = candidates[..] {
        return Ok(only);
    }
    let advice = if candidates.iter().any(|sink| sink.environment().is_some()) {
        "Pick one by its key, with --environment, with --attribute or with --chdir"
    } else {
        "Pick one by its key, with --attribute or with --chdir"
    };
    Err(format!(
        "{address} names several payloads. {advice}:{}",
        list(&candidates)
    ))
}

fn at_address<'a, 's>(sinks: &'a [ListedSink<'s>], address: &str) -> Vec<&'a ListedSink<'s>> {
    let exact: Vec<_> = sinks
        .iter()
        .filter(|sink| sink.address() == address)
        .collect();
    if !exact.is_empty() {
        return exact;
    }
    // Instances that do not differ are listed once, without their keys.
    let fits = |sink: &&ListedSink| {
        is_instance_of(address, sink.address()) || is_instance_of(sink.address(), address)
    };
    sinks.iter().filter(fits).collect()
}

/// Keeps only the preferred candidates, if there are any.
fn prefer(candidates: &mut Vec<&ListedSink>, is_preferred: impl Fn(&ListedSink) -> bool) {
    if candidates.iter().any(|sink| is_preferred(sink)) {
        candidates.retain(|sink| is_preferred(sink));
    }
}

/// Whether `name` is an attribute's whole path, or the last name or key in it.
fn is_named(attribute: &str, name: &str) -> bool {
    let last = attribute
        .rsplit(['[', '.', ' '])
        .next()
        .unwrap_or(attribute);
    attribute == name || last.replace([']', '"'], "") == name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_named_whole_or_by_its_last_step() {
        let cases = [
            ("os_profile.custom_data", "os_profile.custom_data", true),
            ("os_profile.custom_data", "custom_data", true),
            ("os_profile.custom_data", "os_profile", false),
            (r#"metadata["user-data"]"#, "user-data", true),
            ("user_data_base64", "user_data", false),
        ];
        for (attribute, name, expected) in cases {
            assert_eq!(
                is_named(attribute, name),
                expected,
                "{name} for {attribute}"
            );
        }
    }
}
