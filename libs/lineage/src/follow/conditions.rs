//! Filters and joins, and those among them that are about one stored table alone.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{BinaryOperator, Expr, Ident, Query};

use super::Follower;
use super::expression::bare;
use super::relation::Value;
use super::scope::Scope;
use crate::read::{dotted, is_variable, shortened, word};
use crate::step::{Clause, Condition, Stored};

/// A rule must mean the same on every day and in every engine.
const STEADY_FUNCTIONS: [&str; 5] = ["abs", "coalesce", "length", "lower", "upper"];

fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    let (mut found, mut waiting) = (Vec::new(), vec![expr]);
    while let Some(expr) = waiting.pop() {
        match expr {
            Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
                waiting.extend([&**right, left])
            }
            Expr::Nested(inner) => waiting.push(inner),
            _ => found.push(expr),
        }
    }
    found
}

impl Follower<'_> {
    pub(super) fn note(&mut self, block: usize, clause: Clause, sql: &str, value: Value) {
        let columns = value.origins.into_iter().map(|it| it.stored).collect();
        self.blocks[block].push(Condition { clause, sql: shortened(sql), columns });
    }

    /// A WHERE, HAVING or QUALIFY. `narrowed` are the items of the FROM whose rows it removes.
    pub(super) fn filter(
        &mut self,
        expr: Option<&Expr>,
        scope: &Scope,
        block: usize,
        narrowed: Range<usize>,
    ) {
        for conjunct in expr.into_iter().flat_map(conjuncts) {
            let joins = matches!(conjunct, Expr::BinaryOp { left, op: BinaryOperator::Eq, right }
                if matches!([left, right].map(|it| scope.owner(bare(it)?)), [Some(one), Some(other)] if one != other));
            let value = self.feeding(conjunct, scope);
            self.note(
                block,
                if joins { Clause::Join } else { Clause::Filter },
                &conjunct.to_string(),
                value,
            );
        }
        self.narrow(expr, scope, narrowed);
    }

    pub(super) fn narrow(&mut self, expr: Option<&Expr>, scope: &Scope, narrowed: Range<usize>) {
        for conjunct in expr.into_iter().filter(|_| !narrowed.is_empty()).flat_map(conjuncts) {
            if let Some((owner, sql)) = on_one_table(conjunct, scope)
                && let Some(scan) = scope.bound[owner].scan.filter(|_| narrowed.contains(&owner))
            {
                self.scans[scan].filters.push(sql);
            }
        }
    }

    /// Whether rows exist depends on their tables and conditions, and not on what is selected.
    pub(super) fn existence(&mut self, query: &Query, scope: &Scope) -> Value {
        let (first, was_existence) =
            (self.blocks.len(), std::mem::replace(&mut self.in_existence, true));
        let mut value = self.query(query, Some(scope)).rows;
        self.in_existence = was_existence;
        for Stored { table, column } in
            self.blocks[first..].iter().flatten().flat_map(|it| &it.columns)
        {
            value.merge(Value::stored(table, column.clone()));
        }
        value
    }
}

/// The item of the FROM, and the condition spelled the same whatever the alias and the case.
fn on_one_table(conjunct: &Expr, scope: &Scope) -> Option<(usize, String)> {
    let mut owner = None;
    let is_steady = |expr: &Expr| match expr {
        Expr::Function(function) => STEADY_FUNCTIONS.contains(&&*dotted(&function.name)),
        Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => false,
        Expr::Value(value) => {
            !value.to_string().contains(['$', '{', '?', '@']) && !value.to_string().starts_with(':')
        }
        Expr::Identifier(name) => !is_variable(&name.value) && !name.value.starts_with('@'),
        _ => true,
    };
    let steady = crate::walk::each(conjunct, &mut |expr| {
        if is_steady(expr) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    steady.continue_value()?;
    let mut plain = conjunct.clone();
    let rewritten = crate::walk::each_mut(&mut plain, &mut |expr| {
        match expr {
            Expr::Nested(_) => {}
            Expr::Function(function) => {
                function.name = vec![Ident::new(dotted(&function.name))].into()
            }
            Expr::BinaryOp { left, op: BinaryOperator::Eq | BinaryOperator::NotEq, right } => {
                if matches!(**left, Expr::Value(_)) {
                    std::mem::swap(left, right);
                }
            }
            Expr::Value(value) => {
                if let sqlparser::ast::Value::DoubleQuotedString(text) = &value.value {
                    value.value = sqlparser::ast::Value::SingleQuotedString(text.clone());
                }
            }
            _ => {
                if let Some(parts @ [.., last]) = bare(expr) {
                    let this = scope.owner(parts);
                    if this.is_none() || *owner.get_or_insert(this) != this {
                        return ControlFlow::Break(());
                    }
                    let name = word(last);
                    let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
                    *expr = Expr::Identifier(if is_plain {
                        Ident::new(&*name)
                    } else {
                        Ident::with_quote('"', &*name)
                    });
                }
            }
        }
        ControlFlow::Continue(())
    });
    rewritten.continue_value()?;
    Some((owner??, plain.to_string()))
}
