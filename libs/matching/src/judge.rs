//! What the rows with one key amount to.

use askgraph_analysis::{apply, evaluate};
use askgraph_semantic::plan::Slot;
use askgraph_semantic::project::{Formula, Operator, Tolerance};
use askgraph_semantic::proposal::Comparison;
use askgraph_semantic::table::{Row, Value};

use crate::agree::{agree, cells_agree};
use crate::cell::is_padded;
use crate::group::Group;
use crate::outcome::Listing;
use crate::stored::{Record, cells};
use crate::{Cell, Counts, Finding, Holds, Judge, Kind, Matching};

pub struct Judging<'a> {
    matching: &'a Matching,
    pub counts: Counts,
    pub listing: Listing,
}

/// The values of both sides, and what identifies the row.
type Shown = ([Row; 2], Row);

impl<'a> Judging<'a> {
    pub fn new(matching: &'a Matching, listing: Listing) -> Self {
        let compared = if let Judge::Rows { compared, .. } = matching.judge { compared } else { 0 };
        Self {
            matching,
            counts: Counts { by_column: vec![0; compared], ..Counts::default() },
            listing,
        }
    }

    #[inline]
    pub fn group(&mut self, group: &Group) {
        match &self.matching.judge {
            Judge::Rows { compared, tolerance } => self.rows(group, *compared, tolerance),
            Judge::Keys => self.keys(group),
            Judge::Totals { sides, rows, tolerance } => self.totals(group, sides, rows, tolerance),
            Judge::Rule { each_row: None, .. } if group.lacks_key() => {}
            Judge::Rule { each_row: None, .. } => self.rule(group, None),
            Judge::Rule { .. } => {
                group.streams[0].iter().for_each(|row| self.rule(group, Some(row)))
            }
        }
    }

    fn list(
        &mut self,
        kind: Kind,
        group: &Group,
        differing: Vec<usize>,
        shown: impl FnOnce() -> Shown,
    ) {
        if !self.matching.listed.contains(&kind) {
            return;
        }
        self.counts.findings += 1;
        let key = group.key();
        if self.listing.wants(kind, &key) {
            let (sides, record) = shown();
            self.listing.add(Finding { kind, key, record, sides, differing });
        }
    }

    fn list_each(&mut self, kind: Kind, group: &Group, side: usize, compared: usize) {
        for record in &group.streams[side] {
            self.list(kind, group, Vec::new(), || {
                let (mut sides, mut values) = <([Row; 2], Row)>::default();
                values.extend(cells(record.values).map(Cell::value));
                let record = values.split_off(compared);
                sides[side] = values;
                (sides, record)
            });
        }
    }

    /// Whether the rows have a key.
    fn count_keys(&mut self, group: &Group, sides: usize, compared: usize) -> bool {
        let mut repeats = false;
        for (side, records) in group.streams[..sides].iter().enumerate() {
            self.counts.rows[side] += records.len() as u64;
            if records.first().is_some_and(|it| it.lacks_key) {
                self.counts.null_keys[side] += 1;
                self.list_each(Kind::NULL[side], group, side, compared);
                return false;
            } else if records.len() > 1 {
                (self.counts.duplicates[side], repeats) = (self.counts.duplicates[side] + 1, true);
                self.list_each(Kind::DUPLICATE[side], group, side, compared);
            }
        }
        self.counts.keys += 1;
        self.counts.duplicate_keys += u64::from(repeats);
        true
    }

    fn keys(&mut self, group: &Group) {
        let is_unique = self.count_keys(group, 1, 0) && group.streams[0].len() == 1;
        self.counts.matched += u64::from(is_unique);
    }

    #[inline]
    fn rows(&mut self, group: &Group, compared: usize, tolerance: &Tolerance) {
        let absent = group.streams[..2].iter().position(Vec::is_empty);
        let is_unproven = absent.is_some_and(|side| self.matching.is_partial[side]);
        if is_unproven && !group.lacks_key() || !self.count_keys(group, 2, compared) {
            return;
        }
        if let Some(absent) = absent {
            self.counts.only[1 - absent] += 1;
            return self.list_each(Kind::ONLY[1 - absent], group, 1 - absent, compared);
        }
        // Among repeats, there is no telling which row stands for the key.
        let ([left], [right]) = (&group.streams[0][..], &group.streams[1][..]) else { return };
        if left.spelling.len() != right.spelling.len() {
            let is_padded = |it| matches!(it, Cell::Text(text) if is_padded(text));
            self.counts.unpadded +=
                u64::from(cells(left.spelling).chain(cells(right.spelling)).any(is_padded));
        }
        let mut differing = Vec::new();
        if left.values != right.values {
            let pairs = cells(left.values).zip(cells(right.values)).take(compared).enumerate();
            differing
                .extend(pairs.filter(|(_, it)| !cells_agree(it.0, it.1, tolerance)).map(|it| it.0));
        }
        if differing.is_empty() {
            return self.counts.matched += 1;
        }
        self.counts.different += 1;
        differing.iter().for_each(|at| self.counts.by_column[*at] += 1);
        self.list(Kind::Different, group, differing, || {
            let mut sides =
                [left, right].map(|it| cells(it.values).map(Cell::value).collect::<Row>());
            let [left, right] = sides.each_mut().map(|it| it.split_off(compared));
            (sides, if left.is_empty() { right } else { left })
        });
    }

