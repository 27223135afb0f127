//! How a time dimension is stored, where its data begins and ends, and periods over it.

use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, Window};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::cache::LIFE;
use super::call::{ALL_DAYS, Call};
use super::condition::Tree;
use super::refusal::{Lack, Stop};
use super::{MOST_ROWS, Visit};

/// The API has no MIN or MAX. Past its row limit, each further look goes on from an end so far.
const MOST_LOOKS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Day,
    Digits,
    /// With a time of day.
    Moment,
    Month,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Span {
    pub form: Form,
    pub is_empty: bool,
    /// `None` where the end was not found.
    pub first: Option<Date>,
    pub last: Option<Date>,
}

impl Form {
    /// `None` for what is no date, or is one in an unknown time zone.
    pub fn read(value: &Value) -> Option<(Self, Date)> {
        let text = value.to_string();
        let (form, day) = match text.len() {
            7 => (Self::Month, format!("{text}-01").parse()),
            8 => (Self::Digits, Date::strptime("%Y%m%d", &text)),
            10 => (Self::Day, text.parse()),
            _ if text.get(11..)?.contains(['Z', '+', '-']) => return None,
            _ => (Self::Moment, text.get(..10)?.parse()),
        };
        Some((form, day.ok()?))
    }

    fn write(self, day: Date) -> String {
        let layout = match self {
            Self::Day | Self::Moment => "%Y-%m-%d",
            Self::Digits => "%Y%m%d",
            Self::Month => "%Y-%m",
        };
        day.strftime(layout).to_string()
    }
}

impl Visit<'_> {
    /// The call, with only the rows of these days.
    pub fn within(
        &self,
        mut call: Call,
        time: &str,
        form: Form,
        window: Window,
    ) -> Result<Call, Lack> {
        let ends = [window.start, window.end].into_iter().flatten();
        if form == Form::Month && ends.into_iter().any(|day| day.day() != 1) {
            return Err(Lack::Months);
        }
        if self.has_indicators {
            // Its last bound is included, so a time of day would fall outside the last day.
            if form == Form::Moment {
                return Err(Lack::DateForm);
            }
            let last = window.end.and_then(|end| end.yesterday().ok()).unwrap_or(ALL_DAYS.1);
            call.period = Some((form.write(window.start.unwrap_or(ALL_DAYS.0)), form.write(last)));
        } else {
            // As filters, the bounds are never dropped, moved, or put on another dimension.
            let bounds = [(">=", window.start), ("<", window.end)].into_iter();
            call.filters.extend(bounds.filter_map(|(operator, day)| {
                Some(Tree::Is(time.into(), operator, vec![Value::Text(form.write(day?))]))
            }));
        }
        Ok(call)
    }

    /// For the variant, this also proves that the metric has a date for a period to apply to.
    pub async fn span(&self, time: &str, metric: &str) -> Result<Span, Stop> {
        let call = Call {
            metrics: vec![metric.to_owned()],
            dimensions: vec![time.to_owned()],
            filters: self.with_defaults(self.request.rules.clone(), &[time.to_owned()]).0,
            period: None,
            limit: MOST_ROWS,
        };
        let key = (&self.request.model, &call);
        let kept = self.server.kept(&key);
        let learn = async {
            if let Some((span, age)) = kept.as_ref().and_then(|it| it.read())
                && age < LIFE
            {
                return Ok(span);
            }
            let span = self.find_span(&call, time).await?;
            kept.as_ref().and_then(|it| it.write(&span));
            Ok::<Span, Stop>(span)
        };
        Ok(*self.server.spans.recall(&key, learn).await?)
    }

    async fn find_span(&self, call: &Call, time: &str) -> Result<Span, Stop> {
        let (days, is_whole) = self.days(call).await?;
        let (Some(&(form, first)), Some(&(_, last))) = (days.first(), days.last()) else {
            return Ok(Span { is_empty: true, ..Span::default() });
        };
        if days.iter().any(|(other, _)| *other != form) {
            return Err(Lack::DateForm.into());
        }
        let (first, last) = match is_whole {
            true => (Some(first), Some(last)),
            false => (
                self.end(call, time, form, first, false).await?,
                self.end(call, time, form, last, true).await?,
            ),
        };
        let last = last.map(|day| if form == Form::Month { day.last_of_month() } else { day });
        Ok(Span { form, is_empty: false, first, last })
    }

    async fn end(
        &self,
        call: &Call,
        time: &str,
        form: Form,
        mut day: Date,
        is_last: bool,
    ) -> Result<Option<Date>, Stop> {
        let step = if form == Form::Month { Grain::Month } else { Grain::Day };
        for _ in 0..MOST_LOOKS {
            let (start, end) =
                if is_last { (Some(step.next(day)), None) } else { (None, Some(day)) };
            let beyond =
                self.within(call.clone(), time, form, Window { start, end, unfinished: false })?;
            let (days, is_whole) = self.days(&beyond).await?;
            day = if is_last { days.last() } else { days.first() }.map_or(day, |it| it.1);
            if is_whole {
                return Ok(Some(day));
            }
        }
        Ok(None)
    }

    /// In order, and whether they are all.
    async fn days(&self, call: &Call) -> Result<(Vec<(Form, Date)>, bool), Stop> {
        let fetched = self.call(call).await?;
        let filled = fetched
            .rows
            .iter()
            .map(|row| &row[0])
            .filter(|it| !it.is_null() && !it.to_string().is_empty());
        let mut days = filled.map(Form::read).collect::<Option<Vec<_>>>().ok_or(Lack::DateForm)?;
        days.sort_by_key(|(_, day)| *day);
        Ok((days, fetched.cut_at.is_none()))
    }
}
