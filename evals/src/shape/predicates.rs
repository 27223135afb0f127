//! Breaks a query's conditions, wherever they stand, into tests of a column against one value.

use std::fmt;

use sqlparser::ast::{BinaryOperator, Expr};

use super::parse::{holds_aggregate, literal};
use super::{Columns, Reader, days_of, listed, overlap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Is,
    IsNot,
    Above,
    AtLeast,
    Below,
    AtMost,
    Like,
    NotLike,
    Null,
    NotNull,
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub columns: Columns,
    pub operator: Operator,
    pub value: String,
}

impl Operator {
    fn of(operator: &BinaryOperator) -> Option<Self> {
        Some(match operator {
            BinaryOperator::Eq => Self::Is,
            BinaryOperator::NotEq => Self::IsNot,
            BinaryOperator::Gt => Self::Above,
            BinaryOperator::GtEq => Self::AtLeast,
            BinaryOperator::Lt => Self::Below,
            BinaryOperator::LtEq => Self::AtMost,
            _ => return None,
        })
    }

    fn other_in(self, pairs: &[(Self, Self)]) -> Self {
        let both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.into_iter().find(|it| it.0 == self).map_or(self, |it| it.1)
    }

    fn mirrored(self) -> Self {
        self.other_in(&[(Self::Above, Self::Below), (Self::AtLeast, Self::AtMost)])
    }

    pub fn negated_if(self, negated: bool) -> Self {
        use Operator::*;
        let pairs =
            [(Is, IsNot), (Above, AtMost), (Below, AtLeast), (Like, NotLike), (Null, NotNull)];
        if negated { self.other_in(&pairs) } else { self }
    }
}

impl Predicate {
    pub fn has_value_of(&self, other: &Self) -> bool {
        let plain = |it: &Self| it.value.trim_matches('%').to_lowercase();
        match (self.value.parse::<f64>(), other.value.parse::<f64>()) {
            (Ok(one), Ok(other)) => one == other,
            _ => plain(self) == plain(other),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        // People write LIKE for a value whose spelling they are unsure of.
        let kind = |it: &Self| match it.operator {
            Operator::Like => Operator::Is,
            Operator::NotLike => Operator::IsNot,
            other => other,
        };
        kind(self) == kind(other)
            && self.has_value_of(other)
            && overlap(&self.columns, &other.columns)
    }

    pub fn is_about_null(&self) -> bool {
        matches!(self.operator, Operator::Null | Operator::NotNull)
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbols =
            ["=", "<>", ">", ">=", "<", "<=", "LIKE", "NOT LIKE", "IS NULL", "IS NOT NULL"];
        let subject =
            if self.columns.is_empty() { "a figure".into() } else { listed(&self.columns) };
        let text = format!("{subject} {} {}", symbols[self.operator as usize], self.value);
        formatter.write_str(text.trim_end())
    }
}

impl Reader<'_> {
    pub(super) fn note_test(&mut self, expr: &Expr) {
        match expr {
            Expr::BinaryOp { left, op, right } => match Operator::of(op) {
                Some(it) if self.value(left).is_some() => self.test(right, it.mirrored(), left),
                Some(it) => self.test(left, it, right),
                None => {}
            },
            Expr::IsDistinctFrom(left, right) => self.test(left, Operator::IsNot, right),
            Expr::InList { expr, list, negated } => {
                list.iter().for_each(|it| self.test(expr, Operator::Is.negated_if(*negated), it));
            }
            Expr::Between { expr, negated, low, high } => {
                self.test(expr, Operator::AtLeast.negated_if(*negated), low);
                self.test(expr, Operator::AtMost.negated_if(*negated), high);
            }
            Expr::Like { negated, expr, pattern, .. }
            | Expr::ILike { negated, expr, pattern, .. } => {
                self.test(expr, Operator::Like.negated_if(*negated), pattern);
            }
            Expr::IsNull(inner) | Expr::IsNotNull(inner) => {
                let operator = Operator::Null.negated_if(matches!(expr, Expr::IsNotNull(_)));
                let (columns, value) = (self.columns(inner), String::new());
                self.shape.predicates.push(Predicate { columns, operator, value });
            }
            _ => {}
        }
    }

    /// SQLite takes a name in double quotes for text where no column has it.
    fn value(&self, expr: &Expr) -> Option<String> {
        match (expr, self.column(expr)) {
            (Expr::Identifier(name), Some(column))
                if name.quote_style == Some('"') && !self.physical.has_column(&column) =>
            {
                Some(name.value.clone())
            }
            _ => literal(expr),
        }
    }

    fn test(&mut self, subject: &Expr, operator: Operator, against: &Expr) {
        let (columns, value) = (self.columns(subject), self.value(against));
        let is_figure = holds_aggregate(subject) || columns.is_empty();
        let is_a_day = value.as_deref().is_some_and(|it| it.len() >= 10 && days_of(it).is_some());
        let is_date = columns
            .iter()
            .all(|it| self.physical.is_time(it) || is_a_day && !self.physical.has_column(it));
        match value {
            Some(value) if is_figure => {
                self.shape.thresholds.push(Predicate { columns: Columns::new(), operator, value });
            }
            _ if is_figure => {}
            // One date against another is a join or a condition, and no period.
            None if !self.columns(against).is_empty() && !holds_aggregate(against) => {}
            None if is_date && columns.len() == 1 => {
                self.shape.period.columns.extend(columns);
                self.shape.period.computed.push((operator, against.to_string()));
            }
            _ if is_date && columns.len() == 1 => {
                self.shape.period.note(columns, operator, value.as_deref());
            }
            Some(value) => self.shape.predicates.push(Predicate { columns, operator, value }),
            None => {}
        }
    }
}
