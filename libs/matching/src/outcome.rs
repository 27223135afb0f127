//! What was found: exact counts, and the first findings of each kind.

use askgraph_semantic::table::Row;
use serde::{Deserialize, Serialize};

use crate::Matching;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub counts: Counts,
    /// By kind and then by key.
    pub findings: Vec<Finding>,
}

/// Pairs are of the left and the right side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub rows: [u64; 2],
    /// Keys, or for a rule about single rows those rows.
    pub keys: u64,
    pub matched: u64,
    pub different: u64,
    /// For each compared column, the keys that differ in it.
    pub by_column: Vec<u64>,
    pub only: [u64; 2],
    pub duplicates: [u64; 2],
    /// Keys that repeat on either side.
    pub duplicate_keys: u64,
    /// Rows.
    pub null_keys: [u64; 2],
    pub broken: u64,
    /// A rule says nothing where one of its figures is NULL.
    pub unchecked: u64,
    /// Keys that are text with leading zeros on one side, and a number on the other.
    pub unpadded: u64,
    /// The findings of the listed kinds, if all were listed.
    pub findings: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Broken,
    Different,
    OnlyLeft,
    OnlyRight,
    DuplicateLeft,
    DuplicateRight,
    NullLeft,
    NullRight,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub key: Row,
    /// What identifies the row, apart from the key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record: Row,
    /// The compared values. Empty for a side that has none.
    pub sides: [Row; 2],
    /// The positions of those that differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differing: Vec<usize>,
}

impl Kind {
    pub const ONLY: [Self; 2] = [Self::OnlyLeft, Self::OnlyRight];
    pub const DUPLICATE: [Self; 2] = [Self::DuplicateLeft, Self::DuplicateRight];
    pub const NULL: [Self; 2] = [Self::NullLeft, Self::NullRight];

    pub fn all() -> Vec<Self> {
        [[Self::Broken, Self::Different], Self::ONLY, Self::DUPLICATE, Self::NULL].concat()
    }
}

impl Counts {
    pub(crate) fn add(&mut self, more: &Self) {
        self.by_column.resize(more.by_column.len(), 0);
        let add = |own: &mut [u64], more: &[u64]| {
            own.iter_mut().zip(more).for_each(|(own, more)| *own += more)
        };
        add(&mut self.by_column, &more.by_column);
        add(&mut self.rows, &more.rows);
        add(&mut self.only, &more.only);
        add(&mut self.duplicates, &more.duplicates);
        add(&mut self.null_keys, &more.null_keys);
        self.keys += more.keys;
        self.matched += more.matched;
        self.different += more.different;
        self.duplicate_keys += more.duplicate_keys;
        self.broken += more.broken;
        self.unchecked += more.unchecked;
        self.unpadded += more.unpadded;
        self.findings += more.findings;
    }
}

/// Keeps the first findings of each kind, whatever order they come in.
pub(crate) struct Listing {
    most: usize,
    kinds: Vec<Pile>,
}

#[derive(Default)]
struct Pile {
    findings: Vec<Finding>,
    /// No key after this one can be among the first.
    last: Option<Row>,
}

impl Listing {
    pub fn new(matching: &Matching) -> Self {
        Self {
            most: matching.most_listed,
            kinds: Kind::all().iter().map(|_| Pile::default()).collect(),
        }
    }

    /// An empty one, for the findings that may join this one, or for all.
    pub fn further(&self, is_whole: bool) -> Self {
        let pile =
            |it: &Pile| Pile { findings: Vec::new(), last: it.last.clone().filter(|_| !is_whole) };
        Self {
            most: if is_whole { usize::MAX } else { self.most },
            kinds: self.kinds.iter().map(pile).collect(),
        }
    }

    pub fn wants(&self, kind: Kind, key: &Row) -> bool {
        self.kinds[kind as usize].last.as_ref().is_none_or(|last| key <= last)
    }

    pub fn add(&mut self, finding: Finding) {
        if !self.wants(finding.kind, &finding.key) {
            return;
        }
        let pile = &mut self.kinds[finding.kind as usize];
        pile.findings.push(finding);
        if pile.findings.len() / 2 > self.most {
            pile.last = Some(pile.findings.select_nth_unstable(self.most).1.key.clone());
            pile.findings.truncate(self.most);
        }
    }

    pub fn sorted(self) -> Vec<Finding> {
        let mut all: Vec<_> = self.kinds.into_iter().flat_map(|pile| pile.findings).collect();
        all.sort_unstable();
        all
    }

    /// A kind with many findings does not crowd out one with few.
    pub fn shared_out(mut self) -> Vec<Finding> {
        self.kinds.sort_by_key(|pile| pile.findings.len().min(self.most));
        let (mut room, kinds) = (self.most, self.kinds.len());
        for (at, pile) in self.kinds.iter_mut().enumerate() {
            pile.findings.sort_unstable();
            pile.findings.truncate(room / (kinds - at));
            room -= pile.findings.len();
        }
        self.sorted()
    }
}
