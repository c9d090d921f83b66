//! Functions on lists and tuples.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::known_str;
use super::signature::{Function, Holes, MANY, Returns, evaluating, pure};
use super::{Args, Outcome, Stop};
use crate::eval::Evaluator;
use crate::eval::operators::equality_guard;
use crate::value::{Hole, Kind, Segment, SequenceForm, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("length", 1..=1, Returns::Number, length).holes(Holes::PicksMember),
    evaluating("element", 2..=2, Returns::Anything, element).holes(Holes::PicksMember),
    pure("one", 1..=1, Returns::Anything, one).holes(Holes::PicksMember),
    pure("slice", 3..=3, Returns::Collection, slice).holes(Holes::PassedThrough),
    pure("reverse", 1..=1, Returns::Collection, |args| {
        Ok(like(&args.values[0], args.items(0)?.iter().rev().cloned().collect()))
    })
    .holes(Holes::PassedThrough),
    pure("concat", 1..=MANY, Returns::Collection, concat).holes(Holes::PassedThrough),
    pure("flatten", 1..=1, Returns::Collection, flatten).holes(Holes::Handled),
    pure("compact", 1..=1, Returns::Collection, compact).holes(Holes::Handled),
    pure("chunklist", 2..=2, Returns::Collection, chunklist).holes(Holes::PassedThrough),
    pure("coalesce", 1..=MANY, Returns::Anything, coalesce).holes(Holes::PassedThrough).nullable_from(0),
    pure("coalescelist", 1..=MANY, Returns::Collection, coalescelist).holes(Holes::PassedThrough).nullable_from(0),
    pure("contains", 2..=2, Returns::Bool, contains).holes(Holes::Handled),
    pure("index", 2..=2, Returns::Number, index).holes(Holes::Handled),
    pure("alltrue", 1..=1, Returns::Bool, |args| all_or_any(args, false)).holes(Holes::Handled),
    pure("anytrue", 1..=1, Returns::Bool, |args| all_or_any(args, true)).holes(Holes::Handled),
    pure("distinct", 1..=1, Returns::Collection, distinct),
    pure("sort", 1..=1, Returns::Collection, sort),
    pure("matchkeys", 3..=3, Returns::Collection, matchkeys),
];

/// A tuple if `model` is one, and else a list of its element type.
fn like(model: &Value, items: Vec<Value>) -> Value {
    match &model.kind {
        Kind::Sequence(sequence) if let SequenceForm::List(element) | SequenceForm::Set(element) = &sequence.form => {
            Value::list(element.clone(), items)
        }
        _ => Value::tuple(items),
    }
}

/// The elements if they are all there, and else an unknown list that still holds them.
fn from_segments(args: &Args, segments: Vec<Segment>, complete: impl FnOnce(Vec<Value>) -> Value) -> Value {
    match segments.iter().map(|segment| segment.item().cloned()).collect() {
        Some(items) => complete(items),
        None => args.hole().with_shape(Shape::sequence(segments)).into(),
    }
}

fn length(args: &Args) -> Outcome {
    let value = &args.values[0];
    match &value.kind {
        Kind::Text(text) => {
            args.charge(text.length().min / 8)?;
            Ok(text.as_str().ok_or(Stop::Unknown)?.graphemes(true).count().into())
        }
        Kind::Mapping(mapping) => Ok(mapping.entries.len().into()),
        _ => Ok(args.items(0)?.len().into()),
    }
}

