//! `jsonencode` and `jsondecode`.

use std::fmt::Write;

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome};
use crate::syntax::{self, Expr, ExprKind, TextLocation};
use crate::value::{
    Bounds, Charset, Choice, EncodedValue, Entries, EvalError, Hole, JsonType, Kind, Material,
    Notation, Number, Origin, Piece, PieceKind, Segment, Shape, Text, TextBuilder, Value, nfc,
};

pub const FUNCTIONS: &[Function] = &[
    pure("jsonencode", 1..=1, Returns::Text, |args| {
        Ok(encode(args, &args.values[0])?.into())
    })
    .holes(Holes::PassedThrough)
    .nullable_from(0),
    pure("jsondecode", 1..=1, Returns::Anything, decode),
];

pub fn encode(args: &Args, value: &Value) -> Outcome<Text> {
    if value.holds_joined_list() {
        let origin = value.origin.clone().with_span(Some(args.span));
        return Ok(EncodedValue::written_by(
            rewrite,
            &value.clone().with_origin(origin),
        )?);
    }
    let mut writer = JsonWriter::new(Origin::at(args.span));
    writer.value(value)?;
    Ok(writer.out.finish())
}

/// The value's own place is that of the call.
fn rewrite(value: &Value) -> Result<Text, EvalError> {
    let mut writer = JsonWriter::new(Origin::default().with_span(value.origin.span));
    writer.value(value)?;
    Ok(writer.out.finish())
}

struct JsonWriter {
    out: TextBuilder,
    /// Where brackets, commas and quotes come from.
    syntax: Origin,
    /// An outer node remembers its value, so the inner ones need not.
    is_in_encoded_value: bool,
}

impl JsonWriter {
    fn new(syntax: Origin) -> Self {
        Self {
            out: TextBuilder::default(),
            syntax,
            is_in_encoded_value: false,
        }
    }

    fn write(&mut self, syntax: &str) {
        self.out.push_str(syntax, &self.syntax);
    }

    fn value(&mut self, value: &Value) -> Result<(), EvalError> {
        let is_unsettled =
            matches!(value.kind, Kind::Choice(_)) || value.is_partly_known_collection();
        if is_unsettled && !self.is_in_encoded_value {
            let text = self.inner_text(value)?;
            self.out.append(
                &EncodedValue {
                    notation: Notation::Json,
                    value: value.clone(),
                    text,
                    rewrite: None,
                }
                .into_text(),
            );
            return Ok(());
        }
        match &value.kind {
            Kind::Null(_) => self.out.push_str("null", &value.origin),
            Kind::Number(number) if number.ratio().is_none() => {
                return Err(EvalError::invalid("JSON has no infinity"));
            }
            Kind::Bool(_) | Kind::Number(_) => self.out.append(&value.to_text()?),
            Kind::Text(text) => {
                self.write("\"");
                self.out.append(&escaped_text(text));
                self.write("\"");
            }
            Kind::Sequence(_) => self.list(value, &value.segments().unwrap_or_default())?,
            Kind::Mapping(mapping) => self.object(value, &mapping.entries)?,
            Kind::Unknown(hole) => self.unknown(value, hole)?,
            Kind::Choice(choice) => {
                let sides = Choice::of_texts(
                    &choice.guard,
                    self.inner_text(&choice.then)?,
                    self.inner_text(&choice.otherwise)?,
                );
                self.out.push(Piece {
                    kind: PieceKind::Choice(sides),
                    origin: value.origin.clone(),
                });
            }
            Kind::Failed(error) => self.out.append(&Text::failure(EvalError::clone(error))),
        }
        Ok(())
    }

    fn inner_text(&self, value: &Value) -> Result<Text, EvalError> {
        let mut writer = Self {
            is_in_encoded_value: true,
            ..Self::new(self.syntax.clone())
        };
        writer.value(value)?;
        Ok(writer.out.finish())
    }

    fn unknown(&mut self, value: &Value, hole: &Hole) -> Result<(), EvalError> {
        match &hole.shape {
            Shape::Sequence(segments) if value.is_partly_known_collection() => {
                self.list(value, segments)
            }
            Shape::Object(entries) if value.is_partly_known_collection() => {
                self.object(value, entries)
            }
            _ if hole.material.is_some_and(Material::is_identifier) => {
                self.value(&value.to_text()?.into())
            }
            _ => {
                let mut encoded = hole
                    .derive("json")
                    .into_text(Bounds::at_least(1), Charset::Line);
                encoded.material = JsonType::of(&hole.ty).map(Material::Json);
                self.out.append(&Text::hole(
                    encoded,
                    value.origin.clone().with_secrecy(value.summary().secrecy),
                ));
                Ok(())
            }
        }
    }

