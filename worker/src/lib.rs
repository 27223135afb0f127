//! Hands runs to workers through Temporal.
//!
//! ```text
//! server: saves the run -> signals its id to the chat's workflow (and starts that if need be)
//! worker: the workflow takes the ids in order -> an activity runs each from its last checkpoint
//! ```
//!
//! Temporal is never told a question, a name or a row: only ids and hashes. This crate keeps no
//! queue, lease or timer of its own.

mod activities;
mod chat;
mod temporal;
mod upkeep;
mod worker;

pub use temporal::Temporal;
pub use worker::WorkerSettings;

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("Cannot use Temporal at {address}: {cause}.")]
    Temporal { address: String, cause: String },
    #[error(transparent)]
    Agent(#[from] askgraph_agent::AgentError),
}