fn element(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let items = args.ordered(0)?;
    match (items, args.int(1)) {
        ([], _) => Err(args.error("the list is empty")),
        ([only], Err(Stop::Unknown)) => {
            evaluator.assumed_success = true;
            Ok(only.clone())
        }
        (_, index) => Ok(items[index?.rem_euclid(items.len() as i64) as usize].clone()),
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
    let (items, start, end) = (args.ordered(0)?, args.int(1)?, args.int(2)?);
    let taken =
        usize::try_from(start).ok().zip(usize::try_from(end).ok()).and_then(|(start, end)| items.get(start..end));
    Ok(like(&args.values[0], taken.ok_or_else(|| args.error("the range is not within the list"))?.to_vec()))
}

fn concat(args: &Args) -> Outcome {
    let mut segments = Vec::new();
    for (index, list) in args.values.iter().enumerate() {
        if list.as_hole().is_none() {
            args.ordered(index)?;
        }
        segments.extend(list.segments().ok_or_else(|| args.wrong_type(index, "a list"))?);
    }
    let are_lists = args
        .values
        .iter()
        .all(|list| matches!(&list.kind, Kind::Sequence(sequence) if sequence.form != SequenceForm::Tuple));
    let shared = are_lists.then(|| Type::unify(&args.values.iter().map(Value::ty).collect::<Vec<_>>())).flatten();
    Ok(from_segments(args, segments, Value::tuple).convert(&shared.unwrap_or(Type::Any))?)
}

fn flatten(args: &Args) -> Outcome {
    fn collect(list: Vec<Segment>, flat: &mut Vec<Segment>) {
        for segment in list {
            let is_leaf = |item: &&Value| matches!(&item.kind, Kind::Unknown(hole) if hole.ty.is_primitive() || matches!(hole.ty, Type::Object(_) | Type::Map(_)) || matches!(hole.shape, Shape::Object(_)));
            match segment.item().filter(|item| !is_leaf(item)).and_then(Value::segments) {
                Some(inner) => collect(inner, flat),
                None => flat.push(segment),
            }
        }
    }
    let mut flat = Vec::new();
    collect(args.values[0].segments().ok_or_else(|| args.wrong_type(0, "a list"))?, &mut flat);
    Ok(from_segments(args, flat, Value::tuple))
}

fn compact(args: &Args) -> Outcome {
    let list = args.values[0].convert(&Type::list(Type::String))?;
    let kept = |segment: Segment| match segment.item() {
        Some(item) if item.is_null() || item.as_str() == Some("") => None,
        Some(item) if item.as_text().is_none_or(|text| text.length().min == 0) => {
            Some(Segment::Gap(Hole::from_operands(args.name, std::slice::from_ref(item)).into()))
        }
        _ => Some(segment),
    };
    let segments = list.segments().unwrap_or_default().into_iter().filter_map(kept).collect();
    Ok(from_segments(args, segments, |items| Value::list(Type::String, items)))
}

fn chunklist(args: &Args) -> Outcome {
    let (element, items) = args.list(0, Type::Any)?;
    let size = usize::try_from(args.int(1)?).map_err(|_| args.error("the size is negative"))?;
    let chunks = items
        .chunks(if size == 0 { usize::MAX } else { size })
        .map(|chunk| Value::list(element.clone(), chunk.to_vec()));
    Ok(Value::list(Type::list(element.clone()), chunks.collect()))
}

fn coalesce(args: &Args) -> Outcome {
    let types: Vec<Type> = args.values.iter().map(Value::ty).collect();
    let shared = Type::unify(&types).ok_or_else(|| args.error("the arguments differ in type"))?;
    // Built from the last argument back, so that each doubtful one becomes a choice over those after it.
    let mut result: Value = Err(crate::value::EvalError::invalid("coalesce(): every argument is null or empty")).into();
    for value in args.values.iter().rev().filter(|value| !value.is_null()) {
        let value = value.convert(&shared)?;
        let may_be_null = matches!(&value.kind, Kind::Unknown(hole) if hole.may_be_null);
        let is_empty = value.equals(&"".into()).filter(|_| !may_be_null);
        result = match (is_empty, value.holes().first()) {
            (Some(true), _) => result,
            (None, Some(hole)) => {
                let mut guard = equality_guard(&value, &"".into(), &hole.label, "\"\"");
                if may_be_null {
                    // This is wider than `== ""`, so it must not share that guard.
                    guard = crate::value::Guard::new(guard.cause.derive("or null").into(), "");
                    guard.sides =
                        [format!("{} is null or empty", hole.label).into(), format!("{} is set", hole.label).into()];
                }
                Value::choice(&guard.into(), result, value)
            }
            _ => value,
        };
    }
    Ok(result.into_result()?)
}

fn coalescelist(args: &Args) -> Outcome {
    if args.values.iter().any(|list| list.is_null() && list.ty() == Type::Any) {
        return Err(args.error("an argument is null"));
    }
    let lists = || args.values.iter().enumerate().filter(|(_, list)| !list.is_null());
    lists().filter(|(_, list)| list.as_hole().is_none()).try_for_each(|(index, _)| args.ordered(index).map(drop))?;
    for (index, list) in lists() {
        if !args.ordered(index)?.is_empty() {
            return Ok(list.clone());
        }
    }
    Err(args.error("every list is empty"))
}

fn contains(args: &Args) -> Outcome {
    let verdicts: Vec<_> = args.items(0)?.iter().map(|item| item.equals(&args.values[1])).collect();
    match verdicts.contains(&Some(true)) {
        false if verdicts.contains(&None) => Err(Stop::Unknown),
        is_found => Ok(is_found.into()),
    }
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
    if items.iter().any(|item| item.is_known() && item.as_bool().unwrap_or(false) == decisive) {
        return Ok(decisive.into());
    }
    if items.iter().all(Value::is_known) { Ok((!decisive).into()) } else { Err(Stop::Unknown) }
}

fn distinct(args: &Args) -> Outcome {
    let (element, mut items) = args.list(0, Type::Any)?;
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.fingerprint()));
    Ok(Value::list(element, items))
}

fn sort(args: &Args) -> Outcome {
    let (_, mut items) = args.list(0, Type::String)?;
    items.iter().try_for_each(|item| known_str(item).map(drop))?;
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(Value::list(Type::String, items))
}

fn matchkeys(args: &Args) -> Outcome {
    let (element, values) = args.list(0, Type::Any)?;
    let key_type = Type::unify(&[args.list(1, Type::Any)?.0, args.list(2, Type::Any)?.0]);
    let key_type = key_type.ok_or_else(|| args.error("the keys and the search set differ in type"))?;
    let (keys, wanted) = (args.list(1, key_type.clone())?.1, args.list(2, key_type)?.1);
    if keys.len() != values.len() {
        return Err(args.error("the keys and the values differ in length"));
    }
    let wanted: HashSet<u64> = wanted.iter().map(Value::fingerprint).collect();
    let kept = values.into_iter().zip(&keys).filter(|(_, key)| wanted.contains(&key.fingerprint()));
    Ok(Value::list(element, kept.map(|(value, _)| value).collect()))
}
