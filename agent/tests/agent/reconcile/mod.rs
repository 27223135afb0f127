//! Reconciliation by question. Today is 2024-03-15.

mod demo;
mod engines;
mod questions;
mod rights;
mod scopes;

use askgraph_agent::{Reply, Status};

use crate::fixture::Fixture;

/// Invoices in one database, and a bank's statement in another, with no join between them.
async fn books(more: &str) -> Fixture {
    let fixture =
        Fixture::new(&[include_str!("books.yaml"), more].concat(), include_str!("books.sql")).await;
    let attach = format!("ATTACH '{}' AS bank;", fixture.path("bank.sqlite").display());
    fixture
        .execute(&(attach + "CREATE TABLE bank.statement AS SELECT * FROM lines; DROP TABLE lines"))
        .await;
    fixture
}

/// `code key; code key`, or why there is no answer.
fn found(reply: &Reply) -> String {
    let Some(reconciliation) =
        reply.reconciliation.as_ref().filter(|_| reply.status == Status::Answered)
    else {
        return format!("{:?}: {}", reply.status, reply.answer);
    };
    let rows = reconciliation
        .kinds
        .iter()
        .zip(&reply.rows)
        .map(|(kind, row)| format!("{kind} {}", row[0]));
    rows.collect::<Vec<_>>().join("; ")
}

async fn check(fixture: &Fixture, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (question, expected) in cases {
        let found = found(&fixture.ask(question).await);
        faults.extend(
            (found != *expected)
                .then(|| format!("{question}\n  expected {expected}\n  found    {found}")),
        );
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
