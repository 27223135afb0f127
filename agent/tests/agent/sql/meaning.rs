use super::company;

#[tokio::test]
async fn names_resolve_by_their_scope() {
    let cases = [
        ("SELECT amount * 2 AS twice FROM orders WHERE twice < 15", "10"),
        ("SELECT -id AS id FROM items ORDER BY id", "-3; -2; -1"),
        ("SELECT -id AS id FROM items WHERE id = 1", "-1"),
        (
            "SELECT client_id, sum(amount) AS amount FROM orders GROUP BY 1 HAVING amount = 35",
            "1 35",
        ),
        ("SELECT c.id FROM clients c JOIN orders o ON client_id = c.id GROUP BY id", "1; 2; 3"),
        (
            "SELECT name FROM items i WHERE NOT EXISTS (SELECT 1 FROM orders WHERE item_id = i.id)",
            "draft",
        ),
        ("SELECT (SELECT max(id) FROM clients i) FROM items i WHERE id = 1", "3"),
        ("WITH t AS (SELECT 1 x) SELECT x, (WITH t AS (SELECT 2 x) SELECT x FROM t) FROM t", "1 2"),
        (
            "WITH n AS (SELECT 1 i UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n",
            "6",
        ),
        ("SELECT * FROM items NATURAL JOIN open_items ORDER BY id", "1 nail 1; 2 plank 7"),
        ("SELECT id FROM open_items FULL JOIN orders USING (id) ORDER BY id", "1; 2; 3; 4"),
        ("SELECT id FROM open_items RIGHT JOIN items USING (id) ORDER BY id", "1; 2; 3"),
        ("SELECT i.*, 0 FROM items i, clients WHERE i.id = 1 AND clients.id = 1", "1 nail 1 0"),
        ("(SELECT id FROM items ORDER BY 1 LIMIT 1) UNION SELECT 9 AS n ORDER BY n DESC", "9; 1"),
        ("SELECT 1 UNION SELECT 2 INTERSECT SELECT 3", "1"),
        (
            "SELECT b FROM (VALUES (1, 'x'), (2, 'y')) AS t (a, b) WHERE (a, b) IN (SELECT 2, 'y')",
            "y",
        ),
        (
            "SELECT sum(sum(amount)) OVER (w ROWS 1 PRECEDING) FROM orders GROUP BY client_id WINDOW w AS (ORDER BY client_id)",
            "35; 40; 782",
        ),
    ];
    let company = company().await;
    company.check_sql("owner", &cases).await;
    let unresolved = [
        "SELECT id FROM orders, items",
        "SELECT id FROM items WHERE name = \"nail\"",
        "SELECT items.id FROM items i",
        "SELECT 1 FROM items, items",
        "SELECT 1 FROM items, (SELECT items.id) t",
        "SELECT (WITH t AS (SELECT 1) SELECT 1) FROM t",
        "SELECT amount FROM (SELECT id FROM orders)",
        "SELECT 1 FROM items JOIN clients USING (area)",
        "SELECT 1 FROM items, remote",
    ];
    company.check_refused("owner", "SQL-002", &unresolved).await;
    let reply = company.sql("owner", "SELECT o.amont FROM orders o").await;
    assert!(reply.answer.contains("Did you mean `o.amount`"), "{}", reply.answer);
    let reply = company.sql("owner", "SELECT id, id, count(*) FROM items").await;
    assert!(reply.columns.iter().map(|it| &it.name).eq(["id", "id_2", "count(*)"]));
}

#[tokio::test]
async fn numbers_mean_what_they_say() {
    let cases = [
        ("SELECT 7 / 2, 1 / 0, 2 * (3 + 4), 12 / (2 * 3)", "3.5 NULL 14 2"),
        ("SELECT floor(-7 / 2), ceil(7 / 2), floor(4), mod(7.5, 2)", "-4 4 4 1.5"),
        ("SELECT floor(amount / 20) * 20, count(*) FROM orders GROUP BY 1", "0 2; 20 1; 760 1"),
        ("SELECT id FROM items ORDER BY id LIMIT 1 OFFSET (SELECT count(*) / 2 FROM items)", "2"),
        ("SELECT max(size) FROM events", "10"),
        (
            "SELECT left(name, 2), right(name, 2), position('a' IN name) FROM items WHERE name ILIKE 'N%'",
            "na il 2",
        ),
    ];
    let company = company().await;
    company.check_sql("owner", &cases).await;
    let misused = [
        "SELECT amount / 10 * 10 FROM orders",
        "SELECT amount / 10, count(*) FROM orders GROUP BY 1",
        "SELECT id FROM items WHERE id = (cost + 1) / 2",
        "SELECT id FROM orders WHERE sum(amount) > 1",
        "SELECT max(count(*)) FROM orders",
        "SELECT rank() OVER () AS r FROM orders WHERE r = 1",
        "SELECT id FROM items ORDER BY 2",
        "SELECT 1 UNION SELECT 1, 2",
        "SELECT (SELECT * FROM items)",
        "SELECT round()",
    ];
    company.check_refused("owner", "SQL-003", &misused).await;
}

