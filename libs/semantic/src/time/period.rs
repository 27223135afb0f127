//! The meaning that both languages share: a frame on the calendar, narrowed by parts.
//!
//! "March 5 last year" and 去年3月5日 are both the frame of last year, its month 3 and that month's day 5.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::Fiscal;
use super::PeriodError::{self, NoSuchDate, Vague};
use super::calendar::{Span, Unit, weekday_of};

#[derive(Clone, Debug)]
pub(super) struct Period {
    /// `None` while the period floats, as "March" does without a year.
    pub frame: Option<Result<Span, PeriodError>>,
    /// From the largest to the smallest.
    pub parts: Vec<Part>,
    /// The calendar unit that the whole period is, if it is one.
    pub unit: Option<Unit>,
    pub standing: Standing,
    /// Set where its years and quarters are fiscal ones.
    pub fiscal: Option<Fiscal>,
    /// Its frame is a year that was given by its number.
    pub is_numbered: bool,
}

/// How far the words can be trusted to be a period when nothing is added to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Certain,
    /// "2024".
    MaybeQuantity,
    /// The "6" of "March 2 to 6".
    Fragment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// The number that the calendar gives it: a day in its month, anything else in its year.
    Numbered(Unit, i32),
    Weekday(i32),
    Weekend,
    /// Counted from 1 within any larger unit.
    Nth(Unit, i32),
    First(Unit, i32),
    Last(Unit, i32),
    /// `nth` is -1 for the last.
    NthWeekday {
        nth: i32,
        weekday: i32,
    },
    /// 上旬, 中旬 and 下旬, counted from 0.
    ThirdOfMonth(i32),
}

impl Period {
    pub fn fixed(span: Option<Span>, unit: Option<Unit>) -> Self {
        let frame = Some(span.ok_or(NoSuchDate));
        Self {
            frame,
            parts: Vec::new(),
            unit,
            standing: Standing::Certain,
            fiscal: None,
            is_numbered: false,
        }
    }

    /// The unit that lies `offset` units after the one that holds `day`.
    pub fn around(unit: Unit, day: Date, offset: i32) -> Self {
        Self::fixed(unit.around(day, offset), Some(unit))
    }

    /// The year or decade that starts with `year`.
    pub fn starting(unit: Unit, year: i32) -> Self {
        let start = i16::try_from(year).ok().and_then(|year| Date::new(year, 1, 1).ok());
        match start.and_then(|start| unit.run(start, 1)) {
            Some(span) => {
                Self { is_numbered: unit == Unit::Year, ..Self::fixed(Some(span), Some(unit)) }
            }
            None => Self::refused(PeriodError::Future),
        }
    }

    /// It passes for a year, so that the error covers all of "Q1 FY24".
    pub fn refused(error: PeriodError) -> Self {
        Self { frame: Some(Err(error)), ..Self::fixed(None, Some(Unit::Year)) }
    }

    pub fn floating(part: Part) -> Self {
        Self { frame: None, parts: vec![part], ..Self::fixed(None, part.unit()) }
    }

    /// Beside a fiscal period, "2024" and "Q3" are fiscal too. Months and days stay where they are.
    pub fn in_calendar(&self, fiscal: Option<Fiscal>) -> Self {
        let follows = match self.parts.first() {
            None => self.is_numbered,
            Some(Part::Numbered(Unit::Quarter | Unit::Half, _)) => {
                self.is_numbered || self.frame.is_none()
            }
            Some(_) => false,
        };
        let Some(calendar) = fiscal.filter(|_| follows && self.fiscal.is_none()) else {
            return self.clone();
        };
        let moved = |year: Span| calendar.back(year.start).and_then(|it| Unit::Year.run(it, 1));
        let frame = self.frame.clone().map(|year| moved(year?).ok_or(NoSuchDate));
        Self { frame, fiscal, ..self.clone() }
    }

    pub fn with_standing(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }

    pub fn narrowed(mut self, part: Part) -> Self {
        self.parts.push(part);
        Self { unit: part.unit(), standing: Standing::Certain, ..self }
    }

    pub fn can_hold(&self, inner: &Self) -> bool {
        let first = inner.parts.first().filter(|_| inner.frame.is_none());
        first.zip(self.unit).is_some_and(|(part, unit)| part.fits_in(unit))
    }

    pub fn holding(&self, inner: &Self) -> Option<Self> {
        self.can_hold(inner).then(|| {
            let outer = self.in_calendar(inner.fiscal);
            // In "fiscal Q2 last year", the year may be either kind.
            let is_mixed = inner.fiscal.is_some() && outer.fiscal.is_none();
            let outer = if is_mixed { Self::refused(Vague) } else { outer };
            inner.parts.iter().copied().fold(outer, Self::narrowed)
        })
    }

    /// The unit in which a floating period comes round again.
    pub fn cycle(&self) -> Option<Unit> {
        match self.parts.first().filter(|_| self.frame.is_none())? {
            Part::Numbered(Unit::Day, _) => Some(Unit::Month),
            Part::Numbered(..) => Some(Unit::Year),
            Part::Weekday(_) | Part::Weekend => Some(Unit::Week),
            _ => None,
        }
    }

