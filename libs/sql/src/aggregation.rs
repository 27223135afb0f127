//! One grain's aggregates, with each row counted once in a group.

use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::query::{Absent, Aggregation, Key, Time};
use askgraph_semantic::time::Grain;

use crate::exact::{Cell, Operand};
use crate::figure::Figure;
use crate::rows::Rows;

/// Fills `cells` with the way to read each column.
pub fn select(
    rows: &Rows,
    query: &Aggregation,
    known: &[(Operand, NumberStorage)],
    cells: &mut Vec<Cell>,
) -> String {
    let project = rows.project;
    let of_metrics = query.conditions_of.iter().flat_map(|id| &project[id].condition);
    let conditions = (of_metrics.map(|condition| rows.condition(condition, rows.dataset)))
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
    let label = |(key, sql): (&Key, &String)| match key {
        Key::Time(grain) if query.time.is_some() => rows.layer.label(sql, *grain),
        _ => sql.clone(),
    };
    let aggregates = figures.iter().map(|figure| figure.exactly(rows, query.listing));
    let columns: Vec<_> = query.keys.iter().zip(&keys).map(label).chain(aggregates).collect();
    let mut sql = format!("SELECT {}\n{from}", columns.join(", "));
    if !keys.is_empty() && !query.listing {
        // A label is then written once for each group, and not for each row.
        let group = |at: usize| {
            if keys[at] == columns[at] { (at + 1).to_string() } else { keys[at].clone() }
        };
        sql += &format!("\nGROUP BY {}", (0..keys.len()).map(group).collect::<Vec<_>>().join(", "));
    }
    let order: Vec<_> = (query.order.iter())
        .map(|sort| {
            // Text does not sort as the number that it spells.
            let by = match sort.column.checked_sub(keys.len()).map(|at| &figures[at]) {
                Some(figure) if figure.cell() == Cell::Written => figure.roughly(query.listing),
                _ => (sort.column + 1).to_string(),
            };
            rows.layer.sorted(&by, &columns[sort.column], sort.descending)
        })
        .collect();
    if !order.is_empty() {
        sql += &format!("\nORDER BY {}", order.join(", "));
    }
    if (!keys.is_empty() || query.listing || query.limit == 0) && query.limit != usize::MAX {
        sql += &format!("\nLIMIT {}", query.limit);
    }
    sql
}

fn bucket(rows: &Rows, time: Option<&Time>, grain: Grain) -> String {
    time.map_or("NULL".into(), |it| rows.layer.bucket(&rows.term(&it.field), &it.storage, grain))
}

fn period(rows: &Rows, time: Option<&Time>) -> Option<String> {
    let (stored, storage) = (rows.term(&time?.field), &time?.storage);
    let days = rows.layer.within(&stored, storage, &time?.window?);
    let Some(moments) = time?.moments else { return Some(days) };
    let (minute, layout) = rows.layer.minute(&stored, storage);
    let [start, end] = [moments.start, moments.end].map(|it| it.strftime(layout));
    Some(format!("{days} AND {minute} >= '{start}' AND {minute} < '{end}'"))
}

fn key(rows: &Rows, key: &Key, time: Option<&Time>) -> String {
    match key {
        Key::Field(field) => rows.mask(field).unwrap_or_else(|| rows.field(field)),
        Key::Time(grain) => bucket(rows, time, *grain),
    }
}

fn without(rows: &Rows, absent: &Absent) -> String {
    let children = Rows { joins: &absent.joins, ..*rows };
    let keys: Vec<_> = rows.project[rows.dataset].key.iter().map(|key| rows.term(key)).collect();
    // One NULL among the keys would make NOT IN keep nothing.
    let conditions = (keys.iter().map(|key| format!("{key} IS NOT NULL")))
        .chain(absent.filters.iter().map(|filter| children.filter(filter)))
        .chain(period(&children, absent.time.as_ref()));
    rows.layer.among(&keys, &keys, &children.clauses(conditions), true)
}

/// The question's filters play no part, so a part that has run down to no rows shows as none,
/// and not as its last old balance.
fn closing(rows: &Rows, time: &Time, query: &Aggregation) -> String {
    let day = bucket(rows, Some(time), Grain::Day);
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
    let keys = (1..).zip(&rows.project[rows.dataset].key);
    let mut columns: Vec<_> =
        keys.map(|(at, key)| format!("{} AS k{at}", rows.field(key))).collect();
    for (number, column) in (1..).zip(inputs) {
        let name = format!("c{number}");
        columns.push(format!("{column} AS {name}"));
        *column = name;
    }
    format!("FROM (\nSELECT DISTINCT {}\n{from}\n) AS once_per_row", columns.join(", "))
}
