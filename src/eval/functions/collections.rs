//! Functions on lists and tuples.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::known_str;
use super::signature::{Function, Holes, MANY, Returns, evaluating, pure};
use super::{Args, Outcome, Stop};
use crate::eval::Evaluator;
use crate::eval::comparisons::{equality_guard, membership_guard, unknown_length};
use crate::value::{EvalError, Guard, Hole, Kind, Segment, SequenceForm, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    evaluating("length", 1..=1, Returns::Number, length).holes(Holes::PicksMember),
    evaluating("element", 2..=2, Returns::Anything, element).holes(Holes::PicksMember),
    pure("one", 1..=1, Returns::Anything, one).holes(Holes::PicksMember),
    pure("slice", 3..=3, Returns::Collection, slice).holes(Holes::PassedThrough),
    pure("reverse", 1..=1, Returns::Collection, reverse).holes(Holes::PassedThrough),
    pure("concat", 1..=MANY, Returns::Collection, concat).holes(Holes::PassedThrough),
    pure("flatten", 1..=1, Returns::Collection, flatten).holes(Holes::Handled),
    pure("compact", 1..=1, Returns::Collection, compact).holes(Holes::Handled),
    pure("chunklist", 2..=2, Returns::Collection, chunklist).holes(Holes::PassedThrough),
    pure("coalesce", 1..=MANY, Returns::Anything, coalesce)
        .holes(Holes::PassedThrough)
        .nullable_from(0),
    pure("coalescelist", 1..=MANY, Returns::Collection, coalescelist)
        .holes(Holes::PassedThrough)
        .nullable_from(0),
    evaluating("contains", 2..=2, Returns::Bool, contains).holes(Holes::Handled),
    pure("index", 2..=2, Returns::Number, index).holes(Holes::Handled),
    pure("alltrue", 1..=1, Returns::Bool, |args| {
        all_or_any(args, false)
    })
    .holes(Holes::Handled),
    pure("anytrue", 1..=1, Returns::Bool, |args| {
        all_or_any(args, true)
    })
    .holes(Holes::Handled),
    pure("distinct", 1..=1, Returns::Collection, distinct),
    pure("sort", 1..=1, Returns::Collection, sort),
    pure("matchkeys", 3..=3, Returns::Collection, matchkeys),
];

/// A tuple if `model` is one, and else a list of its element type.
fn like(model: &Value, items: Vec<Value>) -> Value {
    match &model.kind {
        Kind::Sequence(sequence)
            if let SequenceForm::List(element) | SequenceForm::Set(element) = &sequence.form =>
        {
            Value::list(element.clone(), items)
        }
        _ => Value::tuple(items),
    }
}

/// The elements if they are all there, and else an unknown list that still holds them.
fn from_segments(
    args: &Args,
    segments: Vec<Segment>,
    complete: impl FnOnce(Vec<Value>) -> Value,
) -> Value {
    match segments
        .iter()
        .map(|segment| segment.item().cloned())
        .collect()
    {
        Some(items) => complete(items),
        None => args.hole().with_shape(Shape::sequence(segments)).into(),
    }
}

fn length(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let value = &args.values[0];
    match &value.kind {
        Kind::Text(text) => {
            // Finding graphemes is much slower than copying bytes.
            const SEGMENTED_BYTES_PER_STEP: u64 = 8;
            args.charge(text.length().min / SEGMENTED_BYTES_PER_STEP)?;
            if let Some(known) = text.as_str() {
                return Ok(known.graphemes(true).count().into());
            }
        }
        Kind::Mapping(mapping) => return Ok(mapping.entries.len().into()),
        Kind::Unknown(_) => evaluator.assumed_success = true,
        _ => return Ok(args.items(0)?.len().into()),
    }
    evaluator.charge_for(value);
    Ok(unknown_length(value))
}

fn element(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let [list, index] = [&args.values[0], &args.values[1]];
    if let Kind::Unknown(hole) = &list.kind
        && !index.is_known()
    {
        return Ok(evaluator.member_at_unknown_key(list, hole, index, args.span)?);
    }
    let items = args.ordered(0)?;
    match (items, args.int(1)) {
        ([], _) => Err(args.error("the list is empty")),
        ([only], Err(Stop::Unknown)) => {
            evaluator.assumed_success = true;
            Ok(only.clone())
        }
        (_, index) => {
            let wrapped = index?.rem_euclid(items.len() as i64);
            Ok(items[wrapped as usize].clone())
        }
    }
}

fn one(args: &Args) -> Outcome {
    match args.items(0)? {
        [] => Ok(Kind::Null(args.values[0].ty().member(None)).into()),
        [only] => Ok(only.clone()),
        _ => Err(args.error("the list has more than one element")),
    }
}

