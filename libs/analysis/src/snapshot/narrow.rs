//! Applies a query's further filters and its shorter period to an earlier query's rows.

use std::collections::HashSet;

use askgraph_semantic::comparison::first_day;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::{Condition, Filter, Test};
use askgraph_semantic::query::{Aggregated, Aggregation, Key};
use askgraph_semantic::table::{Row, Value};

use super::Deriver;

/// A source may hold a float with fewer digits than it hands over.
const BLUR: f64 = 1e-6;

impl Deriver<'_> {
    pub(super) fn narrowed<'r>(
        &self,
        new: &Aggregation,
        old: &Aggregation,
        rows: &'r [Row],
    ) -> Option<Vec<&'r Row>> {
        let is_implied = |old: &Filter| new.filters.iter().any(|new| implies(new, old));
        if !old.filters.iter().all(is_implied) {
            return None;
        }
        let mut kept = self.in_period(new, old, rows)?;
        for filter in new.filters.iter().filter(|it| !old.filters.contains(it)) {
            kept.iter_mut()
                .zip(passing(filter, old, rows)?)
                .for_each(|(kept, passes)| *kept &= passes);
        }
        Some(rows.iter().zip(kept).filter(|(_, kept)| *kept).map(|(row, _)| row).collect())
    }

    /// Whether a new filter lists the groups that it wants, so that others may be missing. That
    /// each of them is there is checked when it is applied.
    pub(super) fn names_its_groups(&self, new: &Aggregation, old: &Aggregation) -> bool {
        let mut added = new.filters.iter().filter(|it| !it.negated && !old.filters.contains(it));
        added.any(|filter| {
            let Condition::Field(named, Test::OneOf(_)) = &filter.condition else { return false };
            let dataset = &self.project[named].dataset;
            let is_key = self.project[dataset].key == [named.clone()];
            !old.listing && old.keys.iter().all(|key| {
                matches!(key, Key::Field(it) if it == named || is_key && self.project[it].dataset == *dataset)
            })
        })
    }

    fn in_period(&self, new: &Aggregation, old: &Aggregation, rows: &[Row]) -> Option<Vec<bool>> {
        let bounds = |it: &Aggregation| {
            it.time
                .as_ref()
                .and_then(|time| time.window)
                .map_or((None, None), |it| (it.start, it.end))
        };
        let ((start, end), (old_start, old_end)) = (bounds(new), bounds(old));
        let field = |it: &Aggregation| it.time.as_ref().map(|time| time.field.clone());
        let has_moments = new.time.iter().chain(&old.time).any(|time| time.moments.is_some());
        if has_moments || new.time.is_some() && field(new) != field(old) {
            return None;
        } else if (start, end) == (old_start, old_end) {
            return Some(vec![true; rows.len()]);
        }
        let (at, grain) = old.keys.iter().enumerate().find_map(|(at, key)| match key {
            Key::Time(grain) => Some((at, *grain)),
            Key::Field(_) => None,
        })?;
        let is_edge = |day| grain.start_of(day) == day;
        let starts_within = start == old_start || start > old_start && start.is_some_and(is_edge);
        let ends_within = end == old_end
            || end.is_some_and(|end| is_edge(end) && end <= old_end.unwrap_or(end).min(self.today));
        let holds = |row: &Row| {
            let Value::Text(label) = &row[at] else { return row[at].is_null().then_some(false) };
            let day = first_day(label, grain)?;
            Some((start == old_start || Some(day) >= start) && end.is_none_or(|end| day < end))
        };
        (starts_within && ends_within).then(|| rows.iter().map(holds).collect())?
    }
}

fn implies(new: &Filter, old: &Filter) -> bool {
    match (&new.condition, &old.condition) {
        (Condition::Field(one, Test::OneOf(fewer)), Condition::Field(other, Test::OneOf(more)))
            if !new.negated && !old.negated =>
        {
            one == other && fewer.iter().all(|value| more.contains(value))
        }
        _ => new == old,
    }
}

/// For each row, whether the filter keeps it. `None` where the rows cannot tell.
fn passing(filter: &Filter, query: &Aggregation, rows: &[Row]) -> Option<Vec<bool>> {
    let Condition::Field(field, test) = &filter.condition else { return None };
    let at = column_of(field, query)?;
    let cells = rows.iter().map(|row| &row[at]);
    let holds: Vec<_> = match test {
        Test::OneOf(values) => {
            let (listed, found): (HashSet<_>, HashSet<_>) =
                (values.iter().collect(), cells.clone().collect());
            // A value that is not there may be newer than the rows, or have been cut off.
            listed.is_subset(&found).then(|| cells.map(|cell| listed.contains(cell)).collect())?
        }
        Test::Number(bound) => {
            let holds = |cell: &Value| match cell {
                Value::Null => Some(false),
                Value::Real(it) => {
                    let around = [1.0 - BLUR, 1.0, 1.0 + BLUR].map(|by| bound.holds_for(it * by));
                    (around == [around[1]; 3]).then_some(around[1])
                }
                exact => exact.number().filter(|it| it.abs() < 1e15).map(|it| bound.holds_for(it)),
            };
            cells.map(holds).collect::<Option<_>>()?
        }
        Test::Mean(_) | Test::Text(..) | Test::Present => return None,
    };
    Some(holds.into_iter().map(|holds| holds != filter.negated).collect())
}

fn column_of(field: &FieldId, query: &Aggregation) -> Option<usize> {
    let own = Aggregated::Own(field.clone());
    let listed = query.aggregates.iter().position(|it| query.listing && *it == own);
    let key = query.keys.iter().position(|it| *it == Key::Field(field.clone()));
    key.or(listed.map(|at| query.keys.len() + at))
}
