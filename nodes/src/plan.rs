//! Freezes the ledger into a contract, and splits that into one query for each grain.

use askgraph_policies::gates::fits_project;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::plan::Plan;
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::setting::{Step, counted, given, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let proposal = given(&state.proposal, "proposal")?;
    let contract = Contract::compile(proposal);
    let lessons = state.lessons.last().cloned().unwrap_or_default();
    let planned = fits_project(proposal, &env.project).then(|| {
        let scope = env.scope(state)?;
        let plan = Plan::new(&contract, &lessons, env.describer(state), &|it| scope.may_use(it))?;
        // A plan may name what the question did not, such as a hidden date, so it is not kept.
        scope.check_plan(&plan).map(|()| plan)
    });
    let update = match planned {
        Some(Ok(plan)) => Update { note: note(&plan), plan: Some(plan), ..Update::default() },
        Some(Err(issue)) => refuse("plan", vec![issue]),
        None => Update::noting("not planned, since the ledger names things that the project lacks"),
    };
    Ok(Update { contract: Some(contract), ..update })
}

fn note(plan: &Plan) -> String {
    let grains: Vec<_> = plan.aggregations.iter().map(|query| query.dataset.as_str()).collect();
    let mut note =
        format!("{} over {}", counted(grains.len(), "query", "queries"), grains.join(", "));
    for field in plan.time_fields.keys() {
        note += &format!("; a look at the dates in {field}");
    }
    note
}
