//! Lines the queries' rows up on their keys, and computes each formula for each group.

use std::borrow::Cow;
use std::collections::HashMap;

use askgraph_semantic::comparison::{first_day, moved};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::plan::{Plan, Slot};
use askgraph_semantic::project::{Function, Project};
use askgraph_semantic::proposal::Baseline;
use askgraph_semantic::query::{Key, Purpose};
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::time::Grain;
use indexmap::IndexMap;

use crate::arithmetic::{Overflow, evaluate};

/// A group's aggregates in each query that has the group.
type Found<'a> = Vec<Option<&'a [Value]>>;

pub fn aligned_rows(
    contract: &Contract,
    plan: &Plan,
    results: &[&[Row]],
    project: &Project,
) -> Result<Vec<Row>, Overflow> {
    if plan.aggregations[0].listing {
        return Ok(results[0].to_vec());
    }
    let keys = &plan.aggregations[0].keys;
    let mut groups: IndexMap<Cow<[Value]>, Found> = IndexMap::new();
    let time = keys
        .iter()
        .enumerate()
        .find_map(|(at, key)| if let Key::Time(grain) = key { Some((at, *grain)) } else { None });
    // A month of the period that has no rows is a drop to nothing. One yet to come is not.
    let last_day = contract.period.and_then(|period| period.end?.yesterday().ok());
    let mut last_label = time.zip(last_day).map(|((_, grain), day)| Value::Text(grain.label(day)));
    for (at, (query, rows)) in plan.aggregations.iter().zip(results).enumerate() {
        let rows = rows.iter().map(|row| row.split_at(query.keys.len()));
        // Where the part has no rows but the total has, its share is nothing, and is listed.
        let position = |key: &Key| {
            let is_same = |it: &Key| matches!((it, key), (Key::Field(it), Key::Field(key)) if project.are_same(it, key));
            keys.iter().position(|it| it == key).or_else(|| keys.iter().position(is_same))
        };
        let shared: Vec<_> = query.keys.iter().filter_map(position).collect();
        if query.purpose == Purpose::Total && !shared.iter().copied().eq(0..keys.len()) {
            let totals: HashMap<_, _> = rows.collect();
            for (key, found) in &mut groups {
                found[at] = totals
                    .get(&shared.iter().map(|at| key[*at].clone()).collect::<Row>()[..])
                    .copied();
            }
            continue;
        }
        for (key, aggregates) in rows {
            let mut key = Cow::Borrowed(key);
            match (time, query.purpose, contract.baseline) {
                (Some((column, grain)), Purpose::Baseline, Some(baseline)) => {
                    let later = later_label(&key[column], grain, baseline, contract)
                        .filter(|it| Some(it) <= last_label.as_ref());
                    let Some(later) = later else { continue };
                    key.to_mut()[column] = later;
                }
                (Some((column, _)), ..) if !key[column].is_null() => {
                    last_label = last_label.max(Some(key[column].clone()));
                }
                _ => {}
            }
            groups.entry(key).or_insert_with(|| vec![None; results.len()])[at] = Some(aggregates);
        }
    }
    let row = |(key, found): (&Cow<[Value]>, &Found)| {
        let cell = |slot: &Slot| {
            let function =
                plan.aggregations[slot.query].aggregates[slot.aggregate].function(project);
            match (found[slot.query].map(|row| row[slot.aggregate].clone()), function) {
                (Some(value), Function::Sum | Function::Average) => value.settled(),
                (Some(value), _) => value,
                (None, _) if function.counts() => Value::Integer(0),
                (None, _) => Value::Null,
            }
        };
        key.iter()
            .cloned()
            .map(Ok)
            .chain(plan.formulas.iter().map(|it| evaluate(it, &cell)))
            .collect()
    };
    groups.iter().map(row).collect()
}

/// The label of the time group that an earlier one is compared with.
fn later_label(
    label: &Value,
    grain: Grain,
    baseline: Baseline,
    contract: &Contract,
) -> Option<Value> {
    let day = first_day(&label.to_string(), grain)?;
    let later = match baseline {
        Baseline::Back(unit, units) => moved(day, unit, units.into()),
        Baseline::Period(earlier) => {
            let (from, to) =
                (grain.start_of(earlier.start?), grain.start_of(contract.period?.start?));
            let units = std::iter::successors(Some(from.min(to)), |day| Some(grain.next(*day)))
                .take_while(|day| *day < from.max(to));
            // "2023 against 2024" compares with a later period.
            moved(day, grain, units.count() as i64 * if from < to { 1 } else { -1 })
        }
    };
    // 29 February has no day of its own a year later.
    let merges = grain == Grain::Day
        && matches!(baseline, Baseline::Back(Grain::Month | Grain::Quarter | Grain::Year, _))
        && later.day() != day.day();
    (!merges).then(|| Value::Text(grain.label(later)))
}
