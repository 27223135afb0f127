//! What a project's words mean, and what a question asks of them.
//!
//! ```text
//! question ─ resolver ─▶ Proposal ─▶ Contract ─▶ Plan of logical queries
//! ```
//!
//! This crate opens no connection, reads no file and no clock, and knows no business word:
//! nouns come from the project file and values from the data.

pub mod comparison;
pub mod contract;
pub mod describe;
pub mod digits;
pub mod issue;
pub mod language;
pub mod number;
pub mod phrase_key;
pub mod plan;
pub mod project;
pub mod proposal;
pub mod query;
pub mod resolver;
pub mod sql_size;
pub mod storage;
pub mod table;
pub mod text;
pub mod time;
pub mod view;
pub mod walk;
pub mod why;
