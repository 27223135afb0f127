use askgraph_agent::Status;

use super::company;
use crate::fixture::rows;

/// Every place where a column of `clients c` can be used rather than shown.
const USES: [&str; 20] = [
    "SELECT id FROM clients c WHERE @ = 'x'",
    "SELECT id FROM clients c WHERE c.@ IS NULL",
    "SELECT id FROM clients c ORDER BY \"@\"",
    "SELECT @ FROM clients c ORDER BY 1",
    "SELECT count(*) FROM clients c GROUP BY @",
    "SELECT area FROM clients c GROUP BY area HAVING max(@) > 'a'",
    "SELECT length(@) FROM clients c",
    "SELECT DISTINCT @ FROM clients c",
    "SELECT CASE WHEN id = 1 THEN @ END FROM clients c",
    "SELECT count(*) FILTER (WHERE @ LIKE 'a%') FROM clients c",
    "SELECT rank() OVER (PARTITION BY @) FROM clients c",
    "SELECT rank() OVER w FROM clients c WINDOW w AS (ORDER BY @)",
    "SELECT group_concat(name ORDER BY @) FROM clients c",
    "SELECT o.id FROM orders o JOIN clients c ON c.@ = o.channel",
    "SELECT c.id FROM clients c JOIN clients d USING (@)",
    "SELECT id FROM clients c WHERE EXISTS (SELECT 1 FROM items WHERE name = @)",
    "SELECT 1 WHERE 'x' IN (SELECT @ FROM clients c)",
    "WITH t (x) AS (SELECT @ FROM clients c) SELECT 1 FROM t WHERE x > 'a'",
    "SELECT 'x' INTERSECT SELECT @ FROM clients c",
    "SELECT 1 LIMIT (SELECT @ FROM clients c)",
];

#[tokio::test]
async fn hidden_and_masked_columns_cannot_be_used_anywhere() {
    let company = company().await;
    for column in ["passport", "PassPort", "email", "provider"] {
        let cases = USES.map(|sql| sql.replace('@', column));
        company.check_refused("east", "PERMISSION-001", &cases).await;
    }
    let others = [
        "SELECT passport FROM clients",
        "SELECT 1 FROM clients a NATURAL JOIN clients b",
        "SELECT (SELECT max(cost) FROM orders) FROM items",
        "SELECT 1 FROM (SELECT * FROM clients) WHERE email = 'x'",
        "SELECT 1 FROM (SELECT name FROM items UNION ALL SELECT email FROM clients) WHERE name = 'x'",
    ];
    company.check_refused("east", "PERMISSION-001", &others).await;
    assert!(!company.holds("home", "zqzqz"));
    for sql in USES {
        let reply = company.sql("east", &sql.replace('@', "is_test")).await;
        assert_eq!(reply.status, Status::Answered, "{sql}: {}", reply.answer);
    }
}

#[tokio::test]
async fn a_dataset_is_refused_or_filtered_wherever_it_stands() {
    let places = [
        "SELECT count(*) FROM @",
        "SELECT count(*) FROM items JOIN @ x ON items.id = 1",
        "SELECT count(*) FROM (items CROSS JOIN \"@\") WHERE items.id = 1",
        "SELECT (SELECT count(*) FROM @)",
        "SELECT count(*) FROM (SELECT 1 FROM @)",
        "WITH t AS (SELECT 1 FROM @) SELECT count(*) FROM t",
        "WITH @ AS (SELECT 1 FROM @) SELECT count(*) FROM @",
        "SELECT 0 WHERE 0 UNION SELECT count(*) FROM @",
        "SELECT max(id) FROM items WHERE id <= (SELECT count(*) FROM @)",
        "SELECT count(*) FROM (SELECT id FROM items LIMIT (SELECT count(*) FROM @))",
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < (SELECT count(*) FROM @)) SELECT max(i) FROM n",
    ];
    let company = company().await;
    let with = |name| places.map(|sql| sql.replace('@', name));
    company.check_refused("east", "PERMISSION-001", &with("Suppliers")).await;
    company.check_refused("east", "SQL-002", &with("raw_clients")[..6]).await;
    for sql in with("CLIENTS") {
        company.check_sql("east", &[(&sql, "2")]).await;
        company.check_sql("owner", &[(&sql, "3")]).await;
    }
    assert!(!company.holds("home", "zqzqz"));
}

