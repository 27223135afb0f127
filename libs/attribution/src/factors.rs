//! Shares a product's change among its declared factors, by their Shapley values.

use askgraph_semantic::project::{Factors, MetricId};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::table::Value;

use crate::account::{Accountant, Line, Subject, minus, number};
use crate::{Slice, SplitKind, Stop};

/// Each factor's value in the earlier period and the later.
pub struct Product(Vec<(MetricId, [Value; 2])>);

impl Accountant<'_> {
    pub fn factors(&self, whole: &Line) -> Result<Option<(SplitKind, Vec<Line>)>, Stop> {
        Ok(self.factors_in(&Slice::new())?.and_then(|product| product.split(whole)))
    }

    /// `None` where a factor is withheld, or has no value of its own in the slice.
    pub fn factors_in(&self, slice: &Slice) -> Result<Option<Product>, Stop> {
        let inquiry = self.sheets.inquiry;
        let project = inquiry.describer.project;
        let Measure::Metric(id) = &inquiry.contract.measures[0] else { return Ok(None) };
        let filtered =
            inquiry.contract.filters.iter().flat_map(|it| it.condition.datasets(project));
        let picked: Vec<_> =
            filtered.chain(slice.iter().map(|it| &project[&it.0].dataset)).collect();
        let has_a_value = |factor: &MetricId| {
            let bases = project.datasets_of(factor);
            inquiry.rights.may_ask_for(factor)
                && bases.iter().all(|base| picked.iter().all(|it| project.belongs_to(base, it)))
        };
        let factors = project[id].factors.as_ref().map(|it| &it.metrics);
        let Some(factors) = factors.filter(|it| it.iter().all(has_a_value)) else {
            return Ok(None);
        };
        let measures: Vec<_> = factors.iter().cloned().map(Measure::Metric).collect();
        Ok(self.sheets.of(&measures, slice)?.map(|sheet| {
            let value =
                |at: usize| sheet.value(&sheet.plan.formulas[at], sheet.group(slice), inquiry);
            let values = (0..factors.len()).map(|at| [value(factors.len() + at), value(at)]);
            Product(factors.iter().cloned().zip(values).collect())
        }))
    }
}

impl Product {
    /// `None` unless the factors multiply to the line's own figures, in both periods.
    pub fn split(self, line: &Line) -> Option<(SplitKind, Vec<Line>)> {
        let numbers = self.0.iter().map(|(_, it)| Some([it[0].number()?, it[1].number()?]));
        let numbers: Vec<[f64; 2]> = numbers.collect::<Option<_>>()?;
        let agrees = |at: usize| {
            Factors::agree(numbers.iter().map(|it| it[at]).product(), number(&line.values[at]))
        };
        // A slice of a ratio contributes something else than its own change.
        if !agrees(0) || !agrees(1) || minus(&line.values[1], &line.values[0]) != line.contribution
        {
            return None;
        }
        let mut left = line.contribution.clone();
        let lines = self.0.into_iter().enumerate().map(|(at, (factor, values))| {
            let is_last = at + 1 == numbers.len();
            let own =
                if is_last { left.clone() } else { Value::real(shapley(&numbers, at)).settled() };
            left = minus(&left, &own);
            Line::new(Subject::Factor(factor), values, own)
        });
        Some((SplitKind::Factors, lines.collect()))
    }
}

/// One factor's change, times the mean of the others' product as all move evenly to their new values.
fn shapley(factors: &[[f64; 2]], own: usize) -> f64 {
    let mut polynomial = vec![factors[own][1] - factors[own][0]];
    for (_, [before, after]) in factors.iter().enumerate().filter(|(at, _)| *at != own) {
        let lower = [0.0].into_iter().chain(polynomial.clone());
        polynomial.push(0.0);
        polynomial
            .iter_mut()
            .zip(lower)
            .for_each(|(it, lower)| *it = *it * before + lower * (after - before));
    }
    polynomial.iter().zip(1..).map(|(coefficient, power)| coefficient / f64::from(power)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_also_where_a_factor_falls_to_zero() {
        assert_eq!([0, 1].map(|at| shapley(&[[10.0, 20.0], [3.0, 5.0]], at)), [40.0, 30.0]);
        let factors = [[10.0, 0.0], [3.0, 5.0], [2.0, -1.0]];
        let sum: f64 = (0..3).map(|at| shapley(&factors, at)).sum();
        assert!((sum + 60.0).abs() < 1e-9, "{sum}");
    }
}
