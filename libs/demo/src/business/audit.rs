//! The back office's own records: what its staff did, and the daily copy of the orders.

use fastrand::Rng;

use super::sales::Order;
use crate::chance::Chance;
use crate::tables::{Tables, row};

const OPERATORS: [&str; 4] = ["ops01", "ops02", "ops03", "ops04"];
const OPERATIONS: [&str; 4] = ["File Export", "Listing Edit", "Schedule Edit", "Permission Grant"];

pub fn add(tables: &mut Tables, rng: &mut Rng, orders: &[Order]) {
    for days_orders in orders.chunk_by(|a, b| a.day == b.day) {
        let day = days_orders[0].day;
        if rng.happens(0.03) {
            tables.add("data_sync_tasks", row![day, "Failed", 0]);
        }
        tables.add("data_sync_tasks", row![day, "Succeeded", days_orders.len() as i64]);
        if rng.happens(0.6) {
            let (operator, operation) =
                (rng.favour_first(&OPERATORS), rng.favour_first(&OPERATIONS));
            tables.add("operation_logs", row![day, operator, operation]);
        }
    }
}
