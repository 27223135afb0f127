//! A table on each kind of source against the same in SQLite.

use askgraph_agent::{Pairing, reconcile};

use super::found;
use crate::engines::Loaded;
use crate::fixture::Fixture;
use crate::stores::{Store, on_every_store};

on_every_store!(equal_values_are_equal_across_engines);

const THEIRS: &str = "theirs
id bigint | amount decimal | rate float | at instant | day date | paid boolean | note text
7 | 1.10 | 0.1 | 2024-03-05T16:30:00Z | 2024-03-05 | 1 | café
8 | 2.50 | 0.3 | 2024-07-01T22:00:00Z | 2024-03-06 | 0 | -
9007199254740992 | 3.00 | 1 | - | - | 1 | a
9007199254740993 | 4.00 | 1 | - | - | 1 | a
10 | 5.00 | 1 | 2024-03-05T16:30:00Z | - | 1 | a
11 | 6.00 | 1 | - | - | 1 | a";

const OURS: &str =
    "CREATE TABLE ours (id, amount, rate, at, day, paid, note); INSERT INTO ours VALUES
  ('007', 1.1, '0.10', '2024-03-06T00:30:00+08:00', '2024-03-05 00:00:00', 1, 'café'),
  ('8', '2.5', 0.1 + 0.2, '2024-07-02 00:00:00', '2024-03-06', 0, ''),
  ('9007199254740993', 4, 1, NULL, NULL, 1, 'a'),
  ('10', 5, 1, '2024-03-05T16:30:01Z', NULL, 1, 'a'),
  ('11', 6, 1, NULL, NULL, 1, 'A')";

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite', other: 'ADDRESS'}
timezone: Europe/Oslo
datasets:
  ours:
    source: db
    fields: &fields {id: {role: id}, amount: {role: measure}, rate: {role: measure}, at: {role: time}, day: {role: time}, paid: {}, note: {}}
  theirs: {source: other, time: day, fields: *fields}";

async fn equal_values_are_equal_across_engines(store: Store) {
    let theirs = Loaded::new(store, "", THEIRS).await;
    let ours = Fixture::new(&PROJECT.replace("ADDRESS", &theirs.address), OURS).await;
    let reply = ours.ask("reconcile ours with theirs").await;
    assert_eq!(found(&reply), "different 10; different 11; only_right 9007199254740992");
    assert_eq!(found(&ours.ask("reconcile ours with theirs this month").await), "");
    assert_eq!(
        found(&ours.ask("reconcile the total amount of ours with theirs by id").await),
        "only_right 9007199254740992"
    );

    let pairing = Pairing {
        sides: [
            ours.path("data.sqlite").display().to_string(),
            format!("{}#theirs", theirs.address),
        ],
        key: vec!["id".into()],
        timezone: Some("Europe/Oslo".into()),
        ..Pairing::default()
    };
    let report = reconcile(&pairing, None, None).await.unwrap();
    assert_eq!(report.reconciliation.tally, reply.reconciliation.unwrap().tally);
}
