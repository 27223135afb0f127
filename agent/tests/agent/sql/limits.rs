use askgraph_agent::{Fault, Status};

use super::company;

#[tokio::test]
async fn only_one_read_only_select_is_admitted() {
    let company = company().await;
    let before = std::fs::read(company.path("data.sqlite")).unwrap();
    let cases = [
        "DELETE FROM orders",
        "UPDATE orders SET amount = 0",
        "INSERT INTO items SELECT * FROM items",
        "DROP TABLE orders",
        "CREATE TABLE copy AS SELECT * FROM orders",
        "PRAGMA table_info(orders)",
        "ATTACH 'more.sqlite' AS more",
        "VACUUM",
        "EXPLAIN SELECT 1",
        "SELECT 1; SELECT 2",
        "SELECT 1; -- \n DELETE FROM orders",
        "WITH t AS (SELECT 1) DELETE FROM orders",
        "WITH t AS (DELETE FROM orders RETURNING id) SELECT * FROM t",
        "WITH t AS (SELECT 1) INSERT INTO items (id) SELECT * FROM t",
        "SELECT * INTO copy FROM orders",
        "SELECT * FROM orders FOR UPDATE",
        "SELECT * FROM pragma_table_info('orders')",
        "SELECT * FROM json_each('[1]')",
        "SELECT load_extension('x')",
        "SELECT \"sqlite_version\"()",
        "SELECT random()",
        "SELECT CURRENT_TIME",
        "SELECT ?",
        "SELECT :area",
        "SELECT @@version",
        "SELECT x'00'",
        "SELECT 'open",
        "-- nothing",
    ];
    company.check_refused("owner", "SQL-001", &cases).await;
    assert_eq!(before, std::fs::read(company.path("data.sqlite")).unwrap());
}

#[tokio::test]
async fn text_names_and_comments_stay_what_they_are() {
    let cases = [
        (r"SELECT 'a''; DROP TABLE x; --', 'b\', '$$ ? :a'", r"a'; DROP TABLE x; -- b\ $$ ? :a"),
        ("SELECT 1 AS \"a\"\" FROM raw_clients --\" /* ; */;; -- done", "1"),
        ("SELECT - -1, 2 - -1", "1 3"),
        (
            "\u{feff}select [名 字] from (select `name` as \"名 字\" from ITEMS where ID = 1)",
            "nail",
        ),
    ];
    company().await.check_sql("east", &cases).await;
}

#[tokio::test]
async fn what_is_too_large_or_could_grow_is_refused() {
    let nested = |open: &str, close: &str, depth| {
        format!("SELECT {}1{}", open.repeat(depth), close.repeat(depth))
    };
    let doubling: String =
        (1..30).map(|at| format!(", t{at} AS (SELECT x || x AS x FROM t{})", at - 1)).collect();
    let cases = [
        nested("(", ")", 5_000),
        nested("(SELECT ", ")", 33),
        nested("NOT ", "", 4_000),
        nested("CASE WHEN 1 THEN ", "", 1_000),
        nested("CAST(", ")", 30),
        nested("", "+1", 4_900),
        nested("", "+1", 9_000),
        nested("", " UNION SELECT 1", 1_300),
        nested("floor(", ")", 30),
        format!("WITH t0 AS (SELECT 'a' AS x){doubling} SELECT x FROM t29"),
        "WITH RECURSIVE t (x) AS (SELECT 'a' UNION ALL SELECT x || x FROM t) SELECT x FROM t".into(),
        "WITH RECURSIVE t (x) AS (SELECT 'a' UNION ALL SELECT replace(x, 'a', 'aa') FROM t) SELECT x FROM t".into(),
        "SELECT zeroblob(1000000000)".into(),
        "SELECT printf('%1000000000d', 1)".into(),
        "SELECT printf('%.*c', 1000000000, 'a')".into(),
        "SELECT rank() OVER w FROM items WINDOW w AS (w)".into(),
    ];
    let company = company().await;
    company.check_refused("owner", "SQL-001", &cases).await;
    let within = [nested("(SELECT ", ")", 30), nested("", "*1", 90), nested("", " OR 0", 500)];
    for sql in within {
        company.check_sql("owner", &[(&sql, "1")]).await;
    }
}

#[tokio::test]
async fn rows_and_time_are_limited() {
    let company = company().await;
    let endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    for (limit, rows, truncated) in [
        ("", 500, true),
        ("LIMIT 500", 500, false),
        ("LIMIT 9999", 500, true),
        ("LIMIT -1", 500, true),
        ("LIMIT 2, 1 + 2", 3, false),
        ("OFFSET 3", 500, true),
    ] {
        let reply = company.sql("owner", &format!("{endless} i FROM n {limit}")).await;
        assert_eq!(
            (reply.rows.len(), reply.truncated),
            (rows, truncated),
            "{limit}: {}",
            reply.answer
        );
        assert_eq!(reply.answer.contains("Only the first 500"), truncated);
    }
    let gathered =
        format!("{endless} group_concat('{}') FROM (SELECT i FROM n LIMIT 60000)", "x".repeat(600));
    assert!(company.sql("owner", &gathered).await.answer.contains("too large"));
    let reply = company.sql("owner", &format!("{endless} count(*) FROM n")).await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Timeout)));
}
