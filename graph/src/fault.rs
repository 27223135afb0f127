//! Why a step failed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::path::StepPath;

/// An error with a class, by which retry policies and error edges tell errors apart.
///
/// ```
/// use askgraph_graph::Fault;
///
/// let fault = Fault::new("rate_limit", "try again in a minute");
/// assert_eq!(fault.class, "rate_limit");
/// assert_eq!(fault.to_string(), "try again in a minute");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// One of the constants below, or a name of your own.
    pub class: Cow<'static, str>,
    /// What went wrong.
    pub message: String,
}

impl Fault {
    /// The class of an error that was given none.
    pub const ERROR: &str = "error";
    /// The class of an error that another attempt would not cure.
    pub const PERMANENT: &str = "permanent";
    /// The class of an attempt that ran out of time.
    pub const TIMEOUT: &str = "timeout";
    /// The class of a panic in a node.
    pub const PANIC: &str = "panic";
    /// The class of a failure between steps: in a router, a reducer or a loop's bound.
    pub const GRAPH: &str = "graph";

    /// A fault of the given class.
    pub fn new(class: impl Into<Cow<'static, str>>, message: impl ToString) -> Self {
        Self { class: class.into(), message: message.to_string() }
    }
}

/// A step that failed, or after which the run could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The step at fault.
    pub path: StepPath,
    /// What went wrong.
    pub fault: Fault,
}
