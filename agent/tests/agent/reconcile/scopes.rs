//! Which rows a condition is about, and which figures may be held against each other.

use askgraph_agent::{Caller, Status};

use super::{books, check, found};
use crate::artifacts::artifact;
use crate::fixture::{Fixture, rows};

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  invoices:
    key: [invoice_no]
    time: issued
    fields: {invoice_no: {role: id}, region: {}, issued: {role: time}, amount: {role: measure, unit: USD, names: [billed]}}
  payments:
    key: [payment_id]
    time: paid_on
    fields: {payment_id: {role: id}, invoice_no: {role: id}, method: {}, paid_on: {role: time}, amount: {role: measure, unit: $, names: [received]}}
reconciliations:
  underpaid: {rule: SUM(payments.amount) >= SUM(invoices.amount), by: invoices}
  large_payment: {dataset: payments, rule: amount < 250}
roles: {east: {rows: {invoices: \"region = 'East'\"}}}
users: {eve: {role: east}}
";
const JOIN: &str = "joins: [{from: payments.invoice_no, to: invoices.invoice_no}]";
const DATA: &str = "CREATE TABLE invoices (invoice_no, region, issued, amount);
  INSERT INTO invoices VALUES (1, 'East', '2024-01-30', 400), (2, 'East', '2024-02-02', 200), (3, 'West', '2024-02-03', 600);
  CREATE TABLE payments (payment_id, invoice_no, method, paid_on, amount);
  INSERT INTO payments VALUES (1, 1, 'card', '2024-02-01', 400), (2, 2, 'cash', '2024-02-05', 150),
    (3, 3, 'card', '2024-03-01', 300), (4, 3, 'cash', '2024-03-02', 300)";

#[tokio::test]
async fn a_filter_on_one_side_keeps_its_other_rows_out() {
    let fixture = Fixture::new(PROJECT, DATA).await;
    let totals = "reconcile invoice totals with card payment totals by invoice no";
    let cases = [
        (totals, "different 3"),
        ("reconcile invoices with payments excluding cash", "different 3"),
        ("which invoices are missing from card payments", "only_left 2"),
        ("invoices where billed exceeds received", "broken 2"),
        ("invoices where received is greater than billed", ""),
    ];
    check(&fixture, &cases).await;
    let reply = fixture.ask(totals).await;
    assert_eq!(rows(&reply), "3 different 600 300 300");
    assert_eq!(artifact(&fixture, &reply).await.about.operation, "reconciliation");
    let answer = fixture.ask("underpaid invoices for cash").await.answer;
    assert!(answer.contains("with all its rows"), "{answer}");
}

#[tokio::test]
async fn a_period_is_that_of_the_name_beside_it() {
    let cases = [
        ("large payments in February", "large_payment 1"),
        ("large payments for invoices in February", "large_payment 3; large_payment 3"),
        ("large payments for January invoices", "large_payment 1"),
    ];
    check(&Fixture::new(&[PROJECT, JOIN].concat(), DATA).await, &cases).await;
}

#[tokio::test]
async fn an_id_is_said_once() {
    let answer = books("").await.ask("overpaid invoices excluding invoice 3").await.answer;
    assert!(answer.ends_with("is not 3."), "{answer}");
}

#[tokio::test]
async fn two_currencies_are_not_compared() {
    let fixture = Fixture::new(&PROJECT.replace("unit: $", "unit: EUR"), DATA).await;
    for question in ["reconcile invoices with payments", "do billed and received agree by invoice?"]
    {
        let reply = fixture.ask(question).await;
        assert!(
            reply.status == Status::Refused && reply.answer.contains("EUR"),
            "{}",
            reply.answer
        );
    }
}

#[tokio::test]
async fn a_rule_over_rows_that_are_partly_hidden_is_left_out_or_refused_by_name() {
    let fixture = Fixture::new(PROJECT, DATA).await;
    let ask = async |text| fixture.ask_as(Caller::User("eve".into()), None, text).await;
    assert_eq!(
        found(&ask("any discrepancies?").await),
        "large_payment 1; large_payment 3; large_payment 4"
    );
    let reply = ask("underpaid invoices").await;
    assert!(
        reply.status == Status::Refused && reply.answer.contains("“underpaid”"),
        "{}",
        reply.answer
    );
}

#[test]
fn an_export_says_that_the_rules_are_lost() {
    let export = askgraph_exchange::export("books", PROJECT).unwrap();
    let [remark] = &export.left_out[..] else { panic!("one section is left out") };
    assert!(remark.subject == "`reconciliations`" && remark.text.contains("no rules"));
}
