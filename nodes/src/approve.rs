//! The gate at which exploratory SQL waits for the project's owner.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;
use askgraph_sql::guard::Admitted;
use askgraph_state::{GraphState, Held, Update};
use serde::{Deserialize, Serialize};

use crate::Env;
use crate::setting::{counted, refuse};

/// The gate's answer. A client can only send an option's id, which is not one of these: the agent
/// makes it, and for the owner alone.
#[derive(Serialize, Deserialize)]
pub struct Ruling {
    pub approves: bool,
    /// Of the statements that were waiting when the owner decided.
    pub hashes: Vec<String>,
}

/// `None` where the statement may run as it is.
pub(crate) fn to_hold(logical: &str, admitted: &Admitted, approved: &[String]) -> Option<Held> {
    (admitted.needs_approval && !approved.contains(&admitted.hash)).then(|| Held {
        logical: logical.to_owned(),
        sql: admitted.statement.sql().to_owned(),
        hash: admitted.hash.clone(),
    })
}

pub(crate) fn prompt(state: &GraphState, _: &Env) -> Vec<Held> {
    state.held.clone()
}

/// It empties `held` either way. A rejection also halts the run.
pub(crate) fn accept(state: &GraphState, _: &Env, ruling: Ruling) -> Result<Update, String> {
    if !state.held.iter().map(|held| &held.hash).eq(&ruling.hashes) {
        return Err("other statements are waiting than those that were decided on".into());
    }
    if ruling.approves {
        let statements = counted(ruling.hashes.len(), "statement", "statements");
        let note = format!("the owner approved {statements}: {}", ruling.hashes.join(", "));
        return Ok(Update { approved: Some(ruling.hashes), ..Update::noting(note) });
    }
    let message =
        say!(state.language, "An administrator rejected this SQL.", "管理员拒绝了这条SQL。");
    let rejected = refuse("approve", vec![Issue::new(Gate::Permission, "", message)]);
    Ok(Update { approved: Some(Vec::new()), ..rejected })
}
