//! Plain queries find what was planted, and nothing else.

use std::collections::BTreeSet;

use askgraph_demo::{Discrepancies, SalesDrop};
use jiff::ToSpan;
use jiff::civil::date;

use crate::Demo;

#[tokio::test]
async fn plain_queries_find_what_was_planted_on_every_weekday() {
    // Steps of 50 days visit every weekday, and the first drop falls on a leap day.
    for (today, seed) in date(2024, 3, 1).series(50.days()).zip(0..7) {
        let mut demo = Demo::generate(today, seed).await;
        assert_eq!(demo.planted.drop.day, today.yesterday().unwrap());
        check_discrepancies(&mut demo).await;
        check_drop(&mut demo, 1).await;
        check_drop(&mut demo, 7).await;
    }
}

async fn check_discrepancies(demo: &mut Demo) {
    let mut find = async |sql: &str| demo.column::<i64>(&format!("{sql} ORDER BY 1")).await;
    let found = Discrepancies {
        amount_mismatches: find(
            "SELECT session_id FROM live_gmv JOIN order_amount USING (session_id)
             WHERE ABS(amount - gmv) > 0.05 * gmv",
        )
        .await,
        missing_entries: find(
            "SELECT session_id FROM live_gmv LEFT JOIN order_amount USING (session_id)
             WHERE entry_id IS NULL",
        )
        .await,
        orphan_entries: find("SELECT entry_id FROM order_amount WHERE session_id IS NULL").await,
        duplicate_entries: find(
            "SELECT session_id FROM order_amount GROUP BY 1 HAVING COUNT(session_id) > 1",
        )
        .await,
        late_settlements: find(
            "SELECT session_id FROM settlements
             WHERE julianday(settle_date) - julianday(expected_date) > 8",
        )
        .await,
        miscalculated_settlements: find(
            "SELECT session_id FROM settlements
             WHERE ABS(gmv - platform_fee - refund_deduction - settle_amount) > 0.005",
        )
        .await,
        undeducted_refunds: find(
            "SELECT session_id FROM settlements LEFT JOIN refunds USING (session_id)
             GROUP BY 1 HAVING ABS(TOTAL(refund_amount) - MAX(refund_deduction)) > 0.005",
        )
        .await,
        excessive_commissions: find(
            "SELECT session_id FROM commissions JOIN live_gmv USING (session_id)
             WHERE commission_amount > 0.3 * gmv",
        )
        .await,
    };
    let unequal = find(
        "SELECT session_id FROM live_gmv JOIN order_amount USING (session_id) WHERE amount <> gmv",
    )
    .await;
    assert_eq!(found, demo.planted.discrepancies);
    assert_eq!(unequal, found.amount_mismatches, "other amounts agree to the fen");

    let by_session = [
        found.amount_mismatches,
        found.missing_entries,
        found.duplicate_entries,
        found.late_settlements,
        found.miscalculated_settlements,
        found.undeducted_refunds,
        found.excessive_commissions,
    ];
    assert!(by_session.iter().chain([&found.orphan_entries]).all(|ids| ids.len() >= 3));
    let sessions = by_session.concat();
    assert_eq!(sessions.iter().collect::<BTreeSet<_>>().len(), sessions.len());
}

async fn check_drop(demo: &mut Demo, days_back: i64) {
    let SalesDrop { day, channel, region } = demo.planted.drop;
    let earlier = day - days_back.days();
    let slices: Vec<(String, String, f64, f64)> = demo
        .rows(&format!(
            "SELECT channel, region,
                    TOTAL(line_amount) FILTER (WHERE ordered_on = '{earlier}'),
                    TOTAL(line_amount) FILTER (WHERE ordered_on = '{day}')
             FROM order_items JOIN orders USING (order_id)
             JOIN live_sessions USING (session_id) JOIN customers USING (customer_id)
             WHERE ordered_on IN ('{earlier}', '{day}') GROUP BY 1, 2"
        ))
        .await;
    let total_before: f64 = slices.iter().map(|slice| slice.2).sum();
    let total_after: f64 = slices.iter().map(|slice| slice.3).sum();
    assert!(total_after < 0.96 * total_before, "{day}: {total_before} to {total_after}");

    assert_eq!(slices.len(), 12);
    for slice in &slices {
        let (before, after) = (slice.2, slice.3);
        if slice.0 == channel && slice.1 == region {
            assert!(after < 0.2 * before, "{day}: {slice:?}");
        } else {
            assert!((after - before).abs() < 0.025 * total_before, "{day}: {slice:?}");
            assert!((0.7..1.4).contains(&(after / before)), "{day}: {slice:?}");
        }
    }
}
