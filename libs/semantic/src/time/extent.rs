//! Turns periods and the limits made of them into windows.

use jiff::civil::Date;

use super::PeriodError::{self, Backwards, Future, NotBegun, Vague};
use super::Window;
use super::calendar::{Span, Unit};
use super::period::{Period, Standing};

#[derive(Clone, Debug)]
pub(super) enum Extent {
    Whole(Period),
    Between(Limit, Limit),
    /// Up to yesterday.
    Since(Limit),
    /// With no end.
    After(Limit),
    Until(Limit),
    /// The finished days of a period that is under way.
    SoFar(Period),
    AllSoFar,
}

/// One end of a range.
#[derive(Clone, Debug)]
pub(super) struct Limit {
    pub period: Period,
    /// Set by "the start of" and "the end of".
    pub edge: Option<Edge>,
    pub included: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Start,
    End,
}

impl Extent {
    pub fn might_be_quantity(&self) -> bool {
        matches!(self, Self::Whole(period) if period.standing == Standing::MaybeQuantity)
    }

    pub fn window(&self, today: Date) -> Result<Window, PeriodError> {
        match self {
            Self::Whole(period) => {
                let span = period.span(today)?;
                close(Some(span.start), span.end, span.is_only(today), today)
            }
            Self::Between(first, last) => {
                let (from, to) = place(&first.period, &last.period, today)?;
                let (start, end) = (first.as_start(from)?, last.as_end(to)?);
                if start >= end {
                    return Err(Backwards);
                }
                close(Some(start), end, to.is_only(today), today)
            }
            Self::Since(limit) => {
                close(Some(limit.as_start(limit.period.span(today)?)?), Date::MAX, false, today)
            }
            Self::After(limit) => {
                let start = limit.as_start(limit.period.span(today)?)?;
                let window = Window { start: Some(start), end: None, unfinished: false };
                if start > today { Err(Future) } else { Ok(window) }
            }
            Self::Until(limit) => {
                let span = limit.period.span(today)?;
                close(None, limit.as_end(span)?, span.is_only(today) || span.start > today, today)
            }
            Self::SoFar(period) => match period.span(today)? {
                // "Last year to date" may stop on this day last year or run on to the present.
                span if span.end <= today => Err(Vague),
                span => close(Some(span.start), span.end, span.is_only(today), today),
            },
            Self::AllSoFar => close(None, Date::MAX, false, today),
        }
    }
}

/// Ends a window that contains today with yesterday, unless its end was asked for `as_typed`.
fn close(
    start: Option<Date>,
    end: Date,
    as_typed: bool,
    today: Date,
) -> Result<Window, PeriodError> {
    let unfinished = end > today && !as_typed;
    match start {
        Some(start) if start > today => Err(Future),
        Some(start) if start == today && unfinished => Err(NotBegun),
        _ => Ok(Window { start, end: Some(if unfinished { today } else { end }), unfinished }),
    }
}

impl Limit {
    pub fn whole(period: Period) -> Self {
        Self { period, edge: None, included: true }
    }

    fn as_start(&self, span: Span) -> Result<Date, PeriodError> {
        match (self.included, self.edge) {
            (true, None | Some(Edge::Start)) => Ok(span.start),
            (false, None | Some(Edge::End)) => Ok(span.end),
            // "Since the end of March" may take in some of its last days.
            _ => Err(Vague),
        }
    }

    fn as_end(&self, span: Span) -> Result<Date, PeriodError> {
        match (self.included, self.edge) {
            (true, None) | (_, Some(Edge::End)) => Ok(span.end),
            (false, _) => Ok(span.start),
            (true, Some(Edge::Start)) => Err(Vague),
        }
    }
}

/// The days of both ends. A floating end goes as near to the other one as their order allows.
fn place(first: &Period, last: &Period, today: Date) -> Result<(Span, Span), PeriodError> {
    let (first, last) = (&first.in_calendar(last.fiscal), &last.in_calendar(first.fiscal));
    let first_leads = match (first.cycle(), last.cycle()) {
        (None, None) => return Ok((first.span(today)?, last.span(today)?)),
        // "Monday to Friday" more often means working days than five dates.
        (Some(Unit::Week), Some(Unit::Week)) => return Err(Vague),
        (Some(one), Some(other)) => one >= other,
        (one, _) => one.is_none(),
    };
    let (leader, follower) = if first_leads { (first, last) } else { (last, first) };
    let fixed = leader.span(today)?;
    let (day, step) = if first_leads { (fixed.start, 1) } else { (fixed.last_day(), -1) };
    let ordered = |other| if first_leads { (fixed, other) } else { (other, fixed) };
    let (from, to) = ordered(follower.span_near(day, 0)?);
    if from.start < to.end {
        return Ok((from, to));
    }
    // "March 10 to March 2" is a slip, not a range of nearly a year.
    let same_month = follower.parts.len() > 1 && leader.parts.first() == follower.parts.first();
    let bare_day = follower.cycle() == Some(Unit::Month) && !fixed.contains(today);
    if same_month || bare_day {
        return Err(Backwards);
    }
    Ok(ordered(follower.span_near(day, step)?))
}
