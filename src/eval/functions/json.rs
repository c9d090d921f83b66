//! `jsonencode` and `jsondecode`.

use std::fmt::Write;

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::syntax::{self, Expr, ExprKind, TextLocation};
use crate::value::{Bounds, Charset, Kind, Number, Origin, Text, TextBuilder, Value, nfc};

pub const FUNCTIONS: &[Function] = &[
    pure("jsonencode", 1..=1, Returns::Text, |args| Ok(encode(args, &args.values[0])?.into()))
        .holes(Holes::Handled)
        .nullable_from(0),
    pure("jsondecode", 1..=1, Returns::Anything, decode),
];

pub fn encode(args: &Args, value: &Value) -> Outcome<Text> {
    let mut out = TextBuilder::default();
    write_value(args, value, &mut out)?;
    Ok(out.finish())
}

fn write_value(args: &Args, value: &Value, out: &mut TextBuilder) -> Outcome<()> {
    let syntax = Origin::at(args.span);
    match &value.kind {
        Kind::Null(_) => out.push_str("null", &value.origin),
        Kind::Number(number) if number.ratio().is_none() => return Err(args.error("JSON has no infinity")),
        Kind::Bool(_) | Kind::Number(_) => out.append(&value.to_text()?),
        Kind::Text(text) => write_string(text, &syntax, out),
        Kind::Unknown(hole) => {
            let encoded = hole.derive("json").into_text(Bounds::at_least(1), Charset::Line);
            out.append(&Text::hole(encoded, value.origin.clone().with_secrecy(value.summary().secrecy)));
        }
        Kind::Sequence(sequence) => {
            out.push_str("[", &syntax);
            for (index, item) in sequence.items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" }, &syntax);
                write_value(args, item, out)?;
            }
            out.push_str("]", &syntax);
        }
        Kind::Mapping(mapping) => {
            out.push_str("{", &syntax);
            for (index, (key, item)) in mapping.entries.iter().enumerate() {
                out.push_str(&format!("{}\"{}\":", if index > 0 { "," } else { "" }, escaped(key)), &value.origin);
                write_value(args, item, out)?;
            }
            out.push_str("}", &syntax);
        }
        Kind::Choice(_) | Kind::Failed(_) => return Err(Stop::Unknown),
    }
    Ok(())
}

fn write_string(text: &Text, syntax: &Origin, out: &mut TextBuilder) {
    out.push_str("\"", syntax);
    for piece in text.pieces() {
        match piece.as_str() {
            _ if piece.charset() == Charset::Word => out.push(piece.clone()),
            Some(known) => out.push_str(&escaped(&known), &piece.origin),
            None => {
                let hole =
                    piece.as_hole().derive("escaped").into_text(Bounds::at_least(piece.length().min), Charset::Line);
                out.append(&Text::hole(hole, piece.origin.clone().with_secrecy(piece.summary().secrecy)));
            }
        }
    }
    out.push_str("\"", syntax);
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
    let tree = syntax::parse_json_value(&text, TextLocation::Within(args.span))
        .map_err(|_| args.error("the text is not valid JSON"))?;
    literal(args, &tree)
}

fn literal(args: &Args, expr: &Expr) -> Outcome {
    let text = |expr: &Expr| expr.as_literal().unwrap_or_default();
    Ok(match &expr.kind {
        ExprKind::Null => Value::null(),
        ExprKind::Bool(value) => (*value).into(),
        ExprKind::Number(digits) => Number::parse(digits)?.into(),
        ExprKind::Tuple(items) => Value::tuple(items.iter().map(|item| literal(args, item)).collect::<Outcome<_>>()?),
        ExprKind::Object(items) => {
            let entries = items.iter().map(|(key, value)| Ok((nfc(&text(key)).into(), literal(args, value)?)));
            Value::object(entries.collect::<Outcome<_>>()?)
        }
        _ => args.computed(&text(expr)).with_private_keys_marked().into(),
    })
}
