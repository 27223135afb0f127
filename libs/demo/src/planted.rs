//! The answer key: what is wrong in the generated data on purpose.

use jiff::civil::Date;

/// What a correct analysis of one generated database should find.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Planted {
    pub drop: SalesDrop,
    pub discrepancies: Discrepancies,
}

/// The one slice whose sales collapsed on the day before `today`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SalesDrop {
    pub day: Date,
    /// A value of `live_sessions.channel`.
    pub channel: &'static str,
    /// A value of `customers.region`.
    pub region: &'static str,
}

/// The rows that do not reconcile, in ascending order.
///
/// Every list but `orphan_entries` holds session ids, and no session is in two lists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Discrepancies {
    /// D1: `order_amount` is more than 5% away from `live_gmv`.
    pub amount_mismatches: Vec<i64>,
    /// D2: in `live_gmv` but not in `order_amount`.
    pub missing_entries: Vec<i64>,
    /// D3: the `entry_id`s of the rows of `order_amount` that name no session.
    pub orphan_entries: Vec<i64>,
    /// D4: in `order_amount` twice.
    pub duplicate_entries: Vec<i64>,
    /// D5: settled more than 8 days after the expected date.
    pub late_settlements: Vec<i64>,
    /// D6: the settled amount is not GMV less the fee and the deducted refunds.
    pub miscalculated_settlements: Vec<i64>,
    /// D7: the session has refunds, and its settlement deducts none.
    pub undeducted_refunds: Vec<i64>,
    /// D8: the commission is above 30% of GMV.
    pub excessive_commissions: Vec<i64>,
}
