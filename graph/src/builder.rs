//! Collects nodes and edges by name, and resolves the names.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::checks::check;
use crate::error::BuildError;
use crate::fingerprint::fingerprint;
use crate::graph::{
    Bound, END, END_INDEX, Edge, Graph, Item, Node, NodeKind, Router, START, START_INDEX,
};
use crate::path::is_node_name;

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
}

struct Route<S, E> {
    from: String,
    targets: Vec<String>,
    router: Router<S, E>,
}

struct Retry {
    from: String,
    to: String,
    max: u32,
    fallback: Option<String>,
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
        Self { nodes, edges: Vec::new(), routes: Vec::new(), retries: Vec::new() }
    }

    /// Adds a node that runs one task per visit.
    pub fn node(mut self, name: &str, kind: NodeKind, action: A) -> Self {
        self.nodes.push(Node::new(name, kind, Some(action)));
        self
    }

    /// Adds a node that runs one task for each of `items`, and merges their updates in that order.
    pub fn fan_out<I: Send + 'static>(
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
        mut self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> R + Send + Sync + 'static,
    ) -> Self {
        self.routes.push(Route {
            from: from.to_owned(),
            targets: targets.into_iter().map(Into::into).collect(),
            router: Box::new(move |state, env| router(state, env).into()),
        });
        self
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
        for retry in &self.retries {
            wiring.add_retry(retry)?;
        }
        let nodes = wiring.nodes;
        let leads_to = check(&nodes)?;
        Ok(Graph { fingerprint: fingerprint(&nodes), nodes, leads_to })
    }
}

struct Wiring<S, E, A> {
    nodes: Vec<Node<S, E, A>>,
    indices: HashMap<Arc<str>, usize>,
}

impl<S, E, A> Wiring<S, E, A> {
    fn new(nodes: Vec<Node<S, E, A>>) -> Result<Self, BuildError> {
        let mut indices = HashMap::new();
        for (index, Node { name, .. }) in nodes.iter().enumerate() {
            if index > END_INDEX && (!is_node_name(name) || name.starts_with("__")) {
                return Err(BuildError::InvalidName { node: name.to_string() });
            }
            if indices.insert(name.clone(), index).is_some() {
                return Err(BuildError::DuplicateNode { node: name.to_string() });
            }
        }
        Ok(Self { nodes, indices })
    }

    fn index(&self, name: &str) -> Result<usize, BuildError> {
        let index = self.indices.get(name).copied();
        index.ok_or_else(|| BuildError::UnknownNode { node: name.to_owned() })
    }

    fn endpoints(&self, from: &str, to: &str) -> Result<(usize, usize), BuildError> {
        match (self.index(from)?, self.index(to)?) {
            (END_INDEX, _) | (_, START_INDEX) => {
                Err(BuildError::MisplacedEdge { from: from.to_owned(), to: to.to_owned() })
            }
            endpoints => Ok(endpoints),
        }
    }

    fn add_edge(&mut self, from: &str, to: &str) -> Result<(), BuildError> {
        let (source, target) = self.endpoints(from, to)?;
        let edges = &mut self.nodes[source].edges;
        if edges.iter().any(|edge| edge.to == target) {
            return Err(BuildError::DuplicateEdge { from: from.to_owned(), to: to.to_owned() });
        }
        edges.push(Edge { to: target, bound: None });
        Ok(())
    }

    fn add_route(&mut self, route: Route<S, E>) -> Result<(), BuildError> {
        let source = self.index(&route.from)?;
        let node = &mut self.nodes[source];
        if node.router.replace(route.router).is_some() || !node.edges.is_empty() {
            return Err(BuildError::ConflictingEdges { node: route.from });
        }
        route.targets.iter().try_for_each(|target| self.add_edge(&route.from, target))
    }

    fn add_retry(&mut self, Retry { from, to, max, fallback }: &Retry) -> Result<(), BuildError> {
        let (source, target) = self.endpoints(from, to)?;
        let fallback = fallback.as_ref().map(|name| self.endpoints(from, name)).transpose()?;
        let bound = Some(Bound { max: *max, fallback: fallback.map(|(_, index)| index) });
        let node = &mut self.nodes[source];
        match node.edges.iter_mut().find(|edge| edge.to == target) {
            Some(Edge { bound: Some(_), .. }) => {
                return Err(BuildError::DuplicateEdge { from: from.clone(), to: to.clone() });
            }
            Some(edge) => edge.bound = bound,
            None => node.edges.push(Edge { to: target, bound }),
        }
        if node.is_fork() {
            return Err(BuildError::ConflictingEdges { node: from.clone() });
        }
        Ok(())
    }
}
