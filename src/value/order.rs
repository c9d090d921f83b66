//! Equality of values, and the order of a set's elements.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Hole, Kind, SequenceForm, Text, Type, Value};

impl Value {
    /// A set of members that already have its element type. With unknown members, its length is
    /// unknown too.
    pub fn set(element: Type, mut items: Vec<Value>) -> Self {
        let secrecy = items.iter().fold(super::Secrecy::NONE, |sum, item| {
            sum | item.summary().secrecy
        });
        if items.len() > 1 && !items.iter().all(Value::is_known) {
            let unknown = Hole::from_operands("set", &items)
                .of_type(Type::set(element))
                .not_null();
            return Value::from(unknown).with_secrecy(secrecy);
        }
        if element.is_primitive() {
            items.sort_by(compare_primitives);
        } else {
            items.sort_by_cached_key(|item| (item.is_null(), sort_key(item)));
        }
        items.dedup_by(|a, b| a.equals(b) == Some(true));
        Self::sequence(SequenceForm::Set(element), items).with_secrecy(secrecy)
    }

    /// Terraform's `==`, or `None` if that depends on a hole.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (&self.kind, &other.kind) {
            (Kind::Choice(_) | Kind::Failed(_), _) | (_, Kind::Choice(_) | Kind::Failed(_)) => None,
            (Kind::Unknown(a), Kind::Unknown(b)) => (a.id == b.id && a.ty == b.ty).then_some(true),
            (Kind::Unknown(hole), Kind::Null(_)) => (!hole.may_be_null).then_some(false),
            (Kind::Unknown(hole), _) => {
                let is_other_type = hole.ty != Type::Any && hole.ty.name() != other.ty().name();
                (is_other_type && (hole.ty.is_primitive() || other.ty().is_primitive()))
                    .then_some(false)
            }
            (_, Kind::Unknown(_)) => other.equals(self),
            (Kind::Null(_), Kind::Null(_)) => Some(true),
            (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
            (Kind::Number(a), Kind::Number(b)) => Some(a.equals(b)),
            (Kind::Text(a), Kind::Text(b)) => texts_equal(a, b),
            (Kind::Sequence(a), Kind::Sequence(b)) if a.items.len() == b.items.len() => {
                self.members_equal(other, a.items.iter().zip(&b.items))
            }
            (Kind::Mapping(a), Kind::Mapping(b)) if a.entries.keys().eq(b.entries.keys()) => {
                self.members_equal(other, a.entries.values().zip(b.entries.values()))
            }
            _ => Some(false),
        }
    }

    fn members_equal<'v>(
        &self,
        other: &Self,
        pairs: impl Iterator<Item = (&'v Value, &'v Value)>,
    ) -> Option<bool> {
        let mut is_certain = true;
        for (a, b) in pairs {
            match a.equals(b) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => is_certain = false,
            }
        }
        if is_certain {
            Some(self.ty() == other.ty())
        } else {
            None
        }
    }
}

fn texts_equal(a: &Text, b: &Text) -> Option<bool> {
    if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
        return Some(a == b);
    }
    if a.fingerprint() == b.fingerprint() {
        return Some(true);
    }
    let is_shorter = |a: &Text, b: &Text| a.length().max.is_some_and(|most| most < b.length().min);
    let differs = is_shorter(a, b)
        || is_shorter(b, a)
        || a.known_prefix()
            .bytes()
            .zip(b.known_prefix().bytes())
            .any(|(a, b)| a != b)
        || a.known_suffix()
            .bytes()
            .rev()
            .zip(b.known_suffix().bytes().rev())
            .any(|(a, b)| a != b);
    differs.then_some(false)
}

fn compare_primitives(a: &Value, b: &Value) -> Ordering {
    match (&a.kind, &b.kind) {
        (Kind::Number(a), Kind::Number(b)) => a.compare(b),
        _ => (a.is_null(), a.as_bool(), a.as_str()).cmp(&(b.is_null(), b.as_bool(), b.as_str())),
    }
}

/// Terraform orders composite elements by a serialised form, in which the delimiters take part.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    write_sort_key(value, &mut key);
    key
}

fn write_sort_key(value: &Value, key: &mut String) {
    let mut members =
        |brackets: [char; 2], members: &mut dyn Iterator<Item = (Option<&str>, &Value)>| {
            key.push(brackets[0]);
            for (name, member) in members {
                if let Some(name) = name {
                    _ = write!(key, "{name:?}:");
                }
                write_sort_key(member, key);
                key.push(';');
            }
            key.push(brackets[1]);
        };
    match &value.kind {
        Kind::Sequence(sequence) => {
            let brackets = if sequence.form == SequenceForm::Tuple {
                ['<', '>']
            } else {
                ['[', ']']
            };
            members(
                brackets,
                &mut sequence.items.iter().map(|item| (None, item)),
            );
        }
        Kind::Mapping(mapping) if mapping.element.is_some() => {
            members(
                ['{', '}'],
                &mut mapping
                    .entries
                    .iter()
                    .map(|(name, member)| (Some(&**name), member)),
            );
        }
        Kind::Mapping(object) => members(
            ['<', '>'],
            &mut object.entries.values().map(|member| (None, member)),
        ),
        Kind::Bool(value) => key.push(if *value { 'T' } else { 'F' }),
        Kind::Number(number) => _ = write!(key, "{number}"),
        Kind::Text(text) => _ = write!(key, "{:?}", text.as_str().unwrap_or_default()),
        _ => key.push('~'),
    }
}
