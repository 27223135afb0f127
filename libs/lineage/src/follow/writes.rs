//! INSERT, UPDATE, MERGE and DELETE.

use sqlparser::ast::{
    Assignment, AssignmentTarget, Delete, Expr, FromTable, Insert, Merge, MergeAction,
    MergeInsertKind, MergeUpdateKind, ObjectName, OnConflict, OnConflictAction, OnInsert,
    SelectItem, Statement, TableFactor, TableObject, TableWithJoins, Update, UpdateTableFromKind,
};

use super::Follower;
use super::expression::{arguments, bare, passed};
use super::relation::{Relation, Value};
use super::scope::{Bound, Scope};
use crate::catalog::last_part;
use crate::read::{dotted, word};
use crate::step::{Clause, Name};
use crate::{Cause, Dialect};

fn column_named(name: &ObjectName) -> Name {
    name.0.last().and_then(|it| it.as_ident()).map_or("".into(), word)
}

/// The table, and what the statement calls it.
fn table_of(factor: &TableFactor) -> Option<(String, Name)> {
    let TableFactor::Table { name, alias, .. } = factor else { return None };
    Some((dotted(name), alias.as_ref().map_or(column_named(name), |it| word(&it.name))))
}

fn tables_of(from: &TableWithJoins) -> impl Iterator<Item = (String, Name)> {
    [&from.relation]
        .into_iter()
        .chain(from.joins.iter().map(|it| &it.relation))
        .filter_map(table_of)
}

