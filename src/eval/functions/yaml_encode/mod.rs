//! `yamlencode`, byte for byte, with each piece of the result still knowing where it came from.

mod strings;

use std::rc::Rc;

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits;
use crate::value::{
    Assumptions, Bounds, Charset, Choice, Codec, EncodedValue, Entries, Guard, Hole, Kind,
    Material, Notation, Origin, Piece, PieceKind, Segment, Shape, Text, TextBuilder, Value,
};
use strings::is_break;

pub const FUNCTIONS: &[Function] = &[pure("yamlencode", 1..=1, Returns::Text, encode)
    .holes(Holes::PassedThrough)
    .nullable_from(0)];

/// A longer key is written as `? key`.
const LONGEST_SIMPLE_KEY: usize = 128;

fn encode(args: &Args) -> Outcome {
    let value = &args.values[0];
    let mut writer = YamlWriter::new(args);
    writer.node(value, NodeSlot::Root)?;
    writer.end_line();
    // A bare word could be read as running on, so the document gets an end marker.
    if matches!(value.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.write("...\n");
    }
    Ok(writer.out.finish().into())
}

/// What stands before a node on its line, and that line's indent.
#[derive(Clone, Copy, PartialEq)]
enum NodeSlot {
    Root,
    /// `key:`
    Key(usize),
    /// `-`, or the `?` or `:` of a long key.
    Marker(usize),
}

impl NodeSlot {
    fn space(self) -> &'static str {
        if self == Self::Root { "" } else { " " }
    }

    fn inner_indent(self) -> usize {
        match self {
            Self::Root => 0,
            Self::Key(indent) | Self::Marker(indent) => indent + 2,
        }
    }
}

struct YamlWriter<'a> {
    args: &'a Args<'a>,
    out: TextBuilder,
    /// Where dashes, colons and indentation come from.
    syntax: Origin,
    column: usize,
    /// The next entry continues the line of a marker.
    shares_line: bool,
    /// An outer node remembers its value, so the inner ones need not.
    is_in_encoded_value: bool,
}

impl<'a> YamlWriter<'a> {
    fn new(args: &'a Args<'a>) -> Self {
        Self {
            args,
            out: TextBuilder::default(),
            syntax: Origin::at(args.span),
            column: 0,
            shares_line: false,
            is_in_encoded_value: false,
        }
    }

    fn write(&mut self, text: &str) {
        self.write_from(text, &self.syntax.clone());
    }

    fn write_from(&mut self, text: &str, origin: &Origin) {
        self.out.push_str(text, origin);
        self.advance(text);
    }

