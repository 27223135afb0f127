//! The items of a FROM, and their joins.

use std::rc::Rc;

use sqlparser::ast::{
    Expr, Ident, Join, JoinConstraint, JoinOperator, JsonTableColumn, PivotValueSource, TableAlias,
    TableFactor, TableWithJoins,
};

use super::Follower;
use super::expression::bare;
use super::relation::{Relation, Value};
use super::scope::{Bound, Scope};
use crate::read::{dotted, shortened, word};
use crate::step::{Clause, Kind, Name};
use crate::{Cause, Dialect};

#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Matches,
    Left,
    Right,
    Both,
    /// A semi-join or an anti-join.
    LeftAlone,
}

fn parts(join: &Join) -> (Kept, &JoinConstraint) {
    use JoinOperator as It;
    match &join.join_operator {
        It::Join(on) | It::Inner(on) | It::CrossJoin(on) | It::StraightJoin(on) => {
            (Kept::Matches, on)
        }
        It::Left(on) | It::LeftOuter(on) | It::AsOf { constraint: on, .. } => (Kept::Left, on),
        It::Right(on) | It::RightOuter(on) | It::RightSemi(on) | It::RightAnti(on) => {
            (Kept::Right, on)
        }
        It::FullOuter(on) => (Kept::Both, on),
        It::Semi(on) | It::LeftSemi(on) | It::Anti(on) | It::LeftAnti(on) => (Kept::LeftAlone, on),
        _ => (Kept::Matches, &JoinConstraint::None),
    }
}

