//! Adds edges.

use std::borrow::Cow;

use askgraph_graph::State;

use super::WorkflowBuilder;

impl<S: State, E, W> WorkflowBuilder<S, E, W> {
    /// Adds a plain edge. Several from one node run in parallel, and merge in the order declared.
    pub fn edge(self, from: &str, to: &str) -> Self {
        self.declare(|graph| graph.edge(from, to))
    }

    /// Adds a plain edge from each of `nodes` to the next.
    pub fn chain<'a>(self, nodes: impl IntoIterator<Item = &'a str>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().collect();
        nodes.windows(2).fold(self, |builder, pair| builder.edge(pair[0], pair[1]))
    }

    /// Adds conditional edges: after `from`, `router` names the one of `targets` to go to.
    pub fn route<R: Into<Cow<'static, str>>>(
        self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> R + Send + Sync + 'static,
    ) -> Self {
        self.declare(|graph| graph.route(from, targets, router))
    }

    /// Like [`route`](Self::route), but `router` names one or more targets, which run in parallel
    /// and merge in the order of `targets`.
    pub fn route_many<R: Into<Cow<'static, str>>>(
        self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> Vec<R> + Send + Sync + 'static,
    ) -> Self {
        self.declare(|graph| graph.route_many(from, targets, router))
    }

    /// Adds a backward edge that a run may take `max` times. One more attempt fails the run.
    ///
    /// If `from` has a router, a jump or an error edge to `to`, that chooses when; if not, the edge
    /// is always taken.
    pub fn retry(self, from: &str, to: &str, max: u32) -> Self {
        self.declare(|graph| graph.retry(from, to, max))
    }

    /// Like [`retry`](Self::retry), but goes on to `fallback` once the bound is used up.
    pub fn retry_or(self, from: &str, to: &str, max: u32, fallback: &str) -> Self {
        self.declare(|graph| graph.retry_or(from, to, max, fallback))
    }

    /// Holds `node` back until nothing else in its graph can run. It then also sees the branches
    /// that have reached the end. An ordinary join needs no deferring.
    pub fn defer(self, node: &str) -> Self {
        self.declare(|graph| graph.defer(node))
    }
}
