//! Steps as one graph, and the part of it that lies upstream or downstream of something.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::step::{Clause, Kind, Step, Stored, UNLISTED};
use crate::{Lineage, Problem};

/// Where a node lives. A caller may put its own definitions on top of what is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Table,
    Dataset,
    Metric,
    Filter,
    Join,
    Role,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node {
    pub layer: Layer,
    pub owner: Arc<str>,
    /// With none, the node is its owner as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<Arc<str>>,
}

impl Node {
    pub fn new(layer: Layer, owner: &str, column: Option<&str>) -> Self {
        Self { layer, owner: owner.into(), column: column.map(Into::into) }
    }

    pub fn table(table: &str) -> Self {
        Self::new(Layer::Table, table, None)
    }

    pub fn column(table: &str, column: &str) -> Self {
        Self::new(Layer::Table, table, Some(column))
    }

    /// Only the name of what is stored changes.
    pub fn prefixed(self, prefix: &str) -> Self {
        match self.layer == Layer::Table && !prefix.is_empty() {
            true => Self { owner: [prefix, &self.owner].concat().into(), ..self },
            false => self,
        }
    }

    fn with(&self, column: Option<Arc<str>>) -> Self {
        Self { column, ..self.clone() }
    }

    /// Whether it stands for a set of rows.
    fn is_rows(&self) -> bool {
        self.column.is_none() && matches!(self.layer, Layer::Table | Layer::Dataset)
    }
}

