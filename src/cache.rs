//! A map that threads share, in which each value is computed once and then lent out.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

pub struct Cache<K, V>(FrozenMap<K, Box<OnceLock<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(FrozenMap::new())
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    pub fn get<Q>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        self.0.get(key)?.get()
    }

    /// Only threads that want the same key wait for `compute`, which may ask for other keys.
    pub fn get_or_init<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> &V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let slot = match self.0.get(key) {
            Some(slot) => slot,
            None => self.0.insert(key.to_owned(), Box::default()),
        };
        slot.get_or_init(compute)
    }
}
