//! String functions that join, split, search and change case.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits;
use crate::value::{
    Bounds, Charset, Choice, Hole, Material, Piece, PieceKind, Run, Segment, Text, TextBuilder,
    Type, Value,
};

pub const FUNCTIONS: &[Function] = &[
    pure("lower", 1..=1, Returns::Text, |args| {
        change_case(args, lower)
    })
    .holes(Holes::Handled),
    pure("upper", 1..=1, Returns::Text, |args| {
        change_case(args, upper)
    })
    .holes(Holes::Handled),
    pure("title", 1..=1, Returns::Text, title),
    pure("strrev", 1..=1, Returns::Text, |args| {
        Ok(args.string(&args.str(0)?.graphemes(true).rev().collect::<String>()))
    }),
    pure("substr", 3..=3, Returns::Text, substr).holes(Holes::Handled),
    pure("split", 2..=2, Returns::Collection, split).holes(Holes::Handled),
    pure("join", 2..=super::signature::MANY, Returns::Text, join).holes(Holes::PassedThrough),
    pure("indent", 2..=2, Returns::Text, indent).holes(Holes::PassedThrough),
    pure("startswith", 2..=2, Returns::Bool, starts_with).holes(Holes::Handled),
    pure("endswith", 2..=2, Returns::Bool, ends_with).holes(Holes::Handled),
    pure("strcontains", 2..=2, Returns::Bool, contains).holes(Holes::Handled),
];

/// Go maps one character to one, so `ß` stays as it is.
fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 {
        mapped.next().unwrap_or(character)
    } else {
        character
    }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn change_case(args: &Args, change: fn(char) -> char) -> Outcome {
    let mut out = TextBuilder::default();
    for piece in args.text(0)?.pieces() {
        let origin = piece.origin.clone().with_secrecy(piece.summary().secrecy);
        let changed = match piece.as_str() {
            Some(text) => Text::computed(&text.chars().map(change).collect::<String>(), origin),
            None => {
                let hole = piece.as_hole();
                // Outside ASCII, a change of case can change the number of bytes.
                let length = if hole.charset == Charset::Word {
                    hole.length
                } else {
                    Bounds::at_least(hole.length.min.min(1))
                };
                Text::hole(
                    hole.derive(args.name).into_text(length, hole.charset),
                    origin,
                )
            }
        };
        out.append(&changed);
    }
    Ok(out.finish().into())
}

fn title(args: &Args) -> Outcome {
    let separates = |c: char| {
        if c.is_ascii() {
            !c.is_ascii_alphanumeric() && c != '_'
        } else {
            c.is_whitespace()
        }
    };
    let text = args.str(0)?;
    let mut titled = String::with_capacity(text.len());
    let mut starts_word = true;
    for character in text.chars() {
        titled.push(if starts_word {
            upper(character)
        } else {
            character
        });
        starts_word = separates(character);
    }
    Ok(args.string(&titled))
}

fn substr(args: &Args) -> Outcome {
    let text = args.text(0)?;
    let offset = args.int(1)?;
    let length = args.int(2)?;
    let Some(Run::Known(start)) = text.runs().into_iter().next() else {
        return Err(Stop::Unknown);
    };
    let cuts: Vec<usize> = start
        .as_str()
        .grapheme_indices(true)
        .map(|(at, _)| at)
        .chain([start.as_str().len()])
        .collect();
    let count = cuts.len() as i64 - 1;
    // The last known character could combine with a hole after it.
    if !text.summary().is_known
        && (offset < 0 || length < 0 || offset.saturating_add(length) >= count)
    {
        return Err(Stop::Unknown);
    }
    let first = if offset < 0 {
        offset.saturating_add(count)
    } else {
        offset
    };
    let first = first.clamp(0, count);
    let takes_the_rest = length < 0 || (length == 0 && offset < 0);
    let last = if takes_the_rest {
        count
    } else {
        first.saturating_add(length).min(count)
    };
    Ok(start
        .slice(cuts[first as usize]..cuts[last as usize])
        .into())
}

fn split(args: &Args) -> Outcome {
    /// The least that one element takes in memory: its value, its text and one piece.
    const ELEMENT_WEIGHT: u64 = 3 * limits::NODE_WEIGHT;
    let separator = args.str(0)?;
    let text = args.text(1)?;
    let mut items = Vec::new();
    let mut current = TextBuilder::default();
    let mut finish = |current: &mut TextBuilder| {
        items.push(Value::from(std::mem::take(current).finish()).with_origin(args.origin.clone()))
    };
    for run in text.runs() {
        match run {
            Run::Gap(piece) if may_affect_split(&piece, &separator) => return Err(Stop::Unknown),
            Run::Gap(piece) => current.push(piece),
            Run::Known(known) => {
                let mut copied = 0;
                args.reserve(known.as_str().matches(&*separator).count() as u64 * ELEMENT_WEIGHT)?;
                let cuts = known.as_str().match_indices(&*separator).map(|(at, _)| at);
                for at in cuts.filter(|&at| !separator.is_empty() || at > 0) {
                    known.copy(copied..at, &mut current);
                    finish(&mut current);
                    copied = at + separator.len();
                }
                known.copy(copied..known.as_str().len(), &mut current);
            }
        }
    }
    if !separator.is_empty() {
        finish(&mut current);
    }
    Ok(Value::list(Type::String, items))
}

