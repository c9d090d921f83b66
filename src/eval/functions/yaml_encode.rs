//! `yamlencode`, byte for byte, with each piece of the result still knowing where it came from.

use std::fmt::Write;

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::value::{Charset, Codec, Kind, Origin, Piece, PieceKind, Text, TextBuilder, Value};

pub const FUNCTIONS: &[Function] =
    &[pure("yamlencode", 1..=1, Returns::Text, encode).holes(Holes::Handled).nullable_from(0)];

/// A quoted string is folded at the first space past this column.
const FOLD_COLUMN: usize = 80;
/// A longer key is written as `? key`.
const LONGEST_SIMPLE_KEY: usize = 128;

fn encode(args: &Args) -> Outcome {
    let value = &args.values[0];
    if value.as_items().is_none() && value.as_entries().is_none() && !value.is_known() {
        return Err(Stop::Unknown);
    }
    let mut writer = Writer { out: TextBuilder::default(), syntax: Origin::at(args.span), column: 0 };
    writer.node(value, Context::Root)?;
    writer.end_line();
    // A bare word could be read as running on, so the document gets an end marker.
    if matches!(value.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.write("...\n");
    }
    Ok(writer.out.finish().into())
}

/// What stands before a node on its line, and that line's indent.
#[derive(Clone, Copy)]
enum Context {
    Root,
    /// `key:`
    Key(usize),
    /// `-`, or the `?` or `:` of a long key.
    Marker(usize),
}

