//! A call's arguments, converted as each function asks for them.

use std::borrow::Cow;
use std::cell::Cell;

use crate::eval::ScopeId;
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::value::{
    Entries, EvalError, Hole, Kind, Number, NumberError, Origin, SequenceForm, Text, Type, Value,
};

/// Why a function has no value to give.
pub enum Stop {
    Failed(EvalError),
    Unknown,
    Limit(Limit),
}

pub type Outcome<T = Value> = Result<T, Stop>;

impl From<EvalError> for Stop {
    fn from(error: EvalError) -> Self {
        Self::Failed(error)
    }
}

impl From<NumberError> for Stop {
    fn from(error: NumberError) -> Self {
        match error {
            NumberError::TooLarge => Self::Limit(Limit::NumberSize),
            NumberError::NotANumber => EvalError::invalid("the result is not a number").into(),
        }
    }
}

pub struct Args<'a> {
    pub name: &'static str,
    pub values: &'a [Value],
    pub span: Span,
    /// The origin of text that the function makes itself.
    pub origin: Origin,
    pub scope: ScopeId,
    steps: Cell<u64>,
}

impl<'a> Args<'a> {
    pub fn new(
        name: &'static str,
        values: &'a [Value],
        span: Span,
        origin: Origin,
        scope: ScopeId,
    ) -> Self {
        Self {
            name,
            values,
            span,
            origin,
            scope,
            steps: Cell::default(),
        }
    }

    /// An error of this call. `problem` must not quote an argument, which may be sensitive.
    pub fn error(&self, problem: &str) -> Stop {
        EvalError::invalid(format!("{}(): {problem}", self.name)).into()
    }

    /// Pays ahead for work that the sizes of the arguments do not show.
    pub fn charge(&self, steps: u64) -> Outcome<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::PAYLOAD_STEPS {
            Err(Stop::Limit(Limit::Steps))
        } else {
            Ok(())
        }
    }

    pub fn steps_taken(&self) -> u64 {
        self.steps.get().min(limits::PAYLOAD_STEPS + 1)
    }

    /// Refuses a result before it is built.
    pub fn reserve(&self, weight: u64) -> Outcome<()> {
        if weight > limits::VALUE_WEIGHT {
            Err(Stop::Limit(Limit::ValueSize))
        } else {
            Ok(())
        }
    }

    pub fn text(&self, index: usize) -> Outcome<Text> {
        Ok(self.values[index].to_text()?)
    }

    pub fn str(&self, index: usize) -> Outcome<Cow<'a, str>> {
        known_str(&self.values[index])
    }

    pub fn number(&self, index: usize) -> Outcome<Number> {
        self.number_of(&self.values[index])
    }

    pub fn number_of(&self, value: &Value) -> Outcome<Number> {
        match value.convert(&Type::Number)?.kind {
            Kind::Number(number) => Ok(number),
            Kind::Null(_) => Err(self.error("a number is null")),
            _ => Err(Stop::Unknown),
        }
    }

    pub fn int(&self, index: usize) -> Outcome<i64> {
        self.number(index)?
            .as_i64()
            .ok_or_else(|| self.error("a whole number is required"))
    }

    /// The elements of a list, tuple or set.
    pub fn items(&self, index: usize) -> Outcome<&'a [Value]> {
        self.values[index]
            .as_items()
            .ok_or_else(|| self.wrong_type(index, "a list"))
    }

    /// The elements of a list or tuple.
    pub fn ordered(&self, index: usize) -> Outcome<&'a [Value]> {
        match &self.values[index].kind {
            Kind::Sequence(sequence) if !matches!(sequence.form, SequenceForm::Set(_)) => {
                Ok(&sequence.items)
            }
            _ => Err(self.wrong_type(index, "a list")),
        }
    }

    /// The argument converted to a list, as its element type and elements.
    pub fn list(&self, index: usize, element: Type) -> Outcome<(Type, Vec<Value>)> {
        let list = self.values[index].convert(&Type::list(element))?;
        let items = list.as_items().ok_or(Stop::Unknown)?;
        Ok((list.ty().member(None), items.to_vec()))
    }

    pub fn entries(&self, index: usize) -> Outcome<&'a Entries> {
        self.values[index]
            .as_entries()
            .ok_or_else(|| self.wrong_type(index, "a map"))
    }

    pub fn wrong_type(&self, index: usize, wanted: &str) -> Stop {
        match self.values[index].kind {
            Kind::Unknown(_) => Stop::Unknown,
            _ => self.error(&format!("argument {} must be {wanted}", index + 1)),
        }
    }

    /// New text, which comes from this call.
    pub fn computed(&self, text: &str) -> Text {
        Text::computed(text, self.origin.clone())
    }

    pub fn string(&self, text: &str) -> Value {
        Value::from(self.computed(text)).with_origin(self.origin.clone())
    }

    /// The unknown result of this call.
    pub fn hole(&self) -> Hole {
        Hole::from_operands(self.name, self.values)
    }
}

pub fn known_str(value: &Value) -> Outcome<Cow<'_, str>> {
    match value.as_str() {
        Some(text) => Ok(text.into()),
        None => Ok(value
            .to_text()?
            .as_str()
            .ok_or(Stop::Unknown)?
            .to_owned()
            .into()),
    }
}
