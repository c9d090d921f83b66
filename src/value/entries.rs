//! The entries of a map or an object.

use std::collections::BTreeMap;
use std::iter::Zip;
use std::rc::Rc;
use std::slice;
use std::sync::Arc;

use super::Value;

pub type Key = Arc<str>;

/// Entries that are still being gathered.
pub type EntryMap = BTreeMap<Key, Value>;

/// Sorted by key. Most maps are small and are copied often with other values, so they take no more
/// room than they need, and their copies share the keys.
#[derive(Clone, Debug, Default)]
pub struct Entries {
    keys: Rc<[Key]>,
    values: Box<[Value]>,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        // Among few keys, most differ in length, which is quicker to compare than their order.
        const SEARCHED_IN_TURN: usize = 16;
        let position = if self.len() <= SEARCHED_IN_TURN {
            self.keys.iter().position(|own| **own == *key)?
        } else {
            self.keys.binary_search_by(|own| (**own).cmp(key)).ok()?
        };
        self.values.get(position)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn keys(&self) -> slice::Iter<'_, Key> {
        self.keys.iter()
    }

    pub fn values(&self) -> slice::Iter<'_, Value> {
        self.values.iter()
    }

    pub fn iter(&self) -> Zip<slice::Iter<'_, Key>, slice::Iter<'_, Value>> {
        self.keys().zip(self.values())
    }

    /// The same keys, with one value for each.
    pub fn with_values(&self, values: impl IntoIterator<Item = Value>) -> Self {
        let values: Box<[Value]> = values.into_iter().collect();
        debug_assert_eq!(values.len(), self.len());
        Self {
            keys: self.keys.clone(),
            values,
        }
    }

    pub fn to_map(&self) -> EntryMap {
        self.keys().cloned().zip(self.values().cloned()).collect()
    }
}

impl<'e> IntoIterator for &'e Entries {
    type Item = (&'e Key, &'e Value);
    type IntoIter = Zip<slice::Iter<'e, Key>, slice::Iter<'e, Value>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Of entries with one key, the last is kept.
impl From<Vec<(Key, Value)>> for Entries {
    fn from(mut entries: Vec<(Key, Value)>) -> Self {
        if !entries.is_sorted_by(|(a, _), (b, _)| a < b) {
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        Self {
            keys: entries.iter().map(|(key, _)| key.clone()).collect(),
            values: entries.into_iter().map(|(_, value)| value).collect(),
        }
    }
}

impl FromIterator<(Key, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Key, Value)>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl<const N: usize> From<[(Key, Value); N]> for Entries {
    fn from(entries: [(Key, Value); N]) -> Self {
        Vec::from(entries).into()
    }
}

impl From<EntryMap> for Entries {
    fn from(entries: EntryMap) -> Self {
        entries.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_sorted_and_the_last_of_a_key_is_kept() {
        for keys in [3, 40] {
            let entry = |number: usize| (Key::from((number % keys).to_string()), number.into());
            let entries: Entries = (0..2 * keys).map(entry).collect();
            assert_eq!(entries.len(), keys);
            assert!(entries.keys().is_sorted());
            let found = entries.get("2").map(Value::fingerprint);
            assert_eq!(found, Some(Value::from(keys + 2).fingerprint()));
            assert!(!entries.contains_key("x"));
        }
    }
}
