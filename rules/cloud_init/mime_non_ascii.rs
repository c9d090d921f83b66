//! cloud-init parses an archive as text, and gets each part's bytes back through Python's
//! `raw-unicode-escape`. That turns U+0080 to U+00FF into bytes that are not UTF-8, and anything
//! higher into `\uXXXX`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Document, Node, is_hole};
use crate::finding::Severity;
use crate::payload::{BootPayload, Format, Part};
use crate::script::{
    self,
    shell::{self, PrintedText, Region, ShellTree},
};
use crate::source::Span;
use crate::yaml::{self, ScalarStyle};

const REMEDY: &str = "Replace it with ASCII, or put the text in a write_files entry with `encoding: b64` and base64encode()";

/// A character's range in a document, and whether it is only ever shown to a reader.
type Escaped = (Range<usize>, bool);

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for part in payload.cloud_init_parts() {
        let is_unencoded = part
            .envelope
            .as_ref()
            .is_some_and(|envelope| !envelope.is_base64);
        if is_unencoded && !part.document.text.is_ascii() {
            found.extend(diagnose(context, part));
        }
    }
    found
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let latin = non_ascii(document)
        .find(|range| document.text[range.clone()].starts_with(|c| c <= '\u{ff}'));
    if let Some(latin) = latin {
        let outcome = match part.format {
            Format::CloudConfig => "drops the whole part",
            Format::Script => "fails to write the script",
            _ => return None,
        };
        return at_character(context, document, latin, outcome);
    }
    let escaped = match part.format {
        Format::CloudConfig => escaped_in_cloud_config(part),
        Format::Script => escaped_in_script(document),
        _ => return None,
    };
    let (first, _) = escaped.first()?;
    let Some((harmful, _)) = escaped.iter().find(|(_, is_only_shown)| !is_only_shown) else {
        let outcome = "turns it into an escape, which is unlikely to do harm here";
        let diagnosis = at_character(context, document, first.clone(), outcome)?;
        return Some(diagnosis.at_most(Severity::Notice));
    };
    let outcome = "turns it into an escape, as plain text";
    let diagnosis = at_character(context, document, harmful.clone(), outcome)?;
    Some(if harmful == first {
        diagnosis
    } else {
        diagnosis.moved()
    })
}

fn at_character(
    context: &RuleContext,
    document: &Document,
    range: Range<usize>,
    outcome: &str,
) -> Option<Diagnosis> {
    let character = document.slice(range.clone()).as_str()?.chars().next()?;
    let shown = if document.is_secret(range.clone()) {
        "a character outside ASCII".to_owned()
    } else {
        format!("U+{:04X}", u32::from(character))
    };
    let fact = format!(
        "a MIME part of {} holds {shown}, and cloud-init {outcome}",
        context.name
    );
    Some(Diagnosis::new(fact, REMEDY).in_document(document, range))
}

fn non_ascii(document: &Document) -> impl Iterator<Item = Range<usize>> {
    let characters = document
        .text
        .char_indices()
        .filter(|(_, c)| !c.is_ascii() && !is_hole(*c));
    characters.map(|(at, character)| at..at + character.len_utf8())
}

/// The characters outside ASCII, apart from those on lines that start with `#`.
fn outside_comment_lines(document: &Document) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut line = 0..0;
    let mut is_comment = false;
    for character in non_ascii(document) {
        if !line.contains(&character.start) {
            line = document.line(character.start);
            is_comment = document.text[line.clone()].trim_start().starts_with('#');
        }
        if !is_comment {
            found.push(character);
        }
    }
    found
}

fn escaped_in_script(script: &Document) -> Vec<Escaped> {
    let characters = outside_comment_lines(script).into_iter();
    if !script::is_shell(&script.text) {
        // Python and most other languages read the escape in a string as the character.
        return characters.map(|character| (character, true)).collect();
    }
    let tree = ShellTree::of(&script.text);
    let printed = PrintedText::of(&tree);
    characters
        .filter(|character| tree.region_at(character.start) != Region::Comment)
        .map(|character| (character.clone(), printed.holds(character.start)))
        .collect()
}

