//! `format` and `formatlist`.

use unicode_segmentation::UnicodeSegmentation;

use super::format_number::{self, VerbOptions};
use super::signature::{Function, Holes, MANY, Returns, pure};
use super::{Args, Outcome, Stop, json};
use crate::limits::{self, Limit};
use crate::value::{Bounds, Cause, Charset, Hole, Kind, Run, Text, TextBuilder, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("format", 1..=MANY, Returns::Text, |args| {
        format(args, &args.values[1..])
    })
    .holes(Holes::Handled)
    .nullable_from(1),
    pure("formatlist", 1..=MANY, Returns::Collection, formatlist)
        .holes(Holes::Handled)
        .nullable_from(1),
];

/// A verb mostly copies its argument, which the call has already paid for.
const FORMATTED_BYTES_PER_STEP: u64 = 4 * limits::BYTES_PER_STEP;
/// Each digit of precision lengthens the arithmetic on big numbers.
const STEPS_PER_DIGIT: u64 = 8;

#[derive(Hash)]
struct Verb {
    letter: char,
    options: VerbOptions,
    /// Counted from 1.
    position: Option<usize>,
}

fn formatlist(args: &Args) -> Outcome {
    let values = &args.values[1..];
    if values
        .iter()
        .any(|value| matches!(&value.kind, Kind::Unknown(hole) if !hole.ty.is_primitive()))
    {
        return Err(Stop::Unknown);
    }
    let mut lengths = values
        .iter()
        .filter_map(Value::as_items)
        .map(<[Value]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err(args.error("the lists differ in length"));
    }
    let row = |index: usize| {
        let row: Vec<Value> = values
            .iter()
            .map(|value| {
                value
                    .as_items()
                    .map_or(value, |items| &items[index])
                    .clone()
            })
            .collect();
        let text = format(args, &row)?;
        args.charge(text.summary().weight / limits::BYTES_PER_STEP)?;
        Ok(text.with_origin(args.origin.clone()))
    };
    Ok(Value::list(
        Type::String,
        (0..length).map(row).collect::<Outcome<_>>()?,
    ))
}

fn format(args: &Args, values: &[Value]) -> Outcome {
    let runs = args.text(0)?.runs();
    let [Run::Known(pattern)] = runs.as_slice() else {
        return Err(Stop::Unknown);
    };
    let text = pattern.as_str();
    let mut out = TextBuilder::default();
    let mut copied = 0;
    let mut next_position = 1;
    let mut highest_position = 0;
    while let Some(start) = text[copied..].find('%').map(|distance| copied + distance) {
        pattern.copy(copied..start, &mut out);
        if text[start + 1..].starts_with('%') {
            pattern.copy(start..start + 1, &mut out);
            copied = start + 2;
            continue;
        }
        let (verb, rest) =
            parse_verb(&text[start + 1..]).ok_or_else(|| args.error("the format is not valid"))?;
        copied = text.len() - rest.len();
        let position = verb.position.unwrap_or(next_position);
        let value = values
            .get(position - 1)
            .ok_or_else(|| args.error("there are too few arguments"))?;
        next_position = position + 1;
        highest_position = highest_position.max(position);
        let formatted = apply(args, &verb, value)?;
        args.charge(formatted.summary().weight / FORMATTED_BYTES_PER_STEP)?;
        out.append(&formatted);
    }
    if highest_position < values.len() {
        return Err(args.error("there are too many arguments"));
    }
    pattern.copy(copied..text.len(), &mut out);
    Ok(out.finish().into())
}

