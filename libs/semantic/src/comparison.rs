//! Lines up two periods, so that like is compared with like.

use jiff::Span;
use jiff::civil::Date;

use crate::time::{Grain, Window};

/// The day that many units later. The 31st becomes the last day of a shorter month.
pub fn moved(day: Date, grain: Grain, units: i64) -> Date {
    let span = match grain {
        Grain::Day => Span::new().try_days(units),
        Grain::Week => Span::new().try_weeks(units),
        Grain::Month => Span::new().try_months(units),
        Grain::Quarter | Grain::FiscalQuarter(_) => Span::new().try_months(3 * units),
        Grain::Year | Grain::FiscalYear(_) => Span::new().try_years(units),
    };
    day.saturating_add(span.unwrap_or_default())
}

pub fn moved_back(window: &Window, grain: Grain, units: u32) -> Window {
    let back = |day| moved(day, grain, -i64::from(units));
    // A period that ends with its month ends with the earlier month, however long that is.
    let end = |end: Date| match end.day() {
        1 => back(end),
        _ => moved(back(moved(end, Grain::Day, -1)), Grain::Day, 1),
    };
    Window { start: window.start.map(back), end: window.end.map(end), unfinished: false }
}

/// An unfinished period is compared with only as many days of the earlier one.
pub fn same_days(own: &Window, earlier: Window) -> Window {
    let (true, Some(start), Some(earlier_start)) = (own.unfinished, own.start, earlier.start)
    else {
        return earlier;
    };
    let months = |day: Date| i32::from(day.year()) * 12 + i32::from(day.month());
    let aligned = match start.day() == 1 && earlier_start.day() == 1 {
        true => moved_back(own, Grain::Month, months(start).abs_diff(months(earlier_start))),
        false => moved_back(own, Grain::Day, (start - earlier_start).get_days().unsigned_abs()),
    };
    Window { end: aligned.end.min(earlier.end), ..earlier }
}

pub fn days_in(window: &Window) -> Option<i32> {
    Some((window.end? - window.start?).get_days())
}

/// The first day of the unit that a time label names.
pub fn first_day(label: &str, grain: Grain) -> Option<Date> {
    match grain {
        Grain::Day | Grain::Week => label.parse().ok(),
        Grain::Month => format!("{label}-01").parse().ok(),
        Grain::Year => format!("{label}-01-01").parse().ok(),
        Grain::FiscalQuarter(fiscal) | Grain::FiscalYear(fiscal) => {
            fiscal.back(first_day(label.strip_prefix("FY")?, grain.length())?)
        }
        Grain::Quarter => {
            let (year, quarter) = label.split_once("-Q")?;
            Date::new(year.parse().ok()?, quarter.parse::<i8>().ok()?.checked_mul(3)? - 2, 1).ok()
        }
    }
}
