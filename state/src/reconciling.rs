//! A reconciliation on its way through its subgraph.

use std::sync::Arc;

use askgraph_reconcile::{Outcome, Request};
use askgraph_semantic::plan::Lessons;
use serde::{Deserialize, Serialize};

use crate::ReadAs;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reconciling {
    pub request: Request,
    pub read_as: Vec<ReadAs>,
    /// How the time fields are stored.
    pub lessons: Lessons,
    /// One for each of the request's checks, in its order.
    pub outcomes: Vec<Arc<Outcome>>,
}
