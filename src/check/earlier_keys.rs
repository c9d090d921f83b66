//! The public keys of one list so far, indexed so that a list of any length is compared whole.

use std::collections::HashMap;

use crate::document::{Document, Placeholders};
use crate::payload::keys::KeyText;
use crate::value::Value;

#[derive(Default)]
pub struct EarlierKeys {
    /// By the fingerprint of the user, and the field that identifies the key.
    first: HashMap<(u64, String), Value>,
    placeholders: Placeholders,
}

impl EarlierKeys {
    /// Remembers a key, and gives the first one of this user that it repeats.
    pub fn add(&mut self, user: u64, key: &Value) -> Option<Value> {
        let document = Document::new(key.as_text()?, &self.placeholders);
        let identity = (user, KeyText::read(&document.text).blob()?.to_owned());
        let earlier = self.first.get(&identity).cloned();
        self.first.entry(identity).or_insert_with(|| key.clone());
        earlier
    }
}
