//! Customers, their tags and their logins.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::demand::{CITY_SHARES, REGIONS};
use super::sales::Order;
use crate::calendar::Day;
use crate::chance::Chance;
use crate::tables::{Id, Tables, row};

/// Each tier, with its share of sales.
pub const TIERS: [(&str, f64); 3] = [("Bronze", 0.45), ("Silver", 0.33), ("Gold", 0.22)];
const TAGS: [&str; 4] = ["Bargain Hunter", "Night Owl", "Trendsetter", "Gift Giver"];
const DEVICES: [&str; 3] = ["Android", "iOS", "Desktop"];
const DAILY_SIGN_UPS_BY_TIER: [f64; 3] = [1.8, 0.8, 0.27];

/// The index of a region, of a city within it and of a tier.
pub type Segment = (usize, usize, usize);

/// Who signed up when in each segment, earliest first.
pub struct Customers(BTreeMap<Segment, Vec<(Day, Id)>>);

impl Customers {
    /// A customer of this segment who had signed up by this day.
    pub fn pick(&self, rng: &mut Rng, day: Day, segment: Segment) -> Id {
        let sign_ups = &self.0[&segment];
        let so_far = sign_ups.partition_point(|&(signed_up_on, _)| signed_up_on <= day);
        sign_ups[rng.usize(..so_far)].1
    }
}

pub fn add(tables: &mut Tables, rng: &mut Rng) -> Customers {
    let mut segments: BTreeMap<Segment, Vec<(Day, Id)>> = (0..REGIONS.len())
        .flat_map(|region| (0..CITY_SHARES.len()).map(move |city| (region, city)))
        .flat_map(|(region, city)| (0..TIERS.len()).map(move |tier| (region, city, tier)))
        .map(|segment| (segment, Vec::new()))
        .collect();
    let mut number = 0;
    for day in (Day::FOUNDING.0..=Day::TODAY.0).map(Day) {
        for (&(region, city, tier), sign_ups) in &mut segments {
            let region = &REGIONS[region];
            let chance = region.share * CITY_SHARES[city] * DAILY_SIGN_UPS_BY_TIER[tier];
            // The first always signs up, so that there is someone to place the first order.
            if !sign_ups.is_empty() && !rng.happens(chance) {
                continue;
            }
            number += 1;
            let nickname = format!("shopper{number:04}");
            let email = format!("{nickname}@example.com");
            let row = row![nickname, email, region.name, region.cities[city], TIERS[tier].0, day];
            let id = tables.add("customers", row);
            sign_ups.push((day, id));
            add_tags(tables, rng, id);
        }
    }
    Customers(segments)
}

fn add_tags(tables: &mut Tables, rng: &mut Rng, customer: Id) {
    for tag in TAGS {
        if rng.happens(0.1) {
            tables.add("customer_tags", row![customer, tag]);
        }
    }
}

/// Most buyers are signed in already, so only some orders follow a login.
pub fn add_logins(tables: &mut Tables, rng: &mut Rng, orders: &[Order]) {
    for order in orders {
        if rng.happens(0.08) {
            let device = rng.favour_first(&DEVICES);
            tables.add("customer_logins", row![order.customer, order.day, device]);
        }
    }
}
