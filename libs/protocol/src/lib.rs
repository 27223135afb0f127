//! The LangGraph Agent Server protocol, so that `langgraph-sdk` and chat UIs can drive a graph.
//!
//! [`Graph`] serves any [`Workflow`](askgraph_runtime::Workflow). A service with rules of its own
//! implements [`Host`] and mounts [`routes`].
//!
//! ```no_run
//! use askgraph_protocol::Graph;
//! use askgraph_runtime::{END, START, State, Store, Workflow};
//!
//! #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! struct Total { sum: u32 }
//!
//! impl State for Total {
//!     type Update = u32;
//!     fn apply(&mut self, amount: u32) { self.sum += amount }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let workflow = Workflow::<Total>::builder()
//!     .pure("double", |total, _| Ok(total.sum))
//!     .chain([START, "double", END])
//!     .build()?;
//! let store = Store::open("runs.db").await?;
//! let graph = Graph::new("doubler", workflow, &store, |_before, input: Total| input);
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:2024").await?;
//! graph.serve(listener, &std::env::var("TOKEN")?).await?;
//! # Ok(()) }
//! ```
//!
//! This crate never knows what a graph is for, never answers a request that has no caller, and
//! stores no copy of a state: threads and streams are read off the runs' logs.

#![warn(missing_docs)]

mod conversation;
mod error;
mod extract;
mod frames;
mod graph;
mod host;
mod memo;
mod once;
mod request;
mod routes;
mod service;
mod snapshot;
mod submit;
mod thread;
mod ticket;
mod token;
mod values;

pub use async_trait::async_trait;
pub use error::Error;
pub use graph::{Graph, User};
pub use host::{Action, Assistant, Drawing, Host, Key, Order, Place};
pub use memo::Memo;
pub use routes::routes;
pub use thread::{Thread, Threads};
pub use token::require_token;
pub use values::{Message, Values, View};
