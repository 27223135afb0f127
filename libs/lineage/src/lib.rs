//! Column lineage through SQL views and ETL scripts.
//!
//! ```text
//! Script → statements → Step (one for each write) → Graph → a trace, upstream or downstream
//! ```
//!
//! Runs no SQL and knows nothing of projects. Only [`read_scripts`] touches the disk. What cannot
//! be followed becomes a [`Problem`], and the rest goes on.

mod catalog;
mod files;
mod follow;
mod graph;
mod mermaid;
mod order;
mod problem;
mod read;
mod report;
mod rules;
mod step;
mod walk;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use catalog::Schema;
pub use files::{read_scripts, read_text};
pub use graph::{Direction, Edge, Graph, Layer, Node, Trace};
pub use problem::{Cause, Problem};
pub use read::Dialect;
pub use report::FileReport;
pub use rules::SharedFilter;
pub use step::{Clause, Column, Condition, Kind, Source, Step, Stored};

use catalog::Catalog;

/// A chain of operators is a tree as deep as it is long. Only the pages that are used cost memory.
const STACK: usize = 256 << 20;
/// Syntax trees are far larger than their text. Past this much of it, they are parsed again
/// rather than kept.
const MOST_TEXT_KEPT_PARSED: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub text: String,
    /// With none, the first dialect that reads the script best.
    pub dialect: Option<Dialect>,
    /// What a bare SELECT fills. With none, it is named after the script.
    pub result: Option<String>,
}

impl Script {
    pub fn new(name: impl Into<String>, text: impl Into<String>, dialect: Option<Dialect>) -> Self {
        Self { name: name.into(), text: text.into(), dialect, result: None }
    }

    /// From what a database keeps of a view: its whole CREATE VIEW, or only the SELECT.
    pub fn view(file: String, name: &str, sql: &str, dialect: Dialect) -> Self {
        let quote = if dialect == Dialect::MySql { "`" } else { "\"" };
        let quoted = |part: &str| [quote, &part.replace(quote, &quote.repeat(2)), quote].concat();
        let name = name.split('.').map(quoted).collect::<Vec<_>>().join(".");
        let is_whole = sql.get(..6).is_none_or(|it| it.eq_ignore_ascii_case("create"));
        let text = if is_whole { sql.to_owned() } else { format!("CREATE VIEW {name} AS {sql}") };
        Self::new(file, text, Some(dialect))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub schema: Schema,
    /// The names of the schema or database that a table with no qualifier is in.
    pub default_schemas: Vec<String>,
    /// Values for `${name}`. One with no value stays as it is written.
    pub variables: BTreeMap<String, String>,
}

pub struct Lineage {
    /// In the order of their scripts' dependencies.
    pub steps: Vec<Step>,
    pub problems: Vec<Problem>,
    files: Vec<(String, Dialect)>,
    catalog: Catalog,
}

impl Lineage {
    pub fn of(scripts: &[Script], options: &Options) -> Self {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK);
            let thread = thread.spawn_scoped(scope, || Self::follow(scripts, options));
            let outcome = thread.expect("a thread can be started").join();
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn follow(scripts: &[Script], options: &Options) -> Self {
        let parse = |script: &Script| read::parse(script, &options.variables);
        let (mut text, mut kept, mut outlines) = (0, Vec::new(), Vec::new());
        for script in scripts {
            let parsed = parse(script);
            outlines.push(order::Outline::of(&parsed));
            text += script.text.len();
            kept.push((text <= MOST_TEXT_KEPT_PARSED).then_some(parsed));
        }
        let mut lineage = Self {
            steps: Vec::new(),
            problems: Vec::new(),
            files: Vec::new(),
            catalog: Catalog::new(options),
        };
        for at in order::makers_first(&outlines) {
            let parsed = kept[at].take().unwrap_or_else(|| parse(&scripts[at]));
            lineage.files.push((scripts[at].name.clone(), parsed.dialect));
            follow::script(&scripts[at], parsed, &mut lineage);
        }
        lineage
    }

    /// The name under which steps speak of a table.
    pub fn table_named(&self, name: &str) -> String {
        let name = name.to_lowercase();
        self.catalog.find(&name, &[]).map_or(name, |table| table.name.to_string())
    }

    /// The tables and columns that a name such as `orders`, `amount` or `shop.orders.amount` fits.
    pub fn named(&self, name: &str) -> Vec<Node> {
        let name = name.to_lowercase();
        let written = self.steps.iter().flat_map(|step| {
            let columns = step.columns.iter().map(|it| Node::column(&step.target, &it.name));
            columns.chain(step.reads.iter().map(Node::from)).chain([Node::table(&step.target)])
        });
        let declared = self.catalog.tables().flat_map(|table| {
            let columns = table.columns.iter().flatten().map(|it| Node::column(&table.name, it));
            columns.chain([Node::table(&table.name)])
        });
        let ending = format!(".{name}");
        let fits = |node: &Node| format!(".{node}").ends_with(&ending);
        let mut found: Vec<_> = written.chain(declared).filter(fits).collect();
        if found.is_empty()
            && let Some((table, column)) = name.rsplit_once('.')
            && let Some(table) = self.catalog.find(table, &[])
            && table.columns.as_ref().is_none_or(|all| all.iter().any(|it| **it == *column))
        {
            found.push(Node::column(&table.name, column));
        }
        found.sort();
        found.dedup();
        match found.iter().find(|node| node.to_string() == name) {
            Some(exact) => vec![exact.clone()],
            None => found,
        }
    }

    /// The problems that may hide a part of this trace.
    pub fn problems_of(&self, trace: &Graph, direction: Direction) -> Vec<Problem> {
        let tables: std::collections::HashSet<_> = trace.nodes().map(|it| &it.owner).collect();
        let bears = |problem: &&Problem| match (&problem.target, direction) {
            (None, _) => true,
            (Some(target), Direction::Upstream) => tables.contains(target),
            (Some(target), Direction::Both) if tables.contains(target) => true,
            (Some(_), _) => problem.reads.iter().any(|it| tables.contains(it)),
        };
        self.problems.iter().filter(bears).cloned().collect()
    }
}
