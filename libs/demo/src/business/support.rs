//! Complaints, their follow-ups and satisfaction surveys.

use fastrand::Rng;

use super::sales::Order;
use crate::chance::Chance;
use crate::tables::{Tables, row};

const COMPLAINT_TYPES: [&str; 4] =
    ["Slow Shipping", "Poor Quality", "Misleading Pitch", "Rude Service"];
const CONTACT_METHODS: [&str; 3] = ["Online Chat", "Phone Call", "Text Message"];
const STARS: [i64; 8] = [5, 5, 4, 4, 4, 3, 2, 1];

pub fn add(tables: &mut Tables, rng: &mut Rng, orders: &[Order]) {
    for order in orders {
        if rng.happens(0.018) {
            add_complaint(tables, rng, order);
        }
        if rng.happens(0.05)
            && let Some(day) = (order.day + rng.i32(3..=8)).reached()
        {
            tables.add("satisfaction_surveys", row![order.id, day, rng.favour_first(&STARS)]);
        }
    }
}

fn add_complaint(tables: &mut Tables, rng: &mut Rng, order: &Order) {
    let Some(day) = (order.day + rng.i32(2..=6)).reached() else { return };
    let days_open = rng.i32(1..=12);
    let resolved_on = (day + days_open).reached();
    let days_to_resolve = resolved_on.map(|_| i64::from(days_open));
    let kind = rng.favour_first(&COMPLAINT_TYPES);
    let id = tables.add("complaints", row![order.id, day, resolved_on, days_to_resolve, kind]);
    for day in (0..days_open).step_by(7).filter_map(|wait| (day + wait).reached()) {
        tables.add("complaint_followups", row![id, day, rng.favour_first(&CONTACT_METHODS)]);
    }
}
