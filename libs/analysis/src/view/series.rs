//! A table's figures as the points that a test takes: a series for each label, or one set of rows.

use std::collections::BTreeMap;

use askgraph_semantic::comparison::first_day;
use askgraph_semantic::proposal::Group;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::Grain;
use indexmap::IndexMap;
use jiff::civil::Date;

use super::statistics::Point;
use super::{Viewer, statistics};

/// Each weekday needs two others to be held against.
const FEWEST_DAYS: usize = 21;
/// A weekday that has rows this often is open, so a day of it without any is a zero.
const USUALLY: f64 = 0.8;

pub(super) struct Series<'a> {
    pub labels: &'a [Value],
    pub points: Vec<Point>,
    /// For each point, its row of the table if it has one of its own, and its day.
    pub places: Vec<(Option<usize>, Option<Date>)>,
}

impl Viewer<'_> {
    pub(super) fn grain(&self) -> Option<Grain> {
        let is_a_series = self.contract.rows_of.is_none()
            && matches!(self.contract.groups.first(), Some(Group::Time(_)));
        self.contract.grains().next().filter(|_| is_a_series)
    }

    pub(super) fn fewest_for_outliers(&self) -> usize {
        if self.grain() == Some(Grain::Day) { FEWEST_DAYS } else { statistics::FEWEST_FOR_OUTLIERS }
    }

    /// Each weekday needs another to be held against.
    pub(super) fn fewest_for_a_trend(&self) -> usize {
        if self.grain() == Some(Grain::Day) { 14 } else { statistics::FEWEST_FOR_A_TREND }
    }

    /// With `together`, the labels' figures are added into one series.
    pub(super) fn series(&self, together: bool) -> Vec<Series<'_>> {
        let figures = self.table.rows.iter().enumerate();
        let figures = figures.filter_map(|(at, row)| Some((at, row, row[self.column].number()?)));
        let Some(grain) = self.grain() else {
            let point = |(at, _, value)| (Point { step: None, season: 0, value }, (Some(at), None));
            let (points, places) = figures.map(point).unzip();
            return vec![Series { labels: &[], points, places }];
        };
        let mut all: IndexMap<&[Value], BTreeMap<Date, (usize, f64)>> = IndexMap::new();
        for (at, row, value) in figures {
            let day = first_day(&row[0].to_string(), grain).filter(|it| self.is_whole(*it, grain));
            let labels = if together { &[][..] } else { &row[1..self.column] };
            if let Some(day) = day {
                all.entry(labels).or_default().entry(day).or_insert((at, 0.0)).1 += value;
            }
        }
        all.into_iter().map(|(labels, days)| self.filled(labels, &days, grain)).collect()
    }

    /// A unit that the period, the data or the calendar covers only in part would look like a drop.
    fn is_whole(&self, start: Date, grain: Grain) -> bool {
        let (period, end) = (self.contract.period, grain.next(start));
        // Sparse data need not reach the first and the last day of a unit that it covers.
        let slack = (end - start).get_days() / 10;
        end <= self.today
            && period
                .is_none_or(|it| it.start <= Some(start) && it.end.is_none_or(|last| end <= last))
            && self.data_ends.iter().all(|it| {
                (it.first - start).get_days() <= slack && (end - it.day).get_days() <= slack + 1
            })
    }

    fn filled<'a>(
        &self,
        labels: &'a [Value],
        days: &BTreeMap<Date, (usize, f64)>,
        grain: Grain,
    ) -> Series<'a> {
        let season = |day: &Date| match grain {
            Grain::Day => day.weekday().to_monday_zero_offset() as usize,
            _ => 0,
        };
        let (first, last) = (days.keys().next().copied(), days.keys().next_back());
        let units: Vec<_> =
            std::iter::successors(first, |day| (Some(day) < last).then(|| grain.next(*day)))
                .collect();
        let mut absent = [0.0; 7];
        units
            .iter()
            .for_each(|day| absent[season(day)] += USUALLY - f64::from(days.contains_key(day)));
        let gaps_are_zeros = self.contract.measures[0].has_parts(self.describer.project)
            && !self.contract.holds_balance(self.describer.project);
        let points = units.iter().zip(0..).filter_map(|(day, step)| {
            let is_zero = gaps_are_zeros && absent[season(day)] < 0.5;
            let (row, value) =
                days.get(day).map(|it| (Some(it.0), it.1)).or(is_zero.then_some((None, 0.0)))?;
            Some((Point { step: Some(step), season: season(day), value }, (row, Some(*day))))
        });
        let (points, places) = points.unzip();
        Series { labels, points, places }
    }
}
