//! Decides which steps a run pauses before.

use std::collections::HashSet;

use askgraph_graph::StepPath;

#[derive(Default)]
pub(crate) struct Breakpoints {
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The steps at which the run was paused, and from which it was told to proceed.
    pub passed: HashSet<StepPath>,
}

impl Breakpoints {
    pub fn nodes(&self) -> impl Iterator<Item = &String> {
        self.before.iter().chain(&self.after)
    }

    pub fn breaks_after(&self, path: &StepPath) -> bool {
        names(&self.after, path)
    }

    /// `follows_break` says that the step comes directly after one that `breaks_after`.
    pub fn holds(&self, path: &StepPath, follows_break: bool) -> bool {
        (follows_break || names(&self.before, path)) && !self.passed.contains(path)
    }
}

fn names(nodes: &[String], path: &StepPath) -> bool {
    !nodes.is_empty() && nodes.contains(&path.qualified_node())
}