fn slice(args: &Args) -> Outcome {
    let items = args.ordered(0)?;
    let start = usize::try_from(args.int(1)?);
    let end = usize::try_from(args.int(2)?);
    if let (Ok(start), Ok(end)) = (start, end)
        && let Some(taken) = items.get(start..end)
    {
        return Ok(like(&args.values[0], taken.to_vec()));
    }
    Err(args.error("the range is not within the list"))
}

fn reverse(args: &Args) -> Outcome {
    let items = args.items(0)?.iter().rev().cloned().collect();
    Ok(like(&args.values[0], items))
}

fn concat(args: &Args) -> Outcome {
    let mut segments = Vec::new();
    for (index, list) in args.values.iter().enumerate() {
        if list.as_hole().is_none() {
            args.ordered(index)?;
        }
        segments.extend(
            list.segments()
                .ok_or_else(|| args.wrong_type(index, "a list"))?,
        );
    }
    let joined = from_segments(args, segments, Value::tuple);
    let is_list = |list: &Value| matches!(&list.kind, Kind::Sequence(sequence) if sequence.form != SequenceForm::Tuple);
    if !args.values.iter().all(is_list) {
        return Ok(joined);
    }
    let types: Vec<Type> = args.values.iter().map(Value::ty).collect();
    let shared = Type::unify(&types).unwrap_or(Type::Any);
    Ok(joined.convert(&shared)?)
}

fn flatten(args: &Args) -> Outcome {
    let list = args.values[0]
        .segments()
        .ok_or_else(|| args.wrong_type(0, "a list"))?;
    let mut flat = Vec::new();
    flatten_into(list, &mut flat);
    Ok(from_segments(args, flat, Value::tuple))
}

/// The list that flattening makes of one member.
pub(super) fn flattened(member: &Value) -> Value {
    let mut flat = Vec::new();
    flatten_into(vec![Segment::Item(member.clone())], &mut flat);
    list_of(flat)
}

fn list_of(segments: Vec<Segment>) -> Value {
    let list = |segment| match segment {
        Segment::Item(item) => Value::tuple(vec![item]),
        Segment::Gap(gap) => gap.derive("members").into(),
    };
    Value::joined(segments.into_iter().map(list).collect())
}

fn flatten_into(list: Vec<Segment>, flat: &mut Vec<Segment>) {
    for segment in list {
        match segment.item().and_then(nested_list) {
            Some(inner) => flatten_into(inner, flat),
            None => flat.push(segment),
        }
    }
}

/// The segments of a value that is a list, or of an unknown that may be one.
fn nested_list(item: &Value) -> Option<Vec<Segment>> {
    if let Kind::Unknown(hole) = &item.kind {
        let is_mapping = matches!(hole.ty, Type::Object(_) | Type::Map(_))
            || matches!(hole.shape, Shape::Object(_));
        if is_mapping || hole.ty.is_primitive() {
            return None;
        }
    }
    item.segments()
}

fn compact(args: &Args) -> Outcome {
    let list = args.values[0].convert(&Type::list(Type::String))?;
    let segments = list
        .segments()
        .unwrap_or_default()
        .into_iter()
        .filter_map(unless_empty)
        .collect();
    Ok(from_segments(args, segments, |items| {
        Value::list(Type::String, items)
    }))
}

/// The list that compacting makes of one member.
pub(super) fn compacted(member: &Value) -> Result<Value, EvalError> {
    let kept = unless_empty(Segment::Item(member.convert(&Type::String)?));
    list_of(kept.into_iter().collect()).convert(&Type::list(Type::String))
}

/// A string that may be empty becomes a gap.
fn unless_empty(segment: Segment) -> Option<Segment> {
    match segment.item() {
        Some(item) if item.is_null() || item.as_str() == Some("") => None,
        Some(item) if item.as_text().is_none_or(|text| text.length().min == 0) => Some(
            Segment::Gap(Hole::from_operands("compact", std::slice::from_ref(item)).into()),
        ),
        _ => Some(segment),
    }
}

fn chunklist(args: &Args) -> Outcome {
    let (element, items) = args.list(0, Type::Any)?;
    let size = usize::try_from(args.int(1)?).map_err(|_| args.error("the size is negative"))?;
    // A size of zero asks for one chunk.
    let size = if size == 0 { usize::MAX } else { size };
    let chunks = items
        .chunks(size)
        .map(|chunk| Value::list(element.clone(), chunk.to_vec()));
    Ok(Value::list(Type::list(element.clone()), chunks.collect()))
}

