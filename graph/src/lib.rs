//! Typed graphs that are checked before they run, and the rules for moving through them.
//!
//! A [`GraphBuilder`] collects nodes and edges and checks them. A [`Walk`] says which tasks may
//! start, merges their updates and follows the edges. Its result depends on the updates alone,
//! never on the order in which they arrive.
//!
//! This crate does no I/O, reads no clock and never runs a node: a node's action is a value that
//! it only hands back. `askgraph-runtime` supplies the actions, runs them and saves the steps.

#![warn(missing_docs)]

mod branch;
mod builder;
mod change;
mod checks;
mod error;
mod fault;
mod fingerprint;
mod graph;
mod mermaid;
mod panic;
mod path;
mod routing;
mod shape;
mod state;
mod walk;
mod wiring;

pub use builder::GraphBuilder;
pub use change::{Change, Changes, Exit, Output};
pub use error::BuildError;
pub use fault::{Failure, Fault};
pub use graph::{END, Graph, Item, NodeKind, START};
pub use panic::{catch_panic, panic_message};
pub use path::{ParsePathError, StepPath};
pub use shape::{Shape, ShapeEdge, ShapeNode};
pub use state::State;
pub use walk::{Nesting, StepId, Stop, Task, Ticket, Walk};
