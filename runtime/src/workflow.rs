//! A checked graph whose nodes are functions.

use std::sync::Arc;

use askgraph_graph::{Graph, NodeKind, Shape, State, Task, Walk};

use crate::node::{Action, Body};

pub(crate) type NodeTask<'a, S, E, W> = Task<'a, S, Arc<Action<S, E, W>>>;
pub(crate) type NodeWalk<'a, S, E, W> = Walk<'a, S, E, Arc<Action<S, E, W>>>;
pub(crate) type NodeGraph<S, E, W> = Graph<S, E, Arc<Action<S, E, W>>>;

/// A checked graph, ready to run. Clones share it.
///
/// `S` is the state. `E` is a read-only environment that every node and router sees and that is
/// never saved. `W` is the outside world, which only effects see.
pub struct Workflow<S: State, E = (), W = ()> {
    pub(crate) graph: Arc<NodeGraph<S, E, W>>,
}

impl<S: State, E, W> Clone for Workflow<S, E, W> {
    fn clone(&self) -> Self {
        Self { graph: self.graph.clone() }
    }
}

impl<S: State, E, W> Workflow<S, E, W> {
    /// A hash of the graph's shape, with that of its subgraphs.
    pub fn fingerprint(&self) -> &str {
        self.graph.fingerprint()
    }

    /// The names and kinds of the nodes, in the order of declaration.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, NodeKind)> {
        self.graph.nodes()
    }

    /// Whether there is a node such as `plan`, or `review/draft` inside a subgraph.
    pub fn has_node(&self, node: &str) -> bool {
        let Some((outer, inner)) = node.split_once('/') else {
            return self.graph.action(node).is_some();
        };
        let body = self.graph.action(outer).map(|action| &action.body);
        matches!(body, Some(Body::Subgraph(subgraph)) if subgraph.has_node(inner))
    }

    /// The nodes and edges, with those of the subgraphs.
    pub fn shape(&self) -> Shape {
        self.graph.shape(|action| match &action.body {
            Body::Subgraph(subgraph) => Some(subgraph.shape()),
            _ => None,
        })
    }

    /// The graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        self.graph.to_mermaid()
    }
}
