//! Resolves the names in a declaration, and refuses edges that conflict.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::BuildError;
use crate::graph::{Bound, Choice, END_INDEX, Edge, Node, START_INDEX};
use crate::path::is_node_name;

pub(crate) struct Route<S, E> {
    pub from: String,
    pub targets: Vec<String>,
    pub choice: Choice<S, E>,
}

pub(crate) struct Retry {
    pub from: String,
    pub to: String,
    pub max: u32,
    pub fallback: Option<String>,
}

pub(crate) struct Wiring<S, E, A> {
    pub nodes: Vec<Node<S, E, A>>,
    indices: HashMap<Arc<str>, usize>,
}

impl<S, E, A> Wiring<S, E, A> {
    pub fn new(nodes: Vec<Node<S, E, A>>) -> Result<Self, BuildError> {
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

    pub fn add_edge(&mut self, from: &str, to: &str) -> Result<(), BuildError> {
        let (source, target) = self.endpoints(from, to)?;
        let edges = &mut self.nodes[source].edges;
        if edges.iter().any(|edge| edge.to == target) {
            return Err(BuildError::DuplicateEdge { from: from.to_owned(), to: to.to_owned() });
        }
        edges.push(Edge { to: target, bound: None });
        Ok(())
    }

    pub fn add_route(&mut self, route: Route<S, E>) -> Result<(), BuildError> {
        let source = self.index(&route.from)?;
        let node = &mut self.nodes[source];
        if !matches!(node.choice, Choice::All) || !node.edges.is_empty() {
            return Err(BuildError::ConflictingEdges { node: route.from });
        }
        node.choice = route.choice;
        route.targets.iter().try_for_each(|target| self.add_edge(&route.from, target))
    }

    pub fn add_error_edge(&mut self, from: &str, to: &str) -> Result<(), BuildError> {
        let (source, to) = self.endpoints(from, to)?;
        match self.nodes[source].error_edge.replace(Edge { to, bound: None }) {
            Some(_) => Err(BuildError::ConflictingEdges { node: from.to_owned() }),
            None => Ok(()),
        }
    }

    pub fn defer(&mut self, node: &str) -> Result<(), BuildError> {
        match self.index(node)? {
            START_INDEX | END_INDEX => return Err(BuildError::InvalidName { node: node.into() }),
            index => self.nodes[index].is_deferred = true,
        }
        Ok(())
    }

    pub fn add_retry(
        &mut self,
        Retry { from, to, max, fallback }: &Retry,
    ) -> Result<(), BuildError> {
        let (source, target) = self.endpoints(from, to)?;
        let fallback = fallback.as_ref().map(|name| self.endpoints(from, name)).transpose()?;
        let bound = Some(Bound { max: *max, fallback: fallback.map(|(_, index)| index) });
        let node = &mut self.nodes[source];
        match node.edges.iter_mut().chain(&mut node.error_edge).find(|edge| edge.to == target) {
            Some(Edge { bound: Some(_), .. }) => {
                return Err(BuildError::DuplicateEdge { from: from.clone(), to: to.clone() });
            }
            Some(edge) => edge.bound = bound,
            None => node.edges.push(Edge { to: target, bound }),
        }
        let forks_back = node.is_fork() || matches!(node.choice, Choice::Some(_));
        if forks_back && node.edges.iter().any(|edge| edge.bound.is_some()) {
            return Err(BuildError::ConflictingEdges { node: from.clone() });
        }
        Ok(())
    }
}
