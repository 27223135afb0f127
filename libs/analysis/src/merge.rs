//! Merges the grains' rows on their keys, then applies thresholds, the order and the limits.

use std::cmp::Ordering;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::plan::{Plan, Slot, keys_of, order_of};
use askgraph_semantic::project::{Function, Project};
use askgraph_semantic::query::Sort;
use askgraph_semantic::table::{Row, Value};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::arithmetic::evaluate;

/// What was left out on the way to the answer's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cuts {
    /// No stored row matched the question.
    pub empty: bool,
    pub truncated: bool,
    /// The last row of a ranking ties with one that was left out.
    pub tie_at_cut: bool,
    /// The source cut its rows inside a tie, so the wrong ones may have been kept.
    pub inside_tie: bool,
}

/// Gives rows of every key and then every measure.
/// `results` holds the rows of each of the plan's aggregations.
pub fn merge(
    contract: &Contract,
    plan: &Plan,
    results: &[&[Row]],
    project: &Project,
) -> (Vec<Row>, Cuts) {
    let keys = plan.aggregations[0].keys.len();
    let mut groups: IndexMap<&[Value], Vec<Option<&[Value]>>> = IndexMap::new();
    for (query, rows) in results.iter().enumerate() {
        for (key, aggregates) in rows.iter().map(|row| row.split_at(keys)) {
            groups.entry(key).or_insert_with(|| vec![None; results.len()])[query] =
                Some(aggregates);
        }
    }
    let mut rows: Vec<Row> = (groups.iter())
        .map(|(key, found)| {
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
            key.iter().cloned().chain(plan.formulas.iter().map(|it| evaluate(it, &cell))).collect()
        })
        .collect();
    let mut cuts = Cuts { empty: nothing_matched(plan, results, project), ..Cuts::default() };
    for threshold in &contract.thresholds {
        let measure =
            contract.measures.iter().position(|it| *it == threshold.measure).unwrap_or_default();
        rows.retain(|row| {
            row[keys + measure].number().is_some_and(|it| threshold.bound.holds_for(it))
        });
    }
    let order = order_of(contract, project);
    rows.sort_by(|left, right| compare(left, right, &order));
    // These columns decide the order before any label does.
    let deciding =
        &order[..order.iter().position(|sort| sort.column >= keys).map_or(0, |at| at + 1)];
    let last_fetched = rows.last().filter(|_| rows.len() >= plan.aggregations[0].limit).cloned();
    if let Some((ranking, limit)) = contract.ranking.as_ref().and_then(|it| Some((it, it.limit?))) {
        let within = ranking.within.iter().map(|group| keys_of(group, project).len()).sum();
        let partitions = rows.chunk_by(|left, right| left[..within] == right[..within]);
        cuts.tie_at_cut = (partitions.clone()).any(|rows| {
            rows.get(limit).is_some_and(|next| compare(&rows[limit - 1], next, deciding).is_eq())
        });
        rows = partitions.flat_map(|rows| rows.iter().take(limit).cloned()).collect();
    }
    cuts.truncated = rows.len() > project.limits.rows;
    rows.truncate(project.limits.rows);
    // The source breaks ties between integers just as this does, but sees noise in fractions.
    cuts.inside_tie = last_fetched.zip(rows.last()).is_some_and(|(fetched, kept)| {
        deciding.last().is_some_and(|sort| matches!(kept[sort.column], Value::Real(_)))
            && compare(&fetched, kept, deciding).is_eq()
    });
    (rows, cuts)
}

/// Without groups, SQL returns one row of NULLs and zeros for no rows.
fn nothing_matched(plan: &Plan, results: &[&[Row]], project: &Project) -> bool {
    plan.aggregations.iter().zip(results).all(|(query, rows)| match rows {
        [row] if query.keys.is_empty() => {
            query.aggregates.iter().zip(row).all(|(aggregated, value)| {
                value.is_null()
                    || aggregated.function(project).counts() && *value == Value::Integer(0)
            })
        }
        rows => rows.is_empty(),
    })
}

fn compare(left: &Row, right: &Row, order: &[Sort]) -> Ordering {
    let by = |sort: &Sort| {
        let (left, right) = (&left[sort.column], &right[sort.column]);
        let reversed = sort.descending && !left.is_null() && !right.is_null();
        if reversed { right.cmp(left) } else { left.cmp(right) }
    };
    order.iter().map(by).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}
