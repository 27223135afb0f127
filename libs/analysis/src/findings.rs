//! What stands out in a locked table. Each finding points at rows, and holds no number itself.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::proposal::Entry;
use serde::{Deserialize, Serialize};

use crate::{ColumnKind, Cuts, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// The column that the findings are about: the ranking's measure, else the first.
    pub column: usize,
    /// The rows with its highest and lowest value. Where several have it, all are listed.
    pub highest: Vec<usize>,
    pub lowest: Vec<usize>,
    /// The first and last row of a plain time series.
    pub trend: Option<(usize, usize)>,
    pub cuts: Cuts,
    /// Filters that keep just these rows, for a follow-up about them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub picked: Vec<Entry>,
}

/// More rows than this tie, and none stands out.
const MOST_NAMED: usize = 3;

impl Findings {
    pub fn of(table: &Table, contract: &Contract, cuts: Cuts) -> Self {
        let ranked = contract.ranking.as_ref().map(|ranking| &ranking.measure);
        let measure =
            contract.measures.iter().position(|it| Some(it) == ranked).unwrap_or_default();
        let column = table.positions(ColumnKind::Metric).nth(measure).unwrap_or_default();
        let ranked_by = contract.ranking.as_ref().and_then(|ranking| ranking.by);
        // Otherwise the sentence is about the last figure that was derived: a share, say.
        let ranked_by =
            ranked_by.or(contract.extras().pop().filter(|_| contract.ranking.is_none()));
        let extra = contract.extras().iter().position(|extra| Some(*extra) == ranked_by);
        let column = column + extra.map_or(0, |extra| extra + 1);
        let mut findings = Self { column, cuts, ..Self::default() };
        // The rows that were cut off may hold the extremes.
        if table.truncated
            || contract.measures.is_empty()
            || contract.rows_of.is_some()
            || table.rows.len() < 2
        {
            return findings;
        }
        let cells = || {
            table
                .rows
                .iter()
                .map(|row| &row[column])
                .enumerate()
                .filter(|(_, cell)| !cell.is_null())
        };
        let rows_with = |extreme| {
            let rows: Vec<_> =
                cells().filter(|(_, cell)| Some(*cell) == extreme).map(|(at, _)| at).collect();
            if rows.len() > MOST_NAMED || rows.len() == cells().count() { Vec::new() } else { rows }
        };
        findings.highest = rows_with(cells().map(|(_, cell)| cell).max());
        findings.lowest = rows_with(cells().map(|(_, cell)| cell).min());
        let plain_series = contract.groups.len() == 1 && contract.grains().count() == 1;
        if plain_series && contract.ranking.is_none() && contract.thresholds.is_empty() {
            let mut dated = cells().map(|(at, _)| at).filter(|at| !table.rows[*at][0].is_null());
            findings.trend = dated.next().zip(dated.next_back());
        }
        findings
    }
}
