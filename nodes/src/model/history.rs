//! The session's last questions, for a model to make sense of "those" and "the same".

use std::sync::Arc;

use askgraph_runtime::{NodeError, RuntimeError};
use askgraph_state::{GraphState, Status};

use crate::setting::Context;
use crate::{Env, World};

const MOST_TURNS: u32 = 4;

/// The oldest first. Of each answer only the SQL that a model wrote is given, and no row.
pub async fn of(
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Vec<String>, NodeError> {
    let read = |world: Arc<World>| async move {
        let mut turns = Vec::new();
        let runs = world
            .still_open(env, world.runs_before(env, (context.run_id(), state), MOST_TURNS).await?)
            .await?;
        for run in runs {
            let part = world.store.state::<GraphState>(run.id).await?.as_part();
            let how = match (part.logical_sql, part.status) {
                (Some(sql), Status::Answered) => format!("answered by {sql}"),
                (_, Status::Answered) => "answered".into(),
                _ => "not answered".into(),
            };
            turns.insert(0, format!("{} ({how})", part.question));
        }
        Ok::<_, RuntimeError>(turns)
    };
    Ok(context.try_effect("session", "history", read).await?)
}
