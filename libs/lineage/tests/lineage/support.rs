use askgraph_lineage::{Dialect, Kind, Lineage, Options, Schema, Script};

const SCHEMA: &str = r#"{
    "orders": {"id": "INT", "customer_id": "INT", "amount": "NUMERIC", "status": "TEXT", "tags": "TEXT"},
    "customers": ["customer_id", "name", "region", "parent_id"],
    "refunds": ["order_id", "amount"]
}"#;

pub fn follow(dialect: Option<Dialect>, files: &[(&str, &str)]) -> Lineage {
    let scripts: Vec<_> =
        files.iter().map(|(name, text)| Script::new(*name, *text, dialect)).collect();
    Lineage::of(
        &scripts,
        &Options { schema: Schema::from_json(SCHEMA).unwrap(), ..Options::default() },
    )
}

/// A line for each column and each problem. `~` marks a computed source, `^` an aggregated one,
/// and `?` a column that may have more.
pub fn lines(lineage: &Lineage) -> Vec<String> {
    let columns = lineage.steps.iter().flat_map(|step| {
        step.columns.iter().map(|column| {
            let sources = column.sources.iter().map(|source| match source.kind {
                Kind::Direct => format!(" {}", source.from),
                Kind::Computed => format!(" ~{}", source.from),
                _ => format!(" ^{}", source.from),
            });
            let doubt = if column.complete { "" } else { " ?" };
            format!("{}.{}:{}{doubt}", step.target, column.name, sources.collect::<String>())
        })
    });
    columns.chain(lineage.problems.iter().map(ToString::to_string)).collect()
}

#[track_caller]
pub fn check(dialect: Dialect, sql: &str, expected: &[&str]) {
    assert_eq!(lines(&follow(Some(dialect), &[("q", sql)])), expected, "{sql}");
}
