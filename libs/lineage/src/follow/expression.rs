//! The columns that feed an expression.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident,
    NamedWindowExpr, Query, Visit, Visitor, WindowSpec, WindowType,
};

use super::Follower;
use super::relation::Value;
use super::scope::Scope;
use crate::read::{dotted, shortened, word};
use crate::step::{Kind, Name};

const AGGREGATES: &str = "any_value approx_count_distinct approx_distinct arg_max arg_min array_agg \
    avg bit_and bit_or bit_xor bool_and bool_or collect_list collect_set corr count count_if covar_pop \
    covar_samp every group_concat histogram_numeric json_agg json_arrayagg json_group_array \
    json_group_object json_object_agg json_objectagg jsonb_agg jsonb_object_agg listagg map_agg max \
    max_by median min min_by mode percentile percentile_approx percentile_cont percentile_disc \
    regr_intercept regr_r2 regr_slope std stddev stddev_pop stddev_samp string_agg sum total var_pop \
    var_samp variance wm_concat xmlagg";
/// Their first argument, of three, may be a bare unit such as DAY.
const TAKE_A_UNIT: [&str; 5] =
    ["timestampdiff", "timestampadd", "dateadd", "datediff", "date_diff"];
const UNITS: [&str; 9] =
    ["microsecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"];

/// The column that an expression is, with nothing done to it.
pub fn bare(expr: &Expr) -> Option<&[Ident]> {
    match expr {
        Expr::Identifier(name) => Some(std::slice::from_ref(name)),
        Expr::CompoundIdentifier(parts) => Some(parts),
        Expr::Nested(inner) => bare(inner),
        _ => None,
    }
}

pub fn arguments(function: &Function) -> &[FunctionArg] {
    match &function.args {
        FunctionArguments::List(list) => &list.args,
        _ => &[],
    }
}

pub fn passed(argument: &FunctionArg) -> &FunctionArgExpr {
    let (FunctionArg::Named { arg, .. }
    | FunctionArg::ExprNamed { arg, .. }
    | FunctionArg::Unnamed(arg)) = argument;
    arg
}

impl Follower<'_> {
    /// The value of an output, which remembers the expression.
    pub(super) fn output(&mut self, expr: &Expr, scope: &Scope) -> Value {
        match (bare(expr), expr) {
            (Some(parts), _) => self.reference(parts, scope),
            (_, Expr::Subquery(query)) => self.query(query, Some(scope)).whole_row(),
            _ => self.feeding(expr, scope).by(|| shortened(&expr.to_string())),
        }
    }

    pub(super) fn feeding(&mut self, tree: &impl Visit, scope: &Scope) -> Value {
        let mut walk = Walk {
            follower: self,
            scope,
            value: Value::default(),
            queries: 0,
            aggregates: Vec::new(),
            skipped: HashSet::new(),
            skipping: None,
            parameters: Vec::new(),
        };
        let _ = tree.visit(&mut walk);
        walk.value
    }
}

/// The parser's walk cannot be told to leave a branch out, so this one keeps quiet within it.
struct Walk<'a, 'b> {
    follower: &'a mut Follower<'b>,
    scope: &'a Scope<'a>,
    value: Value,
    queries: usize,
    aggregates: Vec<*const Expr>,
    skipped: HashSet<*const Expr>,
    skipping: Option<*const Expr>,
    /// Of the lambdas that the walk is in.
    parameters: Vec<Vec<Name>>,
}

impl Walk<'_, '_> {
    fn add(&mut self, value: Value) {
        let kind = if self.aggregates.is_empty() { Kind::Computed } else { Kind::Aggregated };
        self.value.merge(value.at_least(kind));
    }

    fn reference(&mut self, parts: &[Ident]) {
        let is_first = |name: &Name| parts.first().is_some_and(|it| word(it) == *name);
        if !self.parameters.iter().flatten().any(is_first) {
            let value = self.follower.reference(parts, self.scope);
            self.add(value);
        }
    }

