//! What lies under the datasets: their SQL, the sources' views and the ETL scripts.

use std::path::Path;

use askgraph_lineage::{
    Cause, Dialect, Direction, Edge, Graph, Kind, Layer, Lineage, Node, Options, Problem, Schema,
    Script, read_scripts,
};
use askgraph_semantic::project::{self, DatasetId, Etl, Project, Relation, Sense};
use askgraph_sources::{Outline, Sources};

use crate::definitions::{node, row_rules};

pub struct Warehouse {
    pub(crate) sources: Vec<Followed>,
}

pub(crate) struct Followed {
    pub name: String,
    /// It keeps two sources' tables apart. With one source it is empty.
    prefix: String,
    pub lineage: Lineage,
}

fn own_sql(dataset: &DatasetId) -> String {
    format!("{dataset} (sql)")
}

pub(crate) fn dialect_of(source: &project::Source) -> Dialect {
    match source.dialect {
        project::Dialect::Sqlite => Dialect::Sqlite,
        project::Dialect::MySql => Dialect::MySql,
        project::Dialect::Postgres | project::Dialect::DataFusion => Dialect::Postgres,
    }
}

impl Warehouse {
    /// A source or a script that cannot be read is a problem of the traces, and stops nothing.
    /// Paths are relative to `folder`.
    pub async fn read(project: &Project, sources: &Sources, folder: &Path) -> Self {
        let mut followed = Vec::new();
        for (name, source) in &project.sources {
            let outline = async { sources.open(name)?.outline().await }.await;
            let unread = outline
                .as_ref()
                .err()
                .map(|it| Problem::new(name, 0, Cause::File(it.message.clone())));
            let dialect = dialect_of(source);
            let selects = project.datasets.iter().filter(|(_, it)| it.source == *name).filter_map(
                |(id, dataset)| {
                    let Relation::Select(sql) = &dataset.relation else { return None };
                    Some(Script {
                        result: Some(own_sql(id)),
                        ..Script::new(format!("dataset {id}"), sql, Some(dialect))
                    })
                },
            );
            let (selects, folder) = (selects.collect(), folder.to_owned());
            let etl = project.etl.clone().filter(|it| it.source == *name);
            let work = move || {
                follow(&outline.unwrap_or_default(), dialect, selects, etl.map(|it| (it, &*folder)))
            };
            let done = tokio::task::spawn_blocking(work).await;
            let mut lineage =
                done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
            lineage.problems.extend(unread);
            let prefix = if project.sources.len() > 1 { format!("{name}:") } else { String::new() };
            followed.push(Followed { name: name.clone(), prefix, lineage });
        }
        Self { sources: followed }
    }

    pub(crate) fn named(&self, name: &str) -> Vec<Node> {
        let each = self.sources.iter().flat_map(|source| {
            let found = source.lineage.named(name.strip_prefix(&source.prefix).unwrap_or(name));
            found.into_iter().map(|it| it.prefixed(&source.prefix))
        });
        each.filter(|it| !it.owner.ends_with(&own_sql(&DatasetId::new("")))).collect()
    }

    pub(crate) fn graph(&self, project: &Project) -> Graph {
        let mut graph = Graph::default();
        for source in &self.sources {
            let mut own = source.lineage.graph();
            let datasets = project.datasets.iter().filter(|(_, it)| it.source == source.name);
            own.edges.extend(datasets.flat_map(|(id, _)| source.beneath(id, project)));
            graph.absorb(own, &source.prefix);
        }
        graph.edges.extend(row_rules(project));
        graph
    }

    pub(crate) fn problems_of(&self, trace: &Graph, direction: Direction) -> Vec<Problem> {
        let each = self.sources.iter().flat_map(|source| {
            let tables = trace.nodes().filter(|it| it.layer == Layer::Table);
            let own =
                tables.filter_map(|it| Some(Node::table(it.owner.strip_prefix(&source.prefix)?)));
            let mut part = Graph::default();
            part.start.extend(own);
            if part.start.is_empty() {
                Vec::new()
            } else {
                source.lineage.problems_of(&part, direction)
            }
        });
        each.collect()
    }
}

impl Followed {
    pub fn table_of(&self, dataset: &DatasetId, project: &Project) -> String {
        match &project[dataset].relation {
            Relation::Table(table) => self.lineage.table_named(table),
            Relation::Select(_) => own_sql(dataset),
        }
    }

    fn beneath(&self, id: &DatasetId, project: &Project) -> Vec<Edge> {
        let (dataset, table) = (&project[id], self.table_of(id, project));
        let mut edges = vec![Edge::new(
            Node::table(&table),
            node(&Sense::Dataset(id.clone()), project),
            Kind::Read,
        )];
        for field in &dataset.fields {
            let (expression, to) =
                (&project[field].expression, node(&Sense::Field(field.clone()), project));
            let kind = if expression.is_name() { Kind::Direct } else { Kind::Computed };
            for column in expression.columns() {
                let mut edge = Edge::new(Node::column(&table, &column), to.clone(), kind);
                edge.expressions
                    .extend((kind == Kind::Computed).then(|| expression.to_string().into()));
                edge.filters.extend(dataset.condition.iter().map(|it| it.to_string().into()));
                edges.push(edge);
            }
        }
        edges
    }
}

pub(crate) fn follow(
    outline: &Outline,
    dialect: Dialect,
    selects: Vec<Script>,
    etl: Option<(Etl, &Path)>,
) -> Lineage {
    let names = |columns: &[(String, String)]| columns.iter().map(|it| it.0.clone()).collect();
    let mut options = Options {
        schema: Schema(
            outline.tables.iter().map(|(table, all)| (table.clone(), names(all))).collect(),
        ),
        default_schemas: outline.schema.iter().cloned().collect(),
        ..Options::default()
    };
    let (mut scripts, mut problems) = (Vec::new(), Vec::new());
    if let Some((etl, folder)) = etl {
        let paths: Vec<_> = etl.scripts.iter().map(|it| folder.join(it)).collect();
        (scripts, problems) = read_scripts(&paths, etl.dialect.and_then(|it| it.parse().ok()));
        options.default_schemas.extend(etl.default_schema);
        options.variables = etl.variables;
    }
    for (name, sql) in &outline.views {
        let file = format!("view {name}");
        if sql.is_empty() {
            problems.push(Problem::new(
                &file,
                0,
                Cause::File("this login may not see its SQL".into()),
            ));
        }
        scripts.push(Script::view(file, name, sql, dialect));
    }
    scripts.extend(selects);
    let mut lineage = Lineage::of(&scripts, &options);
    lineage.problems.extend(problems);
    lineage
}
