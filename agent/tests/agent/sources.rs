use askgraph_agent::{Fault, Status};

use crate::fixture::{Fixture, rows};

#[tokio::test]
async fn a_missing_database_fails_clearly_is_not_created_and_may_come_back() {
    let shop = Fixture::shop().await;
    std::fs::rename(shop.path("data.sqlite"), shop.path("away")).unwrap();
    let reply = shop.ask("sales").await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Unreadable)));
    assert!(reply.answer.contains("data.sqlite cannot be opened"), "{}", reply.answer);
    assert!(!shop.path("data.sqlite").exists());
    std::fs::rename(shop.path("away"), shop.path("data.sqlite")).unwrap();
    assert_eq!(rows(&shop.ask("sales").await), "143");
}

#[tokio::test]
async fn a_file_that_is_no_database_fails_clearly() {
    let shop = Fixture::shop().await;
    std::fs::write(shop.path("data.sqlite"), "a,b\n1,2\n".repeat(100)).unwrap();
    assert!(shop.ask("sales").await.answer.contains("file is not a database"));
}

#[tokio::test]
async fn a_locked_database_is_tried_twice_and_then_named() {
    let project = format!("limits: {{timeout_seconds: 0.2}}\n{}", include_str!("shop.yaml"));
    let shop = Fixture::new(&project, include_str!("shop.sql")).await;
    let mut writer = shop.connect().await;
    sqlx::raw_sql("BEGIN EXCLUSIVE").execute(&mut writer).await.unwrap();
    let reply = shop.ask("sales").await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Locked)));
    let steps = shop.steps(&reply).await;
    assert!(steps.matches("execute reflect").count() == 2 && steps.ends_with("reflect respond"));
    assert_eq!(shop.ask("web sales").await.fault, Some(Fault::Locked));
    sqlx::raw_sql("ROLLBACK").execute(&mut writer).await.unwrap();
    assert_eq!(rows(&shop.ask("web sales").await), "70");
}

#[tokio::test]
async fn a_column_that_does_not_exist_is_an_error_and_not_text() {
    let shop = Fixture::shop().await;
    shop.execute("ALTER TABLE orders RENAME channel TO medium").await;
    let reply = shop.ask("sales by channel").await;
    assert_eq!(reply.fault, Some(Fault::Statement));
    assert!(reply.answer.contains("no such column: orders.channel"), "{}", reply.answer);
}

#[tokio::test]
async fn remembered_values_are_forgotten_when_the_data_changes() {
    let shop = Fixture::shop().await;
    let file = std::fs::File::options().write(true).open(shop.path("data.sqlite")).unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(shop.ask("kiosk sales").await.status, Status::Refused);
    shop.execute("UPDATE orders SET channel = 'kiosk' WHERE id = 4").await;
    assert_eq!(rows(&shop.ask("kiosk sales").await), "45");
}

#[tokio::test]
async fn odd_names_and_numbers_stored_as_text_are_read_as_meant() {
    let project = r#"
sources: {db: "sqlite:data.sqlite"}
datasets:
  entries:
    table: 'the "ledger"; --'
    fields:
      kind: {column: select}
      cost: {column: 金额(元), role: measure}
      half: {expr: '"金额(元)" / 2', role: measure}
"#;
    let sql = r#"CREATE TABLE "the ""ledger""; --" ("select" TEXT, "金额(元)" TEXT);
        INSERT INTO "the ""ledger""; --" VALUES ('it''s', '9'), ('x'' OR ''1', '100'), ('x'' OR ''1', '')"#;
    let cases = [
        ("total cost for it's", "9"),
        ("total cost for x' OR '1", "100"),
        ("highest cost", "100"),
        ("average cost", "54.5"),
        ("how many entries with a cost above 20", "1"),
        ("total half for it's", "4.5"),
    ];
    Fixture::new(project, sql).await.check(&cases).await;
}
