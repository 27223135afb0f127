//! Exploratory SQL. Stored names begin with "raw", and withheld values hold "zqzqz".

mod approval;
mod engines;
mod limits;
mod meaning;
mod random;
mod rights;

use askgraph_agent::{Caller, ProjectChoice, Question, Reply, Status};
use jiff::civil::date;

use crate::fixture::{Fixture, rows};

pub const PROJECT: &str = r#"
sources: {db: 'sqlite:data.sqlite', other: 'sqlite:other.sqlite'}
limits: {rows: 500, timeout_seconds: 2}
datasets:
  clients:
    source: db
    table: raw_clients
    key: id
    where: "is_test = 0"
    fields:
      {id: {role: id}, name: {column: raw_name}, area: , email: , passport: , is_test: {role: id},
       provider: {expr: "substr(email, instr(email, '@') + 1)"}}
  orders:
    source: db
    table: raw_orders
    key: id
    fields:
      {id: {role: id}, client_id: {role: id}, item_id: {role: id}, day: {role: time},
       amount: {role: measure}, cost: {role: measure}, channel: }
  items: {source: db, table: raw_items, key: id, fields: {id: {role: id}, name: , cost: {role: measure}}}
  suppliers: {source: db, table: raw_suppliers, fields: {name: }}
  open_items:
    source: db
    sql: SELECT id, name FROM raw_items WHERE name <> "draft"
    fields: {id: {role: id}, name: }
  events:
    source: db
    table: raw_events
    fields: {second: {role: time}, digits: {role: time}, odd: {role: time}, size: {role: measure}}
  gone: {source: db, table: raw_gone, fields: {id: }}
  remote: {source: other, table: raw_remote, fields: {id: }}
joins:
  - {from: orders.client_id, to: clients.id}
  - {from: orders.item_id, to: items.id}
metrics:
  sales: {expr: SUM(orders.amount)}
  spending: {expr: SUM(orders.cost)}
  item_count: {expr: COUNT(items.id)}
timezone: Asia/Shanghai
roles:
  regional:
    explore: true
    datasets: [clients, orders, items, open_items]
    rows: {clients: "area = :area"}
    columns: {clients.email: mask, clients.passport: hide, orders.cost: hide}
  seller: {explore: true, metrics: [sales]}
  trainee: {explore: approve, rows: {clients: "area = :area"}}
  reader: {}
users:
  east: {role: regional, attributes: {area: East}}
  seller: {role: seller}
  trainee: {role: trainee, attributes: {area: East}}
  reader: {role: reader}
"#;

const DATA: &str = "
CREATE TABLE raw_clients (id INTEGER PRIMARY KEY, raw_name TEXT, area TEXT, email TEXT, passport TEXT, is_test INTEGER, raw_note TEXT);
INSERT INTO raw_clients VALUES (1, 'Alder', 'East', 'a@zqzqz.example', 'zqzqz1', 0, 'zqzqz'), (2, 'Birch', 'East', NULL, 'zqzqz2', 0, 'zqzqz'),
  (3, 'Cedar zqzqz', 'West', 'c@zqzqz.example', 'zqzqz3', 0, 'zqzqz'), (4, 'Test zqzqz', 'East', NULL, NULL, 1, 'zqzqz');
CREATE TABLE raw_items (id INTEGER PRIMARY KEY, name TEXT, cost INTEGER);
INSERT INTO raw_items VALUES (1, 'nail', 1), (2, 'plank', 7), (3, 'draft', 2);
CREATE TABLE raw_orders (id INTEGER PRIMARY KEY, client_id INTEGER, item_id INTEGER, day TEXT, amount INTEGER, cost INTEGER, channel TEXT);
CREATE INDEX raw_by_amount ON raw_orders (amount);
INSERT INTO raw_orders VALUES (1, 1, 1, '2024-01-31 09:00:00', 10, 4, 'web'), (2, 1, 2, '2024-03-14 23:00:00', 25, 9, 'shop'),
  (3, 2, 2, '2024-03-15 08:00:00', 5, 1, NULL), (4, 3, 1, '2023-12-31 10:00:00', 777, 70, 'zqzqz');
CREATE TABLE raw_suppliers (name TEXT);
INSERT INTO raw_suppliers VALUES ('zqzqz');
CREATE TABLE raw_events (second INTEGER, digits INTEGER, odd TEXT, size TEXT);
INSERT INTO raw_events VALUES (1709222400, 20240301, '2024-03-01', '9'), (1709222399, 20240229, 'soon', '10');";

pub async fn company() -> Fixture {
    Fixture::new(PROJECT, DATA).await
}

fn user(name: &str) -> Caller {
    if name == "owner" { Caller::Owner } else { Caller::User(name.into()) }
}

impl Fixture {
    pub async fn sql(&self, name: &str, sql: &str) -> Reply {
        let question = Question {
            text: sql.into(),
            today: Some(date(2024, 3, 15)),
            caller: user(name),
            ..Question::default()
        };
        let project = ProjectChoice::File(self.path("askgraph.yaml"));
        self.agent.ask_sql(&project, question, false).await.unwrap().reply().await
    }

    /// Each statement gives these rows, in this order.
    async fn check_sql(&self, name: &str, cases: &[(&str, &str)]) {
        let mut faults = Vec::new();
        for (sql, expected) in cases {
            let found = rows(&self.sql(name, sql).await);
            if found != *expected {
                faults.push(format!("{sql}\n  expected {expected}\n  found    {found}"));
            }
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    }

    /// The guard refuses each statement with this code, and names nothing stored or withheld.
    async fn check_refused(&self, name: &str, gate: &str, cases: &[impl AsRef<str>]) {
        let mut faults = Vec::new();
        for sql in cases.iter().map(AsRef::as_ref) {
            let reply = self.sql(name, sql).await;
            let tells = |word| reply.answer.contains(word) && !sql.contains(word);
            let gates: Vec<_> = reply.issues.iter().map(|issue| issue.gate.to_string()).collect();
            let is_refused = reply.status == Status::Refused && gates == [gate];
            if !is_refused
                || reply.node.as_deref() != Some("guard")
                || tells("raw")
                || tells("zqzqz")
            {
                faults.push(format!("{sql:.200}\n  {gates:?} {}", rows(&reply)));
            }
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    }
}