/// Whether unknown text may hold part of a separator, or be empty between two parts of one.
fn may_affect_split(piece: &Piece, separator: &str) -> bool {
    if separator.is_empty() || separator.chars().any(|c| piece.charset().allows(c)) {
        return true;
    }
    separator.len() > 1 && piece.length().min == 0
}

fn join(args: &Args) -> Outcome {
    let separator = args.text(0)?;
    let mut out = TextBuilder::default();
    let mut has_item = false;
    for (index, list) in args.values.iter().enumerate().skip(1) {
        for segment in list
            .segments()
            .ok_or_else(|| args.wrong_type(index, "a list"))?
        {
            match segment {
                Segment::Item(item) => {
                    if has_item {
                        args.charge(separator.pieces().len() as u64)?;
                        out.append(&separator);
                    }
                    out.append(&item.to_text()?);
                    has_item = true;
                }
                // A gap may hold no element at all, so its separators are part of the hole.
                Segment::Gap(gap) => {
                    let hole = gap
                        .derive((args.name, has_item, separator.fingerprint()))
                        .into_text(Bounds::ANY, Charset::Any);
                    out.append(&Text::hole(hole, list.origin.clone()));
                }
            }
        }
    }
    Ok(out.finish().into())
}

fn indent(args: &Args) -> Outcome {
    let spaces =
        u64::try_from(args.int(0)?).map_err(|_| args.error("the number of spaces is negative"))?;
    args.reserve(spaces)?;
    let text = args.text(1)?;
    let padding = args.computed(&" ".repeat(spaces as usize));
    Ok(indented(&text, &padding).into())
}

fn indented(text: &Text, padding: &Text) -> Text {
    let mut out = TextBuilder::default();
    for run in text.runs() {
        match run {
            Run::Known(known) => {
                let mut copied = 0;
                for (at, _) in known.as_str().match_indices('\n') {
                    known.copy(copied..at + 1, &mut out);
                    out.append(padding);
                    copied = at + 1;
                }
                known.copy(copied..known.as_str().len(), &mut out);
            }
            Run::Gap(piece) if piece.charset() != Charset::Any || padding.is_empty() => {
                out.push(piece)
            }
            Run::Gap(Piece {
                kind: PieceKind::Choice(choice),
                origin,
            }) => {
                let then = indented(&choice.then, padding);
                let otherwise = indented(&choice.otherwise, padding);
                let sides = Choice::of_texts(&choice.guard, then, otherwise);
                out.push(Piece {
                    kind: PieceKind::Choice(sides),
                    origin,
                });
            }
            Run::Gap(piece) => {
                let hole = piece.as_hole();
                let material = hole
                    .material
                    .filter(|material| *material == Material::PemBody);
                let hole = Hole {
                    material,
                    ..hole.derive(("indent", padding.length().min))
                };
                let origin = piece.origin.clone().with_secrecy(piece.summary().secrecy);
                out.append(&Text::hole(
                    hole.into_text(Bounds::at_least(piece.length().min), Charset::Any),
                    origin,
                ));
            }
        }
    }
    out.finish()
}

fn starts_with(args: &Args) -> Outcome {
    let (text, prefix) = (args.text(0)?, args.str(1)?);
    let known = text.known_prefix();
    if !text.summary().is_known && known.len() < prefix.len() && prefix.starts_with(&known) {
        return Err(Stop::Unknown);
    }
    Ok(known.starts_with(&*prefix).into())
}

fn ends_with(args: &Args) -> Outcome {
    let (text, suffix) = (args.text(0)?, args.str(1)?);
    let known = text.known_suffix();
    if !text.summary().is_known && known.len() < suffix.len() && suffix.ends_with(&known) {
        return Err(Stop::Unknown);
    }
    Ok(known.ends_with(&*suffix).into())
}

fn contains(args: &Args) -> Outcome {
    let (text, wanted) = (args.text(0)?, args.str(1)?);
    let is_found = wanted.is_empty()
        || text
            .runs()
            .iter()
            .any(|run| matches!(run, Run::Known(known) if known.as_str().contains(&*wanted)));
    if is_found || text.summary().is_known {
        Ok(is_found.into())
    } else {
        Err(Stop::Unknown)
    }
}
