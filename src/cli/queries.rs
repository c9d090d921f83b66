//! The commands that show things: `inspect`, `render`, `eval` and `rules`.

use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Invocation, Status};
use crate::engine::Target;
use crate::payload::view::Sensitive;
use crate::report::{OutputFormat, inspect, json_text, printable, printable_lines};
use crate::rules;
use crate::source::Problem;

pub fn sensitivity(shows: bool) -> Sensitive {
    if shows { Sensitive::Shown } else { Sensitive::Masked }
}

pub fn inspect(invocation: &Invocation, paths: &[PathBuf]) -> Status {
    let render = match invocation.format() {
        OutputFormat::Default => inspect::as_table,
        OutputFormat::Json => inspect::as_json,
        _ => return invocation.fail(Problem::new("inspect has the formats default and json")),
    };
    invocation.in_session(invocation.request(paths), |session| {
        let analysis = invocation.console.with_progress(&session.progress, || session.scan());
        let status = if analysis.problems.is_empty() { Status::Clean } else { Status::Failed };
        invocation.console.show(&render(&invocation.report(session.sources(), &analysis)), status)
    })
}

pub fn render(invocation: &Invocation, target: &Target) -> Status {
    let console = &invocation.console;
    invocation.in_session(invocation.request(&[]), |session| match session.render(target) {
        Err(problems) => console.fail(invocation.format(), session.sources(), problems),
        Ok(rendering) => {
            rendering.remarks.iter().for_each(|remark| console.remark(&format!("{}.\n", printable(remark))));
            // A pipe gets the exact bytes.
            if std::io::stdout().is_terminal() {
                return console
                    .print(printable_lines(&String::from_utf8_lossy(&rendering.bytes)).as_bytes(), Status::Clean);
            }
            console.print(&rendering.bytes, Status::Clean)
        }
    })
}

pub fn eval(invocation: &Invocation, expression: &str, shows_sensitive: bool) -> Status {
    invocation.in_session(invocation.request(&[]), |session| {
        match session.evaluate(&invocation.working_directory, expression, sensitivity(shows_sensitive)) {
            Ok(json) => invocation.console.print((json_text(&json) + "\n").as_bytes(), Status::Clean),
            Err(problems) => invocation.console.fail(invocation.format(), session.sources(), problems),
        }
    })
}

pub fn rules(invocation: &Invocation) -> Status {
    let rules = rules::ALL.iter().map(|rule| &rule.info);
    let text = if invocation.format() == OutputFormat::Json {
        let entry = |rule: &crate::finding::RuleInfo| json!({ "name": rule.name, "severity": rule.severity.spelled(["error", "warning", "info"]), "summary": rule.summary() });
        json!({ "rules": rules.map(entry).collect::<Value>() }).to_string() + "\n"
    } else {
        rules
            .map(|rule| format!("{:<27} {:<8} {}\n", rule.name, rule.severity.title().to_lowercase(), rule.summary()))
            .collect()
    };
    invocation.console.print(text.as_bytes(), Status::Clean)
}
