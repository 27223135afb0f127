//! Everything that a role withholds holds the word "zq", which must then appear nowhere.

use askgraph_agent::{Caller, Reply, Status};
use serde_json::{Value, json};

use crate::fixture::{Fixture, rows};

const PROJECT: &str = r#"
sources: {db: 'sqlite:data.sqlite'}
datasets:
  clients:
    key: id
    label: name
    fields:
      id: {role: id}
      sponsor_id: {role: id}
      name:
      area:
      email:
      provider: {expr: "substr(email, instr(email, '@') + 1)"}
      passport:
      clearance: {expr: "level + 0", role: measure}
  sponsors: {table: CLIENTS, key: id, label: name, fields: {id: {role: id}, name: , papers: {column: Passport}}}
  orders:
    key: id
    time: day
    fields:
      {id: {role: id}, client_id: {role: id}, item_id: {role: id}, day: {role: time},
       amount: {role: measure}, cost: {role: measure}, weight: {role: measure}, channel: }
  items: {key: id, label: name, fields: {id: {role: id}, name: }}
  suppliers: {key: id, label: name, fields: {id: {role: id}, name: }}
  summary:
    sql: SELECT channel AS outlet, SUM(amount) AS takings FROM orders GROUP BY 1
    fields: {outlet: , takings: {role: measure}}
  dossiers:
    sql: SELECT id, upper(passport) AS code, area AS zone FROM clients
    fields: {id: {role: id}, code: , zone: }
joins:
  - {from: orders.client_id, to: clients.id}
  - {from: orders.item_id, to: items.id}
  - {from: clients.sponsor_id, to: sponsors.id}
metrics:
  sales: {expr: SUM(orders.amount), names: [income]}
  margin: {expr: sales - SUM(orders.cost), names: [income]}
  tonnage: {expr: SUM(orders.weight)}
  order_count: {expr: COUNT(orders.id)}
  basket: {expr: sales / order_count}
filters:
  lossmaking: {where: "orders.cost > orders.amount"}
roles:
  regional:
    datasets: [clients, sponsors, orders, items, summary]
    rows: {clients: "area = :area"}
    columns: {clients.email: mask, clients.passport: hide, orders.cost: hide}
  analyst: {metrics: [sales, basket]}
  anonymous: {columns: {clients.name: mask, clients.passport: hide, orders.day: hide}}
  cleared: {rows: {clients: "clearance <= :level"}}
  exact: {rows: {clients: "clearance = :level"}}
users:
  east: {role: regional, attributes: {area: East}}
  quoted: {role: regional, attributes: {area: "x' OR '1'='1"}}
  unplaced: {role: regional}
  analyst: {role: analyst}
  anonymous: {role: anonymous}
  cleared: {role: cleared, attributes: {level: 2}}
  exact: {role: exact, attributes: {level: 2}}
"#;

const DATA: &str = "
CREATE TABLE clients (id INTEGER, sponsor_id INTEGER, name TEXT, area TEXT, email TEXT, passport TEXT, level INTEGER);
INSERT INTO clients VALUES
  (1, 3, 'Alder', 'East', 'zqa@zqmail.example', 'zqpass1', 1),
  (2, NULL, 'Birch', 'East', NULL, 'zqpass2', 2),
  (3, NULL, 'Cedar', 'West', 'zqc@zqmail.example', 'zqpass3', 3),
  (4, 5, 'Zqdune', 'West', 'zqd@zqmail.example', 'zqpass4', 10),
  (5, NULL, 'Zqelm', 'Zqnorth', NULL, NULL, 10);
CREATE TABLE items (id INTEGER, name TEXT);
INSERT INTO items VALUES (1, 'Kettle'), (2, 'Ladle');
CREATE TABLE suppliers (id INTEGER, name TEXT);
INSERT INTO suppliers VALUES (1, 'Zqworks');
CREATE TABLE orders (id INTEGER, client_id INTEGER, item_id INTEGER, day TEXT, amount INTEGER, cost INTEGER, weight INTEGER, channel TEXT);
INSERT INTO orders VALUES
  (1, 1, 1, '2024-01-05', 10, 77001, 1, 'web'), (2, 2, 1, '2024-02-05', 20, 77002, 2, 'kiosk'),
  (3, 3, 2, '2024-02-06', 400, 77003, 3, 'zqpost'), (4, 4, 1, '2024-03-09', 800, 77004, 4, 'web'),
  (5, NULL, 2, '2024-02-07', 1600, 77005, 5, 'web'), (6, 9, 2, '2024-02-08', 3200, 77006, 6, 'web');
