//! What a language model is told, which tools it is given, and how its replies are read.
//!
//! This crate calls no model and trusts none. It names only what the caller's scope may know.

pub mod errands;
pub mod experts;
pub mod ledger;
pub mod narration;
pub mod planner;
mod reply;
pub mod results;
pub mod schema;
pub mod seen;

/// A heading and a line for each item, or nothing where there are none.
pub fn section(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|item| format!("- {item}\n")).collect();
    if lines.is_empty() { lines } else { format!("### {title}\n{lines}") }
}
