//! The shell scripts in a payload: whole parts, commands in a cloud-config, and the scripts that it writes.

use std::ops::Range;

use crate::catalog::Guest;
use crate::check::RuleContext;
use crate::payload::shell::is_shell;
use crate::payload::{Document, Format, Part};
use crate::yaml::{Node, NodeKind, Style};

pub struct Script<'a> {
    pub document: &'a Document,
    pub text: &'a str,
    /// Where it stands in the document, perhaps quoted and indented.
    range: Range<usize>,
    /// `text` is that range exactly.
    is_in_place: bool,
}

impl Script<'_> {
    /// The range in the document of what is at `range` in the script.
    pub fn locate(&self, range: Range<usize>) -> Option<Range<usize>> {
        let token = &self.text[range.clone()];
        let start = if self.is_in_place { range.start } else { self.document.text[self.range.clone()].find(token)? };
        Some(self.range.start + start..self.range.start + start + token.len())
    }
}

/// Whether a whole part is run by a shell.
pub fn is_shell_script(context: &RuleContext, part: &Part) -> bool {
    let runs_anything = matches!(context.sink.guest, Guest::Script | Guest::RawScript)
        && matches!(part.format, Format::Undeclared | Format::Hidden);
    (part.format == Format::Script || runs_anything) && !context.is_for_windows() && is_shell(&part.document.text)
}

pub fn all<'a>(context: &'a RuleContext) -> Vec<Script<'a>> {
    let whole = context.parts().iter().filter(|part| is_shell_script(context, part)).map(|part| Script {
        document: &part.document,
        text: &part.document.text,
        range: 0..part.document.text.len(),
        is_in_place: true,
    });
    let mut scripts: Vec<Script> = whole.collect();
    for (part, config) in context.cloud_configs() {
        let commands = ["runcmd", "bootcmd"].into_iter().flat_map(|key| config.items(key)).map(|command| &**command);
        let is_script = |content: &&Node| content.text().is_some_and(|text| text.starts_with("#!") && is_shell(text));
        let files = config.items("write_files").iter().filter_map(|file| file.get("content")).filter(is_script);
        scripts.extend(commands.chain(files).filter_map(|node| in_scalar(&part.document, node)));
    }
    scripts
}

fn in_scalar<'a>(document: &'a Document, node: &'a Node) -> Option<Script<'a>> {
    let NodeKind::Scalar(value, style) = &node.kind else { return None };
    let is_in_place = *style != Style::Quoted;
    Some(Script {
        document,
        text: if is_in_place { &document.text[node.range.clone()] } else { value },
        range: node.range.clone(),
        is_in_place,
    })
}