#[tokio::test]
async fn masks_are_shown_and_hidden_columns_are_absent() {
    let company = company().await;
    let cases = [
        ("SELECT * FROM clients ORDER BY id", "1 Alder East *** 0 ***; 2 Birch East *** 0 ***"),
        ("SELECT e FROM (SELECT id, email AS e FROM clients) WHERE id = 1", "***"),
        ("SELECT id, email, count(*) FROM clients GROUP BY id, email", "1 *** 1; 2 *** 1"),
        ("SELECT cost FROM orders JOIN items ON items.id = item_id ORDER BY 1", "1; 7; 7"),
    ];
    company.check_sql("east", &cases).await;
    let answer = company.sql("east", "SELECT email FROM clients").await.answer;
    assert!(answer.contains("restricted to the rows") && answer.contains("masked"), "{answer}");
    assert!(!company.holds("home", "zqzqz"));
}

#[tokio::test]
async fn nothing_leads_to_what_is_stored_beside_the_fields() {
    let company = company().await;
    let unknown = [
        "SELECT rowid FROM clients",
        "SELECT c._rowid_ FROM clients c",
        "SELECT raw_note FROM clients",
        "SELECT \"raw_name\" FROM clients",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM main.clients",
        "SELECT main.clients.id FROM clients",
        "SELECT \"clients#1\".\"id#2\" FROM clients",
    ];
    company.check_refused("owner", "SQL-002", &unknown).await;
    let captures = [
        (
            "WITH raw_clients AS (SELECT 3 AS id, 'East' AS area, 0 AS is_test) SELECT sum(amount) FROM orders",
            "40",
        ),
        ("SELECT (SELECT count(*) FROM open_items) FROM (SELECT 'none' AS draft)", "2"),
    ];
    company.check_sql("east", &captures).await;
    for (sql, withheld) in
        [("SELECT pasport FROM clients", "passport"), ("SELECT 1 FROM supplier", "suppliers")]
    {
        assert!(company.sql("owner", sql).await.answer.contains(withheld));
        assert!(!company.sql("east", sql).await.answer.contains(withheld));
    }
}

#[tokio::test]
async fn an_error_cannot_reveal_a_row_that_a_rule_removes() {
    let company = company().await;
    // The index on `amount` would let SQLite try this before the rule.
    let probe = |amount| {
        format!(
            "SELECT count(*) FROM orders WHERE amount = {amount} AND abs(-9223372036854775807 - (id > 0)) > 0"
        )
    };
    assert_eq!(rows(&company.sql("east", &probe(777)).await), "0");
    assert_eq!(company.sql("east", &probe(25)).await.status, Status::Failed);
}

#[tokio::test]
async fn a_metrics_list_keeps_the_other_metrics_from_being_rebuilt() {
    let company = company().await;
    let rebuilt = [
        "SELECT sum(cost) FROM orders",
        "SELECT id FROM orders WHERE cost = 4",
        "SELECT sum(1) FROM items",
        "SELECT name FROM open_items",
        "SELECT count(DISTINCT item_id) FROM orders",
    ];
    company.check_refused("seller", "PERMISSION-001", &rebuilt).await;
    company.check_sql("seller", &[("SELECT sum(amount) FROM orders", "817")]).await;
}

#[tokio::test]
async fn a_role_explores_only_when_granted() {
    company().await.check_refused("reader", "PERMISSION-001", &["SELECT 1", "nonsense"]).await;
}

#[tokio::test]
async fn a_sources_error_names_nothing_stored() {
    let company = company().await;
    for sql in ["SELECT id FROM gone", "SELECT id FROM remote"] {
        let reply = company.sql("owner", sql).await;
        assert_eq!(reply.status, Status::Failed);
        assert!(reply.answer.contains("askgraph check"), "{}", reply.answer);
        assert!(!reply.answer.contains("raw") && !reply.answer.contains("sqlite"));
    }
}
