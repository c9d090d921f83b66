//! Reads scripts for bash and the POSIX shells.

use shuck_parser::parser::Parser;

use super::{Script, ScriptFault};
use crate::document::has_hole;

/// What came of parsing a script.
pub struct ShellReading {
    pub syntax_faults: Vec<ScriptFault>,
}

pub(super) fn read(script: &Script) -> ShellReading {
    let document = &script.document;
    let mut syntax_faults = Vec::new();
    if let Some(first) = Parser::new(&document.text).parse().diagnostics.first()
        && first.message == "expected 'fi'"
        && !has_hole(&document.text)
        && !script.has_gaps
    {
        let range = document.line(first.span.start.offset());
        let problem = "has an `if` with no `fi`, so the shell stops there";
        syntax_faults.push(ScriptFault::new(range, problem, "Add `fi`"));
    }
    ShellReading { syntax_faults }
}
