//! One field's values, packed so that a million can be searched as a person types.

use askgraph_semantic::text::{is_han, tokenize};

/// Sorted by [`folded`] text, and kept in two strings with a line for each value.
pub(super) struct ValueList {
    keys: String,
    values: String,
    /// Where each value's line begins in the two, and where the last ends.
    starts: Vec<(usize, usize)>,
    /// A value that is not here is not in the field.
    pub is_whole: bool,
}

impl ValueList {
    pub fn new(values: impl Iterator<Item = String>, is_whole: bool) -> Self {
        let mut all: Vec<_> = values.map(|value| (folded(&value), value)).collect();
        all.sort_unstable();
        all.dedup();
        let (mut keys, mut values, mut starts) = (String::new(), String::new(), vec![(0, 0)]);
        for (key, value) in all.iter().filter(|(key, _)| !key.trim().is_empty()) {
            keys.extend([key, "\n"]);
            values.extend([value, "\n"]);
            starts.push((keys.len(), values.len()));
        }
        Self { keys, values, starts, is_whole }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        self.keys.capacity() + self.values.capacity() + size_of_val(&self.starts[..])
    }

    pub fn holds(&self, value: &str) -> bool {
        let key = folded(value);
        let same = (self.first_from(&key)..self.count()).take_while(|at| self.key(*at) == key);
        same.map(|at| self.value(at)).any(|it| it == value)
    }

    pub fn beginning_with<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let places = self.first_from(key)..self.count();
        places.take_while(move |at| self.key(*at).starts_with(key)).map(|at| self.value(at))
    }

    /// The values that have `key` further in, each with whether it begins a word there.
    pub fn holding<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
        let found = self.keys.match_indices(key).take_while(|_| !key.is_empty());
        found.filter_map(move |(offset, _)| {
            let at = self.starts.partition_point(|(start, _)| *start <= offset) - 1;
            let is_word = begins_a_word(&self.keys, offset);
            (!self.key(at).starts_with(key)).then(|| (self.value(at), is_word))
        })
    }

    fn first_from(&self, key: &str) -> usize {
        let line = |start: usize| self.keys[start..].split('\n').next().unwrap_or_default();
        self.starts[..self.count()].partition_point(|(start, _)| line(*start) < key)
    }

    fn key(&self, at: usize) -> &str {
        &self.keys[self.starts[at].0..self.starts[at + 1].0 - 1]
    }

    fn value(&self, at: usize) -> &str {
        &self.values[self.starts[at].1..self.starts[at + 1].1 - 1]
    }
}

/// One line, in which letter case, width and the amount of space no longer matter.
pub(super) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return Vec::from_iter(text.split_whitespace()).join(" ").to_ascii_lowercase();
    }
    let mut key = String::new();
    for token in tokenize(text) {
        key.extend([if token.glued || key.is_empty() { "" } else { " " }, &token.text]);
    }
    key
}

/// Chinese does not mark where words begin, so one may begin at any of its characters.
pub(super) fn begins_a_word(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    after.starts_with(is_han) || !before.ends_with(|it: char| it.is_alphanumeric() && !is_han(it))
}