fn escaped_in_cloud_config(part: &Part) -> Vec<Escaped> {
    let document = &part.document;
    let mut uses = CharacterUses::default();
    if let Some(config) = part.cloud_config() {
        uses.cloud_config(config);
    }
    let mut scalars = yaml::parse(&document.text).tokens;
    scalars.retain(|token| token.style.is_some());
    let mut escaped = Vec::new();
    for character in outside_comment_lines(document) {
        let next = scalars.get(scalars.partition_point(|token| token.range.end <= character.start));
        let Some(scalar) = next.filter(|token| token.range.contains(&character.start)) else {
            continue;
        };
        // Between double quotes, YAML turns the escape back into the character.
        if scalar.style != Some(ScalarStyle::DoubleQuoted) {
            let is_only_shown = uses.is_only_shown(document.span(character.clone()));
            escaped.push((character, is_only_shown));
        }
    }
    escaped
}

/// What a cloud-config does with its characters, each of which is known by its place in the source.
#[derive(Default)]
struct CharacterUses {
    is_only_shown: HashMap<Span, bool>,
    /// An alias is the same node again.
    visited: HashSet<*const Node>,
}

impl CharacterUses {
    fn is_only_shown(&self, span: Option<Span>) -> bool {
        span.is_some_and(|span| self.is_only_shown.get(&span) == Some(&true))
    }

    fn cloud_config(&mut self, config: &Node) {
        let farewell = config
            .get("power_state")
            .and_then(|state| state.get("message"));
        for message in config.get("final_message").into_iter().chain(farewell) {
            self.text(message, true);
        }
        for command in config.items_of("runcmd").chain(config.items_of("bootcmd")) {
            self.command(command);
        }
        for file in config.items_of("write_files") {
            self.file(file);
        }
        self.text(config, false);
    }

    fn command(&mut self, command: &Node) {
        let words: Vec<&Node> = command.items().collect();
        match words[..] {
            [] => self.script(command),
            [_, option, script] if option.text() == Some("-c") => self.script(script),
            [program, ..] => self.text(command, program.text().is_some_and(shell::is_printer)),
        }
    }

    fn file(&mut self, file: &Node) {
        let Some(content) = file.get("content") else {
            return;
        };
        let path = file.get("path").and_then(Node::text).unwrap_or_default();
        if path.ends_with(".sh") || content.text().is_some_and(|text| text.starts_with("#!")) {
            self.script(content);
        } else if shell::is_file_for_readers(path) {
            self.text(content, true);
        } else if let Some(text) = content.content() {
            let remarks = remarks(&text.text);
            self.record(content, |at| {
                let next = remarks.get(remarks.partition_point(|remark| remark.end <= at));
                next.is_some_and(|remark| remark.contains(&at))
            });
        }
    }

    fn script(&mut self, node: &Node) {
        let Some(script) = node.content().filter(|script| !script.text.is_ascii()) else {
            return;
        };
        let acted_on: HashSet<usize> = escaped_in_script(script)
            .into_iter()
            .filter(|(_, is_only_shown)| !is_only_shown)
            .map(|(character, _)| character.start)
            .collect();
        self.record(node, |at| !acted_on.contains(&at));
    }

    /// A node and all that it holds, apart from what is recorded already.
    fn text(&mut self, node: &Node, is_only_shown: bool) {
        if self.record(node, |_| is_only_shown) {
            for child in node.children() {
                self.text(child, is_only_shown);
            }
        }
    }

    /// Says whether the node is new.
    fn record(&mut self, node: &Node, is_only_shown: impl Fn(usize) -> bool) -> bool {
        if !self.visited.insert(node) {
            return false;
        }
        if let Some(content) = node.content() {
            for character in non_ascii(content) {
                if let Some(span) = content.span(character.clone()) {
                    *self.is_only_shown.entry(span).or_insert(true) &=
                        is_only_shown(character.start);
                }
            }
        }
        true
    }
}

/// The comments in a file of any kind, and a systemd unit's title.
fn remarks(file: &str) -> Vec<Range<usize>> {
    const MARKS: [&str; 7] = ["#", ";", "//", "/*", "-- ", "<!--", "Description="];
    let mut remarks = Vec::new();
    let mut start = 0;
    for line in file.split_inclusive('\n') {
        let end = start + line.len();
        if MARKS.iter().any(|mark| line.trim_start().starts_with(mark)) {
            remarks.push(start..end);
        } else if let Some(at) = line.find(" # ") {
            remarks.push(start + at..end);
        }
        start = end;
    }
    remarks
}
