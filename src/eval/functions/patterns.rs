//! `replace` and regular expressions, with the meaning that Go gives them.

use regex::{Captures, Regex};

use super::go_regex::compile;
use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits;
use crate::value::{Bounds, Entries, Hole, Kind, Run, Text, TextBuilder, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("replace", 3..=3, Returns::Text, replace).holes(Holes::Handled),
    pure("regex", 2..=2, Returns::Anything, regex),
    pure("regexall", 2..=2, Returns::Collection, regexall),
];

/// The cost of making a value of one group of a match.
const STEPS_PER_GROUP: u64 = 8;
/// The cost of replacing one match, apart from the length of the replacement.
const STEPS_PER_REPLACEMENT: u64 = 4;
/// Looking for partial matches beside holes takes time that grows with the square of this length.
const LONGEST_SEARCH_BESIDE_HOLES: usize = 256;

fn regex(args: &Args) -> Outcome {
    let pattern = compile_for_results(args)?;
    let text = args.str(1)?;
    let captures = pattern
        .captures(&text)
        .ok_or_else(|| args.error("the pattern does not match"))?;
    Ok(result(args, &pattern, Some(&captures)))
}

fn regexall(args: &Args) -> Outcome {
    let pattern = compile_for_results(args)?;
    let text = args.str(1)?;
    let mut matches = Vec::new();
    for captures in pattern.captures_iter(&text) {
        args.charge(STEPS_PER_GROUP * captures.len() as u64)?;
        matches.push(result(args, &pattern, Some(&captures)));
    }
    let element = result(args, &pattern, None).ty();
    Ok(Value::list(element, matches))
}

fn compile_for_results(args: &Args) -> Outcome<Regex> {
    let pattern = compile(args, &args.str(0)?, args.str(1)?.len())?;
    let named = pattern.capture_names().flatten().count();
    if named > 0 && named < pattern.captures_len() - 1 {
        return Err(args.error("named and unnamed groups cannot be mixed"));
    }
    Ok(pattern)
}

/// The whole match, or the groups as a tuple or an object.
fn result(args: &Args, pattern: &Regex, captures: Option<&Captures>) -> Value {
    let group = |index| match captures.and_then(|captures| captures.get(index)) {
        Some(found) => args.string(found.as_str()),
        None => Kind::Null(Type::String).into(),
    };
    let named: Entries = pattern
        .capture_names()
        .enumerate()
        .filter_map(|(index, name)| Some((name?.into(), group(index))))
        .collect();
    match pattern.captures_len() {
        1 => group(0),
        count if named.is_empty() => Value::tuple((1..count).map(group).collect()),
        _ => Value::object(named),
    }
}

fn replace(args: &Args) -> Outcome {
    let text = args.text(0)?;
    let wanted = args.str(1)?;
    let replacement = args.text(2)?;
    let Some(pattern) = wanted
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    else {
        return replace_plain(args, &text, &wanted, &replacement);
    };
    let pattern = compile(args, pattern, text.length().min as usize)?;
    let template = replacement.as_str().ok_or(Stop::Unknown)?;
    let runs = text.runs();
    let [Run::Known(known)] = runs.as_slice() else {
        return Err(Stop::Unknown);
    };
    let mut out = TextBuilder::default();
    let mut copied = 0;
    for captures in pattern.captures_iter(known.as_str()) {
        let found = captures.get_match();
        args.charge(STEPS_PER_REPLACEMENT + template.len() as u64 / limits::BYTES_PER_STEP)?;
        args.reserve(template.matches('$').count() as u64 * found.len() as u64)?;
        let mut expanded = String::new();
        captures.expand(template, &mut expanded);
        known.copy(copied..found.start(), &mut out);
        let secrecy = known.slice(found.range()).summary().secrecy | replacement.summary().secrecy;
        out.push_str(&expanded, &args.origin.clone().with_secrecy(secrecy));
        copied = found.end();
    }
    known.copy(copied..known.as_str().len(), &mut out);
    Ok(out.finish().into())
}

