//! `replace` and regular expressions, with the meaning that Go gives them.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::{Captures, Regex, RegexBuilder};

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits::{self, Limit};
use crate::value::{Bounds, Charset, Hole, Kind, Run, Text, TextBuilder, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("replace", 3..=3, Returns::Text, replace).holes(Holes::Handled),
    pure("regex", 2..=2, Returns::Anything, regex),
    pure("regexall", 2..=2, Returns::Collection, regexall),
];

fn regex(args: &Args) -> Outcome {
    let (pattern, text) = (compile_for_results(args)?, args.str(1)?);
    let captures = pattern.captures(&text).ok_or_else(|| args.error("the pattern does not match"))?;
    Ok(result(args, &pattern, Some(&captures)))
}

fn regexall(args: &Args) -> Outcome {
    let (pattern, text) = (compile_for_results(args)?, args.str(1)?);
    let each = pattern.captures_iter(&text).map(|captures| {
        args.charge(8 * captures.len() as u64)?;
        Ok(result(args, &pattern, Some(&captures)))
    });
    Ok(Value::list(result(args, &pattern, None).ty(), each.collect::<Outcome<_>>()?))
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
    let group = |index| {
        captures
            .and_then(|captures| captures.get(index))
            .map_or(Kind::Null(Type::String).into(), |found| args.string(found.as_str()))
    };
    let named: crate::value::Entries =
        pattern.capture_names().enumerate().filter_map(|(index, name)| Some((name?.into(), group(index)))).collect();
    match pattern.captures_len() {
        1 => group(0),
        count if named.is_empty() => Value::tuple((1..count).map(group).collect()),
        _ => Value::object(named),
    }
}

fn replace(args: &Args) -> Outcome {
    let (text, wanted, replacement) = (args.text(0)?, args.str(1)?, args.text(2)?);
    let Some(pattern) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return replace_plain(args, &text, &wanted, &replacement);
    };
    let pattern = compile(args, pattern, text.length().min as usize)?;
    let (runs, template) = (text.runs(), replacement.as_str().ok_or(Stop::Unknown)?);
    let [Run::Known(known)] = runs.as_slice() else { return Err(Stop::Unknown) };
    let (mut out, mut copied) = (TextBuilder::default(), 0);
    for captures in pattern.captures_iter(known.as_str()) {
        let found = captures.get_match();
        args.charge(4 + template.len() as u64 / limits::BYTES_PER_STEP)?;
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
    // Where matches could overlap each other, a hole decides which of them are taken.
    let overlaps_itself = || (1..wanted.len()).any(|length| wanted.as_bytes().ends_with(&wanted.as_bytes()[..length]));
    if !text.summary().is_known && (wanted.is_empty() || wanted.len() > 256 || overlaps_itself()) {
        return Err(Stop::Unknown);
    }
    let mut out = TextBuilder::default();
    // Holes, and the known text beside them that could be part of a match with them.
    let mut uncertain = TextBuilder::default();
    let settle = |uncertain: &mut TextBuilder, out: &mut TextBuilder| {
        let text = std::mem::take(uncertain).finish();
        let is_untouched = wanted.chars().any(|c| !text.charset().allows(c));
        if let Some(first) = text.pieces().first().filter(|_| !is_untouched) {
            let hole =
                Hole::from_operands(args.name, &[text.clone().into(), args.values[1].clone(), args.values[2].clone()]);
            let charset: Charset = text.charset().max(replacement.charset());
            out.append(&Text::hole(
                hole.into_text(Bounds::ANY, charset),
                first.origin.clone().with_secrecy(text.summary().secrecy),
            ));
        } else {
            out.append(&text);
        }
    };
    for (place, run) in runs.iter().enumerate() {
        let known = match run {
            Run::Gap(piece) => {
                uncertain.push(piece.clone());
                continue;
            }
            Run::Known(known) => known,
        };
        let (whole, (follows_hole, precedes_hole)) = (known.as_str(), (place > 0, place + 1 < runs.len()));
        let partial_lengths = || (1..wanted.len()).rev().filter(|&length| wanted.is_char_boundary(length));
        let start = partial_lengths()
            .map(|cut| &wanted[cut..])
            .filter(|tail| follows_hole && whole.starts_with(tail))
            .map(str::len)
            .max()
            .unwrap_or(0);
        let end =
            whole.len() - partial_lengths().find(|&cut| precedes_hole && whole.ends_with(&wanted[..cut])).unwrap_or(0);
        if start > end || follows_hole && precedes_hole && whole.len() < wanted.len() && wanted.contains(whole) {
            uncertain.append(known.text());
            continue;
        }
        known.copy(0..start, &mut uncertain);
        settle(&mut uncertain, &mut out);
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
    settle(&mut uncertain, &mut out);
    Ok(out.finish().into())
}

thread_local! {
    static COMPILED: RefCell<HashMap<String, Result<Regex, regex::Error>>> = RefCell::default();
}

/// The charge does not depend on the cache, so results do not depend on which thread ran what.
fn compile(args: &Args, pattern: &str, text_length: usize) -> Outcome<Regex> {
    const MOST_CACHED: usize = 256;
    const MOST_COMPILED_BYTES: usize = 2 << 20;
    let repetitions = pattern.matches('{').count();
    args.charge((20 + 100 * repetitions + pattern.len()) as u64 * (1 + text_length as u64 / 1024))?;
    let translated = translate(pattern).ok_or_else(|| args.error("the pattern is not valid"))?;
    let compiled = COMPILED.with_borrow_mut(|cache| {
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        let build = |pattern: &String| RegexBuilder::new(pattern).octal(true).size_limit(MOST_COMPILED_BYTES).build();
        cache.entry(translated).or_insert_with_key(build).clone()
    });
    compiled.map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => Stop::Limit(Limit::ValueSize),
        _ => args.error("the pattern is not valid"),
    })
}

