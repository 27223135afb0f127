//! A model's exploratory SQL, on its way through the guard.

use askgraph_analysis::rows_returned;
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::Gate;
use askgraph_sources::Fault;
use askgraph_sql::guard::selected_constants;
use askgraph_state::{Basis, Consulted, GraphState, Halt, Part, Status, Update};

use super::act::Outcome;
use crate::Env;
use crate::approve::to_hold;
use crate::explore::{admit, run_sql};
use crate::model::{changing, cues};
use crate::setting::{Context, refuse};

pub async fn run(
    sql: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let stopped = |update| Ok(Outcome::Stopped(Box::new(update)));
    let admitted = match admit(sql, state, env)? {
        Ok(admitted) => admitted,
        // The words at fault are the model's, and may name what the user must not learn of.
        Err(issue) if issue.gate == Gate::Permission => {
            return stopped(refuse("act", vec![env.admitted(state)?.refusal("")]));
        }
        Err(issue) => return Ok(Outcome::Failed(format!("{}: {}", issue.gate, issue.message))),
    };
    let cues = cues(state, env)?;
    let is_given =
        |it: &f64| [0.0, 1.0].contains(it) || cues.iter().any(|cue| cue.number() == Some(*it));
    if admitted.datasets.is_empty() || !selected_constants(sql).iter().all(is_given) {
        let message =
            "Every figure must be computed from the datasets. Select no number of your own.";
        return Ok(Outcome::Failed(message.into()));
    }
    if let Some(held) = to_hold(sql, &admitted, &state.approved) {
        let submitted = changing("it waits for the owner", [Consulted::Submitted(sql.into())]);
        return stopped(Update { held: vec![held], ..submitted });
    }
    match run_sql(sql, &state.approved, state, env, context).await? {
        Ok(explored) => Ok(Outcome::Result(Box::new(Part {
            question: state.question.clone(),
            status: Status::Answered,
            answer: rows_returned(&explored.table, state.language),
            basis: Basis::Exploratory,
            table: explored.table,
            sql: vec![explored.sql],
            logical_sql: Some(explored.logical),
            python: None,
            notices: explored.notices,
            periods: Vec::new(),
            chart: None,
        }))),
        Err(Halt { fault: Some(Fault::Statement), issues, .. }) => {
            Ok(Outcome::Failed(issues.into_iter().map(|issue| issue.message).collect()))
        }
        Err(halt) => {
            let halt = Some(Halt { node: "act".into(), ..halt });
            stopped(Update { halt, ..Update::noting("the source failed") })
        }
    }
}
