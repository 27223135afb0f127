//! Gathers the records of one part that share a key.

use std::collections::{BTreeMap, BTreeSet};

use askgraph_semantic::table::Row;

use crate::stored::{Record, cells};
use crate::{Cell, Matching};

const NONE: u32 = u32::MAX;

/// For each stream, its records with one key.
pub struct Group<'a> {
    pub streams: Vec<Vec<Record<'a>>>,
}

struct Entry<'a> {
    record: Record<'a>,
    stream: u16,
    is_first: bool,
    next: u32,
}

pub fn each_group(matching: &Matching, chunks: &[(usize, Vec<u8>)], mut visit: impl FnMut(&Group)) {
    let mut entries = Vec::new();
    for (stream, bytes) in chunks {
        let mut bytes = &bytes[..];
        while let Some(record) = Record::take(&mut bytes) {
            entries.push(Entry { record, stream: *stream as u16, is_first: true, next: NONE });
        }
    }
    link(&mut entries);
    let mut group = Group::empty(matching.streams.len() + matching.narrowed.len());
    for first in entries.iter().filter(|entry| entry.is_first) {
        group.streams.iter_mut().for_each(Vec::clear);
        let (mut entry, mut is_spelt_alike) = (Some(first), true);
        while let Some(Entry { record, stream, next, .. }) = entry {
            group.streams[usize::from(*stream)].push(*record);
            let (own, firsts) = (record.spelling, first.record.spelling);
            is_spelt_alike &= own.is_empty() && firsts.is_empty() || own == firsts;
            entry = entries.get(*next as usize);
        }
        match Some(&group).filter(|_| !is_spelt_alike).and_then(|it| it.by_spelling(matching.key)) {
            Some(groups) => groups.into_values().for_each(|mut it| it.narrow(matching, &mut visit)),
            None => group.narrow(matching, &mut visit),
        }
    }
}

/// Chains each record to the first with its key.
fn link(entries: &mut [Entry]) {
    let mask = (entries.len() * 2).next_power_of_two() - 1;
    let mut firsts = vec![(0, NONE); mask + 1];
    for at in 0..entries.len() {
        let Record { hash, key, lacks_key, .. } = entries[at].record;
        if lacks_key {
            continue;
        }
        let mut slot = hash as usize & mask;
        loop {
            match firsts[slot] {
                (_, NONE) => firsts[slot] = (hash, at as u32),
                (other, first) if other == hash && entries[first as usize].record.key == key => {
                    entries[at].next =
                        std::mem::replace(&mut entries[first as usize].next, at as u32);
                    entries[at].is_first = false;
                }
                _ => {
                    slot = (slot + 1) & mask;
                    continue;
                }
            }
            break;
        }
    }
}

impl<'a> Group<'a> {
    fn empty(streams: usize) -> Self {
        Self { streams: vec![Vec::new(); streams] }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record<'a>> {
        self.streams.iter().flatten()
    }

    pub fn lacks_key(&self) -> bool {
        self.records().next().is_some_and(|record| record.lacks_key)
    }

    /// As text spelt it, where any did.
    pub fn key(&self) -> Row {
        let record = self.records().max_by_key(|record| record.spelling);
        record.into_iter().flat_map(spelt).map(Cell::value).collect()
    }

    /// The text `007` is the number 7, which has lost its zeros, but is not the text `7`. `None`
    /// where no two texts differ.
    fn by_spelling(&self, width: usize) -> Option<BTreeMap<Vec<String>, Self>> {
        let is_contested = |part: usize| {
            let texts =
                self.records().filter_map(|record| match cells(record.spelling).nth(part) {
                    Some(Cell::Text(text)) => Some(text),
                    _ => None,
                });
            texts.collect::<BTreeSet<_>>().len() > 1
        };
        let contested: Vec<_> = (0..width).filter(|part| is_contested(*part)).collect();
        contested.first()?;
        let mut groups = BTreeMap::new();
        for (stream, records) in self.streams.iter().enumerate() {
            for record in records {
                let parts = contested.iter().filter_map(|part| spelt(record).nth(*part));
                let group = groups.entry(parts.map(|it| it.value().to_string()).collect());
                group.or_insert_with(|| Self::empty(self.streams.len())).streams[stream]
                    .push(*record);
            }
        }
        Some(groups)
    }

    /// Visits it unless the narrowed streams leave it out.
    #[inline]
    fn narrow(&mut self, matching: &Matching, visit: &mut impl FnMut(&Group)) {
        if !matching.narrowed.is_empty() {
            let mut narrowed = matching.streams.len()..self.streams.len();
            let Some(stream) = narrowed.find(|at| !self.streams[*at].is_empty()) else { return };
            if self.lacks_key() {
                self.streams.swap(stream, matching.origin(stream));
            }
            self.streams[matching.streams.len()..].iter_mut().for_each(Vec::clear);
        }
        visit(self);
    }
}

fn spelt<'a>(record: &Record<'a>) -> impl Iterator<Item = Cell<'a>> + use<'a> {
    let mut texts = cells(record.spelling);
    cells(record.key).map(move |part| texts.next().filter(|it| *it != Cell::Null).unwrap_or(part))
}
