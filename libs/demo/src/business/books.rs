//! The four records kept of each session's money, and the discrepancies planted in them.
//!
//! The channel reports the GMV (`live_gmv`), the order system books its own total
//! (`order_amount`), the channel pays out (`settlements`) and the host earns a cut (`commissions`).

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::sales::{REFUND_WINDOW, Session};
use crate::calendar::Day;
use crate::money::Money;
use crate::planted::Discrepancies;
use crate::tables::{Id, Tables, row};

const FEE_PERCENT: i64 = 5;
/// A payout is due only once no more refunds can come.
const DAYS_TO_SETTLE: i32 = REFUND_WINDOW + 3;
/// Recent, yet long enough ago for even a late settlement to have been paid.
const FAULTY_DAYS: RangeInclusive<Day> = Day(-75)..=Day(-25);

pub struct Books {
    pub discrepancies: Discrepancies,
    /// The total settled on each day.
    pub payouts: BTreeMap<Day, Money>,
}

pub fn add(tables: &mut Tables, rng: &mut Rng, sessions: &[Session]) -> Books {
    let (mut faults, followed_by_orphan) = choose_faults(rng, sessions);
    let mut payouts = BTreeMap::new();
    for session in sessions {
        tables.add("live_gmv", row![session.id, session.day, session.gmv]);
        book(tables, rng, session, &faults);
        if followed_by_orphan.contains(&session.id) {
            let amount = Money::fen(rng.i64(50_000..300_000));
            let entry = tables.add("order_amount", row![None::<Id>, session.day, amount]);
            faults.orphan_entries.push(entry);
        }
        if let Some((day, amount)) = settle(tables, rng, session, &faults) {
            *payouts.entry(day).or_default() += amount;
        }
        pay_commission(tables, rng, session, &faults);
    }
    add_rules(tables);
    Books { discrepancies: faults, payouts }
}

/// Also returns the sessions after which to book an orphan entry, whose own id is not known yet.
fn choose_faults(rng: &mut Rng, sessions: &[Session]) -> (Discrepancies, Vec<Id>) {
    let mut candidates: Vec<&Session> =
        sessions.iter().filter(|session| FAULTY_DAYS.contains(&session.day)).collect();
    rng.shuffle(&mut candidates);
    // Only D7 goes to sessions with refunds, so that no other fault can be mistaken for it.
    let (mut refunded, mut others): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|session| session.refunded > Money::ZERO);
    let mut draw = |pool: &mut Vec<&Session>| {
        let mut ids: Vec<Id> = pool.drain(..rng.usize(3..=5)).map(|session| session.id).collect();
        ids.sort_unstable();
        ids
    };
    let faults = Discrepancies {
        amount_mismatches: draw(&mut others),
        missing_entries: draw(&mut others),
        orphan_entries: Vec::new(),
        duplicate_entries: draw(&mut others),
        late_settlements: draw(&mut others),
        miscalculated_settlements: draw(&mut others),
        undeducted_refunds: draw(&mut refunded),
        excessive_commissions: draw(&mut others),
    };
    (faults, draw(&mut others))
}

fn book(tables: &mut Tables, rng: &mut Rng, session: &Session, faults: &Discrepancies) {
    if faults.missing_entries.contains(&session.id) {
        return;
    }
    let mut amount = session.gmv;
    if faults.amount_mismatches.contains(&session.id) {
        let error = amount.percent(rng.i64(8..=20));
        amount = if rng.bool() { amount + error } else { amount - error };
    }
    tables.add("order_amount", row![session.id, session.day, amount]);
    if faults.duplicate_entries.contains(&session.id) {
        tables.add("order_amount", row![session.id, session.day, amount]);
    }
}

/// Returns the day and amount of the payout, unless it is still to come.
fn settle(
    tables: &mut Tables,
    rng: &mut Rng,
    session: &Session,
    faults: &Discrepancies,
) -> Option<(Day, Money)> {
    let expected_on = session.day + DAYS_TO_SETTLE;
    let delay = if faults.late_settlements.contains(&session.id) { 10..=14 } else { 0..=2 };
    let settled_on = (expected_on + rng.i32(delay)).reached()?;

    let forgets_refunds = faults.undeducted_refunds.contains(&session.id);
    let deduction = if forgets_refunds { Money::ZERO } else { session.refunded };
    let fee = session.gmv.percent(FEE_PERCENT);
    let mut amount = session.gmv - fee - deduction;
    if faults.miscalculated_settlements.contains(&session.id) {
        amount = amount.percent(rng.i64(85..=96));
    }
    let row = row![session.id, expected_on, settled_on, session.gmv, fee, deduction, amount];
    tables.add("settlements", row);
    Some((settled_on, amount))
}

fn pay_commission(tables: &mut Tables, rng: &mut Rng, session: &Session, faults: &Discrepancies) {
    let is_excessive = faults.excessive_commissions.contains(&session.id);
    let percent = if is_excessive { rng.i64(35..=48) } else { session.commission_percent };
    let (rate, amount) = (percent as f64 / 100.0, session.gmv.percent(percent));
    tables.add("commissions", row![session.id, session.day, rate, amount]);
}

fn add_rules(tables: &mut Tables) {
    for (rule, threshold) in [
        ("Fee Schedule", FEE_PERCENT as f64 / 100.0),
        ("Return Window", f64::from(REFUND_WINDOW)),
        ("Payout Term", f64::from(DAYS_TO_SETTLE)),
        ("Grace Period", 8.0),
        ("Booking Tolerance", 0.05),
        ("Commission Cap", 0.3),
    ] {
        tables.add("platform_rules", row![rule, threshold]);
    }
}
