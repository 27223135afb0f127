//! Runs typed graphs and checkpoints every step to SQLite.
//!
//! Declare a [`Workflow`] once and share it. [`Workflow::run`] starts, resumes or forks a run,
//! a [`Store`] keeps and reads runs, and [`Workflow::replay`] checks today's code against one.
//!
//! ```
//! use askgraph_runtime::{END, START, State, Workflow};
//!
//! #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! struct Total(u32);
//!
//! impl State for Total {
//!     type Update = u32;
//!     fn apply(&mut self, amount: u32) {
//!         self.0 += amount;
//!     }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let workflow = Workflow::<Total>::builder()
//!     .pure("double", |total, _| Ok(total.0))
//!     .chain([START, "double", END])
//!     .build()?;
//! let outcome = workflow.run((), ()).start(Total(21)).outcome().await?;
//! assert_eq!(outcome.state.0, 42);
//! # Ok(()) }
//! ```
//!
//! This crate never knows what a graph is for, never announces a step that a crash could undo,
//! and never gives a node the outside world except inside a journaled effect.

#![warn(missing_docs)]

mod attachment;
pub mod backend;
mod breakpoints;
mod builder;
mod clock;
mod context;
mod diff;
mod effects;
mod entry;
mod error;
mod event;
mod executor;
mod fork;
mod history;
mod inspect;
mod journal;
mod json;
mod launch;
mod lock;
mod memory;
mod node;
mod outcome;
mod policy;
mod records;
mod replay;
mod restore;
mod resume;
mod run;
mod run_id;
mod snapshot;
mod stand_in;
mod store;
mod subgraph;
mod supervision;
mod task;
mod testing;
mod timeline;
mod workflow;

pub use askgraph_graph::{
    BuildError, END, Exit, Fault, NodeKind, ParsePathError, START, Shape, ShapeEdge, ShapeNode,
    State, StepPath,
};
pub use attachment::Attachment;
pub use builder::WorkflowBuilder;
pub use context::Context;
pub use diff::{Difference, StepDifference, diff, diff_steps};
pub use error::RuntimeError;
pub use event::{Event, EventKind};
pub use fork::Fork;
pub use inspect::{
    Emitted, FailedAttempt, Inspection, RunOutline, ShownEffect, StepDetail, StepOutline,
    StepStatus,
};
pub use launch::Launch;
pub use memory::Memory;
pub use node::{AsyncNode, AsyncTask, Jump, JumpResult, NodeError, NodeResult};
pub use outcome::{Ending, OpenGate, Outcome, Pause, RunHandle};
pub use policy::RetryPolicy;
pub use records::{EffectRecord, ForkPoint, RunFilter, RunRecord, RunStatus, StepRecord};
pub use replay::{Replay, ReplayedStep, StepResult};
pub use run_id::RunId;
pub use stand_in::StandIn;
pub use store::{
    EventStream, Key, Namespace, Retention, RunExport, Sealer, StateStream, StepState, Store,
};
pub use supervision::Supervisor;
pub use testing::{Call, TestKit};
pub use timeline::{Observer, Payload, Period, TimedAttempt, TimedEffect, TimedStep, Timeline};
pub use tokio_util::sync::CancellationToken;
pub use workflow::Workflow;
