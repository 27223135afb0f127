//! The rules that every proposal, query and result must pass, whoever proposed it.
//!
//! This crate trusts no model and no client, and does no I/O.

mod access;
pub mod gates;
pub mod guards;
pub mod loaded;

pub use access::{
    Access, AuthorizedDataset, AuthorizedPlan, Caller, Exploration, Permit, Scope, Sight, Vouched,
    authorize,
};
