use askgraph_lineage::Clause;
use askgraph_lineage::Dialect::{Hive, MySql, Postgres, Sqlite};

use crate::support::{check, follow};

#[test]
fn values_are_direct_computed_or_aggregated() {
    check(
        Postgres,
        "WITH t AS (SELECT customer_id, sum(amount) AS total, count(*) n FROM orders GROUP BY 1)
         SELECT name, round(total) AS total, n, CASE WHEN region = 'x' THEN 1 END AS flag, 1 AS one
         FROM t JOIN customers c ON c.customer_id = t.customer_id",
        &[
            "q.name: customers.name",
            "q.total: ^orders.amount",
            "q.n: ^orders",
            "q.flag: ~customers.region",
            "q.one:",
        ],
    );
}

#[test]
fn a_window_has_its_keys() {
    check(
        Postgres,
        "SELECT sum(amount) OVER (w ORDER BY id) AS running FROM orders WINDOW w AS (PARTITION BY status)",
        &["q.running: ^orders.amount ~orders.id ~orders.status"],
    );
}

#[test]
fn unions_go_by_place_and_except_gives_no_values() {
    check(
        Postgres,
        "SELECT id, amount FROM orders UNION ALL SELECT order_id, -amount FROM refunds
         EXCEPT SELECT customer_id, parent_id FROM customers",
        &["q.id: orders.id refunds.order_id", "q.amount: orders.amount ~refunds.amount"],
    );
}

#[test]
fn a_recursive_cte_is_followed_until_nothing_is_added() {
    let body = "r(a, b, c) AS (SELECT id, amount, status FROM orders UNION ALL SELECT b, c, name FROM r, customers) SELECT a FROM r";
    let all = ["q.a: customers.name orders.amount orders.id orders.status"];
    check(Postgres, &format!("WITH RECURSIVE {body}"), &all);
    check(Sqlite, &format!("WITH {body}"), &all);
    check(
        Postgres,
        "WITH orders AS (SELECT id AS n FROM orders) SELECT * FROM orders",
        &["q.n: orders.id"],
    );
}

#[test]
fn subqueries_see_the_rows_around_them() {
    check(
        Postgres,
        "SELECT (SELECT max(amount) FROM refunds WHERE order_id = id) AS back,
                EXISTS (SELECT * FROM refunds r WHERE r.order_id = o.id) AS has, l.twice
         FROM orders o, LATERAL (SELECT o.amount * 2 AS twice) l",
        &[
            "q.back: ^refunds.amount",
            "q.has: ~orders.id ~refunds ~refunds.order_id",
            "q.twice: ~orders.amount",
        ],
    );
}

#[test]
fn stars_respect_using_and_except() {
    check(
        Hive,
        "SELECT * EXCEPT (id, amount, tags, parent_id, region) FROM orders LEFT JOIN customers USING (customer_id)",
        &["q.customer_id: orders.customer_id", "q.status: orders.status", "q.name: customers.name"],
    );
    check(
        Hive,
        "SELECT * FROM refunds r LEFT SEMI JOIN orders o ON o.id = r.order_id",
        &["q.order_id: refunds.order_id", "q.amount: refunds.amount"],
    );
}

#[test]
fn generators_pass_on_their_arguments() {
    check(
        Hive,
        "SELECT tag, p, name FROM orders o LATERAL VIEW OUTER explode(split(tags, \",\")) a AS tag
         LATERAL VIEW posexplode(array(status)) b AS p, v JOIN customers c ON c.customer_id = o.customer_id",
        &["q.tag: ~orders.tags", "q.p: ~orders.status", "q.name: customers.name"],
    );
    check(
        Postgres,
        "SELECT b, e.key FROM orders, unnest(tags, status) AS u(a, b), jsonb_each(tags) e",
        &["q.b: ~orders.status", "q.key: ~orders.tags"],
    );
    check(
        MySql,
        "SELECT j.k FROM orders, JSON_TABLE(tags, '$[*]' COLUMNS (k INT PATH '$')) j",
        &["q.k: ~orders.tags"],
    );
    check(
        Hive,
        "SELECT paid FROM (SELECT id, status, amount FROM orders) PIVOT (sum(amount) FOR status IN ('p' AS paid))",
        &["q.paid: ^orders.amount ~orders.status"],
    );
}

#[test]
fn not_every_word_is_a_column() {
    check(MySql, "SELECT TIMESTAMPDIFF(DAY, a, @now) AS d FROM t", &["q.d: ~t.a"]);
    check(
        Hive,
        "SELECT transform(t.xs, x -> x + k) AS d, t.s.f AS f, t.m['a'].g AS g, ${day} AS day FROM t",
        &["q.d: ~t.k ~t.xs", "q.f: t.s", "q.g: ~t.m", "q.day:"],
    );
    check(
        MySql,
        "SELECT sum(a) AS total FROM t HAVING total > 1 ORDER BY total",
        &["q.total: ^t.a"],
    );
}

#[test]
fn what_is_not_certain_is_reported_on_its_line() {
    check(
        Postgres,
        "\nSELECT a.x,\n y FROM a, b;\nSELECT nope FROM orders;\nSELECT * FROM c;\nSELECT z FROM orders, d",
        &[
            "q.x: a.x",
            "q.y: ?",
            "q.nope: ?",
            "q.*: c.*",
            "q.z: d.z",
            "q:3: y may be from any of a, b; qualify it or give their columns",
            "q:4: there is no column nope",
            "q:5: * cannot be spelled out, since the columns of c are not known",
        ],
    );
}

#[test]
fn an_edge_has_the_conditions_of_its_own_branch() {
    let sql = "SELECT o.amount FROM orders o, customers c WHERE status = 'paid' AND o.customer_id = c.customer_id
               UNION ALL SELECT amount FROM refunds WHERE amount > 0";
    let step = &follow(Some(Postgres), &[("q", sql)]).steps[0];
    let met = |at: usize, clause| step.met_by(&step.columns[0].sources[at], clause).join("; ");
    assert_eq!(met(0, Clause::Filter), "status = 'paid'");
    assert_eq!(met(0, Clause::Join), "o.customer_id = c.customer_id");
    assert_eq!((&*met(1, Clause::Filter), &*met(1, Clause::Join)), ("amount > 0", ""));
}

#[test]
fn what_is_too_large_is_left_out_and_what_is_long_is_read() {
    let message = |sql: &str| follow(Some(Postgres), &[("q", sql)]).problems[0].message.clone();
    assert!(
        message(&format!("SELECT {}1{}", "(".repeat(500), ")".repeat(500))).contains("nesting")
    );
    let doubling: String =
        (0..40).map(|at| format!(", c{} AS (SELECT *, * FROM c{at})", at + 1)).collect();
    assert!(
        message(&format!("WITH c0 AS (SELECT 1 AS a){doubling} SELECT * FROM c40"))
            .contains("columns")
    );
    check(
        Postgres,
        &format!("SELECT id{} AS n FROM orders", " + id".repeat(5_000)),
        &["q.n: ~orders.id"],
    );
    check(
        Postgres,
        &vec!["SELECT id FROM orders"; 2_000].join(" UNION ALL "),
        &["q.id: orders.id"],
    );
    let nested =
        (0..60).fold("orders".to_owned(), |inner, _| format!("(SELECT id FROM {inner}) t"));
    check(Postgres, &format!("SELECT id FROM {nested}"), &["q.id: orders.id"]);
}