    fn access(&mut self, root: &Expr, chain: &[AccessExpr]) {
        let field = |access: &AccessExpr| match access {
            AccessExpr::Dot(Expr::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        for access in chain {
            if let AccessExpr::Dot(name @ (Expr::Identifier(_) | Expr::CompoundIdentifier(_))) =
                access
            {
                self.skipped.insert(name);
            }
        }
        if let Expr::Identifier(first) = root {
            self.skipped.insert(root);
            let parts: Vec<_> =
                [first.clone()].into_iter().chain(chain.iter().map_while(field)).collect();
            self.reference(&parts);
        }
    }

    fn function(&mut self, expr: &Expr, function: &Function) {
        let (name, arguments) = (dotted(&function.name), arguments(function));
        if let Some(window) = &function.over {
            self.window(window);
        }
        let is_pairwise = matches!(&*name, "min" | "max") && arguments.len() > 1;
        if AGGREGATES.split(' ').any(|it| it == name) && !is_pairwise
            || !function.within_group.is_empty()
        {
            self.aggregates.push(expr);
        }
        if let [FunctionArg::Unnamed(FunctionArgExpr::Expr(first @ Expr::Identifier(unit))), _, _] =
            arguments
            && TAKE_A_UNIT.contains(&&*name)
            && (UNITS.contains(&&*word(unit)) && self.follower.dialect != crate::Dialect::Hive
                || name.starts_with("timestamp"))
        {
            self.skipped.insert(first);
        }
        for argument in arguments {
            if let FunctionArg::ExprNamed { name: label @ Expr::Identifier(_), .. } = argument {
                self.skipped.insert(label);
            }
            let value = match passed(argument) {
                FunctionArgExpr::Expr(Expr::Value(_)) if matches!(&*name, "count" | "sum") => {
                    self.scope.rows()
                }
                FunctionArgExpr::Expr(_) => continue,
                _ if name == "count" => self.scope.rows(),
                FunctionArgExpr::QualifiedWildcard(table) => {
                    self.follower.star(Some(table), self.scope).whole_row()
                }
                _ => self.follower.star(None, self.scope).whole_row(),
            };
            self.add(value);
        }
    }

    /// A window's keys choose the rows, and are not themselves aggregated.
    fn window(&mut self, window: &WindowType) {
        let mut base = match window {
            WindowType::WindowSpec(spec) => self.keys(spec),
            WindowType::NamedWindow(name) => Some(word(name)),
        };
        for definition in self.scope.windows.iter().rev() {
            if base.as_ref() == Some(&word(&definition.0)) {
                base = match &definition.1 {
                    NamedWindowExpr::WindowSpec(spec) => self.keys(spec),
                    NamedWindowExpr::NamedWindow(name) => Some(word(name)),
                };
            }
        }
    }

    /// Returns the window that this one builds on.
    fn keys(&mut self, spec: &WindowSpec) -> Option<Name> {
        for key in spec.partition_by.iter().chain(spec.order_by.iter().map(|it| &it.expr)) {
            // With no named windows in sight, a window among the keys cannot lead back here.
            let nests = crate::walk::each(key, &mut |it| match it {
                Expr::Function(Function { over: Some(_), .. }) => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            });
            let plain = nests.is_break().then(|| Scope { windows: &[], ..self.scope.clone() });
            let value = self.follower.feeding(key, plain.as_ref().unwrap_or(self.scope));
            self.add(value);
            self.skipped.insert(key);
        }
        spec.window_name.as_ref().map(word)
    }
}

impl Visitor for Walk<'_, '_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if self.queries == 0 && self.skipping.is_none() {
            let value = self.follower.query(query, Some(self.scope)).whole_row();
            self.add(value);
        }
        self.queries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.queries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if self.queries > 0 || self.skipping.is_some() {
            return ControlFlow::Continue(());
        }
        match expr {
            _ if self.skipped.remove(&std::ptr::from_ref(expr)) => self.skipping = Some(expr),
            Expr::Identifier(name) => self.reference(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(parts) => self.reference(parts),
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            Expr::Function(function) => self.function(expr, function),
            Expr::Lambda(lambda) => {
                self.parameters.push(lambda.params.iter().map(|it| word(&it.name)).collect())
            }
            Expr::MatchAgainst { columns, .. } => columns.iter().for_each(|name| {
                self.reference(
                    &name.0.iter().filter_map(|it| it.as_ident().cloned()).collect::<Vec<_>>(),
                );
            }),
            Expr::Exists { subquery, .. } => {
                let value = self.follower.existence(subquery, self.scope);
                self.add(value);
                self.skipping = Some(expr);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        let here = std::ptr::from_ref(expr);
        if self.skipping == Some(here) {
            self.skipping = None;
        } else if self.aggregates.last() == Some(&here) {
            self.aggregates.pop();
        } else if matches!(expr, Expr::Lambda(_)) && self.queries == 0 && self.skipping.is_none() {
            self.parameters.pop();
        }
        ControlFlow::Continue(())
    }
}
