//! One grain's aggregates, with each row counted once in a group.

use askgraph_semantic::project::{FieldRole, Function};
use askgraph_semantic::query::{Absent, Aggregated, Aggregation, Key, Time};
use askgraph_semantic::time::Grain;

use crate::rows::Rows;
use crate::time;

pub fn select(rows: &Rows, query: &Aggregation) -> String {
    let project = rows.project;
    let of_metrics = query.conditions_of.iter().flat_map(|id| &project[id].condition);
    let conditions = (of_metrics.map(|condition| rows.expression(condition, rows.dataset)))
        .chain(query.filters.iter().map(|filter| rows.filter(filter)))
        .chain(period(rows, query.time.as_ref()))
        .chain(query.without.iter().map(|absent| without(rows, absent)))
        .chain(query.time.iter().filter(|_| query.closing).map(|time| closing(rows, time, query)));
    let mut from = rows.clauses(conditions);
    let mut keys: Vec<_> = query.keys.iter().map(|it| key(rows, it, query.time.as_ref())).collect();
    let mut arguments: Vec<_> = query.aggregates.iter().map(|it| argument(rows, it)).collect();
    if query.joins.iter().any(|hop| hop.to_many) {
        from = once_per_row(rows, &from, &mut keys, &mut arguments);
    }
    let aggregates = query.aggregates.iter().zip(arguments).map(|(aggregated, argument)| {
        let argument = argument.unwrap_or_else(|| "*".into());
        if query.listing { argument } else { aggregated.function(project).call(&argument) }
    });
    let columns: Vec<_> = keys.iter().cloned().chain(aggregates).collect();
    let mut sql = format!("SELECT {}\n{from}", columns.join(", "));
    if !keys.is_empty() && !query.listing {
        let positions: Vec<_> = (1..=keys.len()).map(|position| position.to_string()).collect();
        sql += &format!("\nGROUP BY {}", positions.join(", "));
    }
    let order: Vec<_> = (query.order.iter())
        .map(|sort| {
            format!("{}{} NULLS LAST", sort.column + 1, if sort.descending { " DESC" } else { "" })
        })
        .collect();
    if !order.is_empty() {
        sql += &format!("\nORDER BY {}", order.join(", "));
    }
    if !keys.is_empty() || query.listing || query.limit == 0 {
        sql += &format!("\nLIMIT {}", query.limit);
    }
    sql
}

fn day(rows: &Rows, time: Option<&Time>) -> String {
    time.map_or("NULL".into(), |it| time::day(&rows.field(&it.field), &it.storage))
}

fn period(rows: &Rows, time: Option<&Time>) -> Option<String> {
    Some(time::within(&day(rows, time), &time?.window?))
}

fn key(rows: &Rows, key: &Key, time: Option<&Time>) -> String {
    match key {
        Key::Field(field) => rows.mask(field).unwrap_or_else(|| rows.field(field)),
        Key::Time(grain) => time::label(&day(rows, time), *grain),
    }
}

fn without(rows: &Rows, absent: &Absent) -> String {
    let children = Rows { joins: &absent.joins, ..*rows };
    let keys: Vec<_> = rows.project[rows.dataset].key.iter().map(|key| rows.field(key)).collect();
    // One NULL among the keys would make NOT IN keep nothing.
    let conditions = (keys.iter().map(|key| format!("{key} IS NOT NULL")))
        .chain(absent.filters.iter().map(|filter| children.filter(filter)))
        .chain(period(&children, absent.time.as_ref()));
    format!("({0}) NOT IN (\nSELECT {0}\n{1}\n)", keys.join(", "), children.clauses(conditions))
}

/// The question's filters play no part, so a part that has run down to no rows shows as none,
/// and not as its last old balance.
fn closing(rows: &Rows, time: &Time, query: &Aggregation) -> String {
    let day = time::label(&day(rows, Some(time)), Grain::Day);
    let bucket = query.keys.iter().find(|key| matches!(key, Key::Time(_)));
    let grouping = bucket.map(|bucket| format!("\nGROUP BY {}", key(rows, bucket, Some(time))));
    let from = rows.clauses(period(rows, Some(time)));
    format!("{day} IN (\nSELECT MAX({day})\n{from}{}\n)", grouping.unwrap_or_default())
}

/// `None` counts rows.
fn argument(rows: &Rows, aggregated: &Aggregated) -> Option<String> {
    match aggregated {
        Aggregated::Rows => None,
        Aggregated::Own(field) if rows.plan.masks(field) => rows.mask(field),
        Aggregated::Field(Function::Min | Function::Max | Function::Average, field)
            if rows.project[field].role != FieldRole::Time =>
        {
            Some(rows.number(field))
        }
        Aggregated::Own(field) if rows.project[field].role == FieldRole::Measure => {
            Some(rows.number(field))
        }
        Aggregated::Field(_, field) | Aggregated::Own(field) => Some(rows.field(field)),
        Aggregated::OfMetric(metric, index) => {
            Some(rows.expression(&rows.project[metric].aggregates[*index].argument, rows.dataset))
        }
    }
}

/// A join to children repeats each row. This folds the copies in a group back into one, and
/// points `keys` and `arguments` at the folded rows.
fn once_per_row(
    rows: &Rows,
    from: &str,
    keys: &mut [String],
    arguments: &mut [Option<String>],
) -> String {
    let mut columns: Vec<_> =
        rows.project[rows.dataset].key.iter().map(|key| rows.field(key)).collect();
    for (number, column) in (1..).zip(keys.iter_mut().chain(arguments.iter_mut().flatten())) {
        let name = format!("c{number}");
        columns.push(format!("{column} AS {name}"));
        *column = name;
    }
    format!("FROM (\nSELECT DISTINCT {}\n{from}\n) AS once_per_row", columns.join(", "))
}
