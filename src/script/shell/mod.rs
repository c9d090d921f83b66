//! Reads scripts for bash and the POSIX shells. Each public module finds one kind of fault.

pub mod commands;
pub mod dash;
pub mod deadlocks;
pub mod distribution;
pub mod escapes;
mod functions;
mod here_documents;
pub mod interpreter;
mod invocation;
pub mod joined_lines;
mod lower;
pub mod metadata;
mod nested;
mod paragraphs;
mod parse;
mod printing;
pub mod prompts;
mod recall;
mod repair;
mod section;
mod syntax;
mod tree;
mod values;
mod variable_names;
pub mod variables;
mod vocabulary;
mod word;

pub use nested::{is_script_file, with_nested_scripts, written_files};
pub use printing::{PrintedText, is_file_for_readers, is_printer};
#[cfg(any(fuzzing, test))]
pub use recall::assert_sections_agree;
pub use tree::{Region, ShellCommand, ShellTree};
pub use word::ShellWord;

use std::rc::Rc;

use parse::ShellErrorKind;
use repair::Trials;
use syntax::SyntaxInquiry;

use super::{Script, ScriptFault};
use crate::limits::Limit;

/// What came of parsing a script.
#[derive(Default)]
pub struct ShellReading {
    /// As much as could be parsed.
    pub tree: Rc<ShellTree>,
    pub extent: ParsedExtent,
    pub syntax_faults: Vec<ScriptFault>,
    /// The values that break a command. The rest of the script is read as if each were one word.
    pub value_faults: Vec<ScriptFault>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ParsedExtent {
    #[default]
    Whole,
    /// A hole may open or close a block, so some commands are missing or out of their blocks.
    Partial,
    /// The tree may hold text that was not meant as commands.
    Unreliable,
    CutShort(Limit),
}

impl ShellTree {
    /// As much as can be parsed of a text that need not be a whole script.
    pub fn of(text: &str) -> Rc<Self> {
        if parse::limit_reached(text).is_some() {
            return Rc::default();
        }
        recall::parse_or_recall(&parse::without_returns(text), text).tree
    }
}

pub(super) fn read(script: &Script) -> ShellReading {
    let document = &*script.document;
    if let Some(limit) = parse::limit_reached(&document.text) {
        return ShellReading {
            extent: ParsedExtent::CutShort(limit),
            ..ShellReading::default()
        };
    }
    let mut text = parse::without_returns(&document.text);
    let trials = Trials::new(&text);
    let value_faults = values::mask_faulty(script, &mut text, &trials);
    let parsed = repair::excuse(document, &mut text, &trials);
    let mut syntax_faults = Vec::new();
    let extent = match &parsed.error {
        None => {
            syntax_faults = here_documents::faults(document, &parsed.tree);
            ParsedExtent::Whole
        }
        Some(error) if error.kind == ShellErrorKind::PastLimit => {
            ParsedExtent::CutShort(Limit::ScriptDepth)
        }
        // These have syntax that bash lacks.
        Some(_) if matches!(script.shell_name(), Some("ksh" | "zsh")) => ParsedExtent::Unreliable,
        Some(_) if trials.are_spent() => ParsedExtent::CutShort(Limit::ScriptTrials),
        Some(error) => {
            let inquiry = SyntaxInquiry {
                script,
                text: &text,
                error,
                trials: &trials,
            };
            syntax_faults.extend(inquiry.fault());
            if syntax_faults.is_empty() {
                ParsedExtent::Partial
            } else {
                ParsedExtent::Unreliable
            }
        }
    };
    ShellReading {
        tree: parsed.tree,
        extent,
        syntax_faults,
        value_faults,
    }
}