    fn list(&mut self, list: &Value, segments: &[Segment]) -> Result<(), EvalError> {
        self.write("[");
        let mut is_first = true;
        for (position, segment) in segments.iter().enumerate() {
            match segment {
                Segment::Gap(gap) => self.unknown_members(list, gap, position),
                Segment::Item(item) => {
                    self.write(if is_first { "" } else { "," });
                    self.value(item)?;
                    is_first = false;
                }
            }
        }
        self.write("]");
        Ok(())
    }

    fn object(&mut self, object: &Value, entries: &Entries) -> Result<(), EvalError> {
        self.write("{");
        for (position, (key, member)) in entries.iter().enumerate() {
            // Keys are sorted, so an unknown one may stand anywhere.
            if let Some(hole) = object.as_hole() {
                self.unknown_members(object, hole, position);
            }
            self.write(if position == 0 { "" } else { "," });
            let written = ["\"", &escaped(key), "\":"].concat();
            self.out
                .push_str(&written, &object.origin_of_key(key, member));
            self.value(member)?;
        }
        if let Some(hole) = object.as_hole() {
            self.unknown_members(object, hole, entries.len());
        }
        self.write("}");
        Ok(())
    }

    /// Any number of members, each with a comma.
    fn unknown_members(&mut self, collection: &Value, cause: &Hole, position: usize) {
        let members = cause
            .derive(("json", collection.fingerprint(), position))
            .into_text(Bounds::ANY, Charset::Line);
        self.out
            .append(&Text::hole(members, collection.origin.clone()));
    }
}

/// What stands between a string's quotes.
pub fn escaped_text(text: &Text) -> Text {
    if text.charset() == Charset::Word {
        return text.clone();
    }
    let mut out = TextBuilder::default();
    for piece in text.pieces() {
        if piece.charset() == Charset::Word {
            out.push(piece.clone());
        } else if let Some(known) = piece.as_str() {
            out.push_str(
                &escaped(&known),
                &piece.origin.clone().with_secrecy(piece.summary().secrecy),
            );
        } else if let PieceKind::Choice(choice) = &piece.kind {
            let sides = Choice::of_texts(
                &choice.guard,
                escaped_text(&choice.then),
                escaped_text(&choice.otherwise),
            );
            out.push(Piece {
                kind: PieceKind::Choice(sides),
                origin: piece.origin.clone(),
            });
        } else if let PieceKind::Encoded(encoded) = &piece.kind {
            out.append(&escaped_text(&encoded.text));
        } else {
            let length = Bounds::at_least(piece.length().min);
            let plain = piece.as_hole();
            let mut hole = plain.derive("escaped").into_text(length, Charset::Line);
            hole.symbols = plain.symbols;
            hole.material = plain.material.filter(|material| material.is_identifier());
            out.append(&Text::hole(
                hole,
                piece.origin.clone().with_secrecy(piece.summary().secrecy),
            ));
        }
    }
    out.finish()
}

/// Go also escapes what could end a script in a web page.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\0'..='\u{1f}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(out, "\\u{:04x}", character as u32)
            }
            _ => out.push(character),
        }
    }
    out
}

fn decode(args: &Args) -> Outcome {
    let text = args.str(0)?;
    args.charge(text.len() as u64 / 8)?;
    if text.starts_with('\u{feff}') {
        return Err(
            args.error("the text starts with a byte order mark (BOM), which JSON cannot have")
        );
    }
    let tree = syntax::parse_json_value(&text, TextLocation::Within(args.span))
        .map_err(|_| args.error("the text is not valid JSON"))?;
    literal(args, &tree)
}

fn literal(args: &Args, expr: &Expr) -> Outcome {
    Ok(match &expr.kind {
        ExprKind::Null => Value::null(),
        ExprKind::Bool(value) => (*value).into(),
        ExprKind::Number(digits) => Number::parse(digits)?.into(),
        ExprKind::Tuple(items) => Value::tuple(
            items
                .iter()
                .map(|item| literal(args, item))
                .collect::<Outcome<_>>()?,
        ),
        ExprKind::Object(items) => {
            let entries = items
                .iter()
                .map(|(key, value)| Ok((nfc(key.literal_ending()).into(), literal(args, value)?)));
            Value::object(entries.collect::<Outcome<_>>()?)
        }
        // A string of JSON is one literal.
        _ => args
            .computed(expr.literal_ending())
            .with_private_keys_marked()
            .into(),
    })
}
