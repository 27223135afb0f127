//! The business, as rows. Touches no file and reads no clock.
//!
//! Sales come first, and the other domains are derived from them so that the totals agree.

mod audit;
mod basket;
mod books;
mod catalog;
mod customers;
mod demand;
mod finance;
mod hosts;
mod marketing;
mod risk;
mod sales;
mod supply;
mod support;

use fastrand::Rng;

use crate::calendar::{Calendar, Day};
use crate::planted::{Planted, SalesDrop};
use crate::tables::Tables;

pub fn simulate(calendar: &Calendar, seed: u64) -> (Tables, Planted) {
    let mut tables = Tables::default();
    let (rng, rows) = (&mut Rng::with_seed(seed), &mut tables);

    let suppliers = supply::add_suppliers(rows);
    let warehouses = supply::add_warehouses(rows);
    let catalog = catalog::add(rows, rng, &suppliers, &warehouses);
    let customers = customers::add(rows, rng);
    let hosts = hosts::add(rows, rng);
    let campaigns = marketing::add_campaigns(rows, rng);

    let demand = demand::Demand::new(calendar, seed);
    let market = sales::Market {
        demand: &demand,
        catalog: &catalog,
        customers: &customers,
        hosts: &hosts,
        campaigns: &campaigns,
    };
    let sales = sales::add(rows, rng, &market);
    let books = books::add(rows, rng, &sales.sessions);

    customers::add_logins(rows, rng, &sales.orders);
    marketing::add_ads(rows, rng, &sales.sessions);
    marketing::add_coupons(rows, rng, &sales.orders);
    supply::add_purchasing(rows, rng, &catalog, &sales.units);
    finance::add(rows, rng, calendar, &books.payouts);
    support::add(rows, rng, &sales.orders);
    risk::add(rows, rng, &hosts, &sales.orders);
    audit::add(rows, rng, &sales.orders);

    let (channel, region) = demand.dropped_slice();
    let drop = SalesDrop { day: calendar.date(Day::YESTERDAY), channel, region };
    (tables, Planted { drop, discrepancies: books.discrepancies })
}
