//! Merges the queries' rows into the locked table, and finds what stands out in it.

use std::sync::Arc;

use askgraph_analysis::{Findings, Table, merge, picked_rows};
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::setting::{Step, counted, given};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (contract, plan) = (given(&state.contract, "contract")?, given(&state.plan, "plan")?);
    let results: Vec<_> =
        state.results.iter().take(plan.aggregations.len()).map(|it| &it.rows[..]).collect();
    let (rows, cuts) = merge(contract, plan, &results, &env.project);
    // A view that picks rows names them itself.
    let is_final = !contract.view.as_ref().is_some_and(|view| view.picks_rows());
    let picked = if is_final { picked_rows(contract, &rows, &env.project) } else { Vec::new() };
    let table = Table::lock(rows, cuts.truncated, contract, env.describer(state));
    let note =
        format!("locked {} as {}", counted(table.rows.len(), "row", "rows"), table.data_hash);
    let findings = Findings { picked, ..Findings::of(&table, contract, cuts) };
    Ok(Update { table: Some(Arc::new(table)), findings: Some(findings), ..Update::noting(note) })
}