impl Follower<'_> {
    /// Returns what the statement's RETURNING gives.
    pub(super) fn write(&mut self, statement: &Statement) -> Relation {
        match statement {
            Statement::Insert(insert) => return self.insert(insert),
            Statement::Update(update) => return self.update(update),
            Statement::Delete(delete) => return self.delete(delete),
            Statement::Merge(merge) => self.merge(merge),
            Statement::Directory { path, source, .. } => {
                let relation = self.query(source, None);
                self.written.push((path.as_str().into(), relation));
            }
            _ => {}
        }
        Relation::default()
    }

    fn returning(&mut self, items: Option<&[SelectItem]>, mut scope: Scope) -> Relation {
        self.project(items.unwrap_or_default(), &mut scope);
        scope.aliases
    }

    fn insert(&mut self, insert: &Insert) -> Relation {
        let TableObject::TableName(name) = &insert.table else { return Relation::default() };
        let name = dotted(name);
        let (mut fixed, mut dynamic) = (Vec::new(), Vec::new());
        // MySQL names partitions there, and not columns.
        for partition in
            insert.partitioned.iter().flatten().filter(|_| self.dialect != Dialect::MySql)
        {
            match partition {
                Expr::BinaryOp { left, .. } => {
                    fixed.extend(bare(left).and_then(<[_]>::last).map(word))
                }
                _ => dynamic.extend(bare(partition).and_then(<[_]>::last).map(word)),
            }
        }
        let listed =
            insert.columns.iter().map(column_named).chain(insert.after_columns.iter().map(word));
        let mut relation = Relation::default();
        if let Some(source) = &insert.source {
            let selected = self.query(source, None);
            relation = self.placed(selected, &name, listed.collect(), &fixed, &dynamic);
        }
        relation.columns.extend(fixed.into_iter().map(|name| (name, Value::default())));
        relation.absorb(self.assigned(&insert.assignments, &Scope::default()));

        let upsert = match &insert.on {
            Some(OnInsert::DuplicateKeyUpdate(assignments)) => &assignments[..],
            Some(OnInsert::OnConflict(OnConflict {
                action: OnConflictAction::DoUpdate(it),
                ..
            })) => &it.assignments,
            _ => &[],
        };
        let mut scope = Scope::default();
        if !upsert.is_empty() || insert.returning.is_some() {
            let mut held = self.own_table(&name);
            held.name = insert.table_alias.as_ref().map_or(held.name, |it| word(&it.alias));
            let new = insert
                .insert_alias
                .as_ref()
                .map_or("excluded".into(), |it| column_named(&it.row_alias));
            scope.bound =
                vec![held, Bound { is_hidden: true, ..Bound::new(new.clone(), relation.clone()) }];
            let mut upsert = upsert.to_vec();
            upsert.iter_mut().for_each(|it| qualify_values(&mut it.value, &new));
            relation.absorb(self.assigned(&upsert, &scope));
        }
        self.fill(&name, relation);
        self.returning(insert.returning.as_deref(), scope)
    }

    /// Gives each selected value the name of the column that it lands in.
    fn placed(
        &mut self,
        mut selected: Relation,
        table: &str,
        listed: Vec<Name>,
        fixed: &[Name],
        dynamic: &[Name],
    ) -> Relation {
        let is_exact = !listed.is_empty() || self.dialect != Dialect::Postgres;
        let Some(mut names) =
            Some(listed).filter(|it| !it.is_empty()).or_else(|| self.columns_of(table))
        else {
            self.report(None, Cause::UnknownTarget(table.to_owned()));
            self.is_listed(&selected);
            let last = selected.columns.iter_mut().rev();
            last.zip(dynamic.iter().rev()).for_each(|(column, name)| column.0 = name.clone());
            selected.values_mut().for_each(|it| it.has_gaps = true);
            return selected;
        };
        names.retain(|name| !fixed.contains(name) && !dynamic.contains(name));
        names.extend_from_slice(dynamic);
        let (wanted, given) = (names.len(), selected.columns.len());
        if selected.unlisted.is_empty() && (given > wanted || given < wanted && is_exact) {
            self.report(None, Cause::ColumnCount { wanted, given });
            selected.columns = names.into_iter().map(|name| (name, Value::unknown())).collect();
            return selected;
        } else if selected.unlisted.is_empty() {
            names.truncate(given);
        }
        self.renamed(selected, &names)
    }

    fn assigned(&mut self, assignments: &[Assignment], scope: &Scope) -> Relation {
        let mut relation = Relation::default();
        for Assignment { target, value } in assignments {
            let names: Vec<_> = match target {
                AssignmentTarget::ColumnName(name) => vec![column_named(name)],
                AssignmentTarget::Tuple(names) => names.iter().map(column_named).collect(),
            };
            let values = match value {
                Expr::Subquery(query) => self.query(query, Some(scope)),
                Expr::Tuple(items) => self.row(items, scope),
                _ => self.row(std::slice::from_ref(value), scope),
            };
            relation.absorb(self.renamed(values, &names));
        }
        relation
    }

    fn row(&mut self, items: &[Expr], scope: &Scope) -> Relation {
        let columns = items.iter().enumerate().map(|(at, it)| {
            let name =
                bare(it).and_then(<[_]>::last).map_or_else(|| format!("_c{at}").into(), word);
            (name, self.output(it, scope))
        });
        Relation { columns: columns.collect(), ..Relation::default() }
    }

    fn update(&mut self, update: &Update) -> Relation {
        let (block, mut scope) = (self.block(), Scope::default());
        let others = update.from.iter().flat_map(
            |(UpdateTableFromKind::BeforeSet(it) | UpdateTableFromKind::AfterSet(it))| it,
        );
        [&update.table]
            .into_iter()
            .chain(others)
            .for_each(|it| self.bind_all(it, &mut scope, block));
        self.filter(update.selection.as_ref(), &scope, block, 0..scope.bound.len());
        // MySQL can update any of the joined tables.
        let tables: Vec<_> = tables_of(&update.table).collect();
        for assignment in &update.assignments {
            let owner = match &assignment.target {
                AssignmentTarget::ColumnName(name) => {
                    let parts: Vec<_> =
                        name.0.iter().filter_map(|it| it.as_ident().cloned()).collect();
                    scope.owner(&parts).map(|at| last_part(&scope.bound[at].name))
                }
                AssignmentTarget::Tuple(_) => None,
            };
            let Some((table, _)) =
                tables.iter().find(|(_, alias)| Some(&**alias) == owner).or(tables.first())
            else {
                continue;
            };
            let mut relation = self.assigned(std::slice::from_ref(assignment), &scope);
            relation.values_mut().for_each(|it| it.pass(block));
            self.fill(table, relation);
        }
        self.returning(update.returning.as_deref(), scope)
    }

    fn delete(&mut self, delete: &Delete) -> Relation {
        let (block, mut scope) = (self.block(), Scope::default());
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        from.iter()
            .chain(delete.using.iter().flatten())
            .for_each(|it| self.bind_all(it, &mut scope, block));
        self.filter(delete.selection.as_ref(), &scope, block, 0..0);
        let named = delete.tables.first().map(column_named);
        let mut tables = from.iter().flat_map(tables_of);
        if let Some((table, _)) =
            tables.find(|(_, alias)| named.as_ref().is_none_or(|it| it == alias))
        {
            self.fill(&table, Relation::default());
        }
        self.returning(delete.returning.as_deref(), scope)
    }

    fn merge(&mut self, merge: &Merge) {
        let Some((table, _)) = table_of(&merge.table) else { return };
        let (block, mut scope) = (self.block(), Scope::default());
        self.bind(&merge.table, &mut scope, block);
        self.bind(&merge.source, &mut scope, block);
        let on = self.feeding(&*merge.on, &scope);
        self.note(block, Clause::Join, &format!("MERGE ON {}", merge.on), on);
        let source = Scope { bound: scope.bound[1..].to_vec(), ..Scope::default() };
        let mut all = Relation::default();
        for clause in &merge.clauses {
            let (own, is_insert) = (self.block(), matches!(clause.action, MergeAction::Insert(_)));
            let scope = if is_insert { &source } else { &scope };
            self.filter(clause.predicate.as_ref(), scope, own, 0..0);
            let mut relation = match &clause.action {
                MergeAction::Update(update) => match &update.kind {
                    MergeUpdateKind::Set(assignments) => self.assigned(assignments, scope),
                    MergeUpdateKind::Wildcard => self.star(None, &source),
                },
                MergeAction::Insert(insert) => match &insert.kind {
                    MergeInsertKind::Values(values) => {
                        let row =
                            self.row(values.rows.first().map_or(&[], |it| &it.content), scope);
                        self.placed(
                            row,
                            &table,
                            insert.columns.iter().map(column_named).collect(),
                            &[],
                            &[],
                        )
                    }
                    _ => self.star(None, &source),
                },
                _ => continue,
            };
            for value in relation.values_mut() {
                value.pass(block);
                value.pass(own);
            }
            all.absorb(relation);
        }
        self.fill(&table, all);
    }
}

/// MySQL's `VALUES(column)` is the column of the row that was to be inserted.
fn qualify_values(expr: &mut Expr, new: &str) {
    let _ = crate::walk::each_mut(expr, &mut |expr| {
        if let Expr::Function(function) = expr
            && dotted(&function.name) == "values"
            && let [argument] = arguments(function)
            && let sqlparser::ast::FunctionArgExpr::Expr(Expr::Identifier(column)) =
                passed(argument)
        {
            *expr = Expr::CompoundIdentifier(vec![new.into(), column.clone()]);
        }
        std::ops::ControlFlow::<()>::Continue(())
    });
}
