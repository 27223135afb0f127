//! Presents a table that is to be summarised or pivoted.

use std::sync::Arc;

use askgraph_analysis::{Findings, Material};
use askgraph_state::{GraphState, Update};

use crate::setting::{Step, given, refuse};
use crate::{Env, present};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (contract, plan) = (given(&state.contract, "contract")?, given(&state.plan, "plan")?);
    let results: Vec<_> =
        state.results.iter().take(plan.aggregations.len()).map(|it| &it.rows[..]).collect();
    let (view, describer) = (given(&contract.view, "view")?, env.describer(state));
    let today = given(&state.clock, "clock")?.today;
    // The day on which a snapshot was taken is unfinished in it.
    let today = state.reused().map_or(today, |snapshot| snapshot.today.min(today));
    let material = Material {
        contract,
        plan,
        results: &results,
        data_ends: &state.data_ends,
        today,
        describer,
    };
    let viewed = match material.view(view) {
        Ok(viewed) => viewed,
        Err(issue) => return Ok(refuse("view", vec![issue])),
    };
    let update = Update { summary: viewed.summary, ..Update::noting(describer.view(view)) };
    let Some(table) = viewed.table else {
        let (sentence, chart) = present::usual(state, env)?;
        let sentences = [vec![sentence], viewed.sentences].concat();
        let presentation = present::with_notices(sentences, Some(chart), state, env)?;
        return Ok(Update { presentation: Some(presentation), ..update });
    };
    Ok(Update {
        table: Some(Arc::new(table)),
        findings: Some(Findings { picked: viewed.picked, ..Findings::default() }),
        presentation: Some(present::with_notices(viewed.sentences, viewed.chart, state, env)?),
        ..update
    })
}
