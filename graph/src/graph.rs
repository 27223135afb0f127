//! A graph that has passed its checks.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

/// Where every run begins. Edges may leave it.
pub const START: &str = "__start__";
/// Where every run finishes. It joins all the branches that reach it.
pub const END: &str = "__end__";

pub(crate) const START_INDEX: usize = 0;
pub(crate) const END_INDEX: usize = 1;

/// What a node may do, which decides how early it may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// Computes from the state and the environment alone.
    Pure,
    /// Has effects that are harmless to repeat.
    Reading,
    /// Has effects that change something or cost money.
    Mutating,
    /// Waits for an answer from outside the run.
    Gate,
    /// Runs another graph.
    Subgraph,
}

/// The input of one fan-out task. It holds a value of the type that the node's `items` returned.
pub type Item = Box<dyn Any + Send + Sync>;

pub(crate) type Items<S, E> = Box<dyn Fn(&S, &E) -> Vec<Item> + Send + Sync>;
pub(crate) type Router<S, E> = Box<dyn Fn(&S, &E) -> Cow<'static, str> + Send + Sync>;
pub(crate) type Selector<S, E> = Box<dyn Fn(&S, &E) -> Vec<Cow<'static, str>> + Send + Sync>;

/// Who decides which of a node's edges are taken.
pub(crate) enum Choice<S, E> {
    All,
    One(Router<S, E>),
    Some(Selector<S, E>),
    /// The node's own result names one.
    Jump,
}

/// A checked graph over the state `S` and the environment `E`, whose nodes carry actions `A`.
pub struct Graph<S, E, A> {
    pub(crate) nodes: Vec<Node<S, E, A>>,
    /// `leads_to[a][b]` says that forward edges lead from `a` to `b`, or that the two are equal.
    pub(crate) leads_to: Vec<Vec<bool>>,
    pub(crate) fingerprint: String,
}

impl<S, E, A> Graph<S, E, A> {
    /// A hash of the nodes, their kinds, the edges and their bounds. Code is not part of it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The names and kinds of the nodes, in the order of declaration.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, NodeKind)> {
        self.nodes[END_INDEX + 1..].iter().map(|node| (&*node.name, node.kind))
    }

    /// The action of the node with this name.
    pub fn action(&self, node: &str) -> Option<&A> {
        self.nodes.iter().find(|declared| *declared.name == *node)?.action.as_ref()
    }
}

pub(crate) struct Node<S, E, A> {
    pub name: Arc<str>,
    pub kind: NodeKind,
    /// Only the start and the end have none.
    pub action: Option<A>,
    pub items: Option<Items<S, E>>,
    pub choice: Choice<S, E>,
    pub edges: Vec<Edge>,
    pub error_edge: Option<Edge>,
    pub is_deferred: bool,
    /// The fingerprint of the graph inside a subgraph node.
    pub inner: String,
}

impl<S, E, A> Node<S, E, A> {
    pub fn new(name: &str, kind: NodeKind, action: Option<A>) -> Self {
        Self {
            name: name.into(),
            kind,
            action,
            items: None,
            choice: Choice::All,
            edges: Vec::new(),
            error_edge: None,
            is_deferred: false,
            inner: String::new(),
        }
    }

    pub fn all_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().chain(&self.error_edge)
    }

    /// Every node that can come next without going backward.
    pub fn forward_targets(&self) -> impl Iterator<Item = usize> {
        self.all_edges().filter_map(|edge| edge.bound.map_or(Some(edge.to), |b| b.fallback))
    }

    pub fn is_fork(&self) -> bool {
        matches!(self.choice, Choice::All | Choice::Some(_)) && self.edges.len() > 1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub to: usize,
    /// Present on backward edges, and only on them.
    pub bound: Option<Bound>,
}

#[derive(Clone, Copy)]
pub(crate) struct Bound {
    pub max: u32,
    pub fallback: Option<usize>,
}
