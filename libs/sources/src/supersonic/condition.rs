//! Filters and row rules as trees of comparisons, which is all that the API can say.

use askgraph_policies::{AuthorizedPlan, Permit};
use askgraph_semantic::project::{Expression, FieldId, Reference};
use askgraph_semantic::proposal::{Bound, Condition, Filter, Test, TextMatch};
use askgraph_semantic::table::Value;
use serde::Serialize;
use sqlparser::ast::{self, BinaryOperator, Expr, UnaryOperator};

use super::call::number;
use super::refusal::Lack;

/// Each operator and its opposite.
const OPPOSITES: [(&str, &str); 4] =
    [("IN", "!="), ("<", ">="), (">", "<="), ("IS_NULL", "IS_NOT_NULL")];

/// It has no NOT. Dimensions go by the server's codes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tree {
    All(Vec<Tree>),
    Any(Vec<Tree>),
    /// `!=` holds against each of the values.
    Is(String, &'static str, Vec<Value>),
    /// The server's LIKE only matches beginnings, so this becomes a list of the values that match.
    Matches {
        dimension: String,
        how: TextMatch,
        needle: String,
        negated: bool,
    },
}

#[derive(Clone, Copy)]
struct Sense {
    negated: bool,
    /// A comparison with NULL passes, as it must under "not X".
    keeps_null: bool,
}

const PLAIN: Sense = Sense { negated: false, keeps_null: false };

impl Tree {
    pub fn dimensions(&self) -> Vec<&str> {
        match self {
            Self::All(trees) | Self::Any(trees) => {
                trees.iter().flat_map(Self::dimensions).collect()
            }
            Self::Is(dimension, ..) | Self::Matches { dimension, .. } => vec![dimension],
        }
    }
}

impl Sense {
    fn not_if(self, negated: bool) -> Self {
        Self { negated: self.negated != negated, ..self }
    }

    fn all(self, trees: Vec<Tree>) -> Tree {
        if self.negated { Tree::Any(trees) } else { Tree::All(trees) }
    }

    fn any(self, trees: Vec<Tree>) -> Tree {
        self.not_if(true).all(trees)
    }

    fn or_null(self, dimension: &str, tree: Tree) -> Tree {
        match self.keeps_null {
            true => Tree::Any(vec![tree, Tree::Is(dimension.into(), "IS_NULL", Vec::new())]),
            false => tree,
        }
    }

    fn is(self, dimension: &str, operator: &'static str, values: Vec<Value>) -> Tree {
        let mut pairs = OPPOSITES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        let opposite = pairs.find(|(one, _)| *one == operator).filter(|_| self.negated);
        let tree = Tree::Is(dimension.into(), opposite.map_or(operator, |it| it.1), values);
        if operator.starts_with("IS_") { tree } else { self.or_null(dimension, tree) }
    }
}

pub struct Conditions<'a>(pub &'a AuthorizedPlan<'a>);

