//! The name of one step of a run.

use std::fmt::{self, Write};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::graph::START;

/// Identifies a step by its place in the graph, so it is the same however the run was timed.
///
/// It is written `plan`, `plan#1` for the second visit, `execute[2]#1` for the third task of a
/// fan-out on its second visit, and `review/draft` inside a subgraph. JSON holds that text.
///
/// ```
/// let path: askgraph_graph::StepPath = "review[2]/draft#1".parse()?;
/// assert_eq!((&*path.node, path.iteration), ("draft", 1));
/// assert_eq!(path.qualified_node(), "review/draft");
/// # Ok::<(), askgraph_graph::ParsePathError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepPath {
    /// The step of the subgraph node that this step is inside.
    pub within: Option<Arc<StepPath>>,
    /// The node's name.
    pub node: Arc<str>,
    /// How many times the run had been to this node before.
    pub iteration: u32,
    /// The position of the task's item, in a fan-out.
    pub branch: Option<u32>,
}

impl StepPath {
    /// The place before the first step, where the state is the initial one.
    pub fn start() -> Self {
        Self { within: None, node: START.into(), iteration: 0, branch: None }
    }

    /// The node's name after those of the subgraphs around it, as in `review/draft`.
    pub fn qualified_node(&self) -> String {
        match &self.within {
            Some(outer) => format!("{}/{}", outer.qualified_node(), self.node),
            None => self.node.to_string(),
        }
    }

    /// The steps of the subgraph nodes around this one, from the innermost outwards.
    pub fn around(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.within.as_deref(), |outer| outer.within.as_deref())
    }

    fn write(&self, out: &mut impl Write) -> fmt::Result {
        if let Some(outer) = &self.within {
            outer.write(out)?;
            out.write_char('/')?;
        }
        out.write_str(&self.node)?;
        if let Some(branch) = self.branch {
            write!(out, "[{branch}]")?;
        }
        if self.iteration > 0 {
            write!(out, "#{}", self.iteration)?;
        }
        Ok(())
    }
}

impl fmt::Display for StepPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_none() {
            return self.write(f);
        }
        let mut text = String::new();
        self.write(&mut text)?;
        f.pad(&text)
    }
}

impl Serialize for StepPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for StepPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Text that is not a [`StepPath`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a step path such as `plan`, `plan#1`, `execute[2]#1` or `review/draft`")]
pub struct ParsePathError(String);

/// Paths are compared and dropped recursively, so text from outside must not nest them freely.
const MAX_DEPTH: usize = 64;

impl FromStr for StepPath {
    type Err = ParsePathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.splitn(MAX_DEPTH, '/');
        let outermost = parts.next().and_then(|part| parse(None, part));
        outermost
            .and_then(|path| parts.try_fold(path, |outer, part| parse(Some(Arc::new(outer)), part)))
            .ok_or_else(|| ParsePathError(text.to_owned()))
    }
}

fn parse(within: Option<Arc<StepPath>>, text: &str) -> Option<StepPath> {
    let (rest, iteration) = match text.split_once('#') {
        Some((rest, iteration)) => (rest, iteration.parse().ok()?),
        None => (text, 0),
    };
    let (node, branch) = match rest.split_once('[') {
        Some((node, branch)) => (node, Some(branch.strip_suffix(']')?.parse().ok()?)),
        None => (rest, None),
    };
    is_node_name(node).then(|| StepPath { within, node: node.into(), iteration, branch })
}

/// Punctuation is kept out of names so that paths can use it.
pub(crate) fn is_node_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}
