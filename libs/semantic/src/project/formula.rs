//! A metric's arithmetic over aggregates and other metrics.

use serde::{Deserialize, Serialize};
use sqlparser::ast::{
    self, BinaryOperator, DataType, DuplicateTreatment, Expr, FunctionArg, FunctionArgExpr,
    FunctionArguments, UnaryOperator,
};

use super::{DatasetId, Expression, MetricId};
use crate::table::{Decimal, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Formula<T> {
    Term(T),
    Constant(Value),
    Apply(Operator, Vec<Formula<T>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Abs,
    Coalesce,
    NullIf,
    Round,
}

#[derive(Debug)]
pub enum Term {
    /// A position in the metric's `aggregates`.
    Aggregate(usize),
    Metric(MetricId),
}

#[derive(Debug)]
pub struct Aggregate {
    pub function: Function,
    pub argument: Expression,
    /// The dataset whose rows are aggregated. It reaches every field of the argument.
    pub dataset: DatasetId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Sum,
    Average,
    Min,
    Max,
    Count,
    CountDistinct,
}

impl Function {
    pub fn counts(self) -> bool {
        matches!(self, Self::Count | Self::CountDistinct)
    }

    /// The standard SQL for this aggregate of `argument`.
    pub fn call(self, argument: &str) -> String {
        let opening = match self {
            Self::Sum => "SUM(",
            Self::Average => "AVG(",
            Self::Min => "MIN(",
            Self::Max => "MAX(",
            Self::Count => "COUNT(",
            Self::CountDistinct => "COUNT(DISTINCT ",
        };
        format!("{opening}{argument})")
    }

    pub(super) fn called_by(call: &ast::Function) -> Option<Self> {
        // With several arguments, MIN and MAX are about one row.
        let FunctionArguments::List(list) = &call.args else { return None };
        let function = match call.name.to_string().to_lowercase().as_str() {
            "sum" => Self::Sum,
            "avg" => Self::Average,
            "min" => Self::Min,
            "max" => Self::Max,
            "count" if is_distinct(call) => Self::CountDistinct,
            "count" => Self::Count,
            _ => return None,
        };
        (list.args.len() == 1).then_some(function)
    }
}

impl<T> Formula<T> {
    pub fn terms(&self) -> Vec<&T> {
        match self {
            Self::Term(term) => vec![term],
            Self::Constant(_) => Vec::new(),
            Self::Apply(_, operands) => operands.iter().flat_map(Self::terms).collect(),
        }
    }

    /// How many operations lie above its innermost term.
    pub(super) fn depth(&self) -> usize {
        let Self::Apply(_, operands) = self else { return 0 };
        1 + operands.iter().map(Self::depth).max().unwrap_or_default()
    }

    pub(super) fn is_linear(&self) -> bool {
        let is_constant = |operand: &Self| operand.terms().is_empty();
        let Self::Apply(operator, operands) = self else { return matches!(self, Self::Term(_)) };
        match (operator, &operands[..]) {
            (Operator::Multiply, [left, right]) if is_constant(left) => right.is_linear(),
            (Operator::Multiply | Operator::Divide, [left, right]) => {
                left.is_linear() && is_constant(right)
            }
            (Operator::Coalesce, [value, Self::Constant(Value::Integer(0))]) => value.is_linear(),
            (Operator::Add | Operator::Subtract, _) => operands
                .iter()
                .all(|it| it.is_linear() || matches!(it, Self::Constant(Value::Integer(0)))),
            _ => false,
        }
    }

    /// Replaces each term by a formula over other terms.
    pub fn expand<U, E>(
        &self,
        replace: &mut dyn FnMut(&T) -> Result<Formula<U>, E>,
    ) -> Result<Formula<U>, E> {
        Ok(match self {
            Self::Term(term) => replace(term)?,
            Self::Constant(value) => Formula::Constant(value.clone()),
            Self::Apply(operator, operands) => Formula::Apply(
                *operator,
                operands.iter().map(|operand| operand.expand(replace)).collect::<Result<_, _>>()?,
            ),
        })
    }
}

/// Turns the names and aggregates of a metric's expression into terms.
pub(super) trait Terms {
    fn metric(&mut self, name: &str) -> Result<Term, String>;
    fn aggregate(&mut self, function: Function, argument: &Expr) -> Result<Term, String>;
    fn served(&mut self, arguments: &[&Expr]) -> Result<Term, String>;
}

pub(super) fn read(tree: &Expr, terms: &mut impl Terms) -> Result<Formula<Term>, String> {
    let (operator, operands) = match tree {
        Expr::Nested(inner) => return read(inner, terms),
        // Division is always true division, so a cast that only asks for that changes nothing.
        Expr::Cast {
            expr,
            data_type: DataType::Real | DataType::Float(_) | DataType::Double(_),
            ..
        } => return read(expr, terms),
        Expr::Identifier(name) => return terms.metric(&name.value).map(Formula::Term),
        Expr::Value(literal) => return constant(&literal.to_string()),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            let zero = Formula::Constant(Value::Integer(0));
            return Ok(Formula::Apply(Operator::Subtract, vec![zero, read(expr, terms)?]));
        }
        Expr::BinaryOp { left, op, right } => {
            (arithmetic(op).ok_or_else(|| not_arithmetic(tree))?, vec![&**left, &**right])
        }
        Expr::Function(call) => {
            let arguments = arguments(call)?;
            if let Some(function) = Function::called_by(call) {
                return terms.aggregate(function, arguments[0]).map(Formula::Term);
            }
            if call.name.to_string().eq_ignore_ascii_case("measure") {
                return terms.served(&arguments).map(Formula::Term);
            }
            let operator = match (call.name.to_string().to_lowercase().as_str(), arguments.len()) {
                ("abs", 1) => Operator::Abs,
                ("coalesce" | "ifnull", 2..) => Operator::Coalesce,
                ("nullif", 2) => Operator::NullIf,
                ("round", 1 | 2) => Operator::Round,
                _ => return Err(not_arithmetic(tree)),
            };
            (operator, arguments)
        }
        Expr::CompoundIdentifier(_) => {
            return Err(format!("`{tree}` needs an aggregate around it, such as SUM({tree})"));
        }
        _ => return Err(not_arithmetic(tree)),
    };
    let operands = operands.into_iter().map(|operand| read(operand, terms));
    Ok(Formula::Apply(operator, operands.collect::<Result<_, _>>()?))
}

fn constant(text: &str) -> Result<Formula<Term>, String> {
    let value = text.parse().map(Value::Integer).or_else(|_| {
        Decimal::from_str_exact(text).map(Value::decimal).or_else(|_| text.parse().map(Value::real))
    });
    value.map(Formula::Constant).map_err(|_| format!("`{text}` is not a number"))
}

fn arithmetic(operator: &BinaryOperator) -> Option<Operator> {
    match operator {
        BinaryOperator::Plus => Some(Operator::Add),
        BinaryOperator::Minus => Some(Operator::Subtract),
        BinaryOperator::Multiply => Some(Operator::Multiply),
        BinaryOperator::Divide => Some(Operator::Divide),
        _ => None,
    }
}

fn not_arithmetic(tree: &Expr) -> String {
    format!(
        "`{tree}` cannot stand in a metric, which combines SUM, COUNT, AVG, MIN, MAX and other \
         metrics with + - * /, ABS, COALESCE, NULLIF and ROUND"
    )
}

fn is_distinct(call: &ast::Function) -> bool {
    matches!(&call.args, FunctionArguments::List(list)
        if list.duplicate_treatment == Some(DuplicateTreatment::Distinct))
}

fn arguments(call: &ast::Function) -> Result<Vec<&Expr>, String> {
    if call.over.is_some() || call.filter.is_some() {
        return Err(format!("`{call}` cannot have OVER or FILTER; a metric takes a `where`"));
    }
    if is_distinct(call) && Function::called_by(call) != Some(Function::CountDistinct) {
        return Err(format!("`{call}` cannot have DISTINCT, which goes with COUNT of one value"));
    }
    let FunctionArguments::List(list) = &call.args else { return Ok(Vec::new()) };
    list.args
        .iter()
        .map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Ok(expression),
            _ => Err(format!("`{call}` does not say which dataset; name one of its key fields")),
        })
        .collect()
}
