//! Tells a scan when its statement does not need every row.
//!
//! A question runs beside looks at its dates' span and its dimensions' values. With this, the
//! first reads only footers, and the second only the keys into each dictionary.

use std::sync::Arc;

use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::logical_expr::{Aggregate, Expr, LogicalPlan};

use crate::table::{Need, Provider};

pub fn take(plan: LogicalPlan) -> Result<LogicalPlan> {
    let plan = plan.transform_down(|node| {
        let LogicalPlan::Aggregate(aggregate) = &node else { return Ok(Transformed::no(node)) };
        match need(aggregate) {
            Need::Rows => Ok(Transformed::no(node)),
            need => node.map_children(|input| narrowed(input, need)),
        }
    });
    Ok(plan?.data)
}

fn need(aggregate: &Aggregate) -> Need {
    let mut need = if aggregate.group_expr.is_empty() { Need::Ends } else { Need::Values };
    for expression in &aggregate.aggr_expr {
        let Expr::AggregateFunction(call) = expression.clone().unalias() else { return Need::Rows };
        let is_extreme = matches!(call.func.name(), "min" | "max");
        if !is_extreme && !call.params.distinct || expression.is_volatile() {
            return Need::Rows;
        }
        if !is_extreme
            || call.params.filter.is_some()
            || !matches!(call.params.args[..], [Expr::Column(_)])
        {
            need = Need::Values;
        }
    }
    if aggregate.group_expr.iter().any(Expr::is_volatile) { Need::Rows } else { need }
}

/// Goes down through the steps that look at one row at a time.
fn narrowed(plan: LogicalPlan, need: Need) -> Result<Transformed<LogicalPlan>> {
    let expressions = plan.expressions();
    let keeps_ends = |it: &Expr| match it {
        Expr::IsNotNull(inner) => matches!(**inner, Expr::Column(_)),
        other => matches!((other, &plan), (Expr::Column(_), LogicalPlan::Projection(_))),
    };
    let need = if expressions.iter().all(keeps_ends) { need } else { Need::Values };
    match plan {
        _ if expressions.iter().any(Expr::is_volatile) => Ok(Transformed::no(plan)),
        LogicalPlan::Filter(_) | LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) => {
            plan.map_children(|input| narrowed(input, need))
        }
        LogicalPlan::TableScan(mut scan) if scan.fetch.is_none() => {
            if let Some(provider) = source_as_provider(&scan.source)?.downcast_ref::<Provider>() {
                let mut provider = provider.clone();
                provider.need = need;
                scan.source = provider_as_source(Arc::new(provider));
            }
            Ok(Transformed::yes(LogicalPlan::TableScan(scan)))
        }
        other => Ok(Transformed::no(other)),
    }
}
