//! Merges the grains' rows on their keys, then applies thresholds, the order and the limits.

use std::collections::HashMap;

use askgraph_semantic::contract::{Contract, Extra};
use askgraph_semantic::plan::{Plan, keys_of, order_of};
use askgraph_semantic::project::{Function, Operator, Project};
use askgraph_semantic::query::{Purpose, Sort};
use askgraph_semantic::table::{Row, Value};
use serde::{Deserialize, Serialize};

use crate::align::aligned_rows;
use crate::arithmetic::{Overflow, apply};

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
    /// A figure has more digits than can be kept exactly, so there are no rows.
    pub overflowed: bool,
}

/// Gives rows of every key and then every formula, or the one row of a figure across groups.
/// `results` holds the rows of each of the plan's aggregations.
pub fn merge(
    contract: &Contract,
    plan: &Plan,
    results: &[&[Row]],
    project: &Project,
) -> (Vec<Row>, Cuts) {
    merge_within(contract, plan, results, project, project.limits.rows)
}

pub(crate) fn merge_within(
    contract: &Contract,
    plan: &Plan,
    results: &[&[Row]],
    project: &Project,
    most_rows: usize,
) -> (Vec<Row>, Cuts) {
    let overflowed = |Overflow| (Vec::new(), Cuts { overflowed: true, ..Cuts::default() });
    merged(contract, plan, results, project, most_rows).unwrap_or_else(overflowed)
}

fn merged(
    contract: &Contract,
    plan: &Plan,
    results: &[&[Row]],
    project: &Project,
    most_rows: usize,
) -> Result<(Vec<Row>, Cuts), Overflow> {
    let keys = plan.aggregations[0].keys.len();
    let mut rows = aligned_rows(contract, plan, results, project)?;
    let mut cuts = Cuts { empty: nothing_matched(plan, results, project), ..Cuts::default() };
    if let Some(extra) = contract.extras().iter().position(|extra| *extra == Extra::RunningTotal) {
        let first = keys + (extra + 1) * contract.measures.len();
        accumulate(&mut rows, keys, first..first + contract.measures.len())?;
    }
    for threshold in &contract.thresholds {
        let measure =
            contract.measures.iter().position(|it| *it == threshold.measure).unwrap_or_default();
        rows.retain(|row| {
            row[keys + measure].number().is_some_and(|it| threshold.bound.holds_for(it))
        });
    }
    let order = order_of(contract, project);
    rows.sort_by(|left, right| Sort::by_all(&order, left, right));
    // These columns decide the order before any label does.
    let deciding =
        &order[..order.iter().position(|sort| sort.column >= keys).map_or(0, |at| at + 1)];
    let last_fetched = rows.last().filter(|_| rows.len() >= plan.aggregations[0].limit).cloned();
    if let Some((ranking, limit)) = contract.ranking.as_ref().and_then(|it| Some((it, it.limit?))) {
        let within = ranking.within.iter().map(|group| keys_of(group, project).len()).sum();
        let partitions = rows.chunk_by(|left, right| left[..within] == right[..within]);
        cuts.tie_at_cut = (partitions.clone()).any(|rows| {
            rows.get(limit)
                .is_some_and(|next| Sort::by_all(deciding, &rows[limit - 1], next).is_eq())
        });
        rows = partitions.flat_map(|rows| rows.iter().take(limit).cloned()).collect();
    }
    if contract.across.is_none() {
        cuts.truncated = rows.len() > most_rows;
        rows.truncate(most_rows);
    }
    // The source breaks ties between integers just as this does, but sees the others as floats.
    cuts.inside_tie = last_fetched.zip(rows.last()).is_some_and(|(fetched, kept)| {
        deciding.split_last().is_some_and(|(Sort { column, .. }, before)| {
            let numbers = fetched[*column].number().zip(kept[*column].number());
            !matches!(kept[*column], Value::Integer(_))
                && Sort::by_all(before, &fetched, kept).is_eq()
                && numbers.is_some_and(|(one, other)| (one - other).abs() <= one.abs() * 1e-14)
        })
    });
    Ok(match contract.across {
        Some(function) => (vec![across(function, &rows, keys, contract)?], cuts),
        None => (rows, cuts),
    })
}

/// The first key is the time, and each combination of the others runs on by itself.
fn accumulate(
    rows: &mut [Row],
    keys: usize,
    columns: std::ops::Range<usize>,
) -> Result<(), Overflow> {
    rows.sort_by(|left, right| left[..keys].cmp(&right[..keys]));
    let mut totals: HashMap<(Row, usize), Value> = HashMap::new();
    for row in rows {
        for column in columns.clone() {
            let total = totals.entry((row[1..keys].to_vec(), column)).or_insert(Value::Null);
            *total = plus(total, &row[column])?;
            row[column] = total.clone();
        }
    }
    Ok(())
}

fn plus(total: &Value, more: &Value) -> Result<Value, Overflow> {
    match (total, more) {
        (Value::Null, only) | (only, Value::Null) => Ok(only.clone()),
        _ => apply(Operator::Add, total, more),
    }
}

fn across(
    function: Function,
    rows: &[Row],
    keys: usize,
    contract: &Contract,
) -> Result<Row, Overflow> {
    // Rows with no customer add to a total, but they are not one more customer.
    let takes_all = function == Function::Sum || contract.rows_of.is_some();
    let counts = |row: &&Row| takes_all || row[..keys].iter().any(|key| !key.is_null());
    let rows: Vec<_> = rows.iter().filter(counts).collect();
    if function.counts() {
        return Ok(vec![Value::Integer(rows.len() as i64)]);
    }
    let figure = |column: usize| {
        let cells = rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_null());
        let total = || cells.clone().try_fold(Value::Null, |total, cell| plus(&total, cell));
        match function {
            Function::Average => {
                apply(Operator::Divide, &total()?, &Value::Integer(cells.clone().count() as i64))
            }
            Function::Min => Ok(cells.clone().min().cloned().unwrap_or(Value::Null)),
            Function::Max => Ok(cells.clone().max().cloned().unwrap_or(Value::Null)),
            _ => total(),
        }
    };
    (keys..keys + contract.measures.len()).map(figure).collect()
}

/// Without groups, SQL returns one row of NULLs and zeros for no rows.
fn nothing_matched(plan: &Plan, results: &[&[Row]], project: &Project) -> bool {
    plan.aggregations.iter().zip(results).filter(|(query, _)| query.purpose != Purpose::Total).all(
        |(query, rows)| match rows {
            [row] if query.keys.is_empty() && !query.listing => {
                query.aggregates.iter().zip(row).all(|(aggregated, value)| {
                    value.is_null()
                        || aggregated.function(project).counts() && *value == Value::Integer(0)
                })
            }
            rows => rows.is_empty(),
        },
    )
}