/// Reads what follows a `%`, and returns the text after it too.
fn parse_verb(text: &str) -> Option<(Verb, &str)> {
    let (flags, mut rest) = text.split_at(
        text.bytes()
            .take_while(|byte| b"0#-+ ".contains(byte))
            .count(),
    );
    let width = take_number(&mut rest);
    let mut precision = None;
    if let Some(after) = rest.strip_prefix('.') {
        rest = after;
        precision = Some(take_number(&mut rest));
    }
    let mut position = None;
    if let Some(after) = rest.strip_prefix('[') {
        rest = after;
        let number = take_number(&mut rest);
        if number == 0 {
            return None;
        }
        position = Some(number as usize);
        rest = rest.strip_prefix(']')?;
    }
    let letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
    let options = VerbOptions::new(flags, width, precision);
    Some((
        Verb {
            letter,
            options,
            position,
        },
        &rest[1..],
    ))
}

/// Takes the digits off the start of `text`. With none, the number is zero.
fn take_number(text: &mut &str) -> u64 {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    if digits.is_empty() {
        0
    } else {
        digits.parse().unwrap_or(u64::MAX)
    }
}

fn apply(args: &Args, verb: &Verb, value: &Value) -> Outcome<Text> {
    let origin = value
        .origin
        .clone()
        .with_span(Some(args.span))
        .with_secrecy(value.summary().secrecy);
    let options = &verb.options;
    let unknown = |charset| {
        let hole = Hole::from_operands(verb, std::slice::from_ref(value));
        Ok(Text::hole(
            hole.into_text(Bounds::ANY, charset),
            origin.clone(),
        ))
    };
    if value.is_null() && verb.letter != 'v' {
        return Err(args.error("null cannot be formatted"));
    }
    if options.width.max(options.precision.unwrap_or(0)) > limits::VALUE_WEIGHT / 2 {
        // Only text is certain to be padded to its width. For so wide a number, Go prints an error
        // instead.
        if !"sqv".contains(verb.letter) || options.width == 0 {
            return Err(Stop::Limit(Limit::ValueSize));
        }
        let rest = Hole::new(verb, "the rest", Cause::Limit(Limit::ValueSize));
        return Ok(Text::hole(
            rest.into_text(Bounds::at_least(options.width), Charset::Any),
            origin,
        ));
    }
    let text = match (verb.letter, &value.kind) {
        ('v', Kind::Unknown(hole)) if hole.may_be_null || hole.ty != Type::String => {
            return unknown(Charset::Any);
        }
        ('v', Kind::Number(number)) if !options.alternate => {
            Text::computed(&format_number::general(number), origin.clone())
        }
        ('v', Kind::Text(_) | Kind::Unknown(_)) if !options.alternate => value.to_text()?,
        ('v', _) => json::encode(args, value)?,
        ('t', _) => return Ok(value.convert(&Type::Bool)?.to_text()?),
        ('s' | 'q', _) => {
            let mut text = value.to_text()?;
            if let Some(most) = options.precision
                && most > 0
            {
                let Some(known) = text.as_str() else {
                    return unknown(Charset::Any);
                };
                text = Text::computed(
                    &known
                        .graphemes(true)
                        .take(most as usize)
                        .collect::<String>(),
                    origin.clone(),
                );
            }
            if verb.letter == 'q' {
                json::encode(args, &text.into())?
            } else {
                text
            }
        }
        ('b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G', _) => {
            let number = match args.number_of(value) {
                Err(Stop::Unknown) => return unknown(Charset::Line),
                number => number?,
            };
            args.charge(
                options
                    .precision
                    .unwrap_or(0)
                    .saturating_mul(STEPS_PER_DIGIT),
            )?;
            let text = format_number::format(&number, verb.letter, options)
                .ok_or_else(|| args.error("a whole number is required"))?;
            return Ok(Text::computed(&text, origin));
        }
        _ => return Err(args.error("the format has an unknown verb")),
    };
    if options.width == 0 {
        return Ok(text);
    }
    let Some(known) = text.as_str() else {
        return unknown(text.charset().max(Charset::Line));
    };
    let missing = (options.width as usize).saturating_sub(known.graphemes(true).count());
    let filler = if options.zero_padded { "0" } else { " " };
    let padding = args.computed(&filler.repeat(missing));
    Ok(Text::concat(if options.left_aligned {
        [&text, &padding]
    } else {
        [&padding, &text]
    }))
}