    /// "The first ten days" has no place until it is said of what.
    pub fn can_be_placed(&self) -> bool {
        self.frame.is_some() || self.cycle().is_some()
    }

    /// Its days. A floating period is the latest one that has begun.
    pub fn span(&self, today: Date) -> Result<Span, PeriodError> {
        if let Some(frame) = &self.frame {
            return narrow(frame.clone()?, &self.parts);
        }
        // The weekday of "Monday, March 5" is checked; it does not get to choose the year.
        let dated = match &self.parts[..] {
            [dated @ .., Part::Weekday(_)] if !dated.is_empty() => dated,
            all => all,
        };
        // Week 1 can begin in December, and February 29 can be eight years back.
        for offset in (-8..=1).rev() {
            match self.frame_near(today, offset).and_then(|frame| narrow(frame, dated)) {
                Ok(span) if span.start <= today => return self.span_near(today, offset),
                Ok(_) | Err(NoSuchDate) => {}
                Err(error) => return Err(error),
            }
        }
        Err(NoSuchDate)
    }

    /// The days of a floating period, `offset` cycles after the cycle that holds `day`.
    pub fn span_near(&self, day: Date, offset: i32) -> Result<Span, PeriodError> {
        narrow(self.frame_near(day, offset)?, &self.parts)
    }

    fn frame_near(&self, day: Date, offset: i32) -> Result<Span, PeriodError> {
        let cycle = self.cycle().ok_or(Vague)?;
        let fiscal = self.fiscal.map(|calendar| calendar.around(cycle, day, offset));
        fiscal.unwrap_or_else(|| cycle.around(day, offset)).ok_or(NoSuchDate)
    }
}

fn narrow(frame: Span, parts: &[Part]) -> Result<Span, PeriodError> {
    parts.iter().try_fold(frame, |outer, part| {
        // The first week of a month may be its first seven days or a week from Monday.
        let uneven = matches!(
            part,
            Part::Nth(Unit::Week, _) | Part::First(Unit::Week, 1) | Part::Last(Unit::Week, 1)
        );
        // Weeks have numbers in the calendar year alone.
        let unnumbered = matches!(part, Part::Numbered(Unit::Week, _)) && outer.start.month() > 1;
        if uneven || unnumbered { Err(Vague) } else { part.within(outer).ok_or(NoSuchDate) }
    })
}

impl Part {
    fn unit(self) -> Option<Unit> {
        match self {
            Self::Numbered(unit, _) | Self::Nth(unit, _) => Some(unit),
            Self::First(unit, count) | Self::Last(unit, count) => (count == 1).then_some(unit),
            Self::Weekday(_) | Self::NthWeekday { .. } => Some(Unit::Day),
            Self::Weekend | Self::ThirdOfMonth(_) => None,
        }
    }

    fn fits_in(self, outer: Unit) -> bool {
        match self {
            Self::Numbered(Unit::Day, _) | Self::ThirdOfMonth(_) => outer == Unit::Month,
            Self::Numbered(..) => outer == Unit::Year,
            Self::Weekday(_) => outer <= Unit::Week,
            Self::Weekend => outer == Unit::Week,
            // The weeks of a year have numbers of their own.
            Self::Nth(Unit::Week, _) => Unit::Week < outer && outer < Unit::Year,
            Self::Nth(unit, _) | Self::First(unit, _) | Self::Last(unit, _) => unit < outer,
            Self::NthWeekday { .. } => outer >= Unit::Month,
        }
    }

    fn within(self, outer: Span) -> Option<Span> {
        let days = |skipped, count| Unit::Day.run(Unit::Day.add(outer.start, skipped)?, count);
        let days_until = |weekday: i32| (weekday - weekday_of(outer.start)).rem_euclid(7);
        let span = match self {
            Self::Numbered(Unit::Week, number) => {
                // An ISO week may reach beyond its year.
                let week =
                    ISOWeekDate::new(outer.start.year(), number.try_into().ok()?, Weekday::Monday);
                return Unit::Week.run(week.ok()?.date(), 1);
            }
            // March is March in a fiscal year too.
            Self::Numbered(Unit::Month, month @ 1..=12) => {
                let later = (month - i32::from(outer.start.month())).rem_euclid(12);
                Unit::Month.around(outer.start, later)
            }
            Self::Numbered(unit, nth) | Self::Nth(unit, nth) => {
                unit.run(unit.add(outer.start, nth - 1)?, 1)
            }
            Self::First(unit, count) => unit.run(outer.start, count),
            Self::Last(unit, count) => unit.run(unit.add(outer.end, -count)?, count),
            Self::Weekday(weekday) => days(days_until(weekday), 1),
            Self::Weekend => days(5, 2),
            Self::NthWeekday { nth: -1, weekday } => {
                Self::Weekday(weekday).within(Self::Last(Unit::Day, 7).within(outer)?)
            }
            Self::NthWeekday { nth, weekday } => {
                days((nth - 1).checked_mul(7)?.checked_add(days_until(weekday))?, 1)
            }
            Self::ThirdOfMonth(2) => Some(Span { end: outer.end, ..days(20, 1)? }),
            Self::ThirdOfMonth(third) => days(third * 10, 10),
        }?;
        (outer.start <= span.start && span.end <= outer.end).then_some(span)
    }
}