impl From<&Stored> for Node {
    fn from(stored: &Stored) -> Self {
        Self { layer: Layer::Table, owner: stored.table.clone(), column: stored.column.clone() }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Stored { table: self.owner.clone(), column: self.column.clone() }.fmt(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub kind: Kind,
    /// What is applied on the way, innermost first.
    pub expressions: Vec<Arc<str>>,
    pub filters: Vec<Arc<str>>,
    pub joins: Vec<Arc<str>>,
    /// `file:line`, where a script says so.
    pub place: Option<Arc<str>>,
    /// Whether each column of an unlisted table keeps its name along this edge.
    #[serde(skip)]
    keeps_names: bool,
}

impl Edge {
    pub fn new(from: Node, to: Node, kind: Kind) -> Self {
        let (expressions, filters, joins) = Default::default();
        Self { from, to, kind, expressions, filters, joins, place: None, keeps_names: false }
    }

    /// The end that a trace comes from, and the one that it goes on to.
    pub fn ends(&self, direction: Direction) -> (&Node, &Node) {
        match direction {
            Direction::Upstream => (&self.to, &self.from),
            Direction::Downstream | Direction::Both => (&self.from, &self.to),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Upstream,
    Downstream,
    Both,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Where a trace began.
    pub start: Vec<Node>,
    /// In a trace, the nearest come first.
    pub edges: Vec<Edge>,
    /// The columns that are spelled out beside a `*`, which therefore does not supply them.
    named: HashSet<Node>,
}

impl Lineage {
    pub fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        self.steps.iter().for_each(|step| graph.add(step));
        graph
    }

    /// Which tables are made from which.
    pub fn tables(&self) -> Graph {
        let mut graph = Graph::default();
        for step in &self.steps {
            let (target, read) =
                (Node::table(&step.target), step.tables().filter(|it| **it != step.target));
            graph
                .edges
                .extend(read.map(|it| Edge::new(Node::table(it), target.clone(), Kind::Direct)));
            graph.start.push(target);
        }
        graph
    }
}

impl Graph {
    fn add(&mut self, step: &Step) {
        let place = Some(format!("{}:{}", step.file, step.line).into());
        let edge = |from: &Stored, to: Node, kind| Edge {
            place: Option::clone(&place),
            ..Edge::new(from.into(), to, kind)
        };
        let table = Node::table(&step.target);
        let has_star = step.columns.iter().any(|it| &*it.name == UNLISTED);
        let mut told = HashSet::new();
        for column in &step.columns {
            let to = table.with(Some(column.name.clone()));
            self.named.extend(has_star.then(|| to.clone()));
            for source in &column.sources {
                told.extend(source.from.column.is_some().then_some(&source.from));
                self.edges.push(Edge {
                    expressions: source.expressions.clone(),
                    filters: step.met_by(source, Clause::Filter),
                    joins: step.met_by(source, Clause::Join),
                    keeps_names: &*column.name == UNLISTED
                        && column.complete
                        && source.kind == Kind::Direct,
                    ..edge(&source.from, to.clone(), source.kind)
                });
            }
        }
        let mut deciding = indexmap::IndexMap::new();
        for condition in &step.conditions {
            for column in condition.columns.iter().filter(|it| it.column.is_some()) {
                told.insert(column);
                let kind = if condition.clause == Clause::Join { Kind::Join } else { Kind::Filter };
                let edge = deciding
                    .entry((column, kind))
                    .or_insert_with(|| edge(column, table.clone(), kind));
                let list = if kind == Kind::Join { &mut edge.joins } else { &mut edge.filters };
                list.push(condition.sql.clone());
            }
        }
        self.edges.extend(deciding.into_values());
        let others = step.reads.iter().filter(|it| !told.contains(it) && it.table != step.target);
        self.edges.extend(others.map(|it| edge(it, table.clone(), Kind::Read)));
    }

    /// Adds the graph of another database, with a prefix to the names of its tables.
    pub fn absorb(&mut self, other: Self, prefix: &str) {
        self.named.extend(other.named.into_iter().map(|it| it.prefixed(prefix)));
        let moved =
            |it: Edge| Edge { from: it.from.prefixed(prefix), to: it.to.prefixed(prefix), ..it };
        self.edges.extend(other.edges.into_iter().map(moved));
    }

    /// Each once.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        let ends = self.edges.iter().flat_map(|it| [&it.from, &it.to]);
        self.start.iter().chain(ends).collect::<IndexSet<_>>().into_iter()
    }

    /// Upstream are the values that feed a column, and the tables that feed a table. Downstream
    /// are also the tables whose rows a column decides, and all that is made from those.
    pub fn trace(&self, start: &[Node], direction: Direction) -> Self {
        if direction == Direction::Both {
            let mut both = self.trace(start, Direction::Upstream);
            both.edges.extend(self.trace(start, Direction::Downstream).edges);
            return both;
        }
        let mut leaving = HashMap::<_, Vec<_>>::new();
        self.edges.iter().for_each(|it| leaving.entry(it.ends(direction).0).or_default().push(it));
        let at = |node: &Node| leaving.get(node).cloned().unwrap_or_default();
        let (mut met, mut edges): (IndexSet<_>, _) = (start.iter().cloned().collect(), Vec::new());
        let mut next = 0;
        while let Some(node) = met.get_index(next).cloned() {
            next += 1;
            let is_wanted = |edge: &&Edge| match direction {
                Direction::Upstream if node.is_rows() => edge.from.is_rows(),
                Direction::Upstream => edge.kind != Kind::Read,
                _ => edge.to.layer != Layer::Table || !node.is_rows() || edge.to.is_rows(),
            };
            let mut found: Vec<_> = at(&node).into_iter().filter(is_wanted).cloned().collect();
            let is_supplied = direction == Direction::Downstream || !self.named.contains(&node);
            if node.column.as_deref().is_some_and(|it| it != UNLISTED) && is_supplied {
                found.extend(at(&node.with(Some(UNLISTED.into()))).into_iter().map(|star| {
                    let mut edge = star.clone();
                    if star.keeps_names || direction == Direction::Upstream {
                        edge.to.column.clone_from(&node.column);
                    }
                    if star.keeps_names || direction == Direction::Downstream {
                        edge.from.column.clone_from(&node.column);
                    }
                    edge
                }));
            }
            met.extend(found.iter().map(|it| it.ends(direction).1.clone()));
            edges.extend(found);
        }
        Self { start: start.to_vec(), edges, named: HashSet::new() }
    }

    pub fn told(self, direction: Direction, problems: Vec<Problem>) -> Trace {
        let (mermaid, nodes) = (self.mermaid(), self.nodes().cloned().collect());
        Trace {
            direction,
            start: self.start,
            nodes,
            edges: self.edges,
            truncated: false,
            mermaid,
            problems,
        }
    }
}

/// A trace as people and programs get it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub direction: Direction,
    pub start: Vec<Node>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The farthest edges are left out.
    pub truncated: bool,
    pub mermaid: String,
    pub problems: Vec<Problem>,
}
