//! Whether a metric is an amount or a ratio, judged by what doubling its rows does to it.

use askgraph_semantic::plan::{Plan, Slot};
use askgraph_semantic::project::{Factors, Formula, Function, Operator, Project};
use askgraph_semantic::query::Aggregated;

use crate::search::Parts;

/// Stands in for zero, so that a ratio times its own denominator is still its numerator.
const NEXT_TO_NOTHING: f64 = 1e-30;

/// Arrays hold the earlier period, then the question's own.
pub struct Shape {
    pub values: [Formula<Slot>; 2],
    /// A ratio's denominator, or the number of values in an average.
    weights: Option<[Formula<Slot>; 2]>,
    /// The averages whose values must be counted too.
    averages: Vec<Slot>,
    /// No row counts in two slices, and the slices' figures make the whole's.
    pub adds_up: bool,
    pub counts_distinct: bool,
}

impl Shape {
    /// `None` for what has no parts, such as a maximum.
    pub fn of(plan: &Plan, project: &Project) -> Option<Self> {
        let function = |slot: &Slot| {
            plan.aggregations[slot.query].aggregates[slot.aggregate].function(project)
        };
        let values = [plan.formulas.get(1)?.clone(), plan.formulas[0].clone()];
        let has = |it| values[1].terms().into_iter().any(|slot| function(slot) == it);
        if has(Function::Min) || has(Function::Max) {
            return None;
        }
        let scales = |formula: &Formula<Slot>, by: f64| {
            let at = |rows: f64| {
                formula.estimate(&mut |slot| match function(slot) {
                    Function::Average => arbitrary(slot, 1),
                    _ => arbitrary(slot, 1) * rows,
                })
            };
            Factors::agree(at(2.0), at(1.0) * by)
        };
        let counts_distinct = has(Function::CountDistinct);
        if scales(&values[1], 2.0) {
            let at = |draws: &[u32]| {
                values[1].estimate(&mut |slot| draws.iter().map(|it| arbitrary(slot, *it)).sum())
            };
            let adds_up = !counts_distinct && Factors::agree(at(&[1]) + at(&[2]), at(&[1, 2]));
            let averages = Vec::new();
            return Some(Self { values, weights: None, averages, adds_up, counts_distinct });
        }
        let mut averages = Vec::new();
        let mut weight = |value: &Formula<Slot>| {
            denominator(value, &|it| scales(it, 2.0)).cloned().or_else(|| {
                let slot =
                    *value.terms().into_iter().find(|it| function(it) == Function::Average)?;
                averages.push(slot);
                let aggregate = plan.aggregations[slot.query].aggregates.len();
                Some(Formula::Term(Slot { aggregate, ..slot }))
            })
        };
        let weights = Some([weight(&values[0])?, weight(&values[1])?]);
        let (is_ratio, adds_up) = (scales(&values[1], 1.0), !counts_distinct);
        is_ratio.then_some(Self { values, weights, averages, adds_up, counts_distinct })
    }

    pub fn is_ratio(&self) -> bool {
        self.weights.is_some()
    }

    /// Adds the aggregates that the weights need.
    pub fn weigh(&self, plan: &mut Plan) {
        for slot in &self.averages {
            let aggregates = &mut plan.aggregations[slot.query].aggregates;
            aggregates.push(Aggregated::CountIn(Box::new(aggregates[slot.aggregate].clone())));
        }
    }

    pub fn parts(&self, number: impl Fn(&Slot) -> f64) -> Parts {
        let of = |formula: &Formula<Slot>| {
            formula.estimate(&mut |slot| match number(slot) {
                0.0 => NEXT_TO_NOTHING,
                number => number,
            })
        };
        let tidy = |it: f64| if it.is_finite() && it.abs() > 1e-20 { it } else { 0.0 };
        let weight = [0, 1].map(|at| self.weights.as_ref().map_or(1.0, |weights| of(&weights[at])));
        Parts {
            amount: [0, 1].map(|at| tidy(of(&self.values[at]) * weight[at])),
            weight: weight.map(tidy),
        }
    }
}

/// The outermost divisor that is an amount.
fn denominator<'a>(
    formula: &'a Formula<Slot>,
    is_amount: &dyn Fn(&Formula<Slot>) -> bool,
) -> Option<&'a Formula<Slot>> {
    let Formula::Apply(operator, operands) = formula else { return None };
    let own = operands.get(1).filter(|it| *operator == Operator::Divide && is_amount(it));
    own.or_else(|| operands.iter().find_map(|it| denominator(it, is_amount)))
}

/// Numbers with no simple relation to each other.
fn arbitrary(slot: &Slot, draw: u32) -> f64 {
    2.0 + (f64::from(draw) * (1 + slot.query * 31 + slot.aggregate * 7) as f64).sin()
}
