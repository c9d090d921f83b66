//! Tells whether two sessions gave a sink the same value.
//!
//! A value's own fingerprint does not do for that. It includes the places of errors, which an edit
//! moves, and numbers that holes get from the order of evaluation.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::value::{EvalError, Hole, Kind, PieceKind, Text, Value};

#[derive(Default)]
pub struct ValueDigest {
    hasher: DefaultHasher,
    /// The errors that Terraform would raise and that no rule reports.
    pub unreported_errors: BTreeSet<String>,
}

impl ValueDigest {
    pub fn finish(&self) -> u64 {
        self.hasher.finish()
    }

    pub fn add(&mut self, part: impl Hash) {
        part.hash(&mut self.hasher);
    }

    pub fn add_value(&mut self, value: &Value) {
        if value.summary().is_known {
            return self.add(value.fingerprint());
        }
        self.add(std::mem::discriminant(&value.kind));
        match &value.kind {
            Kind::Text(text) => self.add_text(text),
            Kind::Unknown(hole) => self.add_hole(hole),
            Kind::Failed(error) => self.add_error(error),
            Kind::Choice(choice) => self.add(choice.guard.describe(true)),
            Kind::Mapping(mapping) => mapping.entries.keys().for_each(|key| self.add(key)),
            _ => {}
        }
        value.for_each_member(|member| self.add_value(member));
        self.add("end");
    }

    fn add_text(&mut self, text: &Text) {
        for piece in text.pieces() {
            match &piece.kind {
                // Where known text is divided into pieces makes no difference.
                PieceKind::Known(known) => self.hasher.write(known.as_str().as_bytes()),
                PieceKind::Hole(hole) => self.add_hole(hole),
                PieceKind::Failure(error) => self.add_error(error),
                PieceKind::Layer(codec, inner) => {
                    self.add(codec);
                    self.add_text(inner);
                }
                PieceKind::Encoded(encoded) => self.add_text(&encoded.text),
                PieceKind::Choice(choice) => {
                    self.add(choice.guard.describe(true));
                    self.add_text(&choice.then);
                    self.add_text(&choice.otherwise);
                }
            }
        }
        self.add("end");
    }

    /// An input is known by its name. What was done to one shows only in the result's id.
    fn add_hole(&mut self, hole: &Hole) {
        self.add(&hole.label);
        if *hole.inputs != [hole.id] {
            self.add(hole.id);
        }
    }

    fn add_error(&mut self, error: &EvalError) {
        let message = error.to_string();
        self.add(&message);
        if matches!(error, EvalError::Invalid { .. }) {
            self.unreported_errors.insert(message);
        }
    }
}
