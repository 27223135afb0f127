//! The chart that suits a table's shape.

use serde::{Deserialize, Serialize};

use crate::{ColumnKind, Table};

/// `x`, `series` and `y` are column names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    pub kind: ChartKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub x: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    pub y: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Kpi,
    Line,
    Bar,
    Table,
}

impl Chart {
    /// A ranked table is not in time order, so it is never a line.
    pub fn of(table: &Table, ranked: bool) -> Self {
        let names = |kind| table.positions(kind).map(|at| table.columns[at].name.clone());
        let axes: Vec<_> = names(ColumnKind::Time).chain(names(ColumnKind::Dimension)).collect();
        let kind = match (table.rows.len(), axes.len()) {
            (0, _) | (_, 3..) => ChartKind::Table,
            (1, _) => ChartKind::Kpi,
            _ if !ranked && names(ColumnKind::Time).next().is_some() => ChartKind::Line,
            _ => ChartKind::Bar,
        };
        let mut axes = axes.into_iter().filter(|_| kind != ChartKind::Table);
        Self { kind, x: axes.next(), series: axes.next(), y: names(ColumnKind::Metric).collect() }
    }
}