impl Follower<'_> {
    pub(super) fn bind_all(&mut self, from: &TableWithJoins, scope: &mut Scope, block: usize) {
        let first = scope.bound.len();
        self.bind(&from.relation, scope, block);
        for join in &from.joins {
            let right = scope.bound.len();
            self.bind(&join.relation, scope, block);
            let ((kept, constraint), end) = (parts(join), scope.bound.len());
            let side = match kept {
                Kept::Left => "LEFT ",
                Kept::Right => "RIGHT ",
                Kept::Both => "FULL ",
                _ if matches!(
                    join.join_operator,
                    JoinOperator::Anti(_) | JoinOperator::LeftAnti(_)
                ) =>
                {
                    "ANTI "
                }
                Kept::LeftAlone => "SEMI ",
                Kept::Matches => "",
            };
            let heading = format!(
                "{side}JOIN {}",
                match &join.relation {
                    TableFactor::Table { name, alias: Some(alias), .. } =>
                        format!("{name} {}", alias.name),
                    _ => scope.bound.last().map_or(String::new(), |it| it.name.to_string()),
                }
            );
            let using: Vec<Ident> = match constraint {
                JoinConstraint::None => continue,
                JoinConstraint::On(expr) => {
                    let value = self.feeding(expr, scope);
                    self.note(block, Clause::Join, &format!("{heading} ON {expr}"), value);
                    let narrowed = match kept {
                        Kept::Matches => first..end,
                        Kept::Left | Kept::LeftAlone => right..end,
                        Kept::Right => first..right,
                        Kept::Both => 0..0,
                    };
                    self.narrow(Some(expr), scope, narrowed);
                    Vec::new()
                }
                JoinConstraint::Using(names) => {
                    names.iter().filter_map(|it| it.0.last()?.as_ident().cloned()).collect()
                }
                JoinConstraint::Natural => {
                    self.common_columns(&scope.bound[first..], right - first)
                }
            };
            for column in &using {
                let value = self.share(column, kept, scope, [first, right]);
                self.note(block, Clause::Join, &format!("{heading} USING ({column})"), value);
            }
            scope.bound[right..].iter_mut().for_each(|it| it.is_hidden |= kept == Kept::LeftAlone);
        }
    }

    fn common_columns(&mut self, bound: &[Bound], right: usize) -> Vec<Ident> {
        bound.iter().for_each(|it| _ = self.is_listed(&it.relation));
        let (left, right) = bound.split_at(right);
        let names = right.iter().flat_map(|it| &it.relation.columns).map(|(name, _)| name);
        let common = names.filter(|name| left.iter().any(|it| it.relation.get(name).is_some()));
        common.map(|name| Ident::new(&**name)).collect()
    }

    /// Makes one column of both sides', and returns what the join compares.
    fn share(
        &mut self,
        column: &Ident,
        kept: Kept,
        scope: &mut Scope,
        [first, right]: [usize; 2],
    ) -> Value {
        let name = word(column);
        let [left, right] =
            [(first..right, scope.shared.clone()), (right..scope.bound.len(), Vec::new())].map(
                |(side, shared)| {
                    let side =
                        Scope { bound: scope.bound[side].to_vec(), shared, ..Scope::default() };
                    self.settle(side.unqualified(&name), column)
                },
            );
        let mut both = left.clone();
        both.merge(right.clone());
        let value = match kept {
            Kept::Left | Kept::LeftAlone => left,
            Kept::Right => right,
            Kept::Matches | Kept::Both => both.clone(),
        };
        match scope.shared.iter_mut().find(|(held, _)| *held == name) {
            Some((_, held)) => *held = value,
            None => scope.shared.push((name, value)),
        }
        both
    }

    pub(super) fn bind(&mut self, factor: &TableFactor, scope: &mut Scope, block: usize) {
        let (bound, alias) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                (self.table(&dotted(name)), alias)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let relation =
                    self.query(subquery, if *lateral { Some(scope) } else { scope.outer });
                (Bound::new("a subquery".into(), relation), alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.bind_all(table_with_joins, scope, block);
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let mut inner = Scope::within(scope.outer);
                self.bind_all(table_with_joins, &mut inner, block);
                (Bound::new("a join".into(), self.star(None, &inner)), alias)
            }
            TableFactor::Pivot { alias, .. } | TableFactor::Unpivot { alias, .. } => {
                (Bound::new("a pivot".into(), self.pivot(factor, scope, block)), alias)
            }
            _ => {
                let bound = self.generator(factor, scope);
                return scope.bound.push(bound);
            }
        };
        let bound = self.aliased(bound, alias.as_ref());
        scope.bound.push(bound);
    }

    fn aliased(&mut self, mut bound: Bound, alias: Option<&TableAlias>) -> Bound {
        let Some(alias) = alias else { return bound };
        bound.name = word(&alias.name);
        if !alias.columns.is_empty() {
            let relation = Rc::unwrap_or_clone(bound.relation);
            (bound.relation, bound.scan) =
                (self.renamed(relation, &column_names(alias)).into(), None);
        }
        bound
    }

    /// A function that makes rows. Each of its columns is computed from its arguments.
    fn generator(&mut self, factor: &TableFactor, scope: &Scope) -> Bound {
        let (function, alias, mut values, is_numbered) = match factor {
            TableFactor::Table { name, alias, args: Some(args), with_ordinality, .. } => {
                (dotted(name), alias, vec![self.feeding(&args.args, scope)], *with_ordinality)
            }
            TableFactor::Function { name, alias, args, with_ordinality, .. } => {
                (dotted(name), alias, vec![self.feeding(args, scope)], *with_ordinality)
            }
            TableFactor::UNNEST { alias, array_exprs, with_ordinality, .. } => {
                let values = array_exprs.iter().map(|it| self.feeding(it, scope)).collect();
                ("unnest".to_owned(), alias, values, *with_ordinality)
            }
            TableFactor::JsonTable { json_expr: expr, alias, .. }
            | TableFactor::TableFunction { expr, alias } => {
                ("json_table".to_owned(), alias, vec![self.feeding(expr, scope)], false)
            }
            _ => {
                let start: String = factor.to_string().chars().take(40).collect();
                self.report(None, Cause::NotFollowed(format!("`{start}…`")));
                return Bound::new("".into(), Relation::opaque(&start, Value::unknown()));
            }
        };
        let name = alias.as_ref().map_or(function.as_str().into(), |it| word(&it.name));
        let call = shortened(factor.to_string().trim_start_matches("LATERAL "));
        values = values.into_iter().map(|it| it.by(|| call.clone())).collect();
        let mut all = Value::default();
        values.iter().for_each(|it| all.merge(it.clone()));
        let usual = usual_columns(&function, &name, self.dialect);
        if usual.is_none()
            && !matches!(&*function, "json_table" | "json_tuple" | "stack" | "inline")
            && self.dialect != Dialect::Hive
        {
            // It may read any table.
            self.report(None, Cause::NotFollowed(format!("the body of {function}()")));
            all.has_gaps = true;
        }
        let mut columns = alias.as_ref().map(column_names).unwrap_or_default();
        if let TableFactor::JsonTable { columns: declared, .. } = factor {
            json_columns(declared, &mut columns);
        } else if columns.is_empty() {
            let Some(usual) = usual else {
                return Bound::new(name, Relation::opaque(&function, all));
            };
            columns = usual.into_iter().chain(is_numbered.then(|| "ordinality".into())).collect();
        }
        let value = |at: usize| values.get(at).filter(|_| values.len() > 1).unwrap_or(&all).clone();
        let columns = columns.into_iter().enumerate().map(|(at, name)| (name, value(at))).collect();
        Bound::new(name, Relation { columns, ..Relation::default() })
    }

    fn pivot(&mut self, factor: &TableFactor, outer: &Scope, block: usize) -> Relation {
        let (TableFactor::Pivot { table, .. } | TableFactor::Unpivot { table, .. }) = factor else {
            return Relation::default();
        };
        let mut scope = Scope::within(outer.outer);
        self.bind(table, &mut scope, block);
        let mut made: Vec<(Name, Value)> = Vec::new();
        let mut consumed = Vec::new();
        let mut consume = |expr: &Expr| {
            let _ = crate::walk::each(expr, &mut |it| {
                consumed.extend(bare(it).and_then(<[_]>::last).map(word));
                std::ops::ControlFlow::<()>::Continue(())
            });
        };
        match factor {
            TableFactor::Pivot {
                aggregate_functions,
                value_column,
                value_source: PivotValueSource::List(labels),
                ..
            } => {
                value_column
                    .iter()
                    .chain(aggregate_functions.iter().map(|it| &it.expr))
                    .for_each(&mut consume);
                for (label, aggregate) in labels
                    .iter()
                    .flat_map(|label| aggregate_functions.iter().map(move |it| (label, it)))
                {
                    let mut value = self.output(&aggregate.expr, &scope).at_least(Kind::Aggregated);
                    value.merge(self.feeding(value_column, &scope));
                    let label =
                        label.alias.as_ref().map_or(
                            label.expr.to_string().trim_matches('\'').to_lowercase(),
                            |it| word(it).to_string(),
                        );
                    let suffix = aggregate
                        .alias
                        .as_ref()
                        .map_or(String::new(), |it| format!("_{}", word(it)));
                    made.push(((label + &suffix).into(), value));
                }
            }
            TableFactor::Unpivot { value: Expr::Identifier(value), name, columns, .. } => {
                let mut all = Value::default();
                for column in columns {
                    consume(&column.expr);
                    all.merge(self.output(&column.expr, &scope));
                }
                made.extend([(word(name), Value::default()), (word(value), all)]);
            }
            _ => {
                self.report(None, Cause::NotFollowed("this form of PIVOT".into()));
                return Relation::opaque("a pivot", Value::unknown());
            }
        }
        let mut relation = self.star(None, &scope);
        relation.columns.retain(|(name, _)| !consumed.contains(name));
        relation.columns.extend(made);
        relation
    }
}

