//! Functions that take text off the ends of a string.

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::value::{Bounds, Charset, Hole, Piece, Run, Text, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("trimspace", 1..=1, Returns::Text, |args| {
        trim(
            args,
            &[End::Start, End::Finish],
            &char::is_whitespace,
            Charset::Word,
        )
    })
    .holes(Holes::Handled),
    pure("chomp", 1..=1, Returns::Text, |args| {
        trim(
            args,
            &[End::Finish],
            &|c| c == '\n' || c == '\r',
            Charset::Line,
        )
    })
    .holes(Holes::Handled),
    pure("trim", 2..=2, Returns::Text, trim_set).holes(Holes::Handled),
    pure("trimprefix", 2..=2, Returns::Text, |args| {
        trim_affix(args, End::Start)
    })
    .holes(Holes::Handled),
    pure("trimsuffix", 2..=2, Returns::Text, |args| {
        trim_affix(args, End::Finish)
    })
    .holes(Holes::Handled),
];

#[derive(Clone, Copy, PartialEq, Hash)]
enum End {
    Start,
    Finish,
}

/// The runs of `text`, with the one at `end` last.
fn runs_towards(text: &Text, end: End) -> Vec<Run> {
    let mut runs = text.runs();
    if end == End::Start {
        runs.reverse();
    }
    runs
}

/// Joins what [`runs_towards`] split, with `outermost` in place of the runs that were taken off.
fn rejoin(runs: Vec<Run>, outermost: Vec<Text>, end: End) -> Text {
    let text = |run| match run {
        Run::Known(known) => known.text().clone(),
        Run::Gap(piece) => piece.into(),
    };
    let mut texts: Vec<Text> = runs.into_iter().map(text).chain(outermost).collect();
    if end == End::Start {
        texts.reverse();
    }
    Text::concat(&texts)
}

fn trim_set(args: &Args) -> Outcome {
    let set = args.str(1)?;
    let spares_words = set.chars().all(|c| !Charset::Word.allows(c));
    let mut text = args.text(0)?;
    for end in [End::Start, End::Finish] {
        text = trim_end(
            args,
            &text,
            end,
            &|c| set.contains(c),
            spares_words.then_some(Charset::Word),
        );
    }
    Ok(text.into())
}

/// Holes of the `spared` charset or a narrower one hold nothing that is trimmed.
fn trim(args: &Args, ends: &[End], is_trimmed: &dyn Fn(char) -> bool, spared: Charset) -> Outcome {
    let mut text = args.text(0)?;
    for &end in ends {
        text = trim_end(args, &text, end, is_trimmed, Some(spared));
    }
    Ok(text.into())
}

fn trim_end(
    args: &Args,
    text: &Text,
    end: End,
    is_trimmed: &dyn Fn(char) -> bool,
    spared: Option<Charset>,
) -> Text {
    let mut runs = runs_towards(text, end);
    // Holes at the end may be trimmed away whole, and then so is the blank text beside them. It all
    // becomes one hole.
    let mut uncertain: Vec<Piece> = Vec::new();
    let mut outermost = Vec::new();
    while let Some(run) = runs.pop() {
        match run {
            Run::Gap(piece)
                if spared.is_some_and(|spared| piece.charset() <= spared)
                    && piece.length().min > 0 =>
            {
                outermost.push(piece.into());
                break;
            }
            Run::Gap(piece) => uncertain.push(piece),
            Run::Known(known) => {
                let whole = known.as_str();
                let kept = match end {
                    End::Start => {
                        whole.len() - whole.trim_start_matches(is_trimmed).len()..whole.len()
                    }
                    End::Finish => 0..whole.trim_end_matches(is_trimmed).len(),
                };
                if !uncertain.is_empty() {
                    let blank = if end == End::Start {
                        0..kept.start
                    } else {
                        kept.end..whole.len()
                    };
                    uncertain.extend_from_slice(known.slice(blank).pieces());
                }
                if !kept.is_empty() {
                    outermost.push(known.slice(kept));
                    break;
                }
            }
        }
    }
    if let Some(first) = uncertain.first() {
        let all = Text::concat(
            &uncertain
                .iter()
                .cloned()
                .map(Text::from)
                .collect::<Vec<_>>(),
        );
        let operands = [&[Value::from(all.clone())], &args.values[1..]].concat();
        let hole = Hole::from_operands((args.name, end), &operands).into_text(
            Bounds {
                min: 0,
                ..all.length()
            },
            all.charset(),
        );
        outermost.push(Text::hole(
            hole,
            first.origin.clone().with_secrecy(all.summary().secrecy),
        ));
    }
    rejoin(runs, outermost, end)
}

fn trim_affix(args: &Args, end: End) -> Outcome {
    let text = args.text(0)?;
    let affix = args.str(1)?;
    if affix.is_empty() || text.is_empty() {
        return Ok(text.into());
    }
    let mut runs = runs_towards(&text, end);
    let Some(Run::Known(known)) = runs.pop() else {
        return Err(Stop::Unknown);
    };
    let whole = known.as_str();
    let kept = match end {
        End::Start if whole.starts_with(&*affix) => Some(affix.len()..whole.len()),
        End::Finish if whole.ends_with(&*affix) => Some(0..whole.len() - affix.len()),
        _ => None,
    };
    if let Some(kept) = kept {
        return Ok(rejoin(runs, vec![known.slice(kept)], end).into());
    }
    // The known text may be only the outer part of the affix, with the rest in the hole beside it.
    let is_part_of_affix = match end {
        End::Start => affix.starts_with(whole),
        End::Finish => affix.ends_with(whole),
    };
    if is_part_of_affix && !runs.is_empty() {
        return Err(Stop::Unknown);
    }
    Ok(text.into())
}
