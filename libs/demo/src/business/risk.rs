//! Alerts about hosts, and banned customers.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::hosts::Host;
use super::sales::Order;
use crate::calendar::Day;
use crate::chance::Chance;
use crate::tables::{Id, Tables, row};

const ALERT_TYPES: [&str; 3] = ["Exaggerated Claims", "Bot Traffic", "Suspected Brushing"];
const SEVERITIES: [&str; 4] = ["Minor", "Moderate", "Minor", "Critical"];
const BAN_REASONS: [&str; 3] = ["Voucher Abuse", "Chargeback Fraud", "Harassment"];

pub fn add(tables: &mut Tables, rng: &mut Rng, hosts: &[Host], orders: &[Order]) {
    // These tables are too small for chance to supply every value, so the values take turns.
    let mut alerts = ALERT_TYPES.into_iter().cycle().zip(SEVERITIES.into_iter().cycle());
    let mut ban_reasons = BAN_REASONS.into_iter().cycle();

    // Only some hosts are ever flagged, so that asking about the flagged ones narrows something.
    for host in hosts.iter().skip(1).step_by(3) {
        for (kind, severity) in alerts.by_ref().take(rng.usize(4..=12)) {
            let day = Day(rng.i32(host.first_day.0..=host.last_day.0));
            tables.add("risk_alerts", row![host.id, day, kind, severity]);
        }
    }

    // A ban follows the customer's last order.
    let last_orders: BTreeMap<Id, Day> =
        orders.iter().map(|order| (order.customer, order.day)).collect();
    for (customer, last_order) in last_orders {
        if rng.happens(0.015)
            && let Some(day) = (last_order + rng.i32(1..=10)).reached()
        {
            tables.add("blacklist", row![customer, day, ban_reasons.next()]);
        }
    }
}
