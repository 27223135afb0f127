//! `askgraph lineage`: column lineage through SQL scripts, with no project and no database.

use std::path::PathBuf;
use std::process::ExitCode;

use askgraph_lineage::{
    Dialect, Direction, Edge, Graph, Lineage, Node, Options, Schema, read_scripts, read_text,
};
use clap::Args;

use crate::{Outcome, output};

#[derive(Args)]
pub struct Arguments {
    /// SQL scripts, or folders of them, in any order
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// JSON with the columns of the tables that the scripts do not create
    #[arg(long, value_name = "FILE.json")]
    schema: Option<PathBuf>,
    /// postgres, mysql, hive, maxcompute or sqlite [default: whichever reads each file]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
    /// The schema or database of a table that is written without one
    #[arg(long, value_name = "NAME")]
    default_schema: Option<String>,
    /// A value for ${NAME}. May be repeated
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, String)>,
    /// Trace one column, or one table, through all the scripts
    #[arg(long, visible_alias = "table", value_name = "TABLE.COLUMN")]
    column: Option<String>,
    /// Trace what depends on it, and not where it comes from
    #[arg(long, requires = "column")]
    downstream: bool,
    /// Print a Mermaid flowchart: of the trace, or else of the tables
    #[arg(long, conflicts_with = "json")]
    mermaid: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

fn variable(given: &str) -> Result<(String, String), &'static str> {
    let (name, value) = given.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { paths, schema, dialect, default_schema, variables, .. } = arguments;
    let schema = schema.map(|path| {
        let text = read_text(&path).map_err(|cause| cause.words().0);
        text.and_then(|it| Schema::from_json(&it))
            .map_err(|why| format!("{}: {why}", path.display()))
    });
    let schema = schema.transpose()?.unwrap_or_default();
    let (scripts, unread) = read_scripts(&paths, dialect);
    if scripts.is_empty() {
        let none = || "There is no .sql or .hql file in that folder.".to_owned();
        return Err(unread.first().map_or_else(none, ToString::to_string).into());
    }
    let options = Options {
        schema,
        default_schemas: default_schema.into_iter().collect(),
        variables: variables.into_iter().collect(),
    };
    let mut lineage = Lineage::of(&scripts, &options);
    lineage.problems.extend(unread);

    let direction = if arguments.downstream { Direction::Downstream } else { Direction::Upstream };
    let start = arguments.column.map(|name| sole(&lineage, &name)).transpose()?;
    let trace = start.map(|start| lineage.graph().trace(&[start], direction));
    let problems =
        trace.as_ref().map_or(lineage.problems.clone(), |it| lineage.problems_of(it, direction));
    match trace {
        Some(trace) if arguments.json => output::json(&trace.told(direction, problems.clone())),
        Some(trace) if arguments.mermaid => output::line(&trace.mermaid()),
        Some(trace) => print_trace(&trace, direction),
        None if arguments.json => output::json(&lineage.report()),
        None if arguments.mermaid => output::line(&lineage.tables().mermaid()),
        None => print_steps(&lineage),
    }
    problems.iter().for_each(|problem| output::aside(&problem.to_string()));
    Ok(ExitCode::from(if problems.iter().any(|it| it.cause.is_unread()) { 4 } else { 0 }))
}

fn sole(lineage: &Lineage, name: &str) -> Result<Node, String> {
    match &lineage.named(name)[..] {
        [] => Err(format!("The scripts name no table or column `{name}`.")),
        [only] => Ok(only.clone()),
        several => {
            let names: Vec<_> = several.iter().map(ToString::to_string).collect();
            Err(format!(
                "`{name}` fits several. Give one of: {}.",
                output::cut(&names.join(", "), 1_000)
            ))
        }
    }
}

fn one_line(sql: &str) -> String {
    output::cut(&sql.split_whitespace().collect::<Vec<_>>().join(" "), 100)
}

fn print_steps(lineage: &Lineage) {
    for step in &lineage.steps {
        output::line(&format!("{}  ({}:{})", step.target, step.file, step.line));
        let rows = step.columns.iter().flat_map(|column| {
            let sources =
                column.sources.iter().map(|it| [it.kind.words().0.to_owned(), it.from.to_string()]);
            let rest = match (column.complete, column.sources.is_empty()) {
                (false, _) => Some("unresolved"),
                (true, true) => Some("constant"),
                (true, false) => None,
            };
            let rows = sources.chain(rest.map(|it| [it.to_owned(), String::new()])).enumerate();
            rows.map(|(at, [kind, from])| {
                vec![if at == 0 { column.name.to_string() } else { String::new() }, kind, from]
            })
        });
        output::table(&[], rows, &[]);
        step.conditions.iter().for_each(|it| output::line(&format!("  · {}", one_line(&it.sql))));
        output::line("");
    }
}

fn print_trace(trace: &Graph, direction: Direction) {
    if trace.edges.is_empty() {
        let side = if direction == Direction::Upstream { "upstream" } else { "downstream" };
        return output::line(&format!("The scripts have nothing {side} of {}.", trace.start[0]));
    }
    let (mut last, mut said) = (None, Vec::new());
    for edge in &trace.edges {
        let (near, far) = edge.ends(direction);
        if last.replace(near) != Some(near) {
            output::line(&near.to_string());
            said.clear();
        }
        let Edge { kind, place, expressions, filters, joins, .. } = edge;
        let arrow = if direction == Direction::Upstream { '←' } else { '→' };
        output::line(&format!(
            "  {arrow} {far}  {}  ({})",
            kind.words().0,
            place.as_deref().unwrap_or_default()
        ));
        for (label, all) in [("as", expressions), ("where", filters), ("join", joins)] {
            for sql in all {
                // Upstream, the sources of one column mostly share their SQL.
                if direction == Direction::Downstream || !said.contains(&sql) {
                    output::line(&format!("      {label:5} {}", one_line(sql)));
                    said.push(sql);
                }
            }
        }
    }
}