fn coalesce(args: &Args) -> Outcome {
    let types: Vec<Type> = args.values.iter().map(Value::ty).collect();
    let shared = Type::unify(&types).ok_or_else(|| args.error("the arguments differ in type"))?;
    // Built from the last argument back, so that each doubtful one becomes a choice over those
    // after it.
    let mut result: Value = Err(EvalError::invalid(
        "coalesce(): every argument is null or empty",
    ))
    .into();
    for value in args.values.iter().rev().filter(|value| !value.is_null()) {
        let value = value.convert(&shared)?;
        let may_be_null = matches!(&value.kind, Kind::Unknown(hole) if hole.may_be_null);
        let is_empty = if may_be_null {
            None
        } else {
            value.equals(&"".into())
        };
        if is_empty == Some(true) {
            continue;
        }
        result = match (is_empty, value.holes().first()) {
            (None, Some(hole)) => {
                let guard = emptiness_guard(&value, &hole.label, may_be_null);
                Value::choice(&guard.into(), result, value)
            }
            _ => value,
        };
    }
    Ok(result.into_result()?)
}

/// The condition under which `coalesce` skips an unknown argument.
fn emptiness_guard(value: &Value, label: &str, may_be_null: bool) -> Guard {
    let is_empty = equality_guard(value, &"".into(), label, "\"\"");
    if !may_be_null {
        return is_empty;
    }
    // This is wider than `== ""`, so it must not share that guard.
    Guard {
        sides: [
            format!("{label} is null or empty").into(),
            format!("{label} is set").into(),
        ],
        ..Guard::new(is_empty.cause.derive("or null").into(), "")
    }
}

fn coalescelist(args: &Args) -> Outcome {
    if args
        .values
        .iter()
        .any(|list| list.is_null() && list.ty() == Type::Any)
    {
        return Err(args.error("an argument is null"));
    }
    let lists = || {
        args.values
            .iter()
            .enumerate()
            .filter(|(_, list)| !list.is_null())
    };
    // An argument of the wrong type is an error, even after the list that is chosen.
    for (index, list) in lists() {
        if list.as_hole().is_none() {
            args.ordered(index)?;
        }
    }
    for (index, list) in lists() {
        if !args.ordered(index)?.is_empty() {
            return Ok(list.clone());
        }
    }
    Err(args.error("every list is empty"))
}

fn contains(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    /// Each constant is compared with those of every other test of the same unknown.
    const MOST_CONSTANTS: usize = 64;
    let wanted = &args.values[1];
    let mut candidates = Vec::new();
    for item in args.items(0)? {
        match item.equals(wanted) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => candidates.push(item.clone()),
        }
    }
    if candidates.is_empty() {
        return Ok(false.into());
    }
    if candidates.len() > MOST_CONSTANTS || !candidates.iter().all(Value::is_known) {
        return Err(Stop::Unknown);
    }
    let condition = evaluator.source_text(args.span);
    Ok(membership_guard(wanted, candidates, &condition).into_truth())
}

fn index(args: &Args) -> Outcome {
    for (position, item) in args.ordered(0)?.iter().enumerate() {
        if item.equals(&args.values[1]).ok_or(Stop::Unknown)? {
            return Ok(position.into());
        }
    }
    Err(args.error("the list lacks that value"))
}

/// One element that is `decisive` settles the result. Null counts as false.
fn all_or_any(args: &Args, decisive: bool) -> Outcome {
    let (_, items) = args.list(0, Type::Bool)?;
    if items
        .iter()
        .any(|item| item.is_known() && item.as_bool().unwrap_or(false) == decisive)
    {
        return Ok(decisive.into());
    }
    if items.iter().all(Value::is_known) {
        Ok((!decisive).into())
    } else {
        Err(Stop::Unknown)
    }
}

fn distinct(args: &Args) -> Outcome {
    let (element, mut items) = args.list(0, Type::Any)?;
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.fingerprint()));
    Ok(Value::list(element, items))
}

fn sort(args: &Args) -> Outcome {
    let (_, mut items) = args.list(0, Type::String)?;
    for item in &items {
        known_str(item)?;
    }
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(Value::list(Type::String, items))
}

fn matchkeys(args: &Args) -> Outcome {
    let (element, values) = args.list(0, Type::Any)?;
    let (key_type, _) = args.list(1, Type::Any)?;
    let (wanted_type, _) = args.list(2, Type::Any)?;
    let Some(shared) = Type::unify(&[key_type, wanted_type]) else {
        return Err(args.error("the keys and the search set differ in type"));
    };
    let (_, keys) = args.list(1, shared.clone())?;
    let (_, wanted) = args.list(2, shared)?;
    if keys.len() != values.len() {
        return Err(args.error("the keys and the values differ in length"));
    }
    let wanted: HashSet<u64> = wanted.iter().map(Value::fingerprint).collect();
    let kept = values
        .into_iter()
        .zip(&keys)
        .filter(|(_, key)| wanted.contains(&key.fingerprint()));
    Ok(Value::list(element, kept.map(|(value, _)| value).collect()))
}
