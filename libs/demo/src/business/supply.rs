//! Suppliers, warehouses, purchasing and the stock that is left.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::catalog::{Category, Product};
use crate::calendar::Day;
use crate::chance::Chance;
use crate::money::Money;
use crate::tables::{Id, Tables, row};

/// Names, with payment terms in days.
const SUPPLIERS: [(&str, i64); 7] = [
    ("Makewell", 30),
    ("Craftory", 45),
    ("Goodsmith", 30),
    ("Sourcely", 60),
    ("Fabrico", 45),
    ("Tradeloom", 15),
    ("Bulkora", 30),
];
/// Names, with floor space in square metres.
const WAREHOUSES: [(&str, i64); 4] = [
    ("Harbor Depot", 2400),
    ("Lakeside Depot", 1800),
    ("Hilltop Depot", 1200),
    ("Canal Depot", 900),
];
const CARRIERS: [&str; 3] = ["Swiftly", "Cargoroo", "Haulix"];

const CYCLE_DAYS: i32 = 30;
/// Longer than any delivery takes, so that stock never runs out.
const LEAD_DAYS: i32 = 10;
const SPARE_UNITS: i64 = 10;
const REORDER_LEVEL: i64 = 30;

pub fn add_suppliers(tables: &mut Tables) -> [Id; SUPPLIERS.len()] {
    SUPPLIERS.map(|(name, term)| tables.add("suppliers", row![name, term]))
}

pub fn add_warehouses(tables: &mut Tables) -> [Id; WAREHOUSES.len()] {
    WAREHOUSES.map(|(name, floor_space)| tables.add("warehouses", row![name, floor_space]))
}

pub fn add_purchasing(
    tables: &mut Tables,
    rng: &mut Rng,
    catalog: &[Category],
    units_sold: &BTreeMap<Id, Vec<(Day, i64)>>,
) {
    for product in catalog.iter().flat_map(|category| &category.products) {
        let sales = units_sold.get(&product.id).map_or(&[][..], Vec::as_slice);
        let on_hand = keep_stocked(tables, rng, product, sales);
        let value = product.unit_cost * on_hand;
        tables.add("product_inventory", row![product.id, on_hand, REORDER_LEVEL, value]);
    }
}

/// Buys ahead of each cycle's sales, and returns the units received less the units sold.
fn keep_stocked(
    tables: &mut Tables,
    rng: &mut Rng,
    product: &Product,
    sales: &[(Day, i64)],
) -> i64 {
    let (mut on_hand, mut sold_last_cycle) = (0, 0);
    let mut start = Day::OPENING - rng.i32(0..CYCLE_DAYS);
    while let Some(procured_on) = (start - LEAD_DAYS).reached() {
        let cycle = start..start + CYCLE_DAYS;
        let sold: i64 =
            sales.iter().filter(|(day, _)| cycle.contains(day)).map(|(_, units)| units).sum();
        // The cycle that is under way has not shown all of its sales yet.
        let shortfall = sold.max(sold_last_cycle) + SPARE_UNITS - on_hand;
        if shortfall > 0 {
            on_hand += procure(tables, rng, product, procured_on, shortfall);
        }
        on_hand -= sold;
        (start, sold_last_cycle) = (cycle.end, sold);
    }
    on_hand
}

/// Returns the units that have arrived by today.
fn procure(tables: &mut Tables, rng: &mut Rng, product: &Product, day: Day, units: i64) -> i64 {
    let amount = product.unit_cost * units;
    let purchase = tables.add("purchase_orders", row![product.id, day, units, amount]);
    let days_in_transit = rng.i32(2..LEAD_DAYS - 2);
    let received_on = (day + days_in_transit).reached();
    let transit_days = received_on.map(|_| i64::from(days_in_transit));
    let freight = Money::yuan(40) + Money::fen(rng.i64(150..=260)) * units;
    let carrier = rng.favour_first(&CARRIERS);
    tables
        .add("logistics_records", row![purchase, carrier, day, received_on, transit_days, freight]);
    received_on.map_or(0, |_| units)
}
