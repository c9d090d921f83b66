//! What the caller needs to know about a function.

use std::ops::RangeInclusive;

use super::{Args, Outcome};
use crate::eval::Evaluator;
use crate::value::{Bounds, Charset, Hole, Origin, Text, Type, Value};

pub const MANY: usize = usize::MAX;

pub struct Function {
    pub name: &'static str,
    pub arity: RangeInclusive<usize>,
    pub holes: Holes,
    pub returns: Returns,
    pub body: Implementation,
    /// The index of the first argument that may be null.
    pub nullable_from: usize,
    pub passes_secrecy: bool,
    pub cost: Cost,
}

/// What the caller charges for.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// The whole size of the arguments and of the result.
    Sizes,
    /// The members of the arguments, which it moves without looking inside them.
    Members,
    /// The size of the first argument and of the result. Evaluation pays for the variables it reads.
    Template,
    /// It picks from a collection, or pays for itself.
    Nothing,
}

/// What a function does with holes and choices in its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Holes {
    /// Any hole makes the result unknown.
    ResultUnknown,
    /// It works around holes, once choices have been resolved.
    Handled,
    /// It moves holes and choices into its result without looking at them.
    PassedThrough,
    /// As `PassedThrough`, but it only picks from a collection, at a cost that does not grow with
    /// it.
    PicksMember,
}

/// What is known of a result that is otherwise unknown.
#[derive(Clone, Copy, PartialEq)]
pub enum Returns {
    Anything,
    Collection,
    Text,
    /// Text of this length with no spaces or quotes.
    Word(u64),
    Number,
    Bool,
}

#[derive(Clone, Copy)]
pub enum Implementation {
    Pure(fn(&Args) -> Outcome),
    Evaluating(fn(&mut Evaluator, &Args) -> Outcome),
}

pub const fn pure(
    name: &'static str,
    arity: RangeInclusive<usize>,
    returns: Returns,
    run: fn(&Args) -> Outcome,
) -> Function {
    Function {
        name,
        arity,
        returns,
        body: Implementation::Pure(run),
        holes: Holes::ResultUnknown,
        nullable_from: MANY,
        passes_secrecy: true,
        cost: Cost::Sizes,
    }
}

pub const fn evaluating(
    name: &'static str,
    arity: RangeInclusive<usize>,
    returns: Returns,
    run: fn(&mut Evaluator, &Args) -> Outcome,
) -> Function {
    Function {
        name,
        arity,
        returns,
        body: Implementation::Evaluating(run),
        holes: Holes::Handled,
        nullable_from: MANY,
        passes_secrecy: true,
        cost: Cost::Sizes,
    }
}

impl Function {
    pub const fn holes(self, holes: Holes) -> Self {
        let cost = match holes {
            Holes::PicksMember => Cost::Nothing,
            _ => self.cost,
        };
        Self {
            holes,
            cost,
            ..self
        }
    }

    pub const fn costing(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    pub const fn nullable_from(self, nullable_from: usize) -> Self {
        Self {
            nullable_from,
            ..self
        }
    }

    pub const fn deciding_its_own_secrecy(self) -> Self {
        Self {
            passes_secrecy: false,
            ..self
        }
    }
}

impl Returns {
    pub fn unknown(self, hole: Hole, origin: Origin) -> Value {
        match self {
            Self::Anything => hole.into(),
            Self::Collection => hole.not_null().into(),
            Self::Number => hole.of_type(Type::Number).not_null().into(),
            Self::Bool => hole.of_type(Type::Bool).not_null().into(),
            Self::Text => Text::hole(hole.into_text(Bounds::ANY, Charset::Any), origin).into(),
            Self::Word(length) => Text::hole(
                hole.into_text(Bounds::exactly(length), Charset::Word),
                origin,
            )
            .into(),
        }
    }
}
