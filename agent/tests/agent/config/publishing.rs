use askgraph_agent::config::{Definition, FieldSync, Publication, Section, TableChoice};
use askgraph_agent::{Caller, ProjectChoice, Question};
use jiff::civil::date;
use serde_json::json;

use super::{SAVE, tree};
use crate::fixture::{Fixture, rows};

const MORE: &str = "CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id), refunded REAL);
    INSERT INTO refunds VALUES (1, 1, 4), (2, 2, 6), (3, 1, 1);";

async fn answer(shop: &Fixture, project: &ProjectChoice, text: &str) -> String {
    let question = Question { text: text.into(), ..Question::default() };
    rows(&shop.agent.ask(project, question, false).await.unwrap().reply().await)
}

#[tokio::test]
async fn a_new_table_is_joined_to_those_that_are_published() {
    let shop = Fixture::shop().await;
    shop.execute(MORE).await;
    let drafted = shop.configure().await.draft("shop", &TableChoice::default()).await.unwrap();
    assert_eq!(
        json!(drafted.definitions.at("joins")),
        json!([{"from": "refunds.order_id", "to": "orders.id"}])
    );
    let publication =
        Publication { definitions: Some(drafted.definitions), ..Publication::default() };
    shop.configure().await.publish("shop", publication, SAVE).await.unwrap();
    assert_eq!(rows(&shop.ask("total refunded by channel").await), "store 6; web 5");
    // A row rule reaches it like any other.
    assert_eq!(rows(&shop.ask_as(super::user("coast"), None, "total refunded").await), "11");
    let error =
        shop.configure().await.remove(Section::Datasets, "orders", true, SAVE).await.unwrap_err();
    assert!(error.to_string().contains("would no longer restrict it"), "{error}");
    shop.configure().await.remove(Section::Datasets, "refunds", true, SAVE).await.unwrap();
    assert_eq!(shop.file_text(), super::SHOP);
}

#[tokio::test]
async fn fields_follow_the_columns() {
    let shop = Fixture::shop().await;
    shop.execute("ALTER TABLE products ADD COLUMN brand TEXT DEFAULT 'Own'; ALTER TABLE products DROP COLUMN minutes").await;
    let saved =
        shop.configure().await.sync_fields("products", &FieldSync::default(), SAVE).await.unwrap();
    assert!(
        saved.notes[0].contains("`brand` is added")
            && saved.notes[1].contains("`minutes` no longer works"),
        "{saved:?}"
    );
    assert_eq!(rows(&shop.ask("sales by brand").await), "Own 143");
    let sync = FieldSync { remove_missing: true, ..FieldSync::default() };
    shop.configure().await.sync_fields("products", &sync, SAVE).await.unwrap();
    assert!(!shop.file_text().contains("minutes"));
}

#[tokio::test]
async fn the_demo_makes_way_for_a_source_that_outlasts_a_restart_and_the_day() {
    let shop = Fixture::shop().await;
    let [demo, next_day] = [15, 16].map(|day| ProjectChoice::Demo(Some(date(2024, 3, day))));
    let project = shop.agent.configure(&demo, &Caller::Owner).await.unwrap();
    let original = project.version();
    let definition = tree(json!({"address": shop.path("data.sqlite")}));
    project
        .add(Section::Sources, Definition { id: "mine".into(), definition }, SAVE)
        .await
        .unwrap();
    let project = shop.agent.configure(&demo, &Caller::Owner).await.unwrap();
    let beside = project
        .draft("mine", &TableChoice { tables: Some(vec!["orders".into()]), keep_demo: true })
        .await;
    assert!(beside.unwrap().definitions.at("datasets").keys().eq(["orders_2"]));
    project.publish("mine", Publication::default(), SAVE).await.unwrap();

    let shop = shop.restarted().await;
    assert_eq!(answer(&shop, &next_day, "how many orders").await, "6");
    let project = shop.agent.configure(&next_day, &Caller::Owner).await.unwrap();
    assert_eq!((project.status().has_the_demo, project.status().sources), (false, 1));
    project.roll_back(&original, SAVE).await.unwrap();
    assert!(answer(&shop, &next_day, "how many orders").await.parse::<u32>().unwrap() > 1_000);
}

#[tokio::test]
async fn a_source_takes_its_scripts_along() {
    let shop = Fixture::shop().await;
    let text = "sources: {old: 'sqlite:data.sqlite', new: 'sqlite:data.sqlite'}
etl: {scripts: load.sql, source: old}
datasets:
  lines: {source: old, table: lines, fields: {id: {}}}
  parcels: {source: new, table: orders, fields: {id: {}}}
";
    std::fs::write(shop.path("load.sql"), "").unwrap();
    std::fs::write(shop.path("askgraph.yaml"), text).unwrap();
    shop.configure().await.remove(Section::Sources, "old", true, SAVE).await.unwrap();
    assert!(!shop.file_text().contains("etl"));
    assert_eq!(answer(&shop, &shop.its_file(), "how many parcels").await, "6");
}

#[tokio::test]
async fn a_draft_keeps_its_changes() {
    let shop = Fixture::shop().await;
    let data = ProjectChoice::Data(shop.path("data.sqlite").to_string_lossy().into());
    let new =
        Definition { id: "peak".into(), definition: tree(json!({"expr": "MAX(lines.amount)"})) };
    shop.agent
        .configure(&data, &Caller::Owner)
        .await
        .unwrap()
        .add(Section::Metrics, new, SAVE)
        .await
        .unwrap();
    shop.execute("UPDATE lines SET amount = 50 WHERE id = 1").await;
    let shop = shop.restarted().await;
    assert_eq!(answer(&shop, &data, "peak").await, "50");
}
