//! The SQL of the questions that a draft asks about whole tables.

use askgraph_draft::Probe;
use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::table::Value;
use askgraph_sql::layer::{Layer, Term};
use askgraph_sql::{Layout, Type};

const ROWS_MATCHED: usize = 20_000;
const LARGEST_ROWS: usize = 10;
const MOST_VALUES: usize = 5_000;

/// One table, as a statement names it and its columns.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub layer: &'a dyn Layer,
    pub name: &'a str,
    pub layout: Option<&'a Layout>,
}

impl Stored<'_> {
    pub fn from(&self) -> String {
        format!("FROM {} AS {}", self.layer.table(self.name, self.layout), self.layer.name("t"))
    }

    /// The columns, with long texts cut and blobs left out.
    pub fn glimpses<'a>(&self, columns: impl Iterator<Item = &'a String>) -> String {
        let glimpse = |(at, name): (usize, &String)| {
            format!("{} AS c{at}", self.layer.glimpse(&self.column(name)))
        };
        joined(columns.enumerate().map(glimpse), ", ")
    }

    fn column(&self, name: &str) -> Term {
        self.layer.column("t", name, self.layout)
    }

    fn each(&self, columns: &[String], write: impl Fn(&Term) -> String, between: &str) -> String {
        joined(columns.iter().map(|name| write(&self.column(name))), between)
    }

    fn number(&self, name: &str) -> String {
        let column = self.column(name);
        let digits = "$€£¥￥,".chars().fold(self.layer.as_text(&column), |text, sign| {
            format!("REPLACE({text}, '{sign}', '')")
        });
        let stored = if column.kind.is_number() { column } else { Term::new(digits, Type::Text) };
        format!("({} + 0.0)", self.layer.number(&stored))
    }
}

pub fn sql<'a>(probe: &'a Probe, stored: impl Fn(&'a str) -> Stored<'a>) -> String {
    let (Probe::Repeats { table, .. }
    | Probe::Nulls { table, .. }
    | Probe::Matches { table, .. }
    | Probe::Largest { table, .. }
    | Probe::NotNumbers { table, .. }
    | Probe::Containing { table, .. }
    | Probe::Sums { table, .. }) = probe;
    let table = stored(table);
    let (layer, from) = (table.layer, table.from());
    let key = |column: &Term| layer.key(column).sql;
    match probe {
        Probe::Repeats { columns, .. } => format!(
            "SELECT 1 {from} WHERE {} GROUP BY {} HAVING COUNT(*) > 1 LIMIT 1",
            table.each(columns, |it| format!("{it} IS NOT NULL"), " AND "),
            table.each(columns, key, ", ")
        ),
        Probe::Nulls { columns, .. } => {
            let lacks = table.each(columns, |it| format!("{it} IS NULL"), " OR ");
            format!("SELECT 1 {from} WHERE {lacks} LIMIT 1")
        }
        Probe::Matches { columns, trims, other, other_columns, .. } => {
            matches(table, columns, *trims, stored(other), other_columns)
        }
        Probe::Largest { measure, columns, .. } => {
            let size = format!("ABS({})", table.number(measure));
            let (columns, order) =
                (table.glimpses(columns.iter()), layer.sorted(&size, &size, true));
            format!("SELECT {columns} {from} ORDER BY {order} LIMIT {LARGEST_ROWS}")
        }
        Probe::NotNumbers { column, .. } => {
            let (column, found) = (&table.column(column), &Term::new("found.v", Type::Text));
            format!(
                "SELECT found.v FROM (SELECT DISTINCT {} AS v {from} WHERE {} AND ({} OR {} LIKE '%.%.%')) \
                 AS found ORDER BY {} DESC, {} LIMIT {MOST_VALUES}",
                layer.as_text(column),
                layer.is_text(column),
                layer.has_any(column, "^0-9."),
                layer.as_text(column),
                layer.has_any(found, "^0-9.,$€£¥￥% -"),
                layer.has_any(found, "0-9"),
            )
        }
        Probe::Containing { column, words, .. } => {
            let column = &table.column(column);
            let tests = words.iter().map(|word| layer.contains(column, TextMatch::Contains, word));
            let tests = joined(tests, " OR ");
            format!("SELECT DISTINCT {} {from} WHERE {tests} LIMIT {MOST_VALUES}", key(column))
        }
        Probe::Sums { column, marks, measures, .. } => {
            let column = &table.column(column);
            let lacks = marks.contains(&Value::Null).then(|| format!(" OR {column} IS NULL"));
            let is_marked = layer.one_of(column, marks) + &lacks.unwrap_or_default();
            let marked = format!("CASE WHEN {is_marked} THEN 1 ELSE 0 END");
            let sum = |(at, it): (usize, &String)| {
                format!("COALESCE(SUM({}), 0.0) AS s{at}", table.number(it))
            };
            let sums = joined(measures.iter().enumerate().map(sum), ", ");
            format!("SELECT COUNT(*), {sums} {from} GROUP BY {marked} ORDER BY {marked}")
        }
    }
}

/// The other table may be large and have no index, so it is read once and never sorted.
fn matches(
    table: Stored,
    columns: &[String],
    trims: bool,
    other: Stored,
    keys: &[String],
) -> String {
    let layer = table.layer;
    let value = |name: &String| match trims {
        true => Term::new(format!("TRIM({})", layer.as_text(&table.column(name))), Type::Text),
        false => layer.key(&table.column(name)),
    };
    let numbered =
        |terms: &[Term]| joined((0..).zip(terms).map(|(at, it)| format!("{it} AS v{at}")), ", ");
    let values: Vec<_> = columns.iter().map(value).collect();
    let sample = format!(
        "FROM (SELECT DISTINCT * FROM (SELECT {} {} WHERE {} LIMIT {ROWS_MATCHED}) AS head) AS sampled",
        numbered(&values),
        table.from(),
        table.each(columns, |it| layer.is_filled(it), " AND "),
    );
    let sampled: Vec<_> =
        (0..).zip(&values).map(|(at, it)| Term::new(format!("sampled.v{at}"), it.kind)).collect();
    let keys: Vec<_> = keys.iter().map(|name| layer.key(&other.column(name))).collect();
    format!(
        "SELECT (SELECT COUNT(*) {sample}) AS tried, (SELECT COUNT(*) FROM (SELECT DISTINCT {} {} WHERE {}) AS held) AS found",
        numbered(&keys),
        other.from(),
        layer.among(&keys, &sampled, &sample, false),
    )
}

fn joined(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}
