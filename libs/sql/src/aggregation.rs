//! One grain's aggregates, with each row counted once in a group.

use askgraph_semantic::project::Function;
use askgraph_semantic::query::{Aggregated, Aggregation, Key};

use crate::rows::Rows;
use crate::time;

pub fn select(rows: &Rows, query: &Aggregation) -> String {
    let project = rows.project;
    let day = query.time.as_ref().map(|it| time::day(&rows.field(&it.field), &it.storage));
    let day = day.as_deref().unwrap_or("NULL");
    let window = query.time.as_ref().and_then(|time| time.window);
    let of_metrics = query.conditions_of.iter().flat_map(|id| &project[id].condition);
    let conditions = (of_metrics.map(|condition| rows.expression(condition, rows.dataset)))
        .chain(query.filters.iter().map(|filter| rows.filter(filter)))
        .chain(window.map(|window| time::within(day, &window)));
    let mut from = rows.clauses(conditions);
    let mut keys: Vec<_> = (query.keys.iter())
        .map(|key| match key {
            Key::Field(field) => rows.field(field),
            Key::Time(grain) => time::label(day, *grain),
        })
        .collect();
    let mut arguments: Vec<_> = query.aggregates.iter().map(|it| argument(rows, it)).collect();
    if query.joins.iter().any(|hop| hop.to_many) {
        from = once_per_row(rows, &from, &mut keys, &mut arguments);
    }
    let aggregates = query.aggregates.iter().zip(arguments).map(|(aggregated, argument)| {
        aggregated.function(project).call(argument.as_deref().unwrap_or("*"))
    });
    let columns: Vec<_> = keys.iter().cloned().chain(aggregates).collect();
    let mut sql = format!("SELECT {}\n{from}", columns.join(", "));
    if !keys.is_empty() {
        let positions: Vec<_> = (1..=keys.len()).map(|position| position.to_string()).collect();
        sql += &format!("\nGROUP BY {}", positions.join(", "));
        let order: Vec<_> = (query.order.iter())
            .map(|sort| {
                format!(
                    "{}{} NULLS LAST",
                    sort.column + 1,
                    if sort.descending { " DESC" } else { "" }
                )
            })
            .collect();
        if !order.is_empty() {
            sql += &format!("\nORDER BY {}", order.join(", "));
        }
        sql += &format!("\nLIMIT {}", query.limit);
    }
    sql
}

/// `None` counts rows.
fn argument(rows: &Rows, aggregated: &Aggregated) -> Option<String> {
    match aggregated {
        Aggregated::Rows => None,
        Aggregated::Field(Function::Min | Function::Max | Function::Average, field) => {
            Some(rows.number(field))
        }
        Aggregated::Field(_, field) => Some(rows.field(field)),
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