/// Rewrites a Go pattern for the `regex` crate, or refuses one that only the crate would accept.
fn translate(pattern: &str) -> Option<String> {
    let (mut out, mut rest) = (String::new(), pattern);
    let (mut in_class, mut follows_repetition) = (false, false);
    while let Some(next) = rest.chars().next() {
        let repetition = if in_class { None } else { repetition_length(rest) };
        let length = match next {
            _ if let Some(length) = repetition => {
                let counts = rest[..length].split(|c: char| !c.is_ascii_digit()).filter(|count| !count.is_empty());
                if follows_repetition
                    || counts.into_iter().any(|count| count.parse().ok().is_none_or(|count: u32| count > 1000))
                {
                    return None;
                }
                out.push_str(&rest[..length]);
                length
            }
            '\\' => translate_escape(rest, in_class, &mut out)?,
            '[' if !in_class => {
                in_class = true;
                let opening = if rest.starts_with("[^") { 2 } else { 1 };
                let has_bracket = rest[opening..].starts_with(']');
                out.extend([&rest[..opening], if has_bracket { "\\]" } else { "" }]);
                opening + usize::from(has_bracket)
            }
            '[' if let Some(end) = rest.find(":]").filter(|_| rest.starts_with("[:")) => {
                out.push_str(&rest[..end + 2]);
                end + 2
            }
            '(' if !in_class
                && rest[1..].strip_prefix('?').is_some_and(|flags| {
                    flags.chars().take_while(|c| c.is_alphabetic() || *c == '-').any(|c| "xuR".contains(c))
                }) =>
            {
                return None;
            }
            _ => {
                // Go has no operators inside a class, and takes a stray brace literally.
                let is_literal = if in_class {
                    "[&~".contains(next) || next == '-' && out.ends_with('-')
                } else {
                    "{}".contains(next)
                };
                in_class &= next != ']';
                out.extend(is_literal.then_some('\\').into_iter().chain([next]));
                next.len_utf8()
            }
        };
        follows_repetition = repetition.is_some();
        rest = &rest[length..];
    }
    Some(out)
}

/// The length of the `*`, `+`, `?` or `{n,m}` at the start of `text`, with the `?` that makes it lazy.
fn repetition_length(text: &str) -> Option<usize> {
    let is_count = |count: &str| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit());
    let length = match text.as_bytes().first()? {
        b'*' | b'+' | b'?' => 1,
        b'{' => {
            let inside = &text[1..text.bytes().take(24).position(|byte| byte == b'}')?];
            let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
            (is_count(least) && (most.is_empty() || is_count(most))).then_some(inside.len() + 2)?
        }
        _ => return None,
    };
    Some(length + usize::from(text[length..].starts_with('?')))
}

/// Writes the escape at the start of `text`, and gives its length. Go's classes and word boundaries are ASCII.
fn translate_escape(text: &str, in_class: bool, out: &mut String) -> Option<usize> {
    let letter = text[1..].chars().next()?;
    let negation = if letter.is_uppercase() { "^" } else { "" };
    match letter {
        'd' | 'D' => out.extend(["[", negation, "0-9]"]),
        'w' | 'W' => out.extend(["[", negation, "0-9A-Za-z_]"]),
        's' | 'S' => out.extend(["[", negation, "\\t\\n\\f\\r ]"]),
        'b' | 'B' if !in_class => out.extend(["(?-u:", &text[..2], ")"]),
        '<' | '>' => out.push(letter),
        'Q' if !in_class => {
            let literal = text[2..].split("\\E").next().unwrap_or_default();
            out.push_str(&regex::escape(literal));
            return Some((literal.len() + 4).min(text.len()));
        }
        'p' | 'P' | 'x' if text[2..].starts_with('{') => {
            let length = text.find('}')? + 1;
            out.push_str(&text[..length]);
            return Some(length);
        }
        'u' | 'U' => return None,
        // A single digit would be a backreference.
        '1'..='9' if !text[2..].starts_with(|c: char| c.is_digit(8)) => return None,
        _ => out.extend(['\\', letter]),
    }
    Some(1 + letter.len_utf8())
}
