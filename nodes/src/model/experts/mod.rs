//! An expert's reasoning loop. Each turn and each tool call is a step of its own.
//!
//! ```text
//! brief → think ⇉ act ×N ⇉ ask ×N ⇉ delegate ×N → observe → conclude
//!           ↑                                        │
//!           └────────────────────────────────────────┘
//! ```

mod act;
mod calls;
mod cautions;
mod conclude;
mod nesting;
mod observe;
mod operations;
mod python;
mod sql;
mod think;

use askgraph_runtime::{BuildError, END, START, Workflow};
use askgraph_state::GraphState;

pub use calls::offered;
pub use python::{abilities, workbench};

use super::brief;
use crate::QuestionWorkflow;

/// The agent's budget ends a loop first, unless it is set above this.
const MOST_TURNS: u32 = 100;

/// `governed` answers the `ask` tool, and `subagent` the `delegate` tool. Without them a loop has
/// no such step at all.
pub fn workflow(
    governed: Option<&QuestionWorkflow>,
    subagent: Option<&QuestionWorkflow>,
) -> Result<QuestionWorkflow, BuildError> {
    let mut builder = Workflow::builder()
        .reading("brief", brief::run)
        .node("think", think::run)
        .reading_fan_out("act", act::calls, act::run)
        .pure("observe", observe::run)
        .pure("conclude", conclude::run);
    let mut tools = vec!["act"];
    if let Some(governed) = governed {
        builder = builder.subgraph_fan_out("ask", governed, nesting::questions, nesting::answered);
        tools.push("ask");
    }
    if let Some(subagent) = subagent {
        builder = builder.subgraph_fan_out("delegate", subagent, nesting::tasks, nesting::reported);
        tools.push("delegate");
    }
    builder
        .edge(START, "brief")
        .route("brief", ["think", END], |state, _| if state.halt.is_none() { "think" } else { END })
        .route("think", ["act", "conclude", END], |state, _| onward(state, "act"))
        .chain(tools.into_iter().chain(["observe"]))
        .route("observe", ["think", "conclude", END], |state, _| onward(state, "think"))
        .retry_or("observe", "think", MOST_TURNS, "conclude")
        .edge("conclude", END)
        .build()
}

fn onward(state: &GraphState, next: &'static str) -> &'static str {
    match state.model.iter().any(|model| model.report.is_some()) {
        _ if state.halt.is_some() || !state.held.is_empty() => END,
        true => "conclude",
        false => next,
    }
}
