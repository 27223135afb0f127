//! Why a graph was refused.

/// A fault in a graph's shape. Each one names the node to look at.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum BuildError {
    #[error("`{node}` cannot name a node: use letters, digits, `_` and `-`, and no leading `__`")]
    InvalidName { node: String },
    #[error("node `{node}` is declared twice")]
    DuplicateNode { node: String },
    #[error("an edge names `{node}`, which is not a node")]
    UnknownNode { node: String },
    #[error("the edge from `{from}` to `{to}` is declared twice")]
    DuplicateEdge { from: String, to: String },
    #[error("the edge from `{from}` to `{to}` enters the start or leaves the end")]
    MisplacedEdge { from: String, to: String },
    #[error("`{node}` must leave by plain edges, by one router, by jumps, or by one retry edge")]
    ConflictingEdges { node: String },
    #[error("no path leads from the start to `{node}`")]
    Unreachable { node: String },
    #[error("no path leads from `{node}` to the end")]
    DeadEnd { node: String },
    #[error(
        "the cycle through {} has no bound: declare its backward edge as a retry",
        quoted(nodes)
    )]
    UndeclaredCycle { nodes: Vec<String> },
    #[error("the retry edge from `{from}` to `{to}` does not lead backward")]
    RetryNotBackward { from: String, to: String },
    #[error(
        "the retry edge from `{from}` to `{to}` runs beside another branch, so `{node}` could fire \
         twice: join the branches first, or give the loop one way in and one way out"
    )]
    BadJoin { from: String, to: String, node: String },
    #[error("`{node}` cannot have {option}: {reason}")]
    InvalidOption { node: String, option: &'static str, reason: &'static str },
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
