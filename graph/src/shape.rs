//! A graph's nodes and edges as data, for whoever draws it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::{Choice, END_INDEX, Graph, NodeKind, START_INDEX};

/// What is needed to draw a graph.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Shape {
    /// The start, the end, then the others in the order of declaration.
    pub nodes: Vec<ShapeNode>,
    /// Without those that are `backward`, they form no cycle.
    pub edges: Vec<ShapeEdge>,
}

/// A node of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ShapeNode {
    /// Its name. Steps inside a subgraph are named `outer/inner`.
    pub id: String,
    /// `start`, `end`, `pure`, `reading`, `mutating`, `gate` or `subgraph`.
    pub kind: &'static str,
    /// Whether it runs once for each of several items.
    pub fan_out: bool,
    /// The graph inside a subgraph node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<Shape>,
}

/// An edge of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ShapeEdge {
    /// A node's id.
    pub from: String,
    /// A node's id.
    pub to: String,
    /// `always`, `conditional`, `error`, or `fallback` for when the retries are used up.
    pub kind: &'static str,
    /// Whether it leads back to an earlier node.
    pub backward: bool,
    /// How often a backward edge may be taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_retries: Option<u32>,
}

impl<S, E, A> Graph<S, E, A> {
    /// The nodes and edges. `inside` gives the shape of the graph that an action runs, if it does.
    pub fn shape(&self, inside: impl Fn(&A) -> Option<Shape>) -> Shape {
        let name = |index: usize| self.nodes[index].name.to_string();
        let mut shape = Shape { nodes: Vec::new(), edges: Vec::new() };
        for (index, node) in self.nodes.iter().enumerate() {
            shape.nodes.push(ShapeNode {
                id: name(index),
                kind: kind_name(index, node.kind),
                fan_out: node.items.is_some(),
                graph: node.action.as_ref().and_then(&inside),
            });
            let edge = |to, kind, max_retries: Option<u32>| ShapeEdge {
                from: name(index),
                to: name(to),
                kind,
                backward: max_retries.is_some(),
                max_retries,
            };
            for (position, declared) in node.all_edges().enumerate() {
                let kind = match node.choice {
                    _ if position == node.edges.len() => "error",
                    Choice::All => "always",
                    _ => "conditional",
                };
                shape.edges.push(edge(declared.to, kind, declared.bound.map(|bound| bound.max)));
                let fallback = declared.bound.and_then(|bound| bound.fallback);
                shape.edges.extend(fallback.map(|to| edge(to, "fallback", None)));
            }
        }
        shape
    }
}

fn kind_name(index: usize, kind: NodeKind) -> &'static str {
    match (index, kind) {
        (START_INDEX, _) => "start",
        (END_INDEX, _) => "end",
        (_, NodeKind::Pure) => "pure",
        (_, NodeKind::Reading) => "reading",
        (_, NodeKind::Mutating) => "mutating",
        (_, NodeKind::Gate) => "gate",
        (_, NodeKind::Subgraph) => "subgraph",
    }
}
