//! The subgraph that checks whether things agree.
//!
//! ```text
//! read → prepare ⇉ compare ×N → report
//! ```

mod compare;
mod read;

use std::sync::Arc;

use askgraph_policies::Scope;
use askgraph_reconcile::{Job, Planner, Report, is_asked};
use askgraph_runtime::{BuildError, END, NodeError, START, Workflow};
use askgraph_semantic::issue::Issue;
use askgraph_semantic::resolver::Intent;
use askgraph_state::{GraphState, Presentation, Update};
use jiff::civil::Date;

use crate::setting::{Step, counted, given, refuse};
use crate::{Env, QuestionWorkflow};
pub use compare::pour_all;

pub fn workflow() -> Result<QuestionWorkflow, BuildError> {
    let has_ended = |state: &GraphState| {
        state.halt.is_some() || state.clarification.is_some() || state.presentation.is_some()
    };
    Workflow::builder()
        .reading("read", read::run)
        .reading("prepare", compare::prepare)
        .reading_fan_out("compare", compare::checks, compare::run)
        .pure("report", report)
        .edge(START, "read")
        .route(
            "read",
            ["prepare", END],
            move |state, _| if has_ended(state) { END } else { "prepare" },
        )
        .route(
            "prepare",
            ["compare", END],
            move |state, _| if has_ended(state) { END } else { "compare" },
        )
        .route(
            "compare",
            ["report", END],
            move |state, _| if has_ended(state) { END } else { "report" },
        )
        .edge("report", END)
        .build()
}

/// The usual grammar's verdict stands where the question is no reconciliation.
pub fn or_intent(
    usual: Intent,
    question: &str,
    today: Date,
    state: &GraphState,
    env: &Env,
    scope: &Scope,
) -> Intent {
    let is_open =
        matches!(usual, Intent::Query | Intent::Fragment { .. } | Intent::Unsupported { .. });
    match is_open && is_asked(question, today, env.describer(state), scope) {
        true => Intent::Reconciliation,
        false => usual,
    }
}

/// The queries of each check. They are planned anew wherever they are needed, under the caller's
/// rights as they are then.
pub fn jobs(state: &GraphState, env: &Env) -> Result<Result<Vec<Job>, Issue>, NodeError> {
    let (reconciling, scope) = (given(&state.reconciling, "reconciling")?, &env.admitted(state)?);
    let (request, lessons, today) =
        (&reconciling.request, &reconciling.lessons, given(&state.clock, "clock")?.today);
    let planner = Planner { request, lessons, describer: env.describer(state), scope, today };
    Ok(request.checks.iter().map(|check| planner.job(check)).collect())
}

fn report(state: &GraphState, env: &Env) -> Step {
    let (reconciling, describer) =
        (given(&state.reconciling, "reconciling")?, env.describer(state));
    let jobs = match jobs(state, env)? {
        Ok(jobs) => jobs,
        Err(issue) => return Ok(refuse("reconciliation", vec![issue])),
    };
    let queries = jobs.iter().flat_map(Job::aggregations);
    let notices = env.admitted(state)?.notices_for(queries.map(|it| &it.dataset));
    let checks = jobs
        .into_iter()
        .zip(&reconciling.outcomes)
        .map(|(job, it)| (job.labels, Arc::unwrap_or_clone(it.clone())));
    let Report { mut sentences, table, reconciliation } =
        Report::of(checks.collect(), env.project.limits.rows, Some(state.language));
    sentences.push(reconciling.request.extent(describer));
    sentences.extend(notices);
    let sentence = sentences.join(state.language.pick(" ", ""));
    Ok(Update {
        note: counted(reconciliation.tally.findings as usize, "finding", "findings"),
        table: Some(Arc::new(table)),
        reconciliation: Some(Arc::new(reconciliation)),
        presentation: Some(Presentation {
            sentence,
            chart: None,
            read_as: reconciling.read_as.clone(),
        }),
        ..Update::default()
    })
}