    /// `None` where it overflows, or several spellings of the key have figures that do not add up.
    fn figure(
        &self,
        formula: &Formula<Slot>,
        group: &Group,
        row: Option<&Record>,
    ) -> Option<Value> {
        let are_times = matches!(self.matching.judge, Judge::Rule { are_times: true, .. });
        let filled = formula.expand(&mut |slot| {
            let holds = self.matching.streams[slot.query][self.matching.key + slot.aggregate];
            let records = row.map_or(&group.streams[slot.query][..], std::slice::from_ref);
            let cells = records.iter().filter_map(|it| cells(it.values).nth(slot.aggregate));
            let cells = cells.filter(|it| *it != Cell::Null);
            let mut values = cells.map(|it| if are_times { it.value() } else { it.operand() });
            let none = if holds == Holds::Count { Value::Integer(0) } else { Value::Null };
            let first = values.next().unwrap_or(none);
            let add = |sum: Value, value: Value| match holds {
                Holds::Sum | Holds::Count => apply(Operator::Add, &sum, &value).or(Err(())),
                _ => Err(()),
            };
            values.try_fold(first, add).map(Formula::<Slot>::Constant)
        });
        evaluate(&filled.ok()?, &|_| Value::Null).ok()
    }

    fn totals(
        &mut self,
        group: &Group,
        sides: &[Formula<Slot>; 2],
        rows: &[Option<Slot>; 2],
        tolerance: &Tolerance,
    ) {
        let is_there = sides
            .each_ref()
            .map(|it| it.terms().iter().any(|it| !group.streams[it.query].is_empty()));
        let absent = is_there.iter().position(|it| !it);
        if absent.is_some_and(|side| self.matching.is_partial[side]) && !group.lacks_key() {
            return;
        }
        let rows = [0, 1].map(|side| {
            let count = rows[side]
                .and_then(|slot| self.figure(&Formula::Term(slot), group, None)?.number());
            (count.unwrap_or_default() as u64).max(is_there[side].into())
        });
        (0..2).for_each(|side| self.counts.rows[side] += rows[side]);
        let [Some(left), Some(right)] = sides.each_ref().map(|it| self.figure(it, group, None))
        else {
            return self.counts.unchecked += 1;
        };
        let totals = [left, right];
        // A total that is a multiple of the other, from so many rows, was entered so many times.
        let repeats = |side: &usize| {
            let times =
                apply(Operator::Multiply, &totals[1 - side], &Value::Integer(rows[*side] as i64));
            rows[*side] > 1
                && times.is_ok_and(|it| agree(&it, &totals[*side], &Tolerance::default()))
        };
        let kind = match absent {
            Some(side) if group.lacks_key() => {
                self.counts.null_keys[1 - side] += rows[1 - side];
                Some(Kind::NULL[1 - side])
            }
            // No rows are how most systems say zero.
            Some(side) if totals[1 - side] == Value::Integer(0) => None,
            Some(side) => {
                self.counts.only[1 - side] += 1;
                Some(Kind::ONLY[1 - side])
            }
            None if agree(&totals[0], &totals[1], tolerance) => None,
            None => Some(match (0..2).find(repeats) {
                Some(side) => {
                    self.counts.duplicates[side] += 1;
                    self.counts.duplicate_keys += 1;
                    Kind::DUPLICATE[side]
                }
                None => {
                    self.counts.different += 1;
                    Kind::Different
                }
            }),
        };
        self.counts.keys += u64::from(!group.lacks_key());
        let Some(kind) = kind else { return self.counts.matched += 1 };
        self.list(kind, group, Vec::new(), || {
            (
                [0, 1]
                    .map(|side| is_there[side].then(|| totals[side].clone()).into_iter().collect()),
                Row::new(),
            )
        });
    }

    fn rule(&mut self, group: &Group, row: Option<&Record>) {
        let Judge::Rule { sides, comparison, tolerance, are_times, each_row } =
            &self.matching.judge
        else {
            return;
        };
        self.counts.keys += 1;
        let is_known = |it: &Value| {
            it.number().is_some()
                || !it.is_null() && (*are_times || *comparison == Comparison::Equal)
        };
        let [Some(left), Some(right)] =
            sides.each_ref().map(|it| self.figure(it, group, row).filter(is_known))
        else {
            return self.counts.unchecked += 1;
        };
        let is_exact = *tolerance == Tolerance::default();
        let holds = match (comparison, agree(&left, &right, tolerance)) {
            (Comparison::Equal, is_near) => is_near,
            (Comparison::Above | Comparison::Below, true) => !is_exact,
            (_, true) => true,
            (Comparison::Above | Comparison::AtLeast, _) => left > right,
            (Comparison::Below | Comparison::AtMost, _) => left < right,
        };
        if holds {
            return self.counts.matched += 1;
        }
        self.counts.broken += 1;
        self.list(Kind::Broken, group, Vec::new(), || {
            let record =
                row.zip(*each_row).into_iter().flat_map(|(it, from)| cells(it.values).skip(from));
            ([vec![left], vec![right]], record.map(Cell::value).collect())
        });
    }
}
