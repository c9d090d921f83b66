//! A planned value with its marks, and the value with holes that it stands for.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::value::{Cause, EntryMap, Hole, Kind, Number, Origin, Secrecy, Text, Value};

/// A plan gives three trees of one shape. In the marks, `true` covers all that is below it.
#[derive(Clone, Copy)]
pub struct PlannedValue<'j> {
    pub json: &'j Json,
    unknown: &'j Json,
    sensitive: &'j Json,
}

impl<'j> PlannedValue<'j> {
    pub(super) fn marked(json: &'j Json, unknown: &'j Json, sensitive: &'j Json) -> Self {
        Self {
            json,
            unknown,
            sensitive,
        }
    }

    pub(super) fn known(json: &'j Json, is_sensitive: bool) -> Self {
        let sensitive = if is_sensitive {
            &Json::Bool(true)
        } else {
            &Json::Null
        };
        Self::marked(json, &Json::Null, sensitive)
    }

    /// Whether it is known only at apply, as a whole.
    pub fn is_unknown(&self) -> bool {
        *self.unknown == true
    }

    /// The names of an object's members. An unknown member is only in the marks.
    pub fn keys(&self) -> BTreeSet<&'j str> {
        let objects = [self.json, self.unknown]
            .into_iter()
            .filter_map(Json::as_object);
        objects
            .flat_map(|object| object.keys())
            .map(String::as_str)
            .collect()
    }

    pub fn member(&self, index: impl serde_json::value::Index) -> Self {
        let below = |marks: &'j Json| {
            if *marks == true {
                marks
            } else {
                &marks[&index]
            }
        };
        Self::marked(
            &self.json[&index],
            below(self.unknown),
            below(self.sensitive),
        )
    }

    /// `label` is what messages call it.
    pub fn to_value(self, label: &str) -> Value {
        self.convert(label, &mut 0)
    }

    /// Unknown members are told apart by a count, since their keys may be secret.
    fn convert(self, label: &str, holes: &mut usize) -> Value {
        let mut unknown = || {
            *holes += 1;
            Value::from(Hole::new(*holes, label, Cause::Computed).constrained())
        };
        let value = match self.json {
            _ if self.is_unknown() => unknown(),
            Json::Null => Value::null(),
            Json::Bool(truth) => (*truth).into(),
            Json::Number(number) => match Number::parse(&number.to_string()) {
                Ok(number) => Kind::Number(number).into(),
                Err(_) => unknown(),
            },
            // Bytes that are not UTF-8 were lost on the way into the state.
            Json::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => unknown(),
            Json::String(text) => Text::computed(text, Origin::default())
                .with_private_keys_marked()
                .into(),
            Json::Array(items) => {
                let item = |index| self.member(index).convert(label, holes);
                Value::tuple((0..items.len()).map(item).collect())
            }
            Json::Object(_) => {
                let mut entries = EntryMap::new();
                for key in self.keys() {
                    entries.insert(key.into(), self.member(key).convert(label, holes));
                }
                Value::object(entries.into())
            }
        };
        if *self.sensitive == true {
            return value.with_secrecy(Secrecy::SENSITIVE);
        }
        value
    }
}
