//! Metrics by their groups. The server computes every figure: none is ever made from others.

use askgraph_semantic::query::Sort;
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::time::{Grain, Window};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::call::Call;
use super::condition::Tree;
use super::dates::{Form, Span};
use super::refusal::{Lack, Stop};
use super::request::Figures;
use super::{AT_ONCE, MOST_ROWS, Visit};

const MOST_PERIODS: usize = 160;

impl Visit<'_> {
    pub async fn figures(&self, wanted: &Figures) -> Result<Vec<Row>, Stop> {
        let call = self.checked(wanted).await?;
        if wanted.limit == 0 {
            return Ok(Vec::new());
        }
        let mut rows = match &wanted.time {
            Some((time, window)) => self.dated(wanted, call, time, *window).await?,
            None => self.call(&call).await?.whole()?,
        };
        let keys = wanted.dimensions.len() + usize::from(wanted.grain.is_some());
        // As in SQL, a query with no groups has its one row even where nothing matches.
        if keys == 0 && rows.is_empty() {
            let nothing =
                |(_, counts): &(_, bool)| if *counts { Value::Integer(0) } else { Value::Null };
            rows.push(wanted.metrics.iter().map(nothing).collect());
        }
        // A list of values needs a metric to be asked for.
        rows.iter_mut().for_each(|row| row.truncate(keys + wanted.metrics.len()));
        rows.sort_by(|left, right| Sort::by_all(&wanted.order, left, right));
        rows.truncate(wanted.limit);
        Ok(rows)
    }

    async fn checked(&self, wanted: &Figures) -> Result<Call, Stop> {
        let filters = [&self.request.rules[..], &wanted.filters].concat();
        let filtered: Vec<String> =
            filters.iter().flat_map(Tree::dimensions).map(Into::into).collect();
        let used = [&wanted.dimensions[..], &filtered].concat();
        let mut metrics: Vec<_> = wanted.metrics.iter().map(|(code, _)| code.clone()).collect();
        if metrics.is_empty() {
            metrics.push(self.carrier(&used)?);
        }
        for metric in &metrics {
            if let Some(dimension) = self.lacking(self.metric(metric)?, &used) {
                return Err(Lack::Dimension {
                    metric: metric.clone(),
                    dimension: dimension.clone(),
                }
                .into());
            }
        }
        let (filters, defaulted) = self.with_defaults(filters, &wanted.dimensions);
        if let Some(dimension) = defaulted.filter(|_| wanted.is_total) {
            return Err(Lack::DefaultedShare(dimension).into());
        }
        let filters =
            try_join_all(filters.into_iter().map(|it| self.listed(it, &metrics[0]))).await?;
        let dimensions = wanted.dimensions.clone();
        Ok(Call { metrics, dimensions, filters, period: None, limit: MOST_ROWS })
    }

    /// The server applies a dimension's default only to a query with no condition at all, so a
    /// period would change what a metric means. Also gives one dimension that was defaulted.
    pub fn with_defaults(
        &self,
        mut filters: Vec<Tree>,
        grouped: &[String],
    ) -> (Vec<Tree>, Option<String>) {
        let mut defaulted = None;
        for dimension in self.model.dimensions.iter().filter(|it| !it.defaults.is_empty()) {
            let code = &dimension.item.code;
            if grouped.contains(code) {
                let tests =
                    ["IS_NULL", "IS_NOT_NULL"].map(|it| Tree::Is(code.clone(), it, Vec::new()));
                filters.push(Tree::Any(tests.into()));
            } else if !filters.iter().any(|it| it.dimensions().contains(&code.as_str())) {
                let values = dimension.defaults.iter().cloned().map(Value::Text).collect();
                filters.push(Tree::Is(code.clone(), "IN", values));
                defaulted = Some(code.clone());
            }
        }
        (filters, defaulted)
    }

    async fn dated(
        &self,
        wanted: &Figures,
        call: Call,
        time: &str,
        window: Option<Window>,
    ) -> Result<Vec<Row>, Stop> {
        let span = self.span(time, &call.metrics[0]).await?;
        if span.is_empty {
            return Ok(Vec::new());
        }
        let whole = match window {
            Some(window) => self.within(call.clone(), time, span.form, window)?,
            None => call.clone(),
        };
        let Some((at, grain)) = wanted.grain else { return Ok(self.call(&whole).await?.whole()?) };
        if span.form == Form::Month && grain.length() < Grain::Month {
            return Err(Lack::Months.into());
        }
        let is_stored = matches!(
            (span.form, grain),
            (Form::Day | Form::Digits, Grain::Day) | (Form::Month, Grain::Month)
        );
        if is_stored && !call.dimensions.iter().any(|it| it == time) {
            let mut by_date = whole;
            by_date.dimensions.insert(at, time.to_owned());
            let mut rows = self.call(&by_date).await?.whole()?;
            for row in &mut rows {
                row[at] = Form::read(&row[at])
                    .map_or(Value::Null, |(_, day)| Value::Text(grain.label(day)));
            }
            return Ok(rows);
        }
        let mut calls = Vec::new();
        for part in parts(grain, window, span)? {
            let label = part.start.map_or(Value::Null, |day| Value::Text(grain.label(day)));
            calls.push((label, self.within(call.clone(), time, span.form, part)?));
        }
        if window.is_none() && !self.has_indicators {
            let mut undated = call;
            undated.filters.push(Tree::Is(time.to_owned(), "IS_NULL", Vec::new()));
            calls.push((Value::Null, undated));
        }
        let parts = stream::iter(calls).map(|(label, call)| async move {
            let mut rows = self.call(&call).await?.whole()?;
            rows.retain(|row| !wanted.dimensions.is_empty() || has_figures(row, wanted));
            rows.iter_mut().for_each(|row| row.insert(at, label.clone()));
            Ok::<_, Stop>(rows)
        });
        parts.buffered(AT_ONCE).try_concat().await
    }
}

/// The days of each time group that the period and the data have in common.
fn parts(grain: Grain, window: Option<Window>, span: Span) -> Result<Vec<Window>, Lack> {
    let after_last = span.last.and_then(|day| day.tomorrow().ok());
    let start = window.and_then(|it| it.start).into_iter().chain(span.first).max();
    let end = window.and_then(|it| it.end).into_iter().chain(after_last).min();
    let (start, end) = start.zip(end).ok_or(Lack::Periods(MOST_PERIODS))?;
    let next = |day| grain.next(grain.start_of(day));
    let starts =
        std::iter::successors(Some(start), |day| Some(next(*day))).take_while(|day| *day < end);
    // The span may be a minute old, so only the period cuts a group short.
    let part = |day| Window {
        start: window.and_then(|it| it.start).max(Some(grain.start_of(day))),
        end: window.and_then(|it| it.end).into_iter().chain([next(day)]).min(),
        unfinished: false,
    };
    let parts: Vec<_> = starts.take(MOST_PERIODS + 1).map(part).collect();
    if parts.len() > MOST_PERIODS { Err(Lack::Periods(MOST_PERIODS)) } else { Ok(parts) }
}

/// With no groups, SQL gives one row of NULLs and zero counts for no rows.
fn has_figures(row: &Row, wanted: &Figures) -> bool {
    let is_nothing = |(value, (_, counts)): (&Value, &(String, bool))| {
        value.is_null() || *counts && *value == Value::Integer(0)
    };
    !row.iter().zip(&wanted.metrics).all(is_nothing)
}
