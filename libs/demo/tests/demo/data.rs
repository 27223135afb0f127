//! Apart from what was planted, the data is sound.

use std::fs;

use crate::{Demo, TODAY};

const TABLES: &str =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";

#[tokio::test]
async fn the_seed_and_the_day_decide_every_byte() {
    let bytes = async |seed| {
        let demo = Demo::generate(TODAY, seed).await;
        fs::read(demo.folder.path().join("demo.sqlite")).unwrap()
    };
    let first = bytes(5).await;
    assert!(first == bytes(5).await);
    assert!(first != bytes(8).await);
}

#[tokio::test]
async fn every_table_has_rows_and_its_foreign_keys_hold() {
    let mut demo = Demo::standard().await;
    let tables: Vec<String> = demo.column(TABLES).await;
    assert_eq!(tables.len(), 36);
    for table in tables {
        assert!(demo.count(&table).await > 0, "{table} is empty");
    }
    assert_eq!(demo.count("pragma_foreign_key_check").await, 0);
}

#[tokio::test]
async fn dates_run_up_to_today_and_numbers_have_two_decimals() {
    let mut demo = Demo::standard().await;
    let columns: Vec<(String, String, String)> = demo
        .rows(&format!(
            "SELECT t.name, c.name, c.type FROM ({TABLES}) t, pragma_table_info(t.name) c"
        ))
        .await;
    for (table, column, kind) in columns {
        let fault = if column.ends_with("_on") || column.ends_with("_date") {
            format!("{column} > '{TODAY}' OR {column} IS NOT date({column})")
        } else if kind == "REAL" {
            format!("{column} <> ROUND({column}, 2)")
        } else {
            format!("typeof({column}) NOT IN (lower('{kind}'), 'null')")
        };
        assert_eq!(demo.count(&format!("{table} WHERE {fault}")).await, 0, "{table}: {fault}");
    }
    let span: Vec<(String, String, i64)> = demo
        .rows("SELECT MIN(ordered_on), MAX(ordered_on), COUNT(DISTINCT ordered_on) FROM orders")
        .await;
    assert_eq!(span, [("2024-01-09".to_owned(), TODAY.to_string(), 800)]);
}

#[tokio::test]
async fn the_tables_agree_with_each_other() {
    let mut demo = Demo::standard().await;
    for faults in [
        "order_items WHERE ABS(quantity * selling_price - line_amount) > 0.005",
        "orders o WHERE ABS(order_total -
            (SELECT TOTAL(line_amount) FROM order_items WHERE order_id = o.order_id)) > 0.005",
        "live_gmv g WHERE gmv = 0 OR ABS(gmv -
            (SELECT TOTAL(order_total) FROM orders WHERE session_id = g.session_id)) > 0.005",
        "settlements s JOIN live_gmv g USING (session_id) WHERE s.gmv <> g.gmv",
        "commissions JOIN live_gmv USING (session_id)
            WHERE ABS(gmv * commission_rate - commission_amount) > 0.0051",
        "refunds r JOIN order_items USING (order_item_id) JOIN orders o USING (order_id)
            WHERE r.session_id <> o.session_id OR refund_amount <> line_amount",
        "orders JOIN customers USING (customer_id) WHERE ordered_on < signed_up_on",
        "bank_statements WHERE transaction_type = 'Payout Deposit' AND ABS(credited -
            (SELECT TOTAL(settle_amount) FROM settlements WHERE settle_date = posted_on)) > 0.005",
        "product_inventory i WHERE on_hand < 0 OR on_hand <>
            (SELECT TOTAL(procured_quantity) FROM purchase_orders
                JOIN logistics_records USING (purchase_order_id)
                WHERE product_id = i.product_id AND received_on IS NOT NULL)
            - (SELECT TOTAL(quantity) FROM order_items WHERE product_id = i.product_id)",
    ] {
        assert_eq!(demo.count(faults).await, 0, "{faults}");
    }
}
