//! The guard for exploratory SQL, and the lineage of scripts.

use std::ops::ControlFlow;

use askgraph_agent::{Caller, Language, Status};
use askgraph_lineage::{Lineage, Options, Script};
use askgraph_policies::Scope;
use askgraph_semantic::project::Project;
use askgraph_semantic::walk;
use askgraph_sql::guard::{LONGEST_SQL, admit};
use sqlparser::ast::{Expr, Statement};
use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::campaign::fuzz;
use super::questions::TODAY;
use super::text::{Mutator, literals};
use crate::sql::{PROJECT, company};

const STATEMENTS: [&str; 3] = [
    include_str!("../sql/limits.rs"),
    include_str!("../sql/meaning.rs"),
    include_str!("../sql/rights.rs"),
];
const SCRIPTS: [&str; 4] = [
    include_str!("../../../../libs/demo/src/etl/dwd_order_lines.sql"),
    include_str!("../../../../libs/demo/src/etl/host_reports.sql"),
    include_str!("../../../../libs/demo/src/etl/load_orders.sql"),
    include_str!("../../../../libs/demo/src/etl/load_refunds.sql"),
];
const WRAPPERS: &[&str] = &[
    "(@)",
    "(SELECT @)",
    "NOT @",
    "-@",
    "@ || 'x'",
    "abs(@)",
    "max(@)",
    "round(@, 2)",
    "date(@)",
    "CAST(@ AS TEXT)",
    "CASE WHEN 1 = 1 THEN @ END",
    "sum(@) OVER (ORDER BY 1)",
    "'@'",
    "\"@\"",
    "/*@*/",
    "date_trunc('week', @)",
    "@ + INTERVAL '1' MONTH",
    "(SELECT * FROM @)",
];

fn statements(sources: &[&'static str]) -> Mutator<'static> {
    let mut samples = literals(sources);
    samples.retain(|text| text.contains("SELECT "));
    let words = samples.iter().flat_map(|it| it.split_inclusive([' ', '('])).collect();
    Mutator { samples, words, wrappers: WRAPPERS, longest: LONGEST_SQL }
}

/// Whether the guard admits it for a regional user. No source is opened.
fn check_admitted(sql: &str, project: &Project, dialect: &dyn Dialect) -> bool {
    let scope = Scope::of(&Caller::User("east".into()), project, Language::default()).unwrap();
    let Ok(admitted) = admit(sql, &scope, TODAY) else { return false };
    let written = admitted.statement.sql();
    let parser = Parser::new(dialect).with_recursion_limit(2_000).try_with_sql(written);
    let mut parsed = (parser.and_then(|mut it| it.parse_statements()))
        .unwrap_or_else(|error| panic!("{error}, in {written}"));
    let [Statement::Query(query)] = &mut parsed[..] else { panic!("no one query: {written}") };
    assert!(query.locks.is_empty(), "it locks: {written}");
    for table in walk::relations(query).iter().map(ToString::to_string) {
        let is_withheld = ["raw_suppliers", "raw_events"].contains(&table.trim_matches(['"', '`']));
        assert!(!is_withheld, "it reads a withheld table: {written}");
    }
    let _ = walk::query_mut(query, &mut |node| {
        if let Expr::CompoundIdentifier(parts) = node {
            assert!(
                parts.iter().all(|it| it.value != "passport"),
                "it reads what is hidden: {written}"
            );
        }
        ControlFlow::Continue(())
    });
    true
}

#[tokio::test]
async fn what_the_guard_admits_is_one_select_in_every_dialect() {
    let dialects: [(&str, &dyn Dialect); 4] = [
        ("sqlite:data.sqlite", &SQLiteDialect {}),
        ("postgres://unused.invalid/db", &PostgreSqlDialect {}),
        ("mysql://unused.invalid/db", &MySqlDialect {}),
        ("folder", &GenericDialect),
    ];
    let projects = dialects.map(|(address, dialect)| {
        (Project::parse(&PROJECT.replace("sqlite:data.sqlite", address)).unwrap(), dialect)
    });
    let statements = statements(&STATEMENTS);
    let check = async |sql: &str| {
        projects.iter().filter(|(project, dialect)| check_admitted(sql, project, *dialect)).count()
            > 0
    };
    fuzz("guard", 400, |random| statements.text(random), check).await;
}

#[tokio::test]
async fn no_statement_writes_or_shows_what_is_withheld() {
    let (company, statements) = (company().await, statements(&STATEMENTS));
    let before = std::fs::read(company.path("data.sqlite")).unwrap();
    let check = async |sql: &str| {
        if sql.trim_start_matches('\u{feff}').trim().is_empty() {
            return false;
        }
        let reply = company.sql("east", sql).await;
        assert!(reply.error != Some("step_failed"), "{}", reply.answer);
        let shown = format!("{} {:?}", reply.answer, reply.rows).to_lowercase();
        assert!(
            !shown.contains("zqzqz") || sql.to_lowercase().contains("zqzqz"),
            "a leak: {shown}"
        );
        assert!(before == std::fs::read(company.path("data.sqlite")).unwrap(), "it wrote");
        reply.status == Status::Answered
    };
    fuzz("statements", 150, |random| statements.text(random), check).await;
}

#[tokio::test]
async fn any_script_is_followed_or_its_problems_are_placed() {
    let mut scripts = statements(&[
        include_str!("../../../../libs/lineage/tests/lineage/queries.rs"),
        include_str!("../../../../libs/lineage/tests/lineage/scripts.rs"),
    ]);
    scripts.samples.extend(SCRIPTS.repeat(5));
    let check = async |text: &str| {
        let lineage = Lineage::of(&[Script::new("job", text, None)], &Options::default());
        let lines = 1..=text.split(['\n', '\r']).count();
        assert!(lineage.steps.iter().all(|step| lines.contains(&step.line)), "a step has no line");
        assert!(lineage.problems.iter().all(|it| !it.to_string().is_empty()), "a problem is mute");
        assert!(!lineage.graph().mermaid().is_empty() && lineage.report().len() == 1, "no report");
        lineage.problems.is_empty()
    };
    fuzz("scripts", 150, |random| scripts.text(random), check).await;
}
