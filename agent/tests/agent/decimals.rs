//! Numbers keep every digit from the source to the JSON and the CSV.

use askgraph_agent::{Fault, Reply, Status};
use askgraph_semantic::table::{Decimal, digest};
use serde_json::value::RawValue;

use crate::fixture::Fixture;

const PROJECT: &str = "
sources: {db: 'sqlite:data.sqlite'}
datasets:
  entries:
    key: id
    fields:
      id: {role: id}
      book:
      amount: {role: measure}
      units: {role: measure}
      extended: {role: measure, expr: 'amount * units'}
  notes: {fields: {entry_id: {role: id}, remark: }}
joins:
  - {from: notes.entry_id, to: entries.id}
metrics:
  turnover: {expr: SUM(entries.amount), format: amount}
  worth: {expr: SUM(entries.extended)}
  signed: {expr: \"SUM(CASE WHEN entries.book = 'Red' THEN -entries.amount ELSE COALESCE(entries.amount, 1) END / 100)\"}
  red_turnover: {expr: turnover, where: \"entries.book = 'Red'\"}
  remainder: {expr: turnover - red_turnover * 0.5}
  peak: {expr: MAX(entries.amount)}
  trough: {expr: MIN(entries.amount)}
";

/// Every entry has two notes, so that a join to them repeats it.
async fn ledger(declared: &str, rows: &str) -> Fixture {
    let data = format!(
        "CREATE TABLE entries (id INTEGER PRIMARY KEY, book TEXT, amount {declared}, units INTEGER);
         INSERT INTO entries (book, amount, units) {rows};
         CREATE VIEW notes AS SELECT id AS entry_id, 'Seen' AS remark FROM entries, (VALUES (1), (2))"
    );
    Fixture::new(PROJECT, &data).await
}

/// The rows as the JSON has them.
fn json(reply: &Reply) -> String {
    assert_eq!(reply.status, Status::Answered, "{}", reply.answer);
    let text = serde_json::to_string(reply).unwrap();
    let keys: std::collections::HashMap<&str, &RawValue> = serde_json::from_str(&text).unwrap();
    assert_eq!(reply.data_hash, Some(digest(&keys["rows"])));
    keys["rows"].get().to_owned()
}

#[tokio::test]
async fn small_amounts_add_up_exactly_with_plain_sql() {
    for declared in ["TEXT", "DECIMAL(10,2)", "REAL"] {
        let rows = "VALUES ('Red', '0.10', 3), ('Red', '0.20', 3), ('Blue', '-0.30', 1)";
        let place = ledger(declared, rows).await;
        let reply = place.ask("turnover and worth").await;
        assert_eq!(json(&reply), "[[0,0.6]]");
        assert!(reply.sql[0].starts_with(r#"SELECT SUM("entries"."amount"), "#), "{:?}", reply.sql);
        assert_eq!(json(&place.ask("turnover by book").await), r#"[["Red",0.3],["Blue",-0.3]]"#);
    }
}

#[tokio::test]
async fn a_million_rows_of_cents() {
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) \
        SELECT 'Red', 98765432109.07, 1 FROM n";
    let place = ledger("DECIMAL(15,2)", rows).await;
    place.execute("UPDATE entries SET amount = 0.01 WHERE id = 1").await;
    assert_eq!(json(&place.ask("turnover").await), "[[98765333343637890.94]]");
}

#[tokio::test]
async fn wide_numbers_survive_every_step() {
    let rows = "VALUES ('Red', '99999999999999999.98', 2), ('Red', '0.03', 1), ('Red', '', 1), \
        ('Blue', '100000000000000000.02', 1), ('=1+1', '-0.000000001', 1), ('007', NULL, 1)";
    let place = ledger("TEXT", rows).await;
    let reply = place.ask("turnover by book").await;
    let exact = r#"[["Blue",100000000000000000.02],["Red",100000000000000000.01],["=1+1",-0.000000001],["007",null]]"#;
    assert_eq!(json(&reply), exact);
    assert!(reply.answer.contains("Blue (100,000,000,000,000,000.02)"), "{}", reply.answer);
    let place = place.restarted().await;
    let run = place.stored(&reply).await;
    let saved = run.report().await.unwrap().reply.unwrap();
    assert_eq!(json(&saved), exact);
    let replay = run.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
    assert_eq!(
        String::from_utf8(saved.csv().unwrap()).unwrap(),
        "\u{feff}\"book\",\"turnover\"\r\n\"Blue\",100000000000000000.02\r\n\"Red\",100000000000000000.01\r\n\
         \"'=1+1\",-0.000000001\r\n\"'007\",\"\"\r\n"
    );
    assert_eq!(json(&place.ask("peak and trough").await), "[[100000000000000000.02,-0.000000001]]");
    assert_eq!(json(&place.ask("remainder").await), "[[150000000000000000.024999999]]");
}

#[tokio::test]
async fn a_ranking_tells_apart_what_floats_cannot() {
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) \
        SELECT 'b' || i, 9000000000000000000 + i, 1 FROM n";
    let place = ledger("INTEGER", rows).await;
    assert_eq!(
        json(&place.ask("top 1 book by turnover").await),
        r#"[["b300",9000000000000000300]]"#
    );
    assert_eq!(json(&place.ask("turnover").await), "[[2700000000000000045150]]");
}

#[tokio::test]
async fn measurements_are_summed_as_floats_and_never_overflow() {
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) \
        SELECT 'Red', 0.87654321, 0.98765432 FROM n";
    let place = ledger("REAL", rows).await;
    assert_eq!(json(&place.ask("worth").await), "[[4328.6084401158]]");
    place.execute("UPDATE entries SET amount = 1.0 / 3").await;
    assert_eq!(json(&place.ask("turnover").await), "[[1666.6666666667]]");
}

#[tokio::test]
async fn what_cannot_be_exact_is_an_error() {
    let rows = "VALUES ('Red', 9000000000000000001, 9000000000000000001)";
    let reply = ledger("INTEGER", rows).await.ask("worth").await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Overflow)));
    let reply = ledger("TEXT", &format!("VALUES ('Red', '{}', 1)", "9".repeat(40)))
        .await
        .ask("turnover")
        .await;
    assert_eq!(reply.fault, Some(Fault::Overflow));
    let rows = "VALUES ('Red', '1,200.50', 1), ('Red', '3', 1)";
    let reply = ledger("TEXT", rows).await.ask("turnover").await;
    assert!(reply.status == Status::Refused && reply.answer.contains("entries.amount"));
}

