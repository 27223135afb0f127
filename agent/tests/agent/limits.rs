use askgraph_agent::{ErrorKind, Fault, ProjectChoice, Question, Status};

use crate::fixture::{Fixture, rows};

/// Items `item 00001` and up. Each weighs its number, and has a share of 0.3 from two rows.
async fn items(count: usize, limits: &str) -> Fixture {
    let project = format!(
        "sources: {{db: 'sqlite:data.sqlite'}}
limits: {limits}
datasets:
  parts: {{fields: {{item: , size: {{role: measure}}, fraction: {{role: measure}}}}}}
  endless:
    sql: WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n
    fields: {{i: {{role: measure}}}}
metrics:
  weight: {{expr: SUM(parts.size)}}
  half_weight: {{expr: weight / 2}}
  portion: {{expr: SUM(parts.fraction)}}
  forever: {{expr: SUM(endless.i)}}"
    );
    // 0.1 + 0.2 is a little more than 0.3, so the source puts every item before the first.
    let sql = format!(
        "CREATE TABLE parts AS
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
         SELECT printf('item %05d', i) AS item, i AS size, iif(i = 1, 0.3, 0.1) AS fraction FROM n
         UNION ALL SELECT printf('item %05d', i), 0, iif(i = 1, 0.0, 0.2) FROM n"
    );
    Fixture::new(&project, &sql).await
}

#[tokio::test]
async fn the_row_limit_cuts_the_final_table_only() {
    let items = items(500, "{rows: 2}").await;
    for (question, expected) in [
        ("weight by item", "item 00500 500; item 00499 499"),
        ("half weight by item", "item 00500 250; item 00499 249.5"),
    ] {
        let reply = items.ask(question).await;
        assert_eq!((&*rows(&reply), reply.truncated), (expected, true));
        assert!(reply.answer.ends_with("Only the first 2 rows are given."));
    }
    assert!(!items.ask("top 2 items by weight").await.truncated);
}

#[tokio::test]
async fn nothing_is_computed_from_cut_off_groups() {
    let items = items(500, "{rows: 10, groups: 400}").await;
    let reply = items.ask("top 2 items by half weight").await;
    assert_eq!((reply.status, &*reply.issues[0].gate.to_string()), (Status::Refused, "SQL-005"));
    items.check(&[("top 1 item by weight", "item 00500 500")]).await;
}

#[tokio::test]
async fn a_tie_is_broken_by_label_despite_rounding_noise() {
    let items = items(500, "{}").await;
    let reply = items.ask("top 2 items by portion").await;
    assert_eq!(rows(&reply), "item 00001 0.3; item 00002 0.3");
    assert!(items.steps(&reply).await.contains("reflect plan"));
}

#[tokio::test]
async fn a_query_that_runs_too_long_is_stopped() {
    let items = items(1, "{timeout_seconds: 0.2}").await;
    let reply = items.ask("forever").await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Timeout)));
}

#[tokio::test]
async fn an_empty_or_huge_question_never_becomes_a_run() {
    let shop = Fixture::shop().await;
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    for (text, kind) in
        [(" \n".to_owned(), ErrorKind::BadRequest), ("字".repeat(2_001), ErrorKind::TooLarge)]
    {
        let asked = shop.agent.ask(&project, Question { text, ..Question::default() }, false).await;
        assert_eq!(asked.err().unwrap().kind(), kind);
    }
    assert!(shop.agent.runs(&Default::default(), Default::default()).await.unwrap().is_empty());
    assert_eq!(shop.ask(&"web 字 ".repeat(330)).await.status, Status::Refused);
}