impl Conditions<'_> {
    pub fn dimension(&self, field: &FieldId) -> Result<String, Lack> {
        self.0.project()[field].expression.sole_column().map(str::to_owned).ok_or(Lack::Expression)
    }

    pub fn permit(&self, permit: &Permit) -> Result<Tree, Lack> {
        match permit {
            Permit::Rule(rule) => self.expression(rule).map_err(|_| Lack::RowRule),
            Permit::All(permits) => {
                Ok(Tree::All(permits.iter().map(|it| self.permit(it)).collect::<Result<_, _>>()?))
            }
            Permit::Any(_) | Permit::Parent(..) | Permit::Child(..) => Err(Lack::RowRule),
        }
    }

    pub fn expression(&self, expression: &Expression) -> Result<Tree, Lack> {
        self.written(expression, PLAIN)
    }

    pub fn filter(&self, filter: &Filter) -> Result<Tree, Lack> {
        self.asked(filter, false)
    }

    fn asked(&self, filter: &Filter, negated: bool) -> Result<Tree, Lack> {
        let (project, negated) = (self.0.project(), negated != filter.negated);
        let sense = Sense { negated, keeps_null: negated };
        match &filter.condition {
            Condition::Field(field, test) => self.test(&self.dimension(field)?, test, sense),
            Condition::Named(id) => self.written(&project[id].condition, sense),
            Condition::Counted(id) => (project[id].condition.as_ref())
                .map_or(Ok(sense.all(Vec::new())), |condition| self.written(condition, sense)),
            Condition::Any(filters) => Ok(sense
                .any(filters.iter().map(|it| self.asked(it, negated)).collect::<Result<_, _>>()?)),
            Condition::Related(_) => Err(Lack::Join),
        }
    }

    fn test(&self, dimension: &str, test: &Test, sense: Sense) -> Result<Tree, Lack> {
        let is = |operator, limit: &f64| {
            sense.is(dimension, operator, Vec::from_iter(number(&limit.to_string())))
        };
        Ok(match test {
            Test::OneOf(values) => sense.is(dimension, "IN", values.clone()),
            Test::Number(Bound::Compare(comparison, limit)) => {
                is(operator(comparison.symbol())?, limit)
            }
            Test::Number(Bound::Between(low, high)) => {
                sense.all(vec![is(">=", low), is("<=", high)])
            }
            Test::Present => sense.is(dimension, "!=", vec![Value::Text(String::new())]),
            Test::Text(how, needle) => {
                let (how, needle, negated) = (*how, needle.clone(), sense.negated);
                sense.or_null(
                    dimension,
                    Tree::Matches { dimension: dimension.into(), how, needle, negated },
                )
            }
            Test::Mean(_) => return Err(Lack::Expression),
        })
    }

    fn written(&self, expression: &Expression, sense: Sense) -> Result<Tree, Lack> {
        expression.fields.iter().try_for_each(|field| self.dimension(field).map(drop))?;
        let tree = expression.with_names(|name| match name {
            Reference::Field(field) => self.dimension(field).unwrap_or_default(),
            Reference::Column(column) => column.to_owned(),
        });
        self.node(&tree, sense)
    }

    fn node(&self, node: &Expr, sense: Sense) -> Result<Tree, Lack> {
        let is = |name: &Expr, operator: &'static str, values: &[&Expr], sense: Sense| {
            let Expr::Identifier(name) = name else { return Err(Lack::Expression) };
            let values = values.iter().map(|it| self.value(it, operator.starts_with(['<', '>'])));
            Ok(sense.is(&name.value, operator, values.collect::<Result<_, _>>()?))
        };
        let both = |left: &Expr, right: &Expr| {
            Ok::<_, Lack>(vec![self.node(left, sense)?, self.node(right, sense)?])
        };
        match node {
            Expr::Nested(inner) => self.node(inner, sense),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => self.node(expr, sense.not_if(true)),
            Expr::Value(it) if it.value == ast::Value::Boolean(true) => Ok(sense.all(Vec::new())),
            Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
                Ok(sense.all(both(left, right)?))
            }
            Expr::BinaryOp { left, op: BinaryOperator::Or, right } => {
                Ok(sense.any(both(left, right)?))
            }
            Expr::BinaryOp { left, op, right } => {
                is(left, operator(&op.to_string())?, &[&**right], sense)
            }
            Expr::InList { expr, list, negated } => {
                is(expr, "IN", &list.iter().collect::<Vec<_>>(), sense.not_if(*negated))
            }
            Expr::Between { expr, negated, low, high } => {
                let sense = sense.not_if(*negated);
                Ok(sense.all(vec![
                    is(expr, ">=", &[&**low], sense)?,
                    is(expr, "<=", &[&**high], sense)?,
                ]))
            }
            Expr::IsNull(name) => is(name, "IS_NULL", &[], sense),
            Expr::IsNotNull(name) => is(name, "IS_NOT_NULL", &[], sense),
            _ => Err(Lack::Expression),
        }
    }

    /// An attribute is text, unless it is a number that something must be above or below.
    fn value(&self, node: &Expr, is_bound: bool) -> Result<Value, Lack> {
        let Expr::Value(literal) = node else { return Err(Lack::Expression) };
        let value = match &literal.value {
            ast::Value::Number(digits, _) => number(digits),
            ast::Value::Placeholder(name) => {
                self.0.attribute(name.trim_start_matches(':')).map(|text| {
                    number(text.trim())
                        .filter(|_| is_bound)
                        .unwrap_or_else(|| Value::Text(text.into()))
                })
            }
            other => other.clone().into_string().map(Value::Text),
        };
        value.ok_or(Lack::Expression)
    }
}

fn operator(symbol: &str) -> Result<&'static str, Lack> {
    match symbol {
        "=" => Ok("IN"),
        "<>" => Ok("!="),
        _ => ["<", "<=", ">", ">="].into_iter().find(|it| *it == symbol).ok_or(Lack::Expression),
    }
}