#[tokio::test]
async fn random_amounts_match_decimal_arithmetic() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (declared, most_digits, most_decimals) =
            [("TEXT", 20, 12), ("NUMERIC", 14, 4), ("INTEGER", 18, 0), ("", 13, 2)]
                [seed as usize % 4];
        let (most, decimals) = (10_i128.pow(rng.u32(3..=most_digits)), rng.u32(..=most_decimals));
        let entry = |_| {
            let amount = Decimal::from_i128_with_scale(rng.i128(-most..most), decimals);
            (rng.bool(), amount, rng.i64(-9..99), rng.bool())
        };
        let entries: Vec<_> = (0..25).map(entry).collect();
        let rows = entries.iter().map(|(is_red, amount, units, is_quoted)| {
            let quote = if *is_quoted || declared == "TEXT" { "'" } else { "" };
            format!("('{}', {quote}{amount}{quote}, {units})", if *is_red { "Red" } else { "Blue" })
        });
        let place =
            ledger(declared, &format!("VALUES {}", rows.collect::<Vec<_>>().join(","))).await;
        let amounts = || entries.iter().map(|it| it.1);
        let expected = [
            amounts().sum::<Decimal>(),
            entries.iter().map(|it| it.1 * Decimal::from(it.2)).sum(),
            entries.iter().map(|it| if it.0 { -it.1 } else { it.1 } / Decimal::ONE_HUNDRED).sum(),
            amounts().max().unwrap(),
            amounts().min().unwrap(),
        ];
        let reply = place.ask("turnover, worth, signed, peak and trough by remark").await;
        let found: Vec<_> = reply.rows[0][1..].iter().map(ToString::to_string).collect();
        assert_eq!(
            found,
            expected.map(|it| it.normalize().to_string()),
            "seed {seed}: {:?}",
            reply.sql
        );
    }
}
