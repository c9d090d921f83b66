//! `format` and `formatlist`.

use unicode_segmentation::UnicodeSegmentation;

use super::format_number::{self, Style};
use super::signature::{Function, Holes, MANY, Returns, pure};
use super::{Args, Outcome, Stop, json};
use crate::limits::{self, Limit};
use crate::value::{Bounds, Cause, Charset, Hole, Kind, Run, Text, TextBuilder, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("format", 1..=MANY, Returns::Text, |args| format(args, &args.values[1..]))
        .holes(Holes::Handled)
        .nullable_from(1),
    pure("formatlist", 1..=MANY, Returns::Collection, formatlist).holes(Holes::Handled).nullable_from(1),
];

#[derive(Hash)]
struct Verb {
    letter: char,
    style: Style,
    /// Counted from 1.
    position: Option<usize>,
}

fn formatlist(args: &Args) -> Outcome {
    let values = &args.values[1..];
    if values.iter().any(|value| matches!(&value.kind, Kind::Unknown(hole) if !hole.ty.is_primitive())) {
        return Err(Stop::Unknown);
    }
    let mut lengths = values.iter().filter_map(Value::as_items).map(<[Value]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err(args.error("the lists differ in length"));
    }
    let row = |index: usize| {
        let row: Vec<Value> =
            values.iter().map(|value| value.as_items().map_or(value, |items| &items[index]).clone()).collect();
        let text = format(args, &row)?;
        args.charge(text.summary().weight / limits::BYTES_PER_STEP)?;
        Ok(text.with_origin(args.origin.clone()))
    };
    Ok(Value::list(Type::String, (0..length).map(row).collect::<Outcome<_>>()?))
}

fn format(args: &Args, values: &[Value]) -> Outcome {
    let runs = args.text(0)?.runs();
    let [Run::Known(pattern)] = runs.as_slice() else { return Err(Stop::Unknown) };
    let (text, mut out) = (pattern.as_str(), TextBuilder::default());
    let (mut copied, mut next, mut used) = (0, 1, 0);
    while let Some(start) = text[copied..].find('%').map(|distance| copied + distance) {
        pattern.copy(copied..start, &mut out);
        if text[start + 1..].starts_with('%') {
            pattern.copy(start..start + 1, &mut out);
            copied = start + 2;
            continue;
        }
        let (verb, rest) = parse_verb(&text[start + 1..]).ok_or_else(|| args.error("the format is not valid"))?;
        copied = text.len() - rest.len();
        let position = verb.position.unwrap_or(next);
        let value = values.get(position - 1).ok_or_else(|| args.error("there are too few arguments"))?;
        (next, used) = (position + 1, used.max(position));
        let formatted = apply(args, &verb, value)?;
        args.charge(formatted.summary().weight / limits::BYTES_PER_STEP / 4)?;
        out.append(&formatted);
    }
    if used < values.len() {
        return Err(args.error("there are too many arguments"));
    }
    pattern.copy(copied..text.len(), &mut out);
    Ok(out.finish().into())
}

fn parse_verb(text: &str) -> Option<(Verb, &str)> {
    fn number(text: &str) -> (Option<u64>, &str) {
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        ((!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX)), rest)
    }
    let (flags, rest) = text.split_at(text.bytes().take_while(|byte| b"0#-+ ".contains(byte)).count());
    let (width, rest) = number(rest);
    let (precision, rest) =
        rest.strip_prefix('.').map(number).map_or((None, rest), |(digits, rest)| (digits.or(Some(0)), rest));
    let (position, rest) = match rest.strip_prefix('[').map(number) {
        Some((position, rest)) => (Some(position.filter(|&position| position > 0)? as usize), rest.strip_prefix(']')?),
        None => (None, rest),
    };
    let letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((Verb { letter, position, style: Style::new(flags, width.unwrap_or(0), precision) }, &rest[1..]))
}

fn apply(args: &Args, verb: &Verb, value: &Value) -> Outcome<Text> {
    let origin = value.origin.clone().with_span(Some(args.span)).with_secrecy(value.summary().secrecy);
    let style = &verb.style;
    let unknown = |charset| {
        let hole = Hole::from_operands(verb, std::slice::from_ref(value));
        Ok(Text::hole(hole.into_text(Bounds::ANY, charset), origin.clone()))
    };
    if value.is_null() && verb.letter != 'v' {
        return Err(args.error("null cannot be formatted"));
    }
    if style.width.max(style.precision.unwrap_or(0)) > limits::VALUE_WEIGHT / 2 {
        // Go refuses so wide a number, in words of its own.
        let least = if "sqv".contains(verb.letter) { style.width } else { 0 };
        let rest = Hole::new(verb, "the rest", Cause::Limit(Limit::ValueSize))
            .into_text(Bounds::at_least(least), Charset::Any);
        return if least > 0 { Ok(Text::hole(rest, origin)) } else { Err(Stop::Limit(Limit::ValueSize)) };
    }
    let text = match (verb.letter, &value.kind) {
        ('v', Kind::Unknown(hole)) if hole.may_be_null || hole.ty != Type::String => return unknown(Charset::Any),
        ('v', Kind::Number(number)) if !style.alternate => {
            Text::computed(&format_number::general(number), origin.clone())
        }
        ('v', Kind::Text(_) | Kind::Unknown(_)) if !style.alternate => value.to_text()?,
        ('v', _) => json::encode(args, value)?,
        ('t', _) => return Ok(value.convert(&Type::Bool)?.to_text()?),
        ('s' | 'q', _) => {
            let mut text = value.to_text()?;
            if let Some(most) = style.precision.filter(|&most| most > 0) {
                let Some(known) = text.as_str() else { return unknown(Charset::Any) };
                text = Text::computed(&known.graphemes(true).take(most as usize).collect::<String>(), origin.clone());
            }
            if verb.letter == 'q' { json::encode(args, &text.into())? } else { text }
        }
        ('b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G', _) => {
            let number = match args.number_of(value) {
                Err(Stop::Unknown) => return unknown(Charset::Line),
                number => number?,
            };
            args.charge(style.precision.unwrap_or(0).saturating_mul(8))?;
            let text = format_number::format(&number, verb.letter, style)
                .ok_or_else(|| args.error("a whole number is required"))?;
            return Ok(Text::computed(&text, origin));
        }
        _ => return Err(args.error("the format has an unknown verb")),
    };
    if style.width == 0 {
        return Ok(text);
    }
    let Some(known) = text.as_str() else { return unknown(text.charset().max(Charset::Line)) };
    let missing = (style.width as usize).saturating_sub(known.graphemes(true).count());
    let padding = args.computed(&if style.zero_padded { "0" } else { " " }.repeat(missing));
    Ok(Text::concat(if style.left_aligned { [&text, &padding] } else { [&padding, &text] }))
}
