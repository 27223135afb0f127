//! Refuses to read a column as numbers where a few of its cells are none.
//!
//! It is text, and can be shown and grouped. A sum would leave those cells out, and with them any
//! that has a separator or a currency sign.

use std::collections::BTreeMap;

use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{Column, Result};
use datafusion::logical_expr::{Expr, LogicalPlan};

use super::functions::IS_NUMBER;
use crate::FileError;

/// `strays` has the cause for each such column.
pub fn refuse(plan: &LogicalPlan, strays: &BTreeMap<String, String>) -> Result<()> {
    let check = |part: &Expr| match part {
        Expr::ScalarFunction(call) if call.name() == IS_NUMBER => {
            let [Expr::Column(Column { name, .. })] = &call.args[..] else { return None };
            strays.get(name).map(|cause| FileError::Unreadable(format!(
                "The column `{name}` cannot be read as numbers: {cause}. Correct the file, or give the field an `expr` that makes each value a number or NULL."
            )))
        }
        _ => None,
    };
    let visit =
        |part: &Expr| check(part).map_or(Ok(TreeNodeRecursion::Continue), |it| Err(it.into()));
    plan.apply_with_subqueries(|node| node.apply_expressions(|it| it.apply(visit))).map(drop)
}
