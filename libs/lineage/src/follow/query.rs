//! CTEs, unions and SELECTs.

use std::rc::Rc;

use sqlparser::ast::{
    Cte, Expr, ObjectName, OrderBy, Query, Select, SelectItem, SelectItemQualifiedWildcardKind,
    SetExpr, SetOperator, SetQuantifier, WildcardAdditionalOptions,
};

use super::expression::bare;
use super::from::column_names;
use super::relation::{Relation, Value};
use super::scope::Scope;
use super::{Follower, MOST_COLUMNS};
use crate::read::{dotted, word};
use crate::step::{Clause, Kind, Name};
use crate::{Cause, Dialect};

impl Follower<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: Option<&Scope>) -> Relation {
        let before = self.ctes.len();
        if let Some(with) = &query.with {
            // SQLite needs no word RECURSIVE.
            let is_recursive = with.recursive || self.dialect == Dialect::Sqlite;
            with.cte_tables.iter().for_each(|cte| self.cte(cte, is_recursive, outer));
        }
        let relation = match &*query.body {
            SetExpr::Select(select) => self.select(select, query.order_by.as_ref(), outer),
            body => self.body(body, outer),
        };
        self.ctes.truncate(before);
        relation
    }

    /// A recursive one is read again and again, until no column gains a source.
    fn cte(&mut self, cte: &Cte, is_recursive: bool, outer: Option<&Scope>) {
        let (name, columns) = (word(&cte.alias.name), column_names(&cte.alias));
        let mut anchor = &*cte.query.body;
        while let SetExpr::SetOperation { left, .. } = anchor {
            anchor = left;
        }
        if !is_recursive || std::ptr::eq(anchor, &*cte.query.body) {
            let relation = self.query(&cte.query, outer);
            let relation = self.renamed(relation, &columns);
            return self.ctes.push((name, relation.into()));
        }
        let marks = (self.blocks.len(), self.scans.len(), self.problems.len());
        let mut relation = self.body(anchor, outer);
        let shape = |relation: &Relation| -> Vec<Vec<Kind>> {
            relation.values().map(|it| it.origins.iter().map(|it| it.kind).collect()).collect()
        };
        loop {
            let before = shape(&relation);
            relation = self.renamed(relation, &columns);
            self.blocks.truncate(marks.0);
            self.scans.truncate(marks.1);
            self.problems.truncate(marks.2);
            self.ctes.push((name.clone(), Rc::new(relation)));
            relation = self.query(&cte.query, outer);
            self.ctes.pop();
            if shape(&relation) == before || self.excess.is_some() {
                let relation = self.renamed(relation, &columns);
                return self.ctes.push((name, relation.into()));
            }
        }
    }

    /// Gives the first columns these names.
    pub(super) fn renamed(&mut self, mut relation: Relation, names: &[Name]) -> Relation {
        if names.is_empty() {
            return relation;
        } else if self.is_listed(&relation) {
            if names.len() <= relation.columns.len() {
                relation.columns.iter_mut().zip(names).for_each(|(it, name)| it.0 = name.clone());
                return relation;
            }
            self.report(
                None,
                Cause::ColumnCount { wanted: names.len(), given: relation.columns.len() },
            );
        }
        let columns = names.iter().map(|name| (name.clone(), Value::unknown())).collect();
        Relation { columns, unlisted: Vec::new(), rows: relation.rows }
    }

    /// Whether the places of its columns are known. If not, it reports that.
    pub(super) fn is_listed(&mut self, relation: &Relation) -> bool {
        relation
            .unlisted
            .iter()
            .for_each(|it| self.report(None, Cause::UnknownColumns(it.of.to_string())));
        relation.unlisted.is_empty()
    }

    fn body(&mut self, body: &SetExpr, outer: Option<&Scope>) -> Relation {
        match body {
            SetExpr::Select(select) => self.select(select, None, outer),
            SetExpr::Query(query) => self.query(query, outer),
            SetExpr::SetOperation { .. } => self.set_operations(body, outer),
            SetExpr::Values(values) => {
                let (mut relation, scope) = (Relation::default(), Scope::within(outer));
                for (at, expr) in values.rows.iter().flat_map(|row| row.content.iter().enumerate())
                {
                    if at == relation.columns.len() {
                        relation
                            .columns
                            .push((format!("column{}", at + 1).into(), Value::default()));
                    }
                    relation.columns[at].1.merge(self.output(expr, &scope));
                }
                relation
            }
            SetExpr::Table(table) => {
                let parts: Vec<_> = table
                    .schema_name
                    .iter()
                    .chain(&table.table_name)
                    .map(|it| it.to_lowercase())
                    .collect();
                let scope = Scope { bound: vec![self.table(&parts.join("."))], ..Scope::default() };
                self.star(None, &scope)
            }
            SetExpr::Insert(statement)
            | SetExpr::Update(statement)
            | SetExpr::Delete(statement)
            | SetExpr::Merge(statement) => self.write(statement),
        }
    }

    fn set_operations(&mut self, mut body: &SetExpr, outer: Option<&Scope>) -> Relation {
        let mut others = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            others.push((op, set_quantifier, right));
            body = left;
        }
        let mut all = self.body(body, outer);
        for (operator, quantifier, other) in others.into_iter().rev() {
            let right = self.body(other, outer);
            if matches!(operator, SetOperator::Except | SetOperator::Minus) {
                // It takes rows away and gives no values.
                let block = self.block();
                self.note(block, Clause::Filter, &format!("{operator} {other}"), right.whole_row());
                all.values_mut().for_each(|it| it.pass(block));
            } else if matches!(
                quantifier,
                SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName
            ) {
                all.absorb(right);
            } else {
                let is_listed = self.is_listed(&all) & self.is_listed(&right);
                let (wanted, given) = (all.columns.len(), right.columns.len());
                all.rows.merge(right.rows);
                if is_listed && wanted == given {
                    all.columns
                        .iter_mut()
                        .zip(right.columns)
                        .for_each(|(held, new)| held.1.merge(new.1));
                    continue;
                } else if is_listed {
                    self.report(None, Cause::ColumnCount { wanted, given });
                }
                all.values_mut().for_each(|it| it.has_gaps = true);
            }
        }
        all
    }

    fn select(
        &mut self,
        select: &Select,
        order: Option<&OrderBy>,
        outer: Option<&Scope>,
    ) -> Relation {
        if self.excess.is_some() {
            return Relation::opaque("", Value::unknown());
        }
        let only_exists = std::mem::take(&mut self.in_existence);
        let block = self.block();
        let mut scope = Scope { windows: &select.named_window, ..Scope::within(outer) };
        select.from.iter().for_each(|from| self.bind_all(from, &mut scope, block));
        if !select.lateral_views.is_empty() {
            self.report(None, Cause::NotFollowed("LATERAL VIEW outside the Hive dialect".into()));
        }
        if !only_exists {
            self.project(&select.projection, &mut scope);
        }
        scope.prefers_aliases = self.dialect == Dialect::Sqlite;
        self.filter(select.selection.as_ref(), &scope, block, 0..scope.bound.len());
        scope.prefers_aliases = true;
        self.filter(select.having.as_ref(), &scope, block, 0..0);
        self.filter(select.qualify.as_ref(), &scope, block, 0..0);
        // In what orders or groups the rows, an output's name comes first.
        scope.shared.splice(0..0, scope.aliases.columns.iter().cloned());
        self.feeding(&select.group_by, &scope);
        self.feeding(&select.distinct, &scope);
        self.feeding(&select.distribute_by, &scope);
        self.feeding(&select.cluster_by, &scope);
        self.feeding(&select.sort_by, &scope);
        if let Some(order) = order {
            self.feeding(order, &scope);
        }
        let mut relation = Relation { rows: scope.rows(), ..scope.aliases };
        if !self.blocks[block].is_empty() {
            relation.values_mut().for_each(|it| it.pass(block));
        }
        relation
    }

    /// Leaves the outputs in the scope's aliases.
    pub(super) fn project(&mut self, items: &[SelectItem], scope: &mut Scope) {
        for item in items {
            let columns = match item {
                SelectItem::UnnamedExpr(expr) => {
                    let name = self
                        .implied_name(expr)
                        .unwrap_or_else(|| format!("_c{}", scope.aliases.columns.len()).into());
                    vec![(name, self.output(expr, scope))]
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    vec![(word(alias), self.output(expr, scope))]
                }
                SelectItem::ExprWithAliases { expr, aliases } => {
                    let value = self.output(expr, scope);
                    aliases.iter().map(|alias| (word(alias), value.clone())).collect()
                }
                SelectItem::Wildcard(options) => self.starred(None, options, scope),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    options,
                ) => self.starred(Some(name), options, scope),
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(expr), _) => {
                    let value = self.output(expr, scope);
                    scope.aliases.absorb(Relation::opaque(&expr.to_string(), value));
                    continue;
                }
            };
            scope.aliases.columns.extend(columns);
            if scope.aliases.columns.len() + scope.aliases.unlisted.len() > MOST_COLUMNS {
                self.excess = Some(Cause::too_large(MOST_COLUMNS, "columns"));
                return;
            }
        }
    }

    fn implied_name(&self, expr: &Expr) -> Option<Name> {
        match expr {
            Expr::Function(function) if self.dialect == Dialect::Postgres => {
                function.name.0.last()?.as_ident().map(word)
            }
            Expr::Cast { expr, .. } if self.dialect == Dialect::Postgres => self.implied_name(expr),
            _ => bare(expr)?.last().map(word),
        }
    }

    fn starred(
        &mut self,
        table: Option<&ObjectName>,
        options: &WildcardAdditionalOptions,
        scope: &mut Scope,
    ) -> Vec<(Name, Value)> {
        let mut all = self.star(table, scope);
        let except = options
            .opt_except
            .iter()
            .flat_map(|it| [&it.first_element].into_iter().chain(&it.additional_elements));
        for name in except.map(word) {
            all.columns.retain(|(held, _)| *held != name);
            all.unlisted.iter_mut().for_each(|it| it.except.push(name.clone()));
        }
        for replaced in options.opt_replace.iter().flat_map(|it| &it.items) {
            let (name, value) = (word(&replaced.column_name), self.output(&replaced.expr, scope));
            match all.columns.iter_mut().find(|(held, _)| *held == name) {
                Some((_, held)) => *held = value,
                None => all.columns.push((name, value)),
            }
        }
        scope.aliases.unlisted.extend(all.unlisted);
        all.columns
    }

    /// What `*` or `table.*` stands for.
    pub(super) fn star(&mut self, table: Option<&ObjectName>, scope: &Scope) -> Relation {
        let all = match table.map(|name| (name, scope.called(&dotted(name)))) {
            Some((_, Some(bound))) => Relation::clone(&bound.relation),
            Some((name, None)) => {
                self.report(
                    name.0.first().and_then(|it| it.as_ident()),
                    Cause::NoSuchColumn(format!("{name}.*")),
                );
                Relation::opaque(&dotted(name), Value::unknown())
            }
            None => self.everything(scope),
        };
        self.spend(all.values().map(|it| 1 + it.origins.len()).sum());
        all
    }

    fn everything(&self, scope: &Scope) -> Relation {
        let mut all = Relation { rows: scope.rows(), ..Relation::default() };
        let mut waiting = scope.shared.clone();
        // SQLite leaves a column of USING in its place. The others put it first.
        if self.dialect != Dialect::Sqlite {
            all.columns.append(&mut waiting);
        }
        for bound in scope.visible() {
            for column in &bound.relation.columns {
                if let Some(at) = waiting.iter().position(|(name, _)| *name == column.0) {
                    all.columns.push(waiting.remove(at));
                } else if !scope.shared.iter().any(|(name, _)| *name == column.0) {
                    all.columns.push(column.clone());
                }
            }
            all.unlisted.extend(bound.relation.unlisted.iter().cloned());
        }
        all.columns.append(&mut waiting);
        all
    }
}
