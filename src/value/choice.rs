//! Values that depend on an unknown condition.

use std::collections::VecDeque;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{
    Assumptions, Bounds, Charset, EvalError, Guard, Hole, Kind, Material, Origin, Piece, PieceKind,
    Summary, Text, TextBuilder, Type, Value,
};
use crate::limits;

#[derive(Debug)]
pub struct Choice<T> {
    pub guard: Rc<Guard>,
    pub then: T,
    pub otherwise: T,
    pub(super) summary: Summary,
}

impl<T> Choice<T> {
    pub fn side(&self, holds: bool) -> &T {
        if holds { &self.then } else { &self.otherwise }
    }
}

impl Choice<Value> {
    pub(super) fn of_values(guard: &Rc<Guard>, then: Value, otherwise: Value) -> Rc<Self> {
        let summary = Summary::of_choice(guard, then.summary(), otherwise.summary());
        Rc::new(Self {
            guard: guard.clone(),
            then,
            otherwise,
            summary,
        })
    }
}

impl Choice<Text> {
    pub fn of_texts(guard: &Rc<Guard>, then: Text, otherwise: Text) -> Rc<Self> {
        let summary = Summary::of_choice(guard, then.summary(), otherwise.summary());
        Rc::new(Self {
            guard: guard.clone(),
            then,
            otherwise,
            summary,
        })
    }
}

/// The forms that a value can take, none of which holds a choice.
pub struct Variants {
    pub each: Vec<(Assumptions, Value)>,
    /// Some choices were past the limit, and became holes.
    pub were_widened: bool,
}

impl Value {
    /// `then` where the guard holds and `otherwise` where it does not.
    pub fn choice(guard: &Rc<Guard>, then: Value, otherwise: Value) -> Self {
        let side = |value: Value, holds| {
            if value.summary().choices == 0 {
                return value;
            }
            let value = value.restrict(&Assumptions::default().and(guard, holds));
            if value.summary().choices > limits::NESTED_CHOICES {
                value.widen()
            } else {
                value
            }
        };
        let (then, otherwise) = (side(then, true), side(otherwise, false));
        if then.fingerprint() == otherwise.fingerprint() {
            return then.with_secrecy(otherwise.own_secrecy());
        }
        Kind::Choice(Choice::of_values(guard, then, otherwise)).into()
    }

    /// `value` where all the assumptions hold, and `otherwise` anywhere else.
    pub fn only_if(assumptions: &Assumptions, mut value: Value, otherwise: &Value) -> Self {
        for (guard, side) in assumptions.iter().rev() {
            value = if *side {
                Self::choice(guard, value, otherwise.clone())
            } else {
                Self::choice(guard, otherwise.clone(), value)
            };
        }
        value
    }

    /// Applies `change` to each side of the choices at the top of the value, except those that
    /// failed.
    pub fn map_sides(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        self.map_all_sides(&mut |side| {
            if let Kind::Failed(_) = side.kind {
                side.clone()
            } else {
                change(side)
            }
        })
    }

    pub fn map_all_sides(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        let Kind::Choice(choice) = &self.kind else {
            return change(self);
        };
        let (then, otherwise) = (
            choice.then.map_all_sides(change),
            choice.otherwise.map_all_sides(change),
        );
        Self::choice(&choice.guard, then, otherwise)
    }

    /// The sides of the choices at the top of the value, each with the way to it.
    pub fn sides(&self) -> Vec<(Assumptions, Value)> {
        let (mut sides, mut pending) = (Vec::new(), vec![(Assumptions::default(), self)]);
        while let Some((assumptions, value)) = pending.pop() {
            match &value.kind {
                Kind::Choice(choice) => pending.extend(
                    [false, true]
                        .map(|side| (assumptions.and(&choice.guard, side), choice.side(side))),
                ),
                _ => sides.push((assumptions, value.clone())),
            }
        }
        sides
    }

    /// Whether a side of the choices at the top of the value passes a test.
    pub fn any_side(&self, test: &mut dyn FnMut(&Value) -> bool) -> bool {
        match &self.kind {
            Kind::Choice(choice) => choice.then.any_side(test) || choice.otherwise.any_side(test),
            _ => test(self),
        }
    }

    pub fn for_each_side<'v>(&'v self, visit: &mut dyn FnMut(&'v Value)) {
        let Kind::Choice(choice) = &self.kind else {
            return visit(self);
        };
        choice.then.for_each_side(visit);
        choice.otherwise.for_each_side(visit);
    }

