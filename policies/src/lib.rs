//! The rules that every proposal, query and result must pass, whoever proposed it.
//!
//! This crate trusts no model and no client, and does no I/O.

mod authorize;
pub mod gates;
pub mod guards;
mod scope;

pub use authorize::{AuthorizedPlan, authorize};
pub use scope::{Caller, Scope};
