//! A formula as it is saved.
//!
//! JSON is read only 128 levels deep, and each operation takes three. So a deep formula, such as a
//! sum of 50 metrics, is saved as a list in which each operation follows its operands.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Formula, Operator};
use crate::sql_size::DEEPEST;
use crate::table::Value;

const DEEPEST_TREE: usize = 24;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Saved<T, Operands> {
    Term(T),
    Constant(Value),
    Apply(Operator, Operands),
    Steps(Vec<Step<T>>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step<T> {
    Term(T),
    Constant(Value),
    /// With the number of its operands.
    Apply(Operator, usize),
}

impl<T: Serialize> Serialize for Formula<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let saved: Saved<&T, &[Self]> = match self {
            Self::Term(term) => Saved::Term(term),
            Self::Constant(value) => Saved::Constant(value.clone()),
            Self::Apply(..) if self.depth() > DEEPEST_TREE => Saved::Steps(steps(self)),
            Self::Apply(operator, operands) => Saved::Apply(*operator, operands.as_slice()),
        };
        saved.serialize(to)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Formula<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match Saved::<T, Vec<Self>>::deserialize(from)? {
            Saved::Term(term) => Ok(Self::Term(term)),
            Saved::Constant(value) => Ok(Self::Constant(value)),
            Saved::Apply(operator, operands) => Ok(Self::Apply(operator, operands)),
            Saved::Steps(steps) => {
                tree(steps).ok_or_else(|| D::Error::custom("the steps make no formula"))
            }
        }
    }
}

fn steps<T>(formula: &Formula<T>) -> Vec<Step<&T>> {
    let (mut steps, mut waiting) = (Vec::new(), vec![formula]);
    while let Some(next) = waiting.pop() {
        steps.push(match next {
            Formula::Term(term) => Step::Term(term),
            Formula::Constant(value) => Step::Constant(value.clone()),
            Formula::Apply(operator, operands) => {
                waiting.extend(operands);
                Step::Apply(*operator, operands.len())
            }
        });
    }
    steps.reverse();
    steps
}

fn tree<T>(steps: Vec<Step<T>>) -> Option<Formula<T>> {
    // Each with its depth, since an exported run may hold anything. A plan adds to a metric's.
    let mut made: Vec<(Formula<T>, usize)> = Vec::new();
    for step in steps {
        let next = match step {
            Step::Term(term) => (Formula::Term(term), 0),
            Step::Constant(value) => (Formula::Constant(value), 0),
            Step::Apply(operator, count) => {
                let first = made.len().checked_sub(count)?;
                let (operands, depths): (Vec<_>, Vec<usize>) = made.drain(first..).unzip();
                let depth = depths.into_iter().max().filter(|it| *it < 2 * DEEPEST)?;
                (Formula::Apply(operator, operands), depth + 1)
            }
        };
        made.push(next);
    }
    let (formula, _) = made.pop()?;
    made.is_empty().then_some(formula)
}

#[cfg(test)]
mod tests {
    use super::{Formula, Operator};

    #[test]
    fn a_formula_of_any_depth_is_read_back() {
        let mut formula = Formula::Term(0_u32);
        for term in 1..100 {
            formula = Formula::Apply(Operator::Subtract, vec![formula, Formula::Term(term)]);
            let saved = serde_json::to_string(&formula).unwrap();
            assert_eq!(serde_json::from_str::<Formula<u32>>(&saved).unwrap(), formula);
        }
    }
}
