//! One row with those that it joins to, and what a filter or a group makes of it.

use std::collections::BTreeMap;
use std::fmt::Display;

use askgraph_semantic::proposal::{Condition, Filter, Test, TextMatch};
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, NamedFor, Window};
use jiff::ToSpan;
use jiff::civil::Date;

use super::schema::{Record, Schema};

/// A dataset and one of its fields.
pub type Column = (usize, String);

pub struct World<'a> {
    pub schema: &'a Schema,
    /// Of each dataset.
    pub rows: Vec<Vec<Record>>,
}

/// A row of each dataset, or none where the join found none.
#[derive(Clone)]
pub struct Joined<'a>(BTreeMap<usize, Option<&'a Record>>);

/// The number in `d3`, `d3.kind` or `special_3`.
pub fn dataset_of(id: &impl Display) -> usize {
    id.to_string().chars().find_map(|it| it.to_digit(10)).unwrap() as usize
}

pub fn column_of(field: &impl Display) -> Column {
    (dataset_of(field), field.to_string().split_once('.').unwrap().1.to_owned())
}

pub fn dataset_filtered(filter: &Filter) -> usize {
    match &filter.condition {
        Condition::Field(id, _) => dataset_of(id),
        Condition::Named(id) => dataset_of(id),
        Condition::Related(id) => dataset_of(id),
        Condition::Any(filters) => dataset_filtered(&filters[0]),
        Condition::Counted(_) => panic!("no such condition is generated"),
    }
}

impl Schema {
    pub fn matches(&self, join: usize, child: &Record, parent: &Record) -> bool {
        self.on(join).iter().all(|(own, its)| !child[own].is_null() && child[own] == parent[its])
    }

    /// Of these datasets, the times that are nearest by many-to-one joins.
    pub fn usual_times(&self, from: usize) -> Vec<Column> {
        let dated = (0..self.datasets.len())
            .filter(|at| self.datasets[*at].has_time && self.belongs_to(from, *at));
        let distance = |at: &usize| self.path(from, *at).len();
        let nearest = dated.clone().map(|at| distance(&at)).min();
        dated.filter(|at| Some(distance(at)) == nearest).map(|at| (at, "day".into())).collect()
    }
}

impl World<'_> {
    pub fn joined<'a>(&'a self, base: usize, row: &'a Record, needed: &[usize]) -> Vec<Joined<'a>> {
        let mut all = vec![Joined(BTreeMap::from([(base, Some(row))]))];
        for (join, next) in needed.iter().flat_map(|to| self.schema.path(base, *to)) {
            if all[0].0.contains_key(&next) {
                continue;
            }
            let (many, one) = self.schema.joins[join];
            let extend = |joined: Joined<'a>| {
                let fits = |other: &&Record| match next == one {
                    true => joined.0[&many].is_some_and(|it| self.schema.matches(join, it, other)),
                    false => joined.0[&one].is_some_and(|it| self.schema.matches(join, other, it)),
                };
                let mut found: Vec<_> = self.rows[next].iter().filter(fits).map(Some).collect();
                found.extend(found.is_empty().then_some(None));
                let with =
                    |other| Joined(joined.0.clone().into_iter().chain([(next, other)]).collect());
                found.into_iter().map(with).collect::<Vec<_>>()
            };
            all = all.into_iter().flat_map(extend).collect();
        }
        all
    }
}

impl Joined<'_> {
    pub fn has(&self, dataset: usize) -> bool {
        self.0[&dataset].is_some()
    }

    pub fn get(&self, (dataset, column): &Column) -> Value {
        match self.0[dataset] {
            None => Value::Null,
            Some(row) if column == "size" => {
                let is_big = row["qty"].number().is_some_and(|qty| qty > 2.0);
                Value::Text(if is_big { "big" } else { "small" }.into())
            }
            Some(row) => row[column].clone(),
        }
    }

    pub fn day(&self, column: &Column) -> Option<Date> {
        self.get(column).to_string().get(..10)?.parse().ok()
    }

    pub fn passes(&self, filter: &Filter) -> bool {
        let dataset = dataset_filtered(filter);
        let holds = match &filter.condition {
            Condition::Related(_) => self.has(dataset),
            Condition::Named(_) => {
                self.get(&(dataset, "qty".into())).number().is_some_and(|qty| qty / 2.0 > 1.0)
                    || self.get(&(dataset, "kind".into())).to_string() == "b"
            }
            Condition::Any(filters) => filters.iter().any(|it| self.passes(it)),
            Condition::Counted(_) => panic!("no such condition is generated"),
            Condition::Field(field, test) => meets(&self.get(&column_of(field)), test),
        };
        holds != filter.negated
    }
}

fn meets(value: &Value, test: &Test) -> bool {
    let text = value.to_string().to_lowercase();
    match test {
        _ if value.is_null() => false,
        Test::OneOf(values) => values.contains(value),
        Test::Number(bound) => value.number().is_some_and(|it| bound.holds_for(it)),
        Test::Text(TextMatch::Contains, part) => text.contains(&part.to_lowercase()),
        Test::Text(TextMatch::StartsWith, part) => text.starts_with(&part.to_lowercase()),
        Test::Text(TextMatch::EndsWith, part) => text.ends_with(&part.to_lowercase()),
        Test::Mean(_) => panic!("no such test is generated"),
        Test::Present => !text.is_empty() && value.number() != Some(0.0),
    }
}

pub fn is_within(day: Option<Date>, window: Option<Window>) -> bool {
    window.is_none_or(|Window { start, end, .. }| {
        day.is_some_and(|day| start.is_none_or(|it| it <= day) && end.is_none_or(|it| day < it))
    })
}

pub fn label(day: Option<Date>, grain: Grain) -> Value {
    let Some(day) = day else { return Value::Null };
    Value::Text(match grain {
        Grain::Day => day.to_string(),
        Grain::Week => (day - day.weekday().to_monday_zero_offset().days()).to_string(),
        Grain::Month => day.to_string()[..7].to_owned(),
        Grain::Quarter => format!("{}-Q{}", day.year(), (day.month() + 2) / 3),
        Grain::Year => day.year().to_string(),
        Grain::FiscalQuarter(fiscal) | Grain::FiscalYear(fiscal) => {
            let began = day.year() - i16::from(day.month() < fiscal.first_month);
            let ends_later = fiscal.named_for == NamedFor::End && fiscal.first_month > 1;
            let quarter =
                format!("-Q{}", (day.month() - fiscal.first_month).rem_euclid(12) / 3 + 1);
            let quarter = if grain == Grain::FiscalYear(fiscal) { "" } else { &quarter };
            format!("FY{}{quarter}", began + i16::from(ends_later))
        }
    })
}

pub fn later(day: Date, grain: Grain, units: i32) -> Date {
    day + match grain {
        Grain::Day => units.days(),
        Grain::Week => units.weeks(),
        Grain::Month => units.months(),
        Grain::Quarter | Grain::FiscalQuarter(_) => (3 * units).months(),
        Grain::Year | Grain::FiscalYear(_) => units.years(),
    }
}