    /// The value with every choice that `assumptions` decides taken.
    pub fn restrict(&self, assumptions: &Assumptions) -> Self {
        self.restricted(assumptions).unwrap_or_else(|| self.clone())
    }

    /// `None` if nothing is decided, so that the value stays shared.
    fn restricted(&self, assumptions: &Assumptions) -> Option<Self> {
        let summary = self.summary();
        if summary.choices == 0 || assumptions.is_empty() || summary.is_untouched_by(assumptions) {
            return None;
        }
        if let Kind::Text(text) = &self.kind {
            if !summary.may_fail && !text.may_have_decided_choice(assumptions) {
                return None;
            }
            return Some(match text.restrict(assumptions) {
                Ok(text) => Value::from(text).with_origin(self.origin.clone()),
                Err(error) => Err(error).into(),
            });
        }
        if let Kind::Choice(choice) = &self.kind
            && let Some(side) = assumptions.decides(&choice.guard)
        {
            return Some(choice.side(side).restrict(assumptions));
        }
        let mut changes = SmallVec::<[Option<Value>; 4]>::new();
        self.for_each_member(|member| changes.push(member.restricted(assumptions)));
        let mut restricted = None;
        if changes.iter().any(Option::is_some) {
            let mut changes = changes.into_iter();
            let change =
                |member: &Value| changes.next().flatten().unwrap_or_else(|| member.clone());
            restricted = Some(self.map_members(change));
        }
        if matches!(self.kind, Kind::Choice(_)) {
            return restricted;
        }
        // A collection with a failed member was never built.
        let failed = restricted.as_ref().unwrap_or(self).first_failed_member();
        failed.or(restricted)
    }

    fn first_failed_member(&self) -> Option<Self> {
        let mut failed = None;
        self.for_each_member(|member| {
            if failed.is_none() && matches!(member.kind, Kind::Failed(_)) {
                failed = Some(member.clone());
            }
        });
        failed
    }

    /// The guard of the first choice anywhere in the value.
    pub fn first_guard(&self) -> Option<Rc<Guard>> {
        if self.summary().choices == 0 {
            return None;
        }
        match &self.kind {
            Kind::Choice(choice) => Some(choice.guard.clone()),
            Kind::Text(text) => text.first_guard(),
            _ => {
                let mut first = None;
                self.for_each_member(|member| {
                    first = first.take().or_else(|| member.first_guard())
                });
                first
            }
        }
    }

    /// The value with every choice replaced by a hole that covers both sides.
    pub fn widen(&self) -> Self {
        if self.summary().choices == 0 {
            return self.clone();
        }
        match &self.kind {
            Kind::Text(text) => Value::from(text.widen()).with_origin(self.origin.clone()),
            Kind::Choice(choice) => {
                let hole = Hole::from_operands("either", std::slice::from_ref(self));
                let origin = self.origin.clone().with_secrecy(self.summary().secrecy);
                let sides = [&choice.then, &choice.otherwise].map(Value::widen);
                match sides.each_ref().map(|side| &side.kind) {
                    [Kind::Text(then), Kind::Text(otherwise)] => {
                        Value::from(either(hole, then, otherwise, origin))
                    }
                    [Kind::Bool(_), Kind::Bool(_)] => {
                        Value::from(hole.of_type(Type::Bool).not_null()).with_origin(origin)
                    }
                    _ => Value::from(hole).with_origin(origin),
                }
            }
            _ => self.map_members(Value::widen),
        }
    }

    /// Splits on guards, earliest first, until there are `most` variants.
    pub fn variants(&self, assumed: &Assumptions, most: usize) -> Variants {
        let mut variants = Variants {
            each: Vec::new(),
            were_widened: false,
        };
        let mut pending = VecDeque::from([(assumed.clone(), self.restrict(assumed))]);
        while let Some((assumptions, value)) = pending.pop_front() {
            match value.first_guard() {
                Some(guard) if variants.each.len() + pending.len() + 2 <= most => {
                    let sides = [true, false].map(|side| assumptions.and(&guard, side));
                    pending
                        .extend(sides.map(|assumptions| {
                            (assumptions.clone(), value.restrict(&assumptions))
                        }));
                }
                Some(_) => {
                    variants.were_widened = true;
                    variants.each.push((assumptions, value.widen()));
                }
                None => variants.each.push((assumptions, value)),
            }
        }
        variants
    }
}

