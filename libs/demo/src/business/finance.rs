//! The operating account: payouts come in, and bills and taxes go out.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::calendar::{Calendar, Day};
use crate::chance::Chance;
use crate::money::Money;
use crate::tables::{Tables, row};

/// Each with its monthly bill, as a share of the payouts of the month before.
const COST_CENTERS: [(&str, f64); 4] =
    [("Studio", 0.05), ("Fulfilment", 0.04), ("Technology", 0.02), ("Administration", 0.015)];
const VAT_PERCENT: i64 = 6;
const SURCHARGE_PERCENT: i64 = 12;

pub fn add(
    tables: &mut Tables,
    rng: &mut Rng,
    calendar: &Calendar,
    payouts: &BTreeMap<Day, Money>,
) {
    let mut received_this_month = Money::ZERO;
    for day in Day::trading_days() {
        if calendar.date(day).day() == 1 && received_this_month > Money::ZERO {
            let received = std::mem::take(&mut received_this_month);
            add_bills(tables, rng, day, received);
            add_taxes(tables, day, received);
        }
        if let Some(&payout) = payouts.get(&day) {
            tables.add("bank_statements", row![day, "Payout Deposit", payout, Money::ZERO]);
            received_this_month += payout;
        }
    }
}

fn add_bills(tables: &mut Tables, rng: &mut Rng, day: Day, received: Money) {
    for (cost_center, share) in COST_CENTERS {
        let amount = received.scaled(share * rng.jitter(0.15));
        let paid_on = (day + rng.i32(10..=35)).reached();
        tables.add("finance_bills", row![day, paid_on, cost_center, amount]);
        if let Some(paid_on) = paid_on {
            tables.add("bank_statements", row![paid_on, "Bill Payment", Money::ZERO, amount]);
        }
    }
}

fn add_taxes(tables: &mut Tables, day: Day, received: Money) {
    let vat = received.percent(VAT_PERCENT);
    let surcharge = vat.percent(SURCHARGE_PERCENT);
    tables.add("tax_records", row![day, "VAT", received, vat]);
    tables.add("tax_records", row![day, "Surcharge", vat, surcharge]);
    tables.add("bank_statements", row![day, "Tax Remittance", Money::ZERO, vat + surcharge]);
}
