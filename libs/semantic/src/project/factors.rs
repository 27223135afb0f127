//! The metrics whose product is another, and whether their formulas show that.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{FieldId, Formula, Function, MetricId, Operator, Project, Term};

#[derive(Debug)]
pub struct Factors {
    pub metrics: Vec<MetricId>,
    /// The formulas cancel out. Otherwise only the data can tell.
    pub proven: bool,
}

impl Factors {
    /// Two formulas that agree where each aggregate is an arbitrary number are the same formula.
    pub(super) fn of(
        project: &Project,
        whole: &MetricId,
        metrics: Vec<MetricId>,
    ) -> Result<Self, String> {
        if metrics.len() < 2 || metrics.contains(whole) {
            return Err(format!("the `factors` of `{whole}` must be two or more other metrics"));
        }
        let mut own = HashSet::new();
        let expected = value(project, whole, Applied::default(), &mut |aggregate| {
            own.insert(aggregate);
            arbitrary(aggregate, 0)
        });
        let product = |draw: u8| -> f64 {
            let mut number = |it| arbitrary(it, if own.contains(&it) { 0 } else { draw });
            metrics.iter().map(|id| value(project, id, Applied::default(), &mut number)).product()
        };
        let proven = Self::agree(product(0), expected);
        // Where other aggregates remain in the product, they may happen to be equal in the data.
        if !proven && Self::agree(product(0), product(1)) {
            let written = metrics.iter().map(MetricId::as_str).collect::<Vec<_>>().join(" * ");
            return Err(format!(
                "`{written}` does not come to `{whole}`, so these are not its factors"
            ));
        }
        Ok(Self { metrics, proven })
    }

    /// Equal but for rounding.
    pub fn agree(product: f64, whole: f64) -> bool {
        (product - whole).abs() <= 1e-9 * whole.abs()
    }
}

/// What the metrics around an aggregate do to its rows.
#[derive(Clone, Default, Hash)]
struct Applied<'a> {
    conditions: BTreeSet<String>,
    time: Option<&'a FieldId>,
    balance: bool,
}

/// `number` is given a hash that is the same for the same aggregate of the same rows.
fn value<'a>(
    project: &'a Project,
    id: &MetricId,
    mut applied: Applied<'a>,
    number: &mut dyn FnMut(u64) -> f64,
) -> f64 {
    let metric = &project[id];
    applied.conditions.extend(metric.condition.iter().map(ToString::to_string));
    applied.time = applied.time.or(metric.time.as_ref());
    applied.balance |= metric.balance;
    metric.formula.estimate(&mut |term| match term {
        Term::Metric(inner) => value(project, inner, applied.clone(), number),
        Term::Aggregate(index) => {
            let aggregate = &metric.aggregates[*index];
            let argument = aggregate.argument.to_string();
            let mut of = |function: Function| number(hash(&(function.call(&argument), &applied)));
            match aggregate.function {
                Function::Average => of(Function::Sum) / of(Function::Count),
                function => of(function),
            }
        }
    })
}

/// From 1 to 2.
fn arbitrary(aggregate: u64, draw: u8) -> f64 {
    1.0 + hash(&(aggregate, draw)) as f64 / u64::MAX as f64
}

fn hash(item: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

impl<T> Formula<T> {
    /// The value before any rounding, with NaN for NULL.
    pub fn estimate(&self, term: &mut dyn FnMut(&T) -> f64) -> f64 {
        let (operator, operands) = match self {
            Self::Term(inner) => return term(inner),
            Self::Constant(constant) => return constant.number().unwrap_or(f64::NAN),
            Self::Apply(operator, operands) => (operator, operands),
        };
        let values = operands.iter().map(|operand| operand.estimate(term));
        let result = values.reduce(|left, right| match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide => left / right,
            Operator::Coalesce if !left.is_finite() => right,
            Operator::NullIf if left == right => f64::NAN,
            _ => left,
        });
        result.map_or(f64::NAN, |it| if *operator == Operator::Abs { it.abs() } else { it })
    }
}
