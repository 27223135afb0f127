//! Campaigns, their budgets, advertising and coupons.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::sales::{Order, Session};
use crate::calendar::Day;
use crate::chance::Chance;
use crate::money::Money;
use crate::tables::{Id, Tables, row};

const CAMPAIGN_TYPES: [&str; 3] = ["Flash Deal", "Brand Showcase", "Clearance"];
const BUDGETS: [(&str, i64); 3] = [("Media Buying", 60), ("Giveaways", 25), ("Set Design", 15)];
const AD_FORMATS: [&str; 3] = ["Short Video", "Search Keyword", "Banner"];
/// The type, and the percentage of the order that it takes off.
const COUPONS: [(&str, i64); 3] = [("Room Voucher", 5), ("Loyalty Voucher", 8), ("Lucky Draw", 12)];

pub struct Campaigns(Vec<(Id, RangeInclusive<Day>)>);

impl Campaigns {
    pub fn running_on(&self, day: Day) -> Option<Id> {
        self.0.iter().find(|(_, days)| days.contains(&day)).map(|(id, _)| *id)
    }
}

/// One week in every thirty days. The last is well over, so its end cannot explain the drop.
pub fn add_campaigns(tables: &mut Tables, rng: &mut Rng) -> Campaigns {
    let mut campaigns = Vec::new();
    let starts = Day::trading_days().skip(25).step_by(30);
    for ((start, kind), number) in starts.zip(CAMPAIGN_TYPES.into_iter().cycle()).zip(1..) {
        let end = start + 6;
        let id = tables.add("campaigns", row![format!("CMP{number:02}"), kind, start, end]);
        let budget = Money::yuan(1_000 * (6 + number / 2 + rng.i64(0..=3)));
        for (purpose, percent) in BUDGETS {
            tables.add("campaign_budgets", row![id, purpose, budget.percent(percent)]);
        }
        campaigns.push((id, start..=end));
    }
    Campaigns(campaigns)
}

pub fn add_ads(tables: &mut Tables, rng: &mut Rng, sessions: &[Session]) {
    for session in sessions {
        if session.in_campaign || rng.happens(0.25) {
            let charge = session.gmv.scaled(0.12 * rng.jitter(0.3));
            let clicks = charge.buys(Money::fen(rng.i64(180..=320)));
            let impressions = clicks * rng.i64(22..=45);
            let format = rng.favour_first(&AD_FORMATS);
            let row = row![session.id, session.day, format, impressions, clicks, charge];
            tables.add("ad_spend", row);
        }
    }
}

/// The channel funds the coupons, so they change neither GMV nor a settlement.
pub fn add_coupons(tables: &mut Tables, rng: &mut Rng, orders: &[Order]) {
    for order in orders {
        if rng.happens(if order.in_campaign { 0.2 } else { 0.03 }) {
            let (kind, percent) = rng.favour_first(&COUPONS);
            let face_value = order.total.percent(percent);
            tables.add("coupon_records", row![order.id, order.day, kind, face_value]);
        }
    }
}
