//! The part of a schema that some statements rest on, to tell later whether it has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use askgraph_lineage::{Direction, Graph, Lineage, Node, Script};
use askgraph_semantic::project::Project;
use askgraph_sources::{Outline, Sources};
use serde::{Deserialize, Serialize};

use crate::warehouse::{dialect_of, follow};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    source: String,
    table: String,
    column: Option<String>,
    /// Of its type, and of the SQL and the columns behind it where it is a view's.
    digest: String,
}

/// The sources' tables and views as they are now. Each source is read once, when it is needed.
pub struct Schemas<'a> {
    project: &'a Project,
    sources: &'a Sources,
    read: HashMap<String, Option<Schema>>,
}

struct Schema {
    outline: Outline,
    graph: Graph,
    /// All that exists, with its type where the source declares one.
    types: BTreeMap<Node, String>,
}

impl<'a> Schemas<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Self {
        Self { project, sources, read: HashMap::new() }
    }

    /// `None` for a source that is gone or down, which says nothing about its schema.
    async fn of(&mut self, source: &str) -> Option<&Schema> {
        if !self.read.contains_key(source) {
            let dialect = dialect_of(self.project.sources.get(source)?);
            let outline = async { self.sources.open(source)?.outline().await }.await.ok();
            let schema = outline.map(|it| Schema::of(&follow(&it, dialect, Vec::new(), None), it));
            self.read.insert(source.to_owned(), schema);
        }
        self.read[source].as_ref()
    }

    /// Every table and column that the statements name.
    pub async fn under(&mut self, statements: &[String]) -> Vec<Footing> {
        let mut footings = Vec::new();
        for (name, source) in &self.project.sources {
            let Some(schema) = self.of(name).await else { continue };
            let dialect = dialect_of(source);
            let scripts =
                statements.iter().map(|sql| Script::new("", sql, Some(dialect))).collect();
            let steps = follow(&schema.outline, dialect, scripts, None).steps;
            let reads = steps.iter().filter(|it| it.file.is_empty()).flat_map(|it| &it.reads);
            let existing: BTreeSet<_> =
                reads.map(Node::from).filter(|it| schema.types.contains_key(it)).collect();
            footings.extend(existing.into_iter().map(|node| Footing {
                source: name.clone(),
                table: node.owner.to_string(),
                column: node.column.as_deref().map(str::to_owned),
                digest: schema.digest(&node),
            }));
        }
        footings
    }

    /// The names of those that have changed or gone.
    pub async fn changed(&mut self, footings: &[Footing]) -> Vec<String> {
        let mut changed = Vec::new();
        for Footing { source, table, column, digest } in footings {
            let node = Node::new(askgraph_lineage::Layer::Table, table, column.as_deref());
            if self.of(source).await.is_some_and(|it| it.digest(&node) != *digest) {
                changed.push(node.to_string());
            }
        }
        changed
    }
}

impl Schema {
    fn of(lineage: &Lineage, outline: Outline) -> Self {
        let mut types = BTreeMap::new();
        for step in &lineage.steps {
            let columns = step.columns.iter().map(|it| Node::column(&step.target, &it.name));
            types.extend(columns.chain([Node::table(&step.target)]).map(|it| (it, String::new())));
        }
        for (table, columns) in &outline.tables {
            let table = lineage.table_named(table);
            types.insert(Node::table(&table), String::new());
            types.extend(
                columns
                    .iter()
                    .map(|(name, kind)| (Node::column(&table, &name.to_lowercase()), kind.clone())),
            );
        }
        Self { outline, graph: lineage.graph(), types }
    }

    fn digest(&self, node: &Node) -> String {
        let trace = self.graph.trace(std::slice::from_ref(node), Direction::Upstream);
        let nodes = trace.nodes().map(|it| (it.to_string(), self.types.get(it)));
        let edges = trace
            .edges
            .iter()
            .map(|it| (it.to.to_string(), &it.expressions, &it.filters, &it.joins));
        let all = serde_json::json!([nodes.collect::<Vec<_>>(), edges.collect::<Vec<_>>()]);
        blake3::hash(all.to_string().as_bytes()).to_hex()[..16].to_owned()
    }
}
