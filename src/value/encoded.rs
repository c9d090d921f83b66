//! The part of an encoder's result whose layout is not settled, with the value that it stands for.

use std::rc::Rc;

use super::{Assumptions, EvalError, Guard, Kind, Origin, Piece, PieceKind, Summary, Text, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    Json,
    Yaml,
}

/// One node that `jsonencode()` or `yamlencode()` wrote for a choice or for a partly known
/// collection.
///
/// No parser could read its text, since holes stand for commas, quotes and whole entries there. So
/// size comes from the text, and structure from the value.
#[derive(Debug)]
pub struct EncodedValue {
    pub notation: Notation,
    pub value: Value,
    pub text: Text,
    /// Set if the text holds only what is certain, and must be written anew when a choice in the
    /// value is decided.
    pub rewrite: Option<ValueWriter>,
}

/// Writes a value that holds no choice.
pub type ValueWriter = fn(&Value) -> Result<Text, EvalError>;

impl EncodedValue {
    /// JSON whose layout depends on too many choices to be written for each of them.
    pub fn written_by(rewrite: ValueWriter, value: &Value) -> Result<Text, EvalError> {
        let value = value.clone().into_result()?;
        let text = rewrite(&value.widen())?;
        if value.summary().choices == 0 {
            return Ok(text);
        }
        let encoded = Self {
            notation: Notation::Json,
            value,
            text,
            rewrite: Some(rewrite),
        };
        Ok(encoded.into_text())
    }

    /// The text, which remembers the value unless it is plain enough to be parsed.
    pub fn into_text(self) -> Text {
        if !self.value.has_unsettled_structure() {
            return self.text;
        }
        let origin = self.value.origin.clone().without_secrecy();
        Piece {
            kind: PieceKind::Encoded(self.into()),
            origin,
        }
        .into()
    }

    pub(super) fn summary(&self) -> Summary {
        let unknown = Summary::UNKNOWN.with_secrecy(self.value.summary().secrecy);
        match self.rewrite {
            Some(_) => self.value.summary().and(self.text.summary()),
            None => self.text.summary().and(unknown),
        }
    }

    pub(super) fn first_guard(&self) -> Option<Rc<Guard>> {
        match self.rewrite {
            Some(_) => self.value.first_guard(),
            None => self.text.first_guard(),
        }
    }

    pub(super) fn restrict(&self, assumptions: &Assumptions) -> Result<Text, EvalError> {
        let value = self.value.restrict(assumptions);
        let text = match self.rewrite {
            Some(rewrite) if value.summary().choices != self.value.summary().choices => {
                return Self::written_by(rewrite, &value);
            }
            Some(_) => self.text.clone(),
            None => self.text.restrict(assumptions)?,
        };
        Ok(Self {
            value,
            text,
            ..*self
        }
        .into_text())
    }

    /// It keeps its value, since the holes that stand for the choices may again hold syntax.
    pub(super) fn widen(&self) -> Self {
        Self {
            value: self.value.widen(),
            text: self.text.widen(),
            ..*self
        }
    }

    pub(super) fn map_origins(&self, change: &mut dyn FnMut(&Origin) -> Origin) -> Self {
        Self {
            value: self.value.map_origins(change),
            text: self.text.map_origins(change),
            ..*self
        }
    }
}

impl Value {
    /// Whether this is an unknown collection of which some members are known.
    pub fn is_partly_known_collection(&self) -> bool {
        matches!(&self.kind, Kind::Unknown(hole) if hole.shape.members().next().is_some())
    }

    fn has_unsettled_structure(&self) -> bool {
        if self.is_known() {
            return false;
        }
        let mut is_unsettled = self.summary().choices > 0 || self.is_partly_known_collection();
        self.for_each_member(|member| {
            is_unsettled = is_unsettled || member.has_unsettled_structure()
        });
        is_unsettled
    }
}