";

async fn ask(place: &Fixture, user: &str, question: &str) -> Reply {
    place.ask_as(Caller::User(user.into()), Some(user), question).await
}

async fn check(place: &Fixture, user: &str, cases: &[(&str, &str)]) {
    for (question, expected) in cases {
        assert_eq!(rows(&ask(place, user, question).await), *expected, "{question}");
    }
}

async fn check_forbidden(place: &Fixture, user: &str, questions: &[&str]) {
    for question in questions {
        let reply = ask(place, user, question).await;
        let gates: Vec<_> = reply.issues.iter().map(|issue| issue.gate.to_string()).collect();
        assert_eq!(reply.status, Status::Refused, "{question}: {}", reply.answer);
        assert_eq!(gates[0], "PERMISSION-001", "{question}: {}", reply.answer);
    }
}

const EAST: [(&str, &str); 8] = [
    ("sales", "30"),
    ("sales by area", "East 30"),
    ("and in February?", "East 20"),
    ("sales by item", "Kettle 30"),
    ("how many clients", "2"),
    ("how many items by channel", "kiosk 1; web 1; NULL 1"),
    ("sales by sponsor", "NULL 20; Cedar 10"),
    ("how many sponsors", "3"),
];

const FORBIDDEN_IN_EAST: [&str; 12] = [
    "margin",
    "total cost",
    "sales by passport",
    "sales by papers",
    "sales by email",
    "sales by provider",
    "how many clients with no email",
    "sales where email contains \"mail\"",
    "lossmaking sales",
    "how many suppliers",
    "total takings",
    "how is margin defined?",
];

#[tokio::test]
async fn a_user_sees_a_database_of_only_their_rows() {
    let place = Fixture::new(PROJECT, DATA).await;
    // The owner goes first, so that whatever is remembered holds every row.
    assert_eq!(rows(&place.ask("sales in West in 2024").await), "1200");
    check(&place, "east", &EAST).await;
    let reply = ask(&place, "east", "sales in 2024").await;
    assert!(reply.answer.contains("restricted") && reply.answer.contains("2024-02-05"));
    let replay = place.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
    assert!(!ask(&place, "east", "how many items").await.answer.contains("restricted"));
    for question in ["sales in West", "sales in Westt"] {
        let reply = ask(&place, "east", question).await;
        assert_eq!(reply.issues[0].gate.to_string(), "SEMANTIC-001");
        assert!(reply.options.iter().all(|option| !option.label.contains("West")));
    }
}

#[tokio::test]
async fn an_attribute_is_one_value_and_must_be_there() {
    let place = Fixture::new(PROJECT, DATA).await;
    check(&place, "quoted", &[("how many clients", "0")]).await;
    check(&place, "cleared", &[("sales", "30")]).await;
    check(&place, "exact", &[("sales", "20")]).await;
    check_forbidden(&place, "unplaced", &["sales", "how many items", "what can I ask?"]).await;
}

#[tokio::test]
async fn column_rules_pass_on_to_whatever_is_computed_from_the_column() {
    let place = Fixture::new(PROJECT, DATA).await;
    check_forbidden(&place, "east", &FORBIDDEN_IN_EAST).await;
    check_forbidden(&place, "anonymous", &["how many dossiers by code", "sales in 2024"]).await;
    check(&place, "anonymous", &[("how many dossiers in zone West", "2")]).await;
    let reply = ask(&place, "anonymous", "top 3 clients by sales").await;
    assert_eq!(rows(&reply), "NULL NULL 4800; *** 4 800; *** 3 400");
    assert!(reply.answer.contains("masked"));
}

#[tokio::test]
async fn a_list_of_metrics_cannot_be_got_around() {
    let place = Fixture::new(PROJECT, DATA).await;
    check(&place, "analyst", &[("basket", "1005"), ("how many clients", "5")]).await;
    let rebuilt = ["tonnage", "order count", "total weight", "average weight", "how many orders"];
    check_forbidden(&place, "analyst", &rebuilt).await;
}

