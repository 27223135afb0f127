//! Talks to OpenAI-compatible language models.
//!
//! ```text
//! Request ─ budget ─ body ─▶ transport ─▶ reply ─ text, written calls ─▶ Turn
//!             ▲                  │
//!             └─ dialect, retries, breaker
//! ```
//!
//! This crate runs no tool and writes no prompt of the product. It opens nothing before the first
//! call, and no value that it returns holds a key.

mod body;
mod breaker;
mod budget;
mod chat;
mod client;
mod conversation;
mod dialect;
mod embed;
mod fault;
mod models;
mod outcome;
mod reply;
mod retries;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
mod tokens;
mod transport;
mod written_calls;

pub use budget::Allowance;
pub use client::Client;
pub use conversation::{Message, Request, Tool, ToolCall, Turn};
pub use models::{Models, Weight};
pub use outcome::{CallLog, Completion, Failure, FailureKind};
pub use tokens::estimate_tokens;
