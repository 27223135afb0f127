//! Live sessions, and the orders, order items and refunds that come of them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::basket::{Budget, Line, Shelves};
use super::catalog::Category;
use super::customers::{Customers, TIERS};
use super::demand::{CHANNELS, CITY_SHARES, Channel, Demand, REGIONS};
use super::hosts::Host;
use super::marketing::Campaigns;
use crate::calendar::Day;
use crate::chance::{Chance, Quota};
use crate::money::Money;
use crate::tables::{Id, Tables, row};

/// No refund comes later than this many days after its order.
pub const REFUND_WINDOW: i32 = 7;

const PAYMENT_METHODS: [(&str, f64); 3] =
    [("Alipay", 0.47), ("WeChat Pay", 0.39), ("Bank Card", 0.14)];
const REFUND_REASONS: [&str; 4] = ["Changed Mind", "Not As Described", "Defective", "Damaged"];
const SALES_PER_VIEWER: Money = Money::yuan(11);

/// What has to exist before anything is sold.
pub struct Market<'a> {
    pub demand: &'a Demand<'a>,
    pub catalog: &'a [Category],
    pub customers: &'a Customers,
    pub hosts: &'a [Host],
    pub campaigns: &'a Campaigns,
}

/// What was sold. Sessions and orders are in the order of their days.
#[derive(Default)]
pub struct Sales {
    pub sessions: Vec<Session>,
    pub orders: Vec<Order>,
    /// The day and quantity of every sale of each product.
    pub units: BTreeMap<Id, Vec<(Day, i64)>>,
}

pub struct Session {
    pub id: Id,
    pub day: Day,
    pub in_campaign: bool,
    pub commission_percent: i64,
    pub gmv: Money,
    pub refunded: Money,
}

pub struct Order {
    pub id: Id,
    pub day: Day,
    pub customer: Id,
    pub in_campaign: bool,
    pub total: Money,
}

pub fn add(tables: &mut Tables, rng: &mut Rng, market: &Market) -> Sales {
    let mut shop = Shop {
        tables,
        rng,
        market,
        shelves: Shelves::new(market.catalog),
        cities: REGIONS.map(|_| Quota::new(CITY_SHARES)),
        tiers: Quota::new(TIERS.map(|(_, share)| share)),
        payment_methods: Quota::new(PAYMENT_METHODS.map(|(_, share)| share)),
        sales: Sales::default(),
    };
    for day in Day::trading_days() {
        for channel in &CHANNELS {
            shop.trade(day, channel);
        }
    }
    shop.sales
}

struct Shop<'a> {
    tables: &'a mut Tables,
    rng: &'a mut Rng,
    market: &'a Market<'a>,
    shelves: Shelves<'a>,
    cities: [Quota; REGIONS.len()],
    tiers: Quota,
    payment_methods: Quota,
    sales: Sales,
}

impl Shop<'_> {
    /// One day on one channel. Each region's demand is settled first and then cut into orders,
    /// which keeps the noise of a slice far below what so few random orders would give.
    fn trade(&mut self, day: Day, channel: &Channel) {
        let (mut sessions, mut hosts) = self.go_live(day, channel);
        for (region_index, region) in REGIONS.iter().enumerate() {
            let mut unspent = self.market.demand.actual(self.rng, day, channel, region);
            for orders_left in (1..=unspent.buys(channel.typical_order)).rev() {
                let budget = match orders_left {
                    1 => Budget::Closely(unspent),
                    _ => Budget::Roughly(unspent.scaled(self.rng.jitter(0.4) / orders_left as f64)),
                };
                let host = hosts.furthest_behind();
                let total = self.place_order(&mut sessions[host], region_index, budget);
                hosts.credit(host, total);
                unspent = unspent - total;
            }
        }
        self.sales.sessions.extend(sessions);
    }

    /// Opens the channel's sessions for the day, with the quota that shares the orders among them.
    fn go_live(&mut self, day: Day, channel: &Channel) -> (Vec<Session>, Quota) {
        let is_on_air = |host: &&Host| host.channel == channel.name && host.streams_on(day);
        let hosts: Vec<&Host> = self.market.hosts.iter().filter(is_on_air).collect();
        let total_appeal: f64 = hosts.iter().map(|host| host.appeal).sum();
        let campaign = self.market.campaigns.running_on(day);
        // The audience ignores the planted drop: people came as usual, and did not buy.
        let expected = self.market.demand.expected(day, channel);
        let mut sessions = Vec::new();
        for host in &hosts {
            let share = host.appeal / total_appeal * self.rng.jitter(0.06);
            let audience = expected.scaled(share).buys(SALES_PER_VIEWER);
            let minutes = 5 * self.rng.i64(24..=42);
            let row = row![host.id, campaign, channel.name, day, minutes, audience];
            sessions.push(Session {
                id: self.tables.add("live_sessions", row),
                day,
                in_campaign: campaign.is_some(),
                commission_percent: host.commission_percent,
                gmv: Money::ZERO,
                refunded: Money::ZERO,
            });
        }
        (sessions, Quota::new(hosts.iter().map(|host| host.appeal)))
    }

    /// Returns the order's total.
    fn place_order(&mut self, session: &mut Session, region: usize, budget: Budget) -> Money {
        let Session { day, in_campaign, .. } = *session;
        let lines = self.shelves.fill_basket(self.rng, day, budget);
        let total = lines.iter().map(Line::amount).sum();
        let segment = (region, self.cities[region].assign(total), self.tiers.assign(total));
        let customer = self.market.customers.pick(self.rng, day, segment);
        let (payment_method, _) = PAYMENT_METHODS[self.payment_methods.assign(total)];
        let shipped_on = (day + self.rng.i32(0..=2)).reached();
        let row = row![session.id, customer, day, shipped_on, payment_method, total];
        let id = self.tables.add("orders", row);
        for line in &lines {
            self.add_item(session, id, line);
        }
        session.gmv += total;
        self.sales.orders.push(Order { id, day, customer, in_campaign, total });
        total
    }

    fn add_item(&mut self, session: &mut Session, order: Id, line: &Line) {
        let Line { product, price, quantity, refund_chance } = *line;
        let (amount, cost) = (line.amount(), product.unit_cost * quantity);
        let item =
            self.tables.add("order_items", row![order, product.id, quantity, price, amount, cost]);
        self.sales.units.entry(product.id).or_default().push((session.day, quantity));

        if self.rng.happens(refund_chance)
            && let Some(day) = (session.day + self.rng.i32(3..=REFUND_WINDOW)).reached()
        {
            let reason = self.rng.favour_first(&REFUND_REASONS);
            self.tables.add("refunds", row![item, session.id, day, reason, amount]);
            session.refunded += amount;
        }
    }
}
