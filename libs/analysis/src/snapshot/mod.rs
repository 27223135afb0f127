//! Computes a query's rows from those that an earlier query returned, where that is sure to give
//! what the source would have given then.
//!
//! It works on aggregates and not on finished figures, so a ratio is divided again from its parts.

mod narrow;

use askgraph_semantic::comparison::first_day;
use askgraph_semantic::project::{FieldId, Function, Operator, Project};
use askgraph_semantic::query::{Aggregation, Key, Query, Sort};
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::time::Grain;
use indexmap::IndexMap;
use jiff::civil::Date;

use crate::apply;

pub struct Deriver<'a> {
    pub project: &'a Project,
    /// The day that the earlier query ran. It knows nothing of that day's end, or of later days.
    pub today: Date,
    /// Whether the caller sees the field as it is stored.
    pub is_clear: &'a dyn Fn(&FieldId) -> bool,
}

impl Deriver<'_> {
    /// `None` where `rows`, which `had` returned, lack something.
    pub fn rows(&self, wanted: &Query, had: &Query, rows: &[Row]) -> Option<Vec<Row>> {
        match (wanted, had) {
            (Query::Aggregation(wanted), Query::Aggregation(had)) => {
                self.aggregated(wanted, had, rows)
            }
            _ => (wanted == had).then(|| rows.to_vec()),
        }
    }

    fn aggregated(&self, new: &Aggregation, old: &Aggregation, rows: &[Row]) -> Option<Vec<Row>> {
        let kind = |it: &Aggregation| (it.dataset.clone(), it.closing, it.listing);
        if kind(new) != kind(old)
            || (&new.conditions_of, &new.without) != (&old.conditions_of, &old.without)
        {
            return None;
        }
        let keys: Vec<_> =
            new.keys.iter().map(|key| source_of(key, &old.keys)).collect::<Option<_>>()?;
        let own = new.aggregates.iter().map(|it| old.aggregates.iter().position(|old| old == it));
        let figures: Vec<_> = own.map(|at| Some(old.keys.len() + at?)).collect::<Option<_>>()?;
        let regroups = !new.listing && !old.keys.iter().all(|key| new.keys.contains(key));
        let narrows = (&new.filters, &new.time) != (&old.filters, &old.time);
        // Through a child, a row is in several groups, and a filter changes which. The day that a
        // balance is taken on depends on the rows, and what a server computes is its own affair.
        let is_delicate = new.joins.iter().chain(&old.joins).any(|hop| hop.to_many)
            || new.closing
            || new.without.is_some()
            || self.project.is_served(&new.dataset)
            || old.keys.iter().any(|key| matches!(key, Key::Field(id) if !(self.is_clear)(id)));
        if is_delicate && (regroups || narrows || new.joins != old.joins) {
            return None;
        }
        let is_the_same_cut = !narrows
            && !new.order.is_empty()
            && (&new.keys, &new.aggregates, &new.order) == (&old.keys, &old.aggregates, &old.order)
            && new.limit <= old.limit;
        if rows.len() >= old.limit && !is_the_same_cut && !self.names_its_groups(new, old) {
            return None;
        }
        let cell = |row: &Row, key: &Key, at: usize| match (key, &old.keys[at], &row[at]) {
            (Key::Time(coarse), Key::Time(fine), Value::Text(label)) if coarse != fine => {
                Some(Value::Text(coarse.label(first_day(label, *fine)?)))
            }
            (.., value) => Some(value.clone()),
        };
        let projected = self.narrowed(new, old, rows)?.into_iter().map(|row| {
            let keys = new.keys.iter().zip(&keys).map(|(key, at)| cell(row, key, *at));
            keys.chain(figures.iter().map(|at| Some(row[*at].clone()))).collect::<Option<Row>>()
        });
        let mut rows: Vec<_> = projected.collect::<Option<_>>()?;
        if regroups {
            rows = self.regrouped(new, rows)?;
        }
        rows.sort_by(|left, right| Sort::by_all(&new.order, left, right));
        rows.truncate(new.limit);
        Some(rows)
    }

    /// An average or a distinct count cannot be had from those of its parts.
    fn regrouped(&self, query: &Aggregation, rows: Vec<Row>) -> Option<Vec<Row>> {
        let functions: Vec<_> =
            query.aggregates.iter().map(|it| it.function(self.project)).collect();
        let combines = [Function::Sum, Function::Count, Function::Min, Function::Max];
        if !functions.iter().all(|function| combines.contains(function)) {
            return None;
        }
        let nothing: Row = functions
            .iter()
            .map(|it| if it.counts() { Value::Integer(0) } else { Value::Null })
            .collect();
        let mut groups = IndexMap::new();
        // Without groups, SQL returns one row even for no rows.
        groups.extend(query.keys.is_empty().then(|| (Row::new(), nothing.clone())));
        for mut keys in rows {
            let figures = keys.split_off(query.keys.len());
            let totals = groups.entry(keys).or_insert_with(|| nothing.clone());
            for ((total, figure), function) in totals.iter_mut().zip(figures).zip(&functions) {
                *total = combined(*function, std::mem::replace(total, Value::Null), figure)?;
            }
        }
        Some(groups.into_iter().map(|(keys, figures)| [keys, figures].concat()).collect())
    }
}

pub(crate) fn combined(function: Function, total: Value, more: Value) -> Option<Value> {
    Some(match (function, total, more) {
        (_, Value::Null, only) | (_, only, Value::Null) => only,
        (Function::Min, total, more) => total.min(more),
        (Function::Max, total, more) => total.max(more),
        (_, total, more) if total.exact().and(more.exact()).is_some() => {
            apply(Operator::Add, &total, &more).ok()?
        }
        // Rounding each step would add its own error to the sum's.
        (_, total, more) => Value::real(total.number()? + more.number()?),
    })
}

/// The position of the key, or of a time whose units each lie within one of its own.
fn source_of(key: &Key, keys: &[Key]) -> Option<usize> {
    use Grain::{Day, FiscalQuarter, FiscalYear, Month, Quarter, Week, Year};
    keys.iter().position(|old| match (old, key) {
        (Key::Time(Day), Key::Time(_))
        | (Key::Time(Quarter), Key::Time(Year))
        | (Key::Time(FiscalQuarter(_)), Key::Time(FiscalYear(_))) => true,
        (Key::Time(Month), Key::Time(coarse)) => !matches!(coarse, Day | Week),
        _ => old == key,
    })
}
