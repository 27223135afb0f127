//! A hash of a graph's shape.

use crate::graph::{Choice, Node};

/// The order in which nodes were declared is left out. The order of edges is kept, because it
/// decides how branches merge.
pub(crate) fn fingerprint<S, E, A>(nodes: &[Node<S, E, A>]) -> String {
    let mut lines: Vec<_> = nodes.iter().map(|node| describe(node, nodes)).collect();
    lines.sort_unstable();
    blake3::hash(lines.join("\n").as_bytes()).to_hex()[..32].to_owned()
}

fn describe<S, E, A>(node: &Node<S, E, A>, nodes: &[Node<S, E, A>]) -> String {
    let choice = match node.choice {
        Choice::All => "all",
        Choice::One(_) => "one",
        Choice::Some(_) => "some",
        Choice::Jump => "jump",
    };
    let traits = [node.items.is_some(), node.is_deferred, node.error_edge.is_some()];
    let mut line = format!("{} {:?} {choice} {traits:?} {}", node.name, node.kind, node.inner);
    for edge in node.all_edges() {
        line += &format!(" >{}", nodes[edge.to].name);
        if let Some(bound) = edge.bound {
            let fallback = bound.fallback.map_or("", |index| &nodes[index].name);
            line += &format!("*{}|{fallback}", bound.max);
        }
    }
    line
}