pub fn column_names(alias: &TableAlias) -> Vec<Name> {
    alias.columns.iter().map(|it| word(&it.name)).collect()
}

/// What the built-in generators call their columns when the script does not name them.
fn usual_columns(function: &str, alias: &Name, dialect: Dialect) -> Option<Vec<Name>> {
    let names: &[&str] = match function {
        "explode" | "explode_outer" => &["col", "key", "value"],
        "posexplode" | "posexplode_outer" => &["pos", "val", "col"],
        "json_each" | "json_tree" if dialect == Dialect::Sqlite => {
            &["key", "value", "type", "atom", "id", "parent", "fullkey", "path"]
        }
        "generate_series" if dialect == Dialect::Sqlite => &["value"],
        _ if function.starts_with("json") && function.contains("_each") => &["key", "value"],
        _ if function.starts_with("json") && function.contains("_array_elements") => &["value"],
        _ if function.starts_with("json") && function.contains("record") => &[],
        "unnest"
        | "generate_series"
        | "generate_subscripts"
        | "regexp_split_to_table"
        | "regexp_matches"
        | "string_to_table"
        | "json_object_keys"
        | "jsonb_object_keys"
        | "jsonb_path_query" => &[alias],
        _ => return None,
    };
    Some(names.iter().map(|it| Name::from(*it)).collect())
}

fn json_columns(declared: &[JsonTableColumn], names: &mut Vec<Name>) {
    for column in declared {
        match column {
            JsonTableColumn::Named(column) => names.push(word(&column.name)),
            JsonTableColumn::ForOrdinality(name) => names.push(word(name)),
            JsonTableColumn::Nested(nested) => json_columns(&nested.columns, names),
        }
    }
}
