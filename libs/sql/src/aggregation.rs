//! One grain's aggregates, with each row counted once in a group.

use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::query::{Absent, Aggregation, Key, Time};
use askgraph_semantic::time::Grain;

use crate::exact::{Cell, Operand};
use crate::figure::Figure;
use crate::rows::Rows;
use crate::time;

/// Fills `cells` with the way to read each column.
pub fn select(
    rows: &Rows,
    query: &Aggregation,
    known: &[(Operand, NumberStorage)],
    cells: &mut Vec<Cell>,
) -> String {
    let project = rows.project;
    let of_metrics = query.conditions_of.iter().flat_map(|id| &project[id].condition);
    let conditions = (of_metrics.map(|condition| rows.expression(condition, rows.dataset)))
        .chain(query.filters.iter().map(|filter| rows.filter(filter)))
        .chain(period(rows, query.time.as_ref()))
        .chain(query.without.iter().map(|absent| without(rows, absent)))
        .chain(query.time.iter().filter(|_| query.closing).map(|time| closing(rows, time, query)));
    let mut from = rows.clauses(conditions);
    let mut keys: Vec<_> = query.keys.iter().map(|it| key(rows, it, query.time.as_ref())).collect();
    let mut figures: Vec<_> =
        query.aggregates.iter().map(|it| Figure::of(rows, it, known)).collect();
    if query.joins.iter().any(|hop| hop.to_many) {
        let inputs = keys.iter_mut().chain(figures.iter_mut().flat_map(Figure::inputs));
        from = once_per_row(rows, &from, inputs);
    }
    cells.extend(keys.iter().map(|_| Cell::AsItIs).chain(figures.iter().map(Figure::cell)));
    let aggregates = figures.iter().map(|figure| figure.exactly(query.listing));
    let columns: Vec<_> = keys.iter().cloned().chain(aggregates).collect();
    let mut sql = format!("SELECT {}\n{from}", columns.join(", "));
    if !keys.is_empty() && !query.listing {
        let positions: Vec<_> = (1..=keys.len()).map(|position| position.to_string()).collect();
        sql += &format!("\nGROUP BY {}", positions.join(", "));
    }
    let order: Vec<_> = (query.order.iter())
        .map(|sort| {
            // Text does not sort as the number that it spells.
            let by = match sort.column.checked_sub(keys.len()).map(|at| &figures[at]) {
                Some(figure) if figure.cell() == Cell::Written => figure.roughly(query.listing),
                _ => (sort.column + 1).to_string(),
            };
            format!("{by}{} NULLS LAST", if sort.descending { " DESC" } else { "" })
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

/// A join to children repeats each row. This folds the copies in a group back into one, and
/// points `inputs` at the folded rows.
fn once_per_row<'a>(
    rows: &Rows,
    from: &str,
    inputs: impl Iterator<Item = &'a mut String>,
) -> String {
    let mut columns: Vec<_> =
        rows.project[rows.dataset].key.iter().map(|key| rows.field(key)).collect();
    for (number, column) in (1..).zip(inputs) {
        let name = format!("c{number}");
        columns.push(format!("{column} AS {name}"));
        *column = name;
    }
    format!("FROM (\nSELECT DISTINCT {}\n{from}\n) AS once_per_row", columns.join(", "))
}
