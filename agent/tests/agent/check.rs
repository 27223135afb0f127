use askgraph_agent::ProjectChoice;

use crate::fixture::Fixture;

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  stores: {key: [id], fields: {id: {role: id}, town: {values: {Oslo: [capital]}}}}
  visits: {key: [id], fields: {id: {role: id}, store_id: {role: id}, day: {role: time}, spend: {role: measure}}}
joins: [{from: visits.store_id, to: stores.id}]
metrics:
  takings: {expr: SUM(visits.spend), factors: [tickets, basket]}
  tickets: {expr: COUNT(DISTINCT visits.id)}
  basket: {expr: AVG(visits.spend)}
filters: {large: {where: visits.spend > 5}}
roles: {local: {rows: {stores: 'town = :town'}}}
users: {clerk: {role: local, attributes: {town: Oslo}}}";
const DATA: &str = "CREATE TABLE stores (id, town); INSERT INTO stores VALUES (1, 'Oslo');
    CREATE TABLE visits (id, store_id, day, spend);
    INSERT INTO visits VALUES (1, 1, 20240305, 5), (2, NULL, 20240306, '7.5');";

async fn findings(project: &str, sql: &str) -> String {
    let shop = Fixture::new(project, &format!("{DATA} {sql}")).await;
    let report = shop.agent.check(&ProjectChoice::File(shop.path("askgraph.yaml"))).await.unwrap();
    let lines = report
        .findings
        .iter()
        .map(|it| format!("{:?} {}: {}\n", it.severity, it.subject, it.message));
    let text: String = lines.collect();
    assert_eq!(report.ok, !text.contains("Error "), "{text}");
    text
}

#[tokio::test]
async fn a_sound_project_has_no_findings() {
    assert_eq!(findings(PROJECT, "").await, "");
}

#[tokio::test]
async fn faults_in_the_data_are_shown_with_a_value() {
    for (sql, expected) in [
        ("DROP TABLE stores", "Error stores: It does not run: no such table: stores."),
        ("ALTER TABLE visits DROP COLUMN day", "Error visits.day: It does not run: no such column"),
        (
            "UPDATE visits SET id = 4",
            "Error visits: The key is not unique: 2 rows have visits.id = 4.",
        ),
        ("UPDATE visits SET id = NULL", "2 rows have visits.id = NULL"),
        (
            "INSERT INTO stores VALUES (1, 'Kiel')",
            "Error visits.store_id → stores.id: The join is not many-to-one",
        ),
        (
            "UPDATE visits SET store_id = 9",
            "Error visits.store_id → stores.id: No row finds a match",
        ),
        ("UPDATE visits SET store_id = id", "Warning visits.store_id → stores.id: 1 of 2 rows"),
        (
            "UPDATE visits SET day = 'soon' WHERE id = 2",
            "Error visits.day: `visits.day` holds “soon”",
        ),
        ("UPDATE visits SET spend = '1,200'", "Error visits.spend: It holds “1,200”"),
        (
            "UPDATE visits SET spend = NULL WHERE id = 2",
            "Error takings: Over all the data it is 5, but",
        ),
        ("UPDATE stores SET town = 'OSLO'", "Warning stores.town: No row holds “Oslo”"),
    ] {
        let found = findings(PROJECT, sql).await;
        assert!(found.contains(expected), "{sql}: {found}");
    }
}

#[tokio::test]
async fn every_expression_is_tried() {
    for (right, wrong, expected) in [
        ("day: {role: time}", "day: {role: time, expr: nope(day)}", "Error visits.day"),
        ("stores: {key", "stores: {where: nope(town), key", "Error stores: "),
        ("AVG(visits.spend)", "AVG(nope(visits.spend))", "Error basket"),
        ("visits.spend > 5", "nope(visits.spend)", "Error large"),
        ("town = :town", "nope(town) = :town", "Error clerk"),
    ] {
        let found = findings(&PROJECT.replace(right, wrong), "").await;
        assert!(found.contains(expected) && found.contains("no such function"), "{wrong}: {found}");
    }
}

#[tokio::test]
async fn a_condition_that_no_row_meets_is_a_warning() {
    let with = |town: &str| {
        let condition = format!("where: \"stores.town = '{town}'\"");
        (PROJECT.replace("filters: {", &format!("filters: {{near: {{{condition}}}, ")))
            .replace("metrics:", &format!("metrics:\n  local: {{expr: takings, {condition}}}"))
    };
    assert_eq!(findings(&with("Oslo"), "").await, "");
    let found = findings(&with("oslo"), "").await;
    assert!(found.contains("Warning local: With its") && found.contains("Warning near"), "{found}");
}
