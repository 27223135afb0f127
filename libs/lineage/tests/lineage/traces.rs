use askgraph_lineage::Direction::{self, Downstream, Upstream};
use askgraph_lineage::Lineage;

use crate::support::follow;

fn warehouse() -> Lineage {
    follow(
        None,
        &[
            (
                "paid",
                "CREATE TABLE paid AS SELECT id, amount FROM orders o WHERE o.status = 'paid' AND id > 5",
            ),
            ("total", "CREATE TABLE total AS SELECT sum(amount) AS gmv FROM paid"),
            (
                "tags",
                "CREATE TABLE tags AS SELECT tags FROM customers c LEFT JOIN orders ON ('paid' = Status)",
            ),
            ("copy", "CREATE TABLE copy AS SELECT *, 1 AS one FROM outside"),
        ],
    )
}

fn trace(name: &str, direction: Direction) -> Vec<String> {
    let lineage = warehouse();
    let edges = lineage.graph().trace(&lineage.named(name), direction).edges;
    edges.iter().map(|it| format!("{} {} {}", it.from, it.kind.words().0, it.to)).collect()
}

#[test]
fn upstream_are_values_and_downstream_is_all_that_would_break() {
    assert_eq!(
        trace("gmv", Upstream),
        ["paid.amount aggregated total.gmv", "orders.amount direct paid.amount"]
    );
    assert_eq!(trace("total", Upstream), ["paid read total", "orders read paid"]);
    assert_eq!(
        trace("orders.status", Downstream),
        ["orders.status filter paid", "orders.status join tags", "paid read total"]
    );
}

#[test]
fn a_name_passes_through_a_star_unless_it_is_made_beside_it() {
    assert_eq!(trace("copy.x", Upstream), ["outside.x direct copy.x"]);
    assert_eq!(trace("outside.x", Downstream), ["outside.x direct copy.x"]);
    assert_eq!(trace("copy.one", Upstream), [""; 0]);
}

#[test]
fn names_stay_text_in_mermaid() {
    let lineage =
        follow(None, &[("q", r#"CREATE VIEW "end" AS SELECT id AS "a""]-->x<b>" FROM orders"#)]);
    let chart = lineage.graph().mermaid();
    assert!(chart.contains(r#"["a#34;#93;--#62;x#60;b#62;"]"#), "{chart}");
    assert!(chart.contains(r#"subgraph t1["end"]"#), "{chart}");
}

#[test]
fn a_filter_is_shared_only_if_every_reader_applies_it() {
    let shared = |lineage: Lineage| -> Vec<_> {
        lineage.shared_filters().iter().map(|it| format!("{}: {}", it.table, it.sql)).collect()
    };
    assert_eq!(shared(warehouse()), ["orders: status = 'paid'"]);
    let paid = "SELECT id FROM orders WHERE status = 'paid' AND tags = '${day}'";
    assert_eq!(shared(follow(None, &[("a", paid), ("b", paid)])), ["orders: status = 'paid'"]);
    assert_eq!(shared(follow(None, &[("a", paid)])), [""; 0]);
    for other in [
        "SELECT id FROM orders WHERE status = 'paid' OR id = 1",
        "SELECT id FROM orders LEFT JOIN refunds ON status = 'paid'",
        "SELECT a.id FROM orders a, orders b WHERE a.status = 'paid'",
    ] {
        assert_eq!(
            shared(follow(None, &[("a", paid), ("b", paid), ("c", other)])),
            [""; 0],
            "{other}"
        );
    }
}
