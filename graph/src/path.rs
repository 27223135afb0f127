//! The name of one step of a run.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Identifies a step by its place in the graph, so it is the same however the run was timed.
///
/// It is written `plan`, `plan#1` for the second visit, and `execute[2]#1` for the third task of
/// a fan-out on its second visit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepPath {
    /// The node's name.
    pub node: Arc<str>,
    /// How many times the run had been to this node before.
    pub iteration: u32,
    /// The position of the task's item, in a fan-out.
    pub branch: Option<u32>,
}

impl fmt::Display for StepPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let branch = self.branch.map(|branch| format!("[{branch}]")).unwrap_or_default();
        match self.iteration {
            0 => f.pad(&format!("{}{branch}", self.node)),
            iteration => f.pad(&format!("{}{branch}#{iteration}", self.node)),
        }
    }
}

/// Text that is not a [`StepPath`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a step path such as `plan`, `plan#1` or `execute[2]#1`")]
pub struct ParsePathError(String);

impl FromStr for StepPath {
    type Err = ParsePathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text).ok_or_else(|| ParsePathError(text.to_owned()))
    }
}

fn parse(text: &str) -> Option<StepPath> {
    let (rest, iteration) = match text.split_once('#') {
        Some((rest, iteration)) => (rest, iteration.parse().ok()?),
        None => (text, 0),
    };
    let (node, branch) = match rest.split_once('[') {
        Some((node, branch)) => (node, Some(branch.strip_suffix(']')?.parse().ok()?)),
        None => (rest, None),
    };
    is_node_name(node).then(|| StepPath { node: node.into(), iteration, branch })
}

/// Punctuation is kept out of names so that paths can use it.
pub(crate) fn is_node_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}