    fn advance(&mut self, text: &str) {
        match text.rsplit_once(is_break) {
            Some((_, last_line)) => self.column = last_line.chars().count(),
            None => self.column += text.chars().count(),
        }
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.write("\n");
        }
    }

    /// Goes to where an entry starts.
    fn start_entry(&mut self, indent: usize) {
        if !std::mem::take(&mut self.shares_line) {
            self.end_line();
        }
        self.write(&" ".repeat(indent.saturating_sub(self.column)));
    }

    fn node(&mut self, value: &Value, slot: NodeSlot) -> Outcome<()> {
        let is_string_with_choices = value.as_text().is_some() && value.summary().choices > 0;
        let has_choice = is_string_with_choices || matches!(value.kind, Kind::Choice(_));
        if (has_choice || value.is_partly_known_collection()) && !self.is_in_encoded_value {
            let text = self.inner_text(|writer| writer.node(value, slot))?;
            self.append_lines(
                &EncodedValue {
                    notation: Notation::Yaml,
                    value: value.clone(),
                    text,
                    rewrite: None,
                }
                .into_text(),
            );
            return Ok(());
        }
        match &value.kind {
            Kind::Sequence(sequence) if sequence.items.is_empty() => {
                self.write(&format!("{}[]", slot.space()))
            }
            Kind::Mapping(mapping) if mapping.entries.is_empty() => {
                self.write(&format!("{}{{}}", slot.space()))
            }
            Kind::Sequence(_) => self.list(value, &value.segments().unwrap_or_default(), slot)?,
            Kind::Mapping(mapping) => self.mapping(value, &mapping.entries, slot)?,
            Kind::Text(_) => self.each_string(value, slot, limits::OPERAND_VARIANTS)?,
            Kind::Unknown(hole) => self.unknown(value, hole, slot)?,
            Kind::Choice(choice) => {
                self.choice(&choice.guard, value, |writer, holds| {
                    writer.node(choice.side(holds), slot)
                })?;
            }
            Kind::Failed(error) => self.out.append(&Text::failure(error.as_ref().clone())),
            Kind::Null(_) => {
                self.write(slot.space());
                self.write_from("null", &value.origin);
            }
            Kind::Bool(_) | Kind::Number(_) => {
                self.write(slot.space());
                self.write_from(value.to_text()?.as_str().unwrap_or_default(), &value.origin);
            }
        }
        Ok(())
    }

    /// What `write` would add here, up to the end of its last line.
    fn inner_text(&self, write: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<Text> {
        let mut writer = Self {
            column: self.column,
            is_in_encoded_value: true,
            ..Self::new(self.args)
        };
        write(&mut writer)?;
        writer.end_line();
        Ok(writer.out.finish())
    }

    fn append_lines(&mut self, text: &Text) {
        self.out.append(text);
        self.column = 0;
    }

    fn choice(
        &mut self,
        guard: &Rc<Guard>,
        value: &Value,
        write_side: impl Fn(&mut Self, bool) -> Outcome<()>,
    ) -> Outcome<()> {
        let then = self.inner_text(|writer| write_side(writer, true))?;
        let otherwise = self.inner_text(|writer| write_side(writer, false))?;
        let kind = PieceKind::Choice(Choice::of_texts(guard, then, otherwise));
        self.append_lines(
            &Piece {
                kind,
                origin: value.origin.clone(),
            }
            .into(),
        );
        Ok(())
    }

    /// A string's layout depends on all of its text, so each of its variants, up to `most`, is
    /// written by itself.
    fn each_string(&mut self, value: &Value, slot: NodeSlot, most: usize) -> Outcome<()> {
        let Some(text) = value.as_text() else {
            return self.node(value, slot);
        };
        if let Some(guard) = value.first_guard() {
            if most < 2 {
                return self.each_string(&value.widen(), slot, most);
            }
            self.args
                .charge(value.summary().weight / limits::BYTES_PER_STEP)?;
            return self.choice(&guard, value, |writer, holds| {
                let side = value.restrict(&Assumptions::default().and(&guard, holds));
                writer.each_string(&side, slot, most / 2)
            });
        }
        if text.summary().is_known {
            self.write(slot.space());
            self.string(text, slot.inner_indent().max(2));
        } else if slot == NodeSlot::Root {
            return Err(Stop::Unknown);
        } else if text.charset() == Charset::Word {
            self.write(" \"");
            self.out.append(text);
            self.write("\"");
        } else {
            self.unsettled_scalar(text.clone(), value.origin.clone().without_secrecy());
        }
        Ok(())
    }

    fn unknown(&mut self, value: &Value, hole: &Rc<Hole>, slot: NodeSlot) -> Outcome<()> {
        match &hole.shape {
            Shape::Sequence(segments) if value.is_partly_known_collection() => {
                self.list(value, segments, slot)
            }
            Shape::Object(entries) if value.is_partly_known_collection() => {
                self.mapping(value, entries, slot)
            }
            _ if slot == NodeSlot::Root => Err(Stop::Unknown),
            _ => {
                let text = Piece {
                    kind: PieceKind::Hole(hole.clone()),
                    origin: value.origin.clone(),
                }
                .into();
                self.unsettled_scalar(
                    text,
                    value.origin.clone().with_secrecy(value.summary().secrecy),
                );
                Ok(())
            }
        }
    }

    /// Writes a node whose quoting and layout depend on a hole.
    fn unsettled_scalar(&mut self, text: Text, origin: Origin) {
        self.out.append(&Text::layer(Codec::YamlNode, text, origin));
        self.column += 1;
    }

    fn list(&mut self, list: &Value, segments: &[Segment], slot: NodeSlot) -> Outcome<()> {
        let indent = if let NodeSlot::Key(indent) = slot {
            indent
        } else {
            slot.inner_indent()
        };
        self.shares_line = matches!(slot, NodeSlot::Marker(_));
        for (position, segment) in segments.iter().enumerate() {
            match segment {
                Segment::Gap(gap) => self.unknown_members(list, gap, position),
                Segment::Item(item) => {
                    self.start_entry(indent);
                    self.write("-");
                    self.node(item, NodeSlot::Marker(indent))?;
                }
            }
        }
        Ok(())
    }

    fn mapping(&mut self, object: &Value, entries: &Entries, slot: NodeSlot) -> Outcome<()> {
        let indent = slot.inner_indent();
        self.shares_line = matches!(slot, NodeSlot::Marker(_));
        for (position, (key, member)) in entries.iter().enumerate() {
            // Keys are sorted, so an unknown one may stand anywhere.
            if let Some(hole) = object.as_hole() {
                self.unknown_members(object, hole, position);
            }
            self.start_entry(indent);
            self.entry(
                &Text::computed(key, object.origin_of_key(key, member)),
                member,
                indent,
            )?;
        }
        if let Some(hole) = object.as_hole() {
            self.unknown_members(object, hole, entries.len());
        }
        Ok(())
    }

    /// Any number of entries. Beside a marker, they also take the indentation that the marker would
    /// have supplied.
    fn unknown_members(&mut self, collection: &Value, cause: &Hole, position: usize) {
        if !self.shares_line {
            self.end_line();
        }
        let members = cause
            .derive(("yaml", collection.fingerprint(), position))
            .into_text(Bounds::ANY, Charset::Any);
        let material = (!self.shares_line).then_some(Material::Lines);
        self.out.append(&Text::hole(
            Hole {
                material,
                ..members
            },
            collection.origin.clone(),
        ));
    }

    fn entry(&mut self, key: &Text, value: &Value, indent: usize) -> Outcome<()> {
        let name = key.as_str().unwrap_or_default();
        if name.len() <= LONGEST_SIMPLE_KEY && !name.contains(is_break) {
            self.quoted(key, None);
            self.write(":");
            return self.node(value, NodeSlot::Key(indent));
        }
        self.write("? ");
        self.string(key, indent + 2);
        self.start_entry(indent);
        self.write(":");
        self.node(value, NodeSlot::Marker(indent))
    }
}
