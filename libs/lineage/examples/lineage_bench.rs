//! `lineage_bench SCRIPTS SCHEMA.json DIALECT` follows a folder of scripts once, for
//! `bench/lineage.py`. It prints the seconds from text to lineage, and then the report.

use std::time::Instant;

use askgraph_lineage::{Lineage, Options, Schema, read_scripts};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, schema, dialect] = &arguments[..] else {
        return Err("usage: lineage_bench SCRIPTS SCHEMA.json DIALECT".into());
    };
    let (scripts, unread) = read_scripts(&[folder.into()], Some(dialect.parse()?));
    if let Some(problem) = unread.first() {
        return Err(problem.to_string().into());
    }
    let schema = Schema::from_json(&std::fs::read_to_string(schema)?)?;
    let started = Instant::now();
    let lineage = Lineage::of(&scripts, &Options { schema, ..Options::default() });
    let report = lineage.report();
    println!("{}", started.elapsed().as_secs_f64());
    println!("{}", serde_json::to_string(&report)?);
    Ok(())
}
