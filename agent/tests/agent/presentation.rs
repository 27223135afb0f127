//! What comes with the rows: explanations, definitions, marks, charts and warnings.

use askgraph_agent::{Caller, ProjectChoice, Question, Reply, Status};
use serde_json::json;

use crate::fixture::Fixture;

fn part(reply: &Reply, key: &str) -> serde_json::Value {
    serde_json::to_value(reply).unwrap()[key].take()
}

#[tokio::test]
async fn explaining_gives_the_sql_that_asking_runs() {
    let shop = Fixture::shop().await;
    let text = "top 2 products by sales in 2023";
    let question = Question {
        text: text.into(),
        session: None,
        today: None,
        caller: Caller::Owner,
        agent: None,
        explain_only: true,
        ..Question::default()
    };
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    let explained = shop.agent.ask(&project, question, false).await.unwrap().reply().await;
    assert_eq!((explained.status, explained.rows.len()), (Status::Explained, 0));
    assert_eq!(part(&explained, "contract")["ranking"]["limit"], 2);
    assert!(!shop.steps(&explained).await.contains("execute"));
    assert_eq!(explained.sql[0], shop.ask(text).await.sql[0]);
}

#[tokio::test]
async fn the_project_describes_itself() {
    let shop = Fixture::shop().await;
    let text = |reply: Reply| format!("{} {:?}", reply.answer, reply.rows);
    assert!(text(shop.ask("how is basket defined?").await).contains("sales / order_count"));
    assert!(text(shop.ask("客单价是怎么算的").await).contains("sales / order_count"));
    let all = text(shop.ask("what can I ask?").await);
    assert!(all.contains("paid rate") && all.contains("customer"), "{all}");
}

#[tokio::test]
async fn each_binding_says_what_vouches_for_it() {
    let reply = Fixture::shop().await.ask("online sales by category in 2024").await;
    let marks: Vec<_> =
        part(&reply, "read_as").as_array().unwrap().iter().map(|it| it["source"].clone()).collect();
    assert_eq!(marks, ["alias", "definition", "exact", "grammar"]);
}

#[tokio::test]
async fn the_chart_suits_the_table_and_shows_missing_periods_as_gaps() {
    let shop = Fixture::shop().await;
    for (question, kind) in [
        ("sales", "kpi"),
        ("sales by category", "bar"),
        ("share of sales by category", "pie"),
        ("list products", "table"),
    ] {
        assert_eq!(part(&shop.ask(question).await, "chart")["kind"], kind, "{question}");
    }
    let chart = part(&shop.ask("sales by quarter").await, "chart");
    assert_eq!(
        (&chart["kind"], &chart["gaps"]),
        (&json!("line"), &json!(["2023-Q2", "2023-Q3", "2023-Q4"]))
    );
}

#[tokio::test]
async fn a_rate_outside_its_range_is_answered_with_a_warning() {
    let shop = Fixture::shop().await;
    assert!(shop.ask("attainment").await.warnings.is_empty());
    let reply = shop.ask("attainment by region").await;
    assert!(
        reply.warnings[0].starts_with("106.00% is an unusual attainment"),
        "{:?}",
        reply.warnings
    );
}

#[tokio::test]
async fn a_grouped_share_is_stated_in_the_sentence() {
    let reply = Fixture::shop().await.ask("share of sales by category").await;
    assert!(reply.answer.contains("Highest sales share: Drinks (44.06%)"), "{}", reply.answer);
}

#[tokio::test]
async fn a_balance_is_taken_on_the_last_day_of_each_period() {
    let project = "
sources: {db: 'sqlite:data.sqlite'}
datasets:
  levels: {time: day, fields: {day: {role: time}, shelf: , held: {role: measure}}}
metrics:
  stock: {expr: SUM(levels.held), balance: true}
";
    let data = "CREATE TABLE levels (day, shelf, held);
        INSERT INTO levels VALUES ('2024-01-30', 'top', 9), ('2024-01-31', 'top', 5), ('2024-01-31', 'low', 2),
                                  ('2024-02-10', 'top', 4)";
    let cases = [
        ("stock", "4"),
        ("stock in January", "7"),
        ("stock by month", "2024-01 7; 2024-02 4"),
        ("stock as of January 30", "9"),
    ];
    Fixture::new(project, data).await.check(&cases).await;
}

#[tokio::test]
async fn the_spans_add_up_to_the_question_and_point_into_the_ledger() {
    let reply = Fixture::shop().await.ask("What were  sales by region, in 2023?").await;
    let texts = reply.spans.iter().map(|span| &*span.text);
    assert_eq!(texts.collect::<String>(), "What were  sales by region, in 2023?");
    let bound = (reply.spans.iter())
        .filter_map(|span| Some((&*span.text, &*reply.read_as[span.read_as?].kind)));
    assert_eq!(
        bound.collect::<Vec<_>>(),
        [("sales", "metric"), ("by region", "group"), ("2023", "period")]
    );
}