fn either(hole: Hole, then: &Text, otherwise: &Text, origin: Origin) -> Text {
    let length: Bounds = then.length().either(otherwise.length());
    let charset: Charset = then.charset().max(otherwise.charset());
    let are_lines = [then, otherwise]
        .iter()
        .all(|side| side.is_empty() || side.known_suffix().ends_with('\n'));
    Text::hole(
        Hole {
            material: are_lines.then_some(Material::Lines),
            is_constrained: true,
            ..hole.into_text(length, charset)
        },
        origin,
    )
}

impl Text {
    fn may_have_decided_choice(&self, assumptions: &Assumptions) -> bool {
        if self.summary().is_untouched_by(assumptions) {
            return false;
        }
        self.pieces().iter().any(|piece| match &piece.kind {
            PieceKind::Choice(choice) => {
                assumptions.decides(&choice.guard).is_some()
                    || choice.then.may_have_decided_choice(assumptions)
                    || choice.otherwise.may_have_decided_choice(assumptions)
            }
            PieceKind::Layer(_, inner) => inner.may_have_decided_choice(assumptions),
            PieceKind::Encoded(encoded) => encoded.summary().choices > 0,
            PieceKind::Known(_) | PieceKind::Hole(_) | PieceKind::Failure(_) => false,
        })
    }

    pub(super) fn restrict(&self, assumptions: &Assumptions) -> Result<Self, EvalError> {
        if self.summary().is_untouched_by(assumptions) {
            return Ok(self.clone());
        }
        let mut out = TextBuilder::default();
        for piece in self.pieces() {
            let kind = match &piece.kind {
                PieceKind::Failure(error) => return Err(EvalError::clone(error)),
                PieceKind::Layer(codec, inner) => {
                    PieceKind::Layer(*codec, inner.restrict(assumptions)?)
                }
                PieceKind::Encoded(encoded) if encoded.summary().choices > 0 => {
                    out.append(&encoded.restrict(assumptions)?);
                    continue;
                }
                PieceKind::Choice(choice) => {
                    if let Some(side) = assumptions.decides(&choice.guard) {
                        out.append(&choice.side(side).restrict(assumptions)?);
                        continue;
                    }
                    let side =
                        |text: &Text| text.restrict(assumptions).unwrap_or_else(Text::failure);
                    PieceKind::Choice(Choice::of_texts(
                        &choice.guard,
                        side(&choice.then),
                        side(&choice.otherwise),
                    ))
                }
                other => other.clone(),
            };
            out.push(Piece {
                kind,
                origin: piece.origin.clone(),
            });
        }
        Ok(out.finish())
    }

    pub(super) fn first_guard(&self) -> Option<Rc<Guard>> {
        self.pieces().iter().find_map(|piece| match &piece.kind {
            PieceKind::Choice(choice) => Some(choice.guard.clone()),
            PieceKind::Layer(_, inner) if inner.summary().choices > 0 => inner.first_guard(),
            PieceKind::Encoded(encoded) => encoded.first_guard(),
            _ => None,
        })
    }

    pub fn widen(&self) -> Self {
        if self.summary().choices == 0 {
            return self.clone();
        }
        let mut out = TextBuilder::default();
        for piece in self.pieces() {
            match &piece.kind {
                PieceKind::Layer(codec, inner) => {
                    out.push(Piece {
                        kind: PieceKind::Layer(*codec, inner.widen()),
                        origin: piece.origin.clone(),
                    });
                }
                PieceKind::Choice(choice) => {
                    let hole = choice
                        .guard
                        .cause
                        .derive((choice.then.fingerprint(), choice.otherwise.fingerprint()));
                    let origin = piece.origin.clone().with_secrecy(choice.summary.secrecy);
                    out.append(&either(hole, &choice.then, &choice.otherwise, origin));
                }
                PieceKind::Encoded(encoded) if encoded.rewrite.is_some() => {
                    out.append(&encoded.text)
                }
                PieceKind::Encoded(encoded) => {
                    out.push(Piece {
                        kind: PieceKind::Encoded(encoded.widen().into()),
                        origin: piece.origin.clone(),
                    });
                }
                _ => out.push(piece.clone()),
            }
        }
        out.finish()
    }
}
