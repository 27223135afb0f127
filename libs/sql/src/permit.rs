//! A role's row rules, as a condition on one dataset's rows.

use std::ops::ControlFlow;

use askgraph_policies::Permit;
use askgraph_semantic::project::{DatasetId, Expression, FieldId, Join, Reference};
use askgraph_semantic::table;
use askgraph_semantic::walk;
use sqlparser::ast::{BinaryOperator, Expr, Value};

use crate::layer::{Term, Terms};
use crate::rows::Rows;

impl Rows<'_> {
    /// The condition on the row that goes by the name `row`.
    pub(crate) fn permit(&self, permit: &Permit, row: &DatasetId) -> String {
        let joined = |permits: &[Permit], word: &str| match permits {
            [only] => self.permit(only, row),
            _ => {
                let each: Vec<_> = permits.iter().map(|it| self.permit(it, row)).collect();
                format!("({})", each.join(word))
            }
        };
        match permit {
            Permit::Rule(rule) => self.rule(rule, row),
            Permit::Parent(join, permit) => self.among(row, join, false, permit),
            Permit::Child(join, permit) => self.among(row, join, true, permit),
            Permit::All(permits) => joined(permits, " AND "),
            Permit::Any(permits) => joined(permits, " OR "),
        }
    }

    fn among(&self, row: &DatasetId, join: &Join, to_many: bool, permit: &Permit) -> String {
        let other = if to_many { &join.from } else { &join.to };
        let pairs =
            join.on.iter().map(|(many, one)| if to_many { (one, many) } else { (many, one) });
        let (own, others): (Vec<_>, Vec<_>) =
            pairs.map(|(own, its)| (self.of_row(own, row), self.of_row(its, other))).unzip();
        let inside = Rows { dataset: other, joins: &[], ..*self };
        let conditions: Vec<_> =
            inside.always(other).into_iter().chain([inside.permit(permit, other)]).collect();
        let from = format!("FROM {} WHERE {}", self.relation(other), conditions.join(" AND "));
        self.layer.among(&own, &others, &from, false)
    }

    fn of_row(&self, field: &FieldId, row: &DatasetId) -> Term {
        self.translated(&self.project[field].expression, row)
    }

    fn rule(&self, rule: &Expression, row: &DatasetId) -> String {
        let terms = &Terms::default();
        let mut tree = rule.with_names(|reference| {
            terms.add(match reference {
                Reference::Field(field) => self.of_row(field, row),
                Reference::Column(column) => self.column(row, column),
            })
        });
        let _ = walk::expressions_mut(&mut tree, |node| {
            self.compare_by_meaning(node, terms);
            ControlFlow::<()>::Continue(())
        });
        let _ = walk::expressions_mut(&mut tree, |node| {
            if let Some(value) = self.attribute(node) {
                *node = terms.node(self.text(value));
            }
            ControlFlow::<()>::Continue(())
        });
        format!("({})", self.layer.condition(&self.layer.translate(tree, terms)))
    }

    fn text(&self, text: &str) -> Term {
        self.layer.literal(&table::Value::Text(text.to_owned()))
    }

    /// An attribute is text. To SQLite no text equals a number and all text is above every
    /// number, so `level <= :level` would let every row through.
    fn compare_by_meaning(&self, node: &mut Expr, terms: &Terms) {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        // "007" is a code, and not another spelling of 7.
        let as_number = |side: &Expr| {
            let is_plain = |it: &&str| {
                it.parse::<i64>().is_ok_and(|number| number.to_string() == *it)
                    || it.parse::<f64>().is_ok_and(|n| n.is_finite() && n.to_string() == *it)
            };
            self.attribute(side).filter(is_plain).map(|number| terms.node(Term::numeral(number)))
        };
        let ordered = |side: &mut Expr| {
            if let Some(value) = self.attribute(side)
                && value.trim().parse::<f64>().is_ok_and(f64::is_finite)
            {
                *side = terms.node(self.layer.number(&self.text(value)));
            }
        };
        match node {
            Expr::BinaryOp { left, op: op @ (Eq | NotEq), right } => {
                let sides = [(&*left, &*right), (&*right, &*left)];
                let found = sides.into_iter().find_map(|(it, to)| Some((it, to, as_number(to)?)));
                if let Some((expr, text, number)) = found {
                    let list = vec![(**text).clone(), number];
                    *node = Expr::InList { expr: expr.clone(), list, negated: *op == NotEq };
                }
            }
            Expr::InList { list, .. } => {
                let numbers: Vec<_> = list.iter().filter_map(as_number).collect();
                list.extend(numbers);
            }
            Expr::BinaryOp { left: low, op: Lt | LtEq | Gt | GtEq, right: high }
            | Expr::Between { low, high, .. } => {
                ordered(low);
                ordered(high);
            }
            _ => {}
        }
    }

    fn attribute(&self, node: &Expr) -> Option<&str> {
        let Expr::Value(literal) = node else { return None };
        let Value::Placeholder(name) = &literal.value else { return None };
        self.plan.attribute(name.trim_start_matches(':'))
    }
}
