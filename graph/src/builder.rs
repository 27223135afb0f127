//! Collects nodes and edges by name, and resolves the names.

use std::borrow::Cow;

use crate::checks::check;
use crate::error::BuildError;
use crate::fingerprint::fingerprint;
use crate::graph::{Choice, END, Graph, Item, Node, NodeKind, START};
use crate::wiring::{Retry, Route, Wiring};

/// Declares a [`Graph`]. Nodes and edges may come in any order; faults are reported by `build`.
///
/// ```
/// use askgraph_graph::{END, GraphBuilder, NodeKind, START};
///
/// let graph = GraphBuilder::<u32, (), ()>::new()
///     .node("draft", NodeKind::Pure, ())
///     .edge(START, "draft")
///     .route("draft", ["draft", END], |score, _| if *score < 5 { "draft" } else { END })
///     .retry("draft", "draft", 3)
///     .build()?;
/// assert!(graph.to_mermaid().contains("retry ≤ 3"));
/// # Ok::<(), askgraph_graph::BuildError>(())
/// ```
pub struct GraphBuilder<S, E, A> {
    nodes: Vec<Node<S, E, A>>,
    edges: Vec<(String, String)>,
    routes: Vec<Route<S, E>>,
    retries: Vec<Retry>,
    error_edges: Vec<(String, String)>,
    deferred: Vec<String>,
}

impl<S, E, A> Default for GraphBuilder<S, E, A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S, E, A> GraphBuilder<S, E, A> {
    /// A graph with only [`START`] and [`END`].
    pub fn new() -> Self {
        let nodes = [START, END].map(|name| Node::new(name, NodeKind::Pure, None)).into();
        let (edges, routes, retries, error_edges, deferred) = Default::default();
        Self { nodes, edges, routes, retries, error_edges, deferred }
    }

    /// Adds a node that runs one task per visit.
    pub fn node(mut self, name: &str, kind: NodeKind, action: A) -> Self {
        self.nodes.push(Node::new(name, kind, Some(action)));
        self
    }

    /// Adds a node that runs one task for each of `items`, and merges their updates in that order.
    pub fn fan_out<I: Send + Sync + 'static>(
        mut self,
        name: &str,
        kind: NodeKind,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        action: A,
    ) -> Self {
        let mut node = Node::new(name, kind, Some(action));
        node.items = Some(Box::new(move |state, env| {
            items(state, env).into_iter().map(|item| Box::new(item) as Item).collect()
        }));
        self.nodes.push(node);
        self
    }

    /// Adds a plain edge. Several from one node run in parallel, and merge in the order declared.
    pub fn edge(mut self, from: &str, to: &str) -> Self {
        self.edges.push((from.to_owned(), to.to_owned()));
        self
    }

    /// Adds conditional edges: after `from`, `router` names the one of `targets` to go to.
    pub fn route<R: Into<Cow<'static, str>>>(
        self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> R + Send + Sync + 'static,
    ) -> Self {
        let router = move |state: &S, env: &E| router(state, env).into();
        self.choose(from, targets, Choice::One(Box::new(router)))
    }

    /// Like [`route`](Self::route), but `router` names one or more targets, which run in parallel
    /// and merge in the order of `targets`.
    pub fn route_many<R: Into<Cow<'static, str>>>(
        self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> Vec<R> + Send + Sync + 'static,
    ) -> Self {
        let router =
            move |state: &S, env: &E| router(state, env).into_iter().map(Into::into).collect();
        self.choose(from, targets, Choice::Some(Box::new(router)))
    }

    /// Declares the `targets` that the steps of `from` may name in an [`Exit`](crate::Exit).
    pub fn jumps(self, from: &str, targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.choose(from, targets, Choice::Jump)
    }

    fn choose(
        mut self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        choice: Choice<S, E>,
    ) -> Self {
        let targets = targets.into_iter().map(Into::into).collect();
        self.routes.push(Route { from: from.to_owned(), targets, choice });
        self
    }

    /// Adds the edge that a step of `from` takes, in place of the others, when it has failed.
    pub fn error_edge(mut self, from: &str, to: &str) -> Self {
        self.error_edges.push((from.to_owned(), to.to_owned()));
        self
    }

    /// Holds `node` back until nothing else can run. It then also joins the branches that have
    /// reached the end.
    pub fn defer(mut self, node: &str) -> Self {
        self.deferred.push(node.to_owned());
        self
    }

    /// Makes the fingerprint of the graph inside the node added last a part of this graph's.
    pub fn containing(mut self, fingerprint: &str) -> Self {
        if let Some(node) = self.nodes.last_mut() {
            node.inner = fingerprint.to_owned();
        }
        self
    }

    /// The kind and the action of a node that has been added.
    pub fn action_mut(&mut self, node: &str) -> Option<(NodeKind, &mut A)> {
        let node = self.nodes.iter_mut().find(|declared| *declared.name == *node)?;
        Some((node.kind, node.action.as_mut()?))
    }

    /// Adds a backward edge that a run may take `max` times. One more attempt fails the run.
    ///
    /// If `from` has a router, the router chooses when; if not, the edge is always taken.
    pub fn retry(mut self, from: &str, to: &str, max: u32) -> Self {
        self.retries.push(Retry { from: from.to_owned(), to: to.to_owned(), max, fallback: None });
        self
    }

    /// Like [`retry`](Self::retry), but goes on to `fallback` once the bound is used up.
    pub fn retry_or(mut self, from: &str, to: &str, max: u32, fallback: &str) -> Self {
        let fallback = Some(fallback.to_owned());
        self.retries.push(Retry { from: from.to_owned(), to: to.to_owned(), max, fallback });
        self
    }

    /// Checks the graph and returns it, or the first fault found.
    pub fn build(self) -> Result<Graph<S, E, A>, BuildError> {
        let mut wiring = Wiring::new(self.nodes)?;
        for (from, to) in &self.edges {
            wiring.add_edge(from, to)?;
        }
        for route in self.routes {
            wiring.add_route(route)?;
        }
        for (from, to) in &self.error_edges {
            wiring.add_error_edge(from, to)?;
        }
        for node in &self.deferred {
            wiring.defer(node)?;
        }
        for retry in &self.retries {
            wiring.add_retry(retry)?;
        }
        let nodes = wiring.nodes;
        let leads_to = check(&nodes)?;
        Ok(Graph { fingerprint: fingerprint(&nodes), nodes, leads_to })
    }
}
