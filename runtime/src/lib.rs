//! Runs typed graphs and checkpoints every step to SQLite.
//!
//! Declare a [`Workflow`] once and share it. [`Workflow::run`] starts, resumes or recovers a run,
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
//!     .edge(START, "double")
//!     .edge("double", END)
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
mod context;
mod error;
mod event;
mod executor;
mod history;
mod journal;
mod json;
mod launch;
mod node;
mod outcome;
mod records;
mod replay;
mod restore;
mod run_id;
mod snapshot;
mod store;
mod workflow;

pub use askgraph_graph::{BuildError, END, NodeKind, ParsePathError, START, State, StepPath};
pub use attachment::Attachment;
pub use context::Context;
pub use error::RuntimeError;
pub use event::{Event, EventKind};
pub use launch::Launch;
pub use node::{AsyncNode, AsyncTask, NodeError, NodeResult};
pub use outcome::{Ending, Outcome, RunHandle};
pub use records::{EffectRecord, RunFilter, RunRecord, RunStatus, StepRecord};
pub use replay::{Replay, ReplayedStep, StepResult};
pub use run_id::RunId;
pub use store::{FORMAT_VERSION, Store};
pub use workflow::{Workflow, WorkflowBuilder};
