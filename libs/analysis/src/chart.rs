//! The chart that suits a table's shape.

use std::collections::BTreeSet;

use askgraph_semantic::comparison::first_day;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::table::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ColumnKind, Table};

const MOST_SLICES: usize = 10;
const MOST_GAPS: usize = 1_000;

/// `x`, `series` and `y` are column names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Chart {
    pub kind: ChartKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub x: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    pub y: Vec<String>,
    /// The time labels between the first and the last that have no row. They are not zeros.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Kpi,
    Line,
    Bar,
    Pie,
    /// Each row but the last is a step, from the last row's `earlier` to its `current`.
    Waterfall,
    Table,
}

impl Chart {
    pub fn of(table: &Table, contract: &Contract) -> Self {
        let names = |kind| table.positions(kind).map(|at| table.columns[at].name.clone());
        let axes: Vec<_> = names(ColumnKind::Time).chain(names(ColumnKind::Dimension)).collect();
        let y: Vec<_> = names(ColumnKind::Metric).collect();
        // A ranked table is not in time order.
        let is_series = contract.ranking.is_none() && names(ColumnKind::Time).next().is_some();
        let kind = match (table.rows.len(), axes.len()) {
            _ if y.is_empty() || contract.rows_of.is_some() && contract.ranking.is_none() => {
                ChartKind::Table
            }
            (0, _) | (_, 3..) => ChartKind::Table,
            (1, _) => ChartKind::Kpi,
            _ if is_series => ChartKind::Line,
            (..=MOST_SLICES, 1) if y.len() == 1 && is_a_whole(table, contract) => ChartKind::Pie,
            _ => ChartKind::Bar,
        };
        let gaps = if kind == ChartKind::Line {
            gaps(table, contract).unwrap_or_default()
        } else {
            Vec::new()
        };
        let mut axes = axes.into_iter().filter(|_| kind != ChartKind::Table);
        Self { kind, x: axes.next(), series: axes.next(), y, gaps }
    }
}

/// Slices must be positive and add up to the whole, which overlapping groups do not.
fn is_a_whole(table: &Table, contract: &Contract) -> bool {
    let Some(column) =
        table.positions(ColumnKind::Derived).last().filter(|_| contract.share.is_some())
    else {
        return false;
    };
    let shares = table.rows.iter().map(|row| row[column].number().unwrap_or_default());
    shares.clone().all(|share| share >= 0.0) && (shares.sum::<f64>() - 1.0).abs() < 1e-9
}

fn gaps(table: &Table, contract: &Contract) -> Option<Vec<String>> {
    let (grain, column) = (contract.grains().next()?, table.positions(ColumnKind::Time).next()?);
    let labels = table.rows.iter().map(|row| &row[column]).map(Value::to_string);
    let days: BTreeSet<_> = labels.filter_map(|label| first_day(&label, grain)).collect();
    let (first, last) = (*days.first()?, *days.last()?);
    let all = std::iter::successors(Some(first), |day| Some(grain.next(*day)))
        .take_while(|day| *day < last);
    Some(
        all.filter(|day| !days.contains(day)).take(MOST_GAPS).map(|day| grain.label(day)).collect(),
    )
}