fn replace_plain(args: &Args, text: &Text, wanted: &str, replacement: &Text) -> Outcome {
    let runs = text.runs();
    if !text.summary().is_known && (wanted.is_empty() || wanted.len() > LONGEST_SEARCH_BESIDE_HOLES)
    {
        return Err(Stop::Unknown);
    }
    let mut out = TextBuilder::default();
    // Holes, and the known text beside them that could be part of a match with them.
    let mut uncertain = TextBuilder::default();
    let flush = |uncertain: &mut TextBuilder, out: &mut TextBuilder| {
        let text = std::mem::take(uncertain).finish();
        out.append(&replace_in_uncertain(args, text, wanted, replacement));
    };
    for (place, run) in runs.iter().enumerate() {
        let known = match run {
            Run::Gap(piece) => {
                uncertain.push(piece.clone());
                continue;
            }
            Run::Known(known) => known,
        };
        let whole = known.as_str();
        let follows_hole = place > 0;
        let precedes_hole = place + 1 < runs.len();
        // No match in `start..end` can reach into a hole.
        let start = if follows_hole {
            partial_match_at_start(whole, wanted)
        } else {
            0
        };
        let end = whole.len()
            - if precedes_hole {
                partial_match_at_end(whole, wanted)
            } else {
                0
            };
        let may_be_inside_match =
            follows_hole && precedes_hole && whole.len() < wanted.len() && wanted.contains(whole);
        // Where a match overlaps one that reaches into a hole, the hole decides which is taken.
        let reach = wanted.len().saturating_sub(1);
        let head = &whole[..whole.floor_char_boundary(start + reach)];
        let tail = &whole[whole.ceil_char_boundary(end.saturating_sub(reach))..];
        if start > 0 && head.contains(wanted) || end < whole.len() && tail.contains(wanted) {
            return Err(Stop::Unknown);
        }
        if start > end || may_be_inside_match {
            uncertain.append(known.text());
            continue;
        }
        known.copy(0..start, &mut uncertain);
        flush(&mut uncertain, &mut out);
        let mut copied = start;
        for (at, _) in whole[start..end].match_indices(wanted) {
            args.charge(1 + replacement.pieces().len() as u64)?;
            known.copy(copied..start + at, &mut out);
            out.append(replacement);
            copied = start + at + wanted.len();
        }
        known.copy(copied..end, &mut out);
        known.copy(end..whole.len(), &mut uncertain);
    }
    flush(&mut uncertain, &mut out);
    Ok(out.finish().into())
}

/// Text with holes after a replacement: one hole, unless nothing in it can match.
fn replace_in_uncertain(args: &Args, text: Text, wanted: &str, replacement: &Text) -> Text {
    if wanted.chars().any(|c| !text.charset().allows(c)) {
        return text;
    }
    let Some(first) = text.pieces().first() else {
        return text;
    };
    let origin = first.origin.clone().with_secrecy(text.summary().secrecy);
    let charset = text.charset().max(replacement.charset());
    let operands = [text.into(), args.values[1].clone(), args.values[2].clone()];
    let hole = Hole::from_operands(args.name, &operands);
    Text::hole(hole.into_text(Bounds::ANY, charset), origin)
}

/// How many bytes at the start of `text` could finish a match that began before it.
fn partial_match_at_start(text: &str, wanted: &str) -> usize {
    let mut tails = wanted.char_indices().skip(1).map(|(cut, _)| &wanted[cut..]);
    tails
        .find(|tail| text.starts_with(tail))
        .map_or(0, str::len)
}

/// How many bytes at the end of `text` could begin a match that finishes after it.
fn partial_match_at_end(text: &str, wanted: &str) -> usize {
    let mut heads = wanted.char_indices().rev().map(|(cut, _)| &wanted[..cut]);
    heads.find(|head| text.ends_with(head)).map_or(0, str::len)
}

#[cfg(test)]
mod tests {
    use super::{partial_match_at_end, partial_match_at_start};

    #[test]
    fn partial_matches() {
        for (text, wanted, at_start, at_end) in [
            ("bc-ab", "abc", 2, 2),
            ("c-a", "abc", 1, 1),
            ("abc", "abc", 0, 0),
            ("a", "a", 0, 0),
            ("üé", "éü", 2, 2),
            ("text", "", 0, 0),
        ] {
            assert_eq!(
                partial_match_at_start(text, wanted),
                at_start,
                "{wanted} at the start of {text}"
            );
            assert_eq!(
                partial_match_at_end(text, wanted),
                at_end,
                "{wanted} at the end of {text}"
            );
        }
    }
}