#[tokio::test]
async fn nothing_withheld_is_named() {
    let place = Fixture::new(PROJECT, DATA).await;
    for question in ["what can I ask?", "income", "margn", "sales by pasport", "how much?"] {
        let mut reply = ask(&place, "east", question).await;
        reply.issues.clear();
        let said = serde_json::to_string(&reply).unwrap();
        for name in ["margin", "cost", "passport", "papers", "supplier", "lossmaking", "takings"] {
            assert!(!said.contains(name), "{question}: {said}");
        }
    }
    let asked = ask(&place, "east", "income").await;
    assert_eq!(rows(&place.pick(&asked, "1").await), "30");
}

#[tokio::test]
async fn a_follow_up_has_todays_rights() {
    let place = Fixture::new(PROJECT, DATA).await;
    check(&place, "east", &[("sales by channel", "kiosk 20; web 10")]).await;
    let stricter = PROJECT.replace("clients.email: mask", "orders.channel: hide");
    std::fs::write(place.path("askgraph.yaml"), stricter).unwrap();
    let reply = ask(&place.restarted().await, "east", "and in February?").await;
    assert_eq!(reply.status, Status::Refused);
}

#[tokio::test]
async fn no_withheld_value_reaches_the_home_folder() {
    let place = Fixture::new(PROJECT, DATA).await;
    place.settle();
    let lookups =
        ["sales for Alder", "sales for client Dune", "sales in area Norht", "sales for pass1"];
    for question in EAST.map(|(it, _)| it).into_iter().chain(FORBIDDEN_IN_EAST).chain(lookups) {
        let reply = ask(&place, "east", question).await;
        assert!(!serde_json::to_string(&reply).unwrap().to_lowercase().contains("zq"));
    }
    place.agent.close().await;
    assert!(place.holds("home", "kettle"), "the scan must be able to see what is stored");
    for secret in ["zqmail", "zqpass", "zqdune", "zqelm", "zqnorth", "zqpost", "zqworks"] {
        assert!(!place.holds("home", secret), "{secret}");
    }
}

#[tokio::test]
async fn lists_shares_and_absence_stay_within_the_role() {
    let place = Fixture::new(PROJECT, DATA).await;
    let cases = [
        ("list client names and emails", "Alder ***; Birch ***"),
        ("sales by channel with share of total", "kiosk 20 0.6667; web 10 0.3333"),
        ("items with no orders", "Ladle"),
    ];
    check(&place, "east", &cases).await;
    let questions = ["list client names and passports", "list clients sorted by email"];
    check_forbidden(&place, "east", &questions).await;
    check_forbidden(&place, "analyst", &["list orders with their weight"]).await;
}

#[tokio::test]
async fn every_way_to_a_ruled_dataset_must_be_permitted() {
    // An item's owner is a second way from an order to the clients, and a sponsor leads back.
    let joins =
        "joins:\n  - {from: items.id, to: clients.id}\n  - {from: sponsors.id, to: items.id}";
    let place = Fixture::new(&PROJECT.replace("joins:", joins), DATA).await;
    place
        .execute(
            "UPDATE orders SET item_id = 3 WHERE id = 2; INSERT INTO items VALUES (3, 'Zqjug')",
        )
        .await;
    check(&place, "east", &[("sales", "10"), ("how many items", "2")]).await;
}

#[tokio::test]
async fn an_edited_fork_has_the_rights_of_whoever_asked() {
    let place = Fixture::new(PROJECT, DATA).await;
    let run = place.stored(&ask(&place, "east", "sales by channel").await).await;
    let ledger = run.state(Some("confirm")).await.unwrap()["proposal"].to_string();
    for (field, expected) in [("clients.area", "East 30"), ("clients.passport", "Refused")] {
        let edited: Value = serde_json::from_str(&ledger.replace("orders.channel", field)).unwrap();
        let request = json!({"step": "confirm", "edit": {"proposal": edited}});
        let forked = run.fork(serde_json::from_value(request).unwrap(), false).await.unwrap();
        let found = rows(&forked.reply().await);
        assert!(found.starts_with(expected), "{found}");
    }
    assert!(!place.holds("home", "zqpass"));
}

#[tokio::test]
async fn a_question_that_no_option_would_save_is_not_blamed_on_the_role() {
    let shop = Fixture::shop().await;
    let question = "top customers with no orders";
    let reply = shop.ask_as(Caller::User("coast".into()), None, question).await;
    assert!(reply.answer.contains("“no”"), "{}", reply.answer);
}
