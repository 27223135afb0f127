//! The naive reading of an earlier period.

use askgraph_semantic::proposal::Baseline;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, Window};
use jiff::civil::Date;

use super::naive::Slice;
use super::rows::{label, later};

impl Slice<'_> {
    pub fn earlier(&self, baseline: Baseline) -> Option<Window> {
        let months = |day: Date| i32::from(day.year()) * 12 + i32::from(day.month());
        match (baseline, self.period) {
            (Baseline::Back(grain, units), own) => {
                let back = |day| later(day, grain, -(units as i32));
                own.map(|own| Window { start: own.start.map(back), end: own.end.map(back), ..own })
            }
            (Baseline::Period(other), Some(own)) if own.unfinished => {
                let same_day =
                    later(own.end?, Grain::Month, months(other.start?) - months(own.start?));
                Some(Window { end: other.end.min(Some(same_day)), ..other })
            }
            (Baseline::Period(other), _) => Some(other),
        }
    }

    /// An earlier day goes under the label that it is compared with, if it has one.
    pub fn time_label(&self, day: Option<Date>, grain: Grain) -> Option<Value> {
        let Some(baseline) = self.contract.baseline.filter(|_| self.is_baseline) else {
            return Some(label(day, grain));
        };
        let (day, (unit, units)) = (
            day?,
            match baseline {
                Baseline::Back(unit, units) => (unit, units as i32),
                Baseline::Period(other) => {
                    let (from, to) = (other.start?, self.contract.period?.start?);
                    let arrives = |units: &i32| {
                        label(Some(later(from, grain, *units)), grain) == label(Some(to), grain)
                    };
                    (grain, (-500..500).find(arrives)?)
                }
            },
        );
        let moved = later(day, unit, units);
        let has_no_match = grain == Grain::Day && unit > Grain::Week && moved.day() != day.day();
        (!has_no_match).then(|| label(Some(moved), grain))
    }
}
