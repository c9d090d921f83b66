//! The guards of comparisons with an unknown, phrased so that equal questions share one.

use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use crate::syntax::Operator;
use crate::value::{
    Bounds, Charset, Comparison, Guard, Hole, Kind, Piece, PieceKind, Relation, Text, Type, Value,
};

/// The guard of `a == b`, where the two are written as `left` and `right`.
pub(super) fn equality_guard(a: &Value, b: &Value, left: &str, right: &str) -> Guard {
    let mut operands = [a.clone(), b.clone()];
    operands.sort_by_key(|operand| (operand.is_known(), operand.fingerprint()));
    let cause = Rc::new(Hole::from_test(Operator::Equal, &operands));
    let [subject, other] = operands;
    let mut comparison = None;
    if other.is_known() {
        comparison = Some(Comparison::new(&subject, Relation::OneOf(vec![other])));
    }
    Guard {
        id: cause.id,
        sides: [
            format!("{left} == {right}").into(),
            format!("{left} != {right}").into(),
        ],
        comparison,
        cause,
        is_implied: false,
    }
}

/// The guard of `a < b`, which is written as `condition`.
pub(super) fn less_guard(operands: &[Value; 2], condition: &str) -> Guard {
    let [a, b] = operands;
    let comparison = match (&a.kind, &b.kind) {
        (_, Kind::Number(high)) => Some(Comparison::new(a, Relation::Less(high.to_f64()))),
        (Kind::Number(low), _) => Some(Comparison::new(b, Relation::Greater(low.to_f64()))),
        _ => None,
    };
    let mut cause = Hole::from_operands(Operator::Less, operands);
    if comparison.is_some() {
        cause = Hole::from_test(Operator::Less, operands);
    }
    Guard {
        comparison,
        ..Guard::new(Rc::new(cause), condition)
    }
}

/// The guard of an unknown being one of some constants, which is written as `condition`.
pub(super) fn membership_guard(subject: &Value, constants: Vec<Value>, condition: &str) -> Guard {
    let operands = [subject.clone(), Value::tuple(constants.clone())];
    Guard {
        comparison: Some(Comparison::new(subject, Relation::OneOf(constants))),
        ..Guard::new(Rc::new(Hole::from_test("contains", &operands)), condition)
    }
}

pub(super) fn negated(truth: &Value) -> Value {
    truth.map_sides(&mut |side| (side.as_bool() == Some(false)).into())
}

/// What `length()` gives for text or a collection that is not wholly known.
pub(super) fn unknown_length(value: &Value) -> Value {
    let mut hole = Hole::from_test("length", std::slice::from_ref(value));
    let bounds = match &value.kind {
        Kind::Text(text) => Bounds {
            min: fewest_characters(text),
            max: text.length().max,
        },
        Kind::Unknown(collection) => {
            // What constrains the members seldom constrains their number.
            hole.is_constrained = collection.is_constrained && collection.is_input();
            Bounds::at_least(collection.shape.members().count() as u64)
        }
        _ => Bounds::ANY,
    };
    hole.whole_within = Some(bounds);
    hole.of_type(Type::Number).not_null().into()
}

fn fewest_characters(text: &Text) -> u64 {
    let certain: u64 = text.pieces().iter().map(fewest_characters_in).sum();
    certain.max(text.length().min.min(1))
}

fn fewest_characters_in(piece: &Piece) -> u64 {
    match &piece.kind {
        PieceKind::Known(known) if known.as_str().is_ascii() => {
            // CR LF is one character.
            known.as_str().bytes().filter(|&byte| byte != b'\r').count() as u64
        }
        PieceKind::Known(known) => {
            // Each end may join a character of the neighbouring piece.
            known.as_str().graphemes(true).count().saturating_sub(2) as u64
        }
        PieceKind::Choice(choice) => {
            fewest_characters(&choice.then).min(fewest_characters(&choice.otherwise))
        }
        PieceKind::Encoded(encoded) => fewest_characters(&encoded.text),
        _ if piece.charset() == Charset::Word => piece.length().min,
        _ => 0,
    }
}
