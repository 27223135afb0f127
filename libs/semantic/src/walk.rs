//! Walks over SQL trees. The parser's own are compiled anew for each closure, at some seconds and
//! a megabyte apiece, so every crate shares these.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, ObjectName, Query};

type Flow = ControlFlow<()>;

/// Visits the outer nodes first.
pub fn expressions<B>(
    tree: &Expr,
    mut visit: impl FnMut(&Expr) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut found = None;
    let _ = in_expression(tree, &mut |it| visit(it).map_break(|it| found = Some(it)));
    found.map_or(ControlFlow::Continue(()), ControlFlow::Break)
}

/// Visits the inner nodes first.
pub fn expressions_mut<B>(
    tree: &mut Expr,
    mut visit: impl FnMut(&mut Expr) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut found = None;
    let _ = in_expression_mut(tree, &mut |it| visit(it).map_break(|it| found = Some(it)));
    found.map_or(ControlFlow::Continue(()), ControlFlow::Break)
}

/// Visits the inner nodes first, and stops at the first that cannot be changed.
pub fn rewrite(
    tree: &mut Expr,
    mut change: impl FnMut(&mut Expr) -> Result<(), String>,
) -> Result<(), String> {
    let visited = expressions_mut(tree, |it| {
        change(it).map_or_else(ControlFlow::Break, ControlFlow::Continue)
    });
    visited.break_value().map_or(Ok(()), Err)
}

/// The same for a whole query.
pub fn rewrite_query(
    query: &mut Query,
    mut change: impl FnMut(&mut Expr) -> Result<(), String>,
) -> Result<(), String> {
    let mut outcome = Ok(());
    let _ = query_mut(query, &mut |it| {
        outcome = change(it);
        if outcome.is_ok() { Flow::Continue(()) } else { Flow::Break(()) }
    });
    outcome
}

/// Visits the outer nodes first.
#[inline(never)]
pub fn query(query: &Query, visit: &mut dyn FnMut(&Expr) -> Flow) -> Flow {
    ast::visit_expressions(query, visit)
}

/// Visits the inner nodes first.
#[inline(never)]
pub fn query_mut(query: &mut Query, visit: &mut dyn FnMut(&mut Expr) -> Flow) -> Flow {
    ast::visit_expressions_mut(query, visit)
}

/// The names of the tables that it reads, its own CTEs among them.
pub fn relations(query: &Query) -> Vec<ObjectName> {
    let mut names = Vec::new();
    let _ = ast::visit_relations(query, |name| {
        names.push(name.clone());
        Flow::Continue(())
    });
    names
}

#[inline(never)]
fn in_expression(tree: &Expr, visit: &mut dyn FnMut(&Expr) -> Flow) -> Flow {
    ast::visit_expressions(tree, visit)
}

#[inline(never)]
fn in_expression_mut(tree: &mut Expr, visit: &mut dyn FnMut(&mut Expr) -> Flow) -> Flow {
    ast::visit_expressions_mut(tree, visit)
}
