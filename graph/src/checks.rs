//! The checks on a graph's shape that make every run end and every join fire once.

use std::collections::HashSet;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, Walker};

use crate::error::BuildError;
use crate::graph::{END_INDEX, Node, START_INDEX};

type Shape = DiGraph<(), ()>;

/// Checks the nodes, and returns which of them lead to which along forward edges.
pub(crate) fn check<S, E, A>(nodes: &[Node<S, E, A>]) -> Result<Vec<Vec<bool>>, BuildError> {
    let name = |index: usize| nodes[index].name.to_string();
    let mut forward = Shape::new();
    for _ in nodes {
        forward.add_node(());
    }
    for (from, node) in nodes.iter().enumerate() {
        for to in node.forward_targets() {
            forward.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }

    let order = toposort(&forward, None).map_err(|cycle| BuildError::UndeclaredCycle {
        nodes: cycle_members(&forward, cycle.node_id()).into_iter().map(name).collect(),
    })?;
    let leads_to: Vec<_> = (forward.node_indices())
        .map(|from| marked(nodes.len(), Dfs::new(&forward, from).iter(&forward)))
        .collect();

    if let Some(node) = (END_INDEX + 1..nodes.len()).find(|&node| !leads_to[START_INDEX][node]) {
        return Err(BuildError::Unreachable { node: name(node) });
    }
    if let Some((from, to)) = retry_edges(nodes).find(|&(from, to)| !leads_to[to][from]) {
        return Err(BuildError::RetryNotBackward { from: name(from), to: name(to) });
    }
    // An error edge alone would leave a node that succeeds with nowhere to go.
    let only_fails = |node: &Node<S, E, A>| node.edges.is_empty() && node.error_edge.is_some();
    if let Some(node) = dead_end(nodes, forward, &order).or(nodes.iter().position(only_fails)) {
        return Err(BuildError::DeadEnd { node: name(node) });
    }

    let in_parallel = nodes_in_parallel(nodes, &order);
    for (from, to) in retry_edges(nodes).filter(|&(from, _)| in_parallel[from]) {
        if let Some(node) = opening_in_loop(nodes, &leads_to, to, from) {
            return Err(BuildError::BadJoin { from: name(from), to: name(to), node: name(node) });
        }
    }
    Ok(leads_to)
}

fn retry_edges<S, E, A>(nodes: &[Node<S, E, A>]) -> impl Iterator<Item = (usize, usize)> {
    nodes.iter().enumerate().flat_map(|(from, node)| {
        node.all_edges().filter(|edge| edge.bound.is_some()).map(move |edge| (from, edge.to))
    })
}

fn marked(count: usize, members: impl Iterator<Item = NodeIndex>) -> Vec<bool> {
    let mut marks = vec![false; count];
    members.for_each(|member| marks[member.index()] = true);
    marks
}

fn cycle_members(shape: &Shape, witness: NodeIndex) -> Vec<usize> {
    let is_cycle = |part: &Vec<NodeIndex>| part.len() > 1 || shape.contains_edge(part[0], part[0]);
    let cycle = kosaraju_scc(shape).into_iter().find(is_cycle).unwrap_or_else(|| vec![witness]);
    let mut members: Vec<_> = cycle.into_iter().map(NodeIndex::index).collect();
    members.sort_unstable();
    members
}

/// The last node that cannot reach the end, since that is where an edge is missing.
fn dead_end<S, E, A>(
    nodes: &[Node<S, E, A>],
    mut shape: Shape,
    order: &[NodeIndex],
) -> Option<usize> {
    for (from, to) in retry_edges(nodes) {
        shape.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
    }
    let reversed = Reversed(&shape);
    let ends = marked(nodes.len(), Dfs::new(reversed, NodeIndex::new(END_INDEX)).iter(reversed));
    order.iter().rev().map(|node| node.index()).find(|&node| !ends[node])
}

/// Marks the nodes that can run while another branch is still unmerged.
///
/// It follows every pair of branches from every fork, always moving the one that is behind, until
/// the two meet.
fn nodes_in_parallel<S, E, A>(nodes: &[Node<S, E, A>], order: &[NodeIndex]) -> Vec<bool> {
    let mut position = vec![0; nodes.len()];
    for (place, node) in order.iter().enumerate() {
        position[node.index()] = place;
    }
    let mut pairs = Vec::new();
    for fork in nodes.iter().filter(|node| node.is_fork()) {
        for (place, first) in fork.edges.iter().enumerate() {
            pairs.extend(fork.edges[place + 1..].iter().map(|second| (first.to, second.to)));
        }
    }
    // The end waits for every branch, wherever the sort happened to put it.
    position[END_INDEX] = usize::MAX;

    let mut in_parallel = vec![false; nodes.len()];
    let mut seen = HashSet::new();
    while let Some((a, b)) = pairs.pop() {
        let (behind, ahead) = if position[a] < position[b] { (a, b) } else { (b, a) };
        if behind != ahead && seen.insert((behind, ahead)) {
            in_parallel[behind] = true;
            pairs.extend(nodes[behind].forward_targets().map(|next| (next, ahead)));
        }
    }
    in_parallel
}

/// The target of an edge that enters the loop after `first` or leaves it before `last`.
///
/// A loop without such an edge looks like a single node to the branches beside it.
fn opening_in_loop<S, E, A>(
    nodes: &[Node<S, E, A>],
    leads_to: &[Vec<bool>],
    first: usize,
    last: usize,
) -> Option<usize> {
    let inside = |node: usize| leads_to[first][node] && leads_to[node][last];
    nodes.iter().enumerate().find_map(|(from, node)| {
        node.forward_targets().find(|&to| match (inside(from), inside(to)) {
            (true, false) => from != last,
            (false, true) => to != first,
            _ => false,
        })
    })
}
