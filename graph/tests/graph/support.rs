use askgraph_graph::{END, Graph, GraphBuilder, NodeKind, START, State, Stop, Walk};
use serde::{Deserialize, Serialize};

/// A state in which the order of updates shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail(pub Vec<String>);

impl State for Trail {
    type Update = String;
    fn apply(&mut self, update: String) {
        self.0.push(update);
    }
}

pub type Builder = GraphBuilder<Trail, (), ()>;

/// Declares the nodes, and plain edges written as `a>b`, with `^` for the start and `$` for the end.
pub fn sketch(nodes: &str, edges: &str) -> Builder {
    let name = |name| match name {
        "^" => START,
        "$" => END,
        name => name,
    };
    let nodes = nodes.split_whitespace();
    let builder =
        nodes.fold(Builder::new(), |builder, node| builder.node(node, NodeKind::Pure, ()));
    edges.split_whitespace().fold(builder, |builder, edge| {
        let (from, to) = edge.split_once('>').unwrap();
        builder.edge(name(from), name(to))
    })
}

/// Finishes the open tasks in the order that `pick` chooses. Each adds its path to the trail,
/// with the number of updates that it saw.
pub fn walk_with(
    graph: &Graph<Trail, (), ()>,
    mut pick: impl FnMut(usize) -> usize,
) -> Stop<Trail> {
    let mut walk = Walk::new(graph, &(), Trail::default());
    let mut open = Vec::new();
    for step in 1.. {
        open.extend(std::iter::from_fn(|| walk.next_task()));
        if open.is_empty() {
            break;
        }
        let task = open.remove(pick(open.len()));
        let update = format!("{}:{}", task.ticket.path(), task.state.0.len());
        drop(task.state);
        walk.complete(task.ticket, step, update);
    }
    walk.stop(None)
}

/// The trail when the newest task always finishes first.
pub fn trail(builder: Builder) -> String {
    let stop = walk_with(&builder.build().unwrap(), |open| open - 1);
    assert_eq!(stop.failure, None);
    stop.state.0.join(" ")
}
