//! The numbers that a statement would return whatever the data holds.

use std::ops::ControlFlow;

use askgraph_semantic::walk;
use sqlparser::ast::{Expr, Query, SelectItem, SetExpr, Value, Visit, Visitor};

use super::parse::one_query;

/// The numbers in selected expressions that read no column, at any depth. A model that has made a
/// figure up could otherwise pass it off as a result.
pub fn selected_constants(sql: &str) -> Vec<f64> {
    let mut found = Constants(Vec::new());
    let _ = one_query(sql).map(|query| query.visit(&mut found));
    found.0
}

struct Constants(Vec<f64>);

impl Visitor for Constants {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.body(&query.body);
        ControlFlow::Continue(())
    }
}

impl Constants {
    fn body(&mut self, body: &SetExpr) {
        match body {
            SetExpr::Select(select) => select.projection.iter().for_each(|item| match item {
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => {
                    self.expression(expr);
                }
                _ => {}
            }),
            SetExpr::Values(values) => {
                values.rows.iter().flat_map(|row| row.iter()).for_each(|it| self.expression(it));
            }
            SetExpr::SetOperation { left, right, .. } => {
                self.body(left);
                self.body(right);
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: &Expr) {
        let mut numbers = Vec::new();
        let reads = walk::expressions(expr, |part| {
            match part {
                Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::Subquery(_) => {
                    return ControlFlow::Break(());
                }
                Expr::Function(call) if call.name.to_string().eq_ignore_ascii_case("count") => {
                    return ControlFlow::Break(());
                }
                Expr::Value(literal) => {
                    if let Value::Number(digits, _) | Value::SingleQuotedString(digits) =
                        &literal.value
                    {
                        numbers.extend(
                            digits
                                .replace([',', ' '], "")
                                .parse::<f64>()
                                .ok()
                                .filter(|it| it.is_finite()),
                        );
                    }
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        if reads.is_continue() {
            self.0.extend(numbers);
        }
    }
}
