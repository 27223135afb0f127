//! Keeps what was read of runs that have ended, since those never change.

use std::hash::Hash;

use hashlink::LruCache;
use parking_lot::Mutex;

/// A cache within a budget, from which the entries that were used least lately go first.
pub struct Memo<K, V> {
    budget: usize,
    kept: Mutex<Kept<K, V>>,
}

struct Kept<K, V> {
    entries: LruCache<K, (V, usize)>,
    weight: usize,
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// The entries' weights add up to at most `budget`.
    pub fn new(budget: usize) -> Self {
        Self { budget, kept: Mutex::new(Kept { entries: LruCache::new_unbounded(), weight: 0 }) }
    }

    /// The value, if it is still kept.
    pub fn get(&self, key: &K) -> Option<V> {
        self.kept.lock().entries.get(key).map(|(value, _)| value.clone())
    }

    /// Adds or replaces an entry.
    pub fn put(&self, key: K, value: V, weight: usize) {
        let mut kept = self.kept.lock();
        let replaced = kept.entries.insert(key, (value, weight)).map_or(0, |(_, old)| old);
        kept.weight = kept.weight + weight - replaced;
        while kept.weight > self.budget
            && let Some((_, (_, dropped))) = kept.entries.remove_lru()
        {
            kept.weight -= dropped;
        }
    }
}
