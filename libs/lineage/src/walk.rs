//! The parser's walks are compiled anew for each closure, which takes minutes. These share one.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, visit_expressions, visit_expressions_mut};

pub fn each(expr: &Expr, visit: &mut dyn FnMut(&Expr) -> ControlFlow<()>) -> ControlFlow<()> {
    visit_expressions(expr, visit)
}

pub fn each_mut(
    expr: &mut Expr,
    visit: &mut dyn FnMut(&mut Expr) -> ControlFlow<()>,
) -> ControlFlow<()> {
    visit_expressions_mut(expr, visit)
}