struct Writer {
    out: TextBuilder,
    syntax: Origin,
    column: usize,
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.write_from(text, &self.syntax.clone());
    }

    fn write_from(&mut self, text: &str, origin: &Origin) {
        self.out.push_str(text, origin);
        self.advance(text);
    }

    fn advance(&mut self, text: &str) {
        let last_line = text.rsplit(is_break).next().unwrap_or_default();
        self.column = last_line.chars().count() + if last_line.len() == text.len() { self.column } else { 0 };
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.write("\n");
        }
    }

    /// Goes to where an entry starts. The first entry after a marker shares the marker's line.
    fn start_entry(&mut self, indent: usize, shares_line: bool) {
        if !shares_line {
            self.end_line();
        }
        self.write(&" ".repeat(indent.saturating_sub(self.column)));
    }

    fn node(&mut self, value: &Value, context: Context) -> Outcome<()> {
        let (space, inner) = match context {
            Context::Root => ("", 0),
            Context::Key(indent) | Context::Marker(indent) => (" ", indent + 2),
        };
        let follows_marker = matches!(context, Context::Marker(_));
        match &value.kind {
            Kind::Sequence(sequence) if !sequence.items.is_empty() => {
                let indent = if let Context::Key(indent) = context { indent } else { inner };
                for (index, item) in sequence.items.iter().enumerate() {
                    self.start_entry(indent, index == 0 && follows_marker);
                    self.write("-");
                    self.node(item, Context::Marker(indent))?;
                }
            }
            Kind::Mapping(mapping) if !mapping.entries.is_empty() => {
                for (index, (key, item)) in mapping.entries.iter().enumerate() {
                    self.start_entry(inner, index == 0 && follows_marker);
                    // A key has no place of its own, so it is located at its value.
                    let origin = item.origin.clone().without_secrecy().with_secrecy(value.origin.secrecy);
                    self.entry(&Text::computed(key, origin), item, inner)?;
                }
            }
            Kind::Sequence(_) => self.write(&format!("{space}[]")),
            Kind::Mapping(_) => self.write(&format!("{space}{{}}")),
            Kind::Text(text) if text.summary().is_known => {
                self.write(space);
                self.string(text, inner.max(2));
            }
            Kind::Text(text) if text.charset() == Charset::Word => {
                self.write(&format!("{space}\""));
                self.out.append(text);
                self.write("\"");
            }
            Kind::Text(text) => self.unsettled(text.clone(), value),
            Kind::Unknown(hole) => self
                .unsettled(Piece { kind: PieceKind::Hole(hole.clone()), origin: value.origin.clone() }.into(), value),
            Kind::Choice(_) | Kind::Failed(_) => return Err(Stop::Unknown),
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => {
                let plain = value.to_text().ok();
                self.write(space);
                self.write_from(plain.as_ref().and_then(Text::as_str).unwrap_or("null"), &value.origin);
            }
        }
        Ok(())
    }

    /// Writes a node whose quoting and layout depend on a hole.
    fn unsettled(&mut self, text: Text, value: &Value) {
        let origin = value.origin.clone().with_secrecy(value.summary().secrecy);
        let origin = if value.as_text().is_some() { origin.without_secrecy() } else { origin };
        self.out.append(&Text::layer(Codec::YamlNode, text, origin));
        self.column += 1;
    }

    fn entry(&mut self, key: &Text, value: &Value, indent: usize) -> Outcome<()> {
        let name = key.as_str().unwrap_or_default();
        if name.len() <= LONGEST_SIMPLE_KEY && !name.contains(is_break) {
            self.quoted(key, None);
            self.write(":");
            return self.node(value, Context::Key(indent));
        }
        self.write("? ");
        self.string(key, indent + 2);
        self.start_entry(indent, false);
        self.write(":");
        self.node(value, Context::Marker(indent))
    }

    fn string(&mut self, text: &Text, indent: usize) {
        let whole = text.as_str().unwrap_or_default();
        let has_space_before_break = whole.split(is_break).any(|line| line.ends_with(' '));
        if whole.contains('\n') && !has_space_before_break && whole.chars().all(is_printable) {
            self.block(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn block(&mut self, text: &Text, indent: usize) {
        let whole = text.as_str().unwrap_or_default();
        let mut backwards = whole.chars().rev().map(is_break);
        let chomping = match (backwards.next(), backwards.next()) {
            (Some(false), _) => "-",
            (_, Some(false)) => "",
            _ => "+",
        };
        self.write(&format!("|{}{chomping}\n", if whole.starts_with(|c| c == ' ' || is_break(c)) { "2" } else { "" }));
        for run in text.runs() {
            let crate::value::Run::Known(known) = run else { continue };
            let mut start = 0;
            for line in known.as_str().split_inclusive(is_break) {
                if !line.starts_with(is_break) {
                    self.write(&" ".repeat(indent));
                }
                known.copy(start..start + line.len(), &mut self.out);
                self.advance(line);
                start += line.len();
            }
        }
    }

    /// Folds to `indent`, where there is one.
    fn quoted(&mut self, text: &Text, indent: Option<usize>) {
        let whole = text.as_str().unwrap_or_default();
        let first_origin =
            text.pieces().first().map_or(self.syntax.clone(), |piece| piece.origin.clone().without_secrecy());
        self.write_from("\"", &first_origin);
        let mut offset = 0;
        for piece in text.pieces() {
            let known = piece.as_str().unwrap_or_default();
            let (mut written, mut column) = (String::new(), self.column);
            for (at, character) in known.char_indices().map(|(at, character)| (offset + at, character)) {
                let may_fold = character == ' '
                    && column > FOLD_COLUMN
                    && at > 0
                    && at + 1 < whole.len()
                    && !whole[..at].ends_with(' ');
                let length = written.len();
                match indent.filter(|_| may_fold && !whole.starts_with('\u{feff}')) {
                    Some(indent) => {
                        let guard = if whole[at + 1..].starts_with(' ') { "\\" } else { "" };
                        written.extend(["\n", &" ".repeat(indent), guard]);
                        column = indent + guard.len();
                    }
                    None => {
                        escape(character, whole.starts_with('\u{feff}'), &mut written);
                        column += written[length..].chars().count();
                    }
                }
            }
            if written == known {
                self.out.push(piece.clone())
            } else {
                self.out.push_str(&written, &piece.origin)
            }
            (self.column, offset) = (column, offset + known.len());
        }
        self.write_from("\"", &first_origin);
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}')
}

/// Terraform's encoder escapes every character of a string that starts with a byte order mark.
fn escape(character: char, escapes_all: bool, out: &mut String) {
    const ESCAPED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\N_LP";
    if !escapes_all && is_printable(character) && !is_break(character) && !matches!(character, '"' | '\\') {
        return out.push(character);
    }
    let short = ESCAPED.chars().zip(LETTERS.chars()).find(|(escaped, _)| *escaped == character);
    _ = match (short, character as u32) {
        (Some((_, letter)), _) => write!(out, "\\{letter}"),
        (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
        (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
        (None, code) => write!(out, "\\U{code:08X}"),
    };
}