#[tokio::test]
async fn the_clock_is_the_runs_and_times_are_dates_however_stored() {
    let cases = [
        (
            "SELECT CURRENT_DATE, date('NOW'), date(), date(now()), 'now'",
            "2024-03-15 2024-03-15 2024-03-15 2024-03-15 now",
        ),
        (
            "SELECT strftime('%Y-%m'), date('now', 'localtime', '-1 day'), CAST('today' AS DATE)",
            "2024-03 2024-03-14 2024-03-15",
        ),
        ("SELECT julianday(coalesce(NULL, 'now')) - julianday(DATE '2024-03-01')", "14"),
        (
            "SELECT id FROM orders WHERE day >= CURRENT_DATE - INTERVAL '1 day' AND day < 'today'",
            "2",
        ),
        ("SELECT DATE '2024-03-31' - INTERVAL '1' MONTH", "2024-02-29"),
        ("SELECT count(*) FROM orders WHERE strftime('%Y', day) = 2024", "3"),
        (
            "SELECT CAST(day AS DATE), date_trunc('quarter', day), date_trunc('week', day), EXTRACT(QUARTER FROM day), month(day) FROM orders WHERE id = 4",
            "2023-12-31 2023-10-01 2023-12-25 4 12",
        ),
        ("SELECT date_diff('hour', min(day), max(day)) FROM orders WHERE id IN (2, 3)", "9"),
        (
            "SELECT second, digits FROM events WHERE second >= '2024-03-01' AND digits >= '2024-03-01'",
            "2024-03-01 00:00:00 2024-03-01",
        ),
        ("SELECT date(min(second), 'unixepoch') FROM events", "2024-02-29"),
    ];
    let company = company().await;
    company.check_sql("owner", &cases).await;
    let misused = [
        "SELECT day - 7 FROM orders",
        "SELECT max(day) - min(day) FROM orders",
        "SELECT id FROM orders WHERE day > 2023",
        "SELECT date('now', '-1 week')",
    ];
    company.check_refused("owner", "SQL-003", &misused).await;
}

#[tokio::test]
async fn the_answer_says_what_is_likely_to_mislead() {
    let joined = "FROM items i JOIN orders o ON o.item_id = i.id";
    let cases = [
        (format!("SELECT sum(i.cost) {joined}"), "inflated"),
        (
            "SELECT avg(i.cost) FROM items i, orders WHERE item_id = i.id GROUP BY channel".into(),
            "inflated",
        ),
        ("SELECT sum(a.amount) FROM orders a JOIN orders b USING (client_id)".into(), "inflated"),
        (format!("SELECT count(i.id) {joined}"), "inflated"),
        (
            format!(
                "SELECT sum(o.amount), sum(i.cost * o.amount), max(i.cost), count(DISTINCT i.id) {joined}"
            ),
            "",
        ),
        (format!("SELECT sum(i.cost) {joined} WHERE o.id = 1"), ""),
        (format!("SELECT i.name, count(i.id) {joined} GROUP BY o.item_id"), ""),
        (format!("SELECT o.channel, count(*) {joined} GROUP BY i.id"), "neither grouped"),
        (
            "SELECT id FROM orders WHERE day BETWEEN '2024-01-01' AND '2024-01-31'".into(),
            "times of day",
        ),
        ("SELECT id FROM orders WHERE day >= '2024-01-01' AND day < '2024-02-01'".into(), ""),
        ("SELECT odd FROM events".into(), "cannot read as a date"),
    ];
    let company = company().await;
    for (sql, notice) in cases {
        let reply = company.sql("owner", &sql).await;
        let (_, said) = reply.answer.split_once(" row").expect(&reply.answer);
        assert!(said.contains(notice) && notice.is_empty() == (said.len() <= 2), "{sql}: {said}");
    }
}

#[tokio::test]
async fn it_is_an_ordinary_run_that_says_it_is_exploratory() {
    let (company, sql) = (company().await, "SELECT max(day) FROM orders");
    let reply = company.sql("east", sql).await;
    assert!(reply.exploratory && reply.answer.contains("exploratory"));
    assert_eq!(reply.logical_sql, [sql]);
    assert!(reply.sql[0].contains("raw_orders"));
    assert_eq!(company.steps(&reply).await, "intent guard run present respond");
    assert!(company.sql("east", "SELECT '东' AS 区").await.answer.contains("探索性"));
    std::fs::remove_file(company.path("data.sqlite")).unwrap();
    let replay = company.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
}
