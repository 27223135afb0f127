//! Finding, making and changing tables. A temporary one is seen through, like a CTE.

use std::rc::Rc;

use super::relation::{Relation, Value};
use super::scope::Bound;
use super::{Follower, Scan, Work};
use crate::catalog::{Table, last_part};
use crate::read::{Change, Create, Place};
use crate::step::{Name, Stored};
use crate::{Cause, Dialect};

#[derive(Default)]
pub struct Temporary {
    pub relation: Relation,
    /// What went into it.
    pub work: Work,
}

impl Follower<'_> {
    fn qualified(&self, name: &str) -> String {
        match self.path.first() {
            Some(schema) if last_part(name) == name => format!("{schema}.{name}"),
            _ => name.to_owned(),
        }
    }

    /// The stored table that a name means. It is entered if it is new.
    fn stored(&mut self, name: &str) -> Table {
        if let Some(table) = self.lineage.catalog.find(name, &self.path) {
            return table.clone();
        }
        let name = self.qualified(name);
        let known = self
            .lineage
            .catalog
            .alike(&name)
            .find(|it| it.columns.is_some())
            .map(|it| it.name.to_string());
        if let Some(known) = known {
            self.report(None, Cause::MaybeSameTable { written: name.clone(), known });
        }
        self.lineage.catalog.entry(&name).clone()
    }

    pub(super) fn table(&mut self, name: &str) -> Bound {
        if let Some((name, relation)) = self.ctes.iter().rev().find(|(held, _)| **held == *name) {
            return Bound::new(name.clone(), Rc::clone(relation));
        }
        self.own_table(name)
    }

    /// As [`Self::table`], but no CTE hides it.
    pub(super) fn own_table(&mut self, name: &str) -> Bound {
        if let Some(temporary) = self.temporaries.get(name) {
            self.inherited.join(&temporary.work);
            return Bound::new(name.into(), temporary.relation.clone());
        } else if name == "dual" && self.dialect != Dialect::Sqlite {
            return Bound::new(name.into(), Relation::default());
        }
        let Table { name: table, columns, .. } = self.stored(name);
        self.spend(columns.as_ref().map_or(1, Vec::len));
        self.reads.insert(Stored { table: table.clone(), column: None });
        let relation = Relation::table(&table, columns.as_deref());
        self.scans.push(Scan { table, filters: Vec::new() });
        Bound { scan: Some(self.scans.len() - 1), ..Bound::new(name.into(), relation) }
    }

    pub(super) fn columns_of(&mut self, name: &str) -> Option<Vec<Name>> {
        match self.temporaries.get(name) {
            Some(temporary) => names(&temporary.relation),
            None => self.stored(name).columns,
        }
    }

    /// Adds to what a table holds.
    pub(super) fn fill(&mut self, name: &str, relation: Relation) {
        if let Some(temporary) = self.temporaries.get_mut(name) {
            temporary.relation.absorb(relation);
            return self.filled.push(name.to_owned());
        }
        let target = self.stored(name).name;
        match self.written.iter_mut().find(|(held, _)| *held == target) {
            Some((_, held)) => held.absorb(relation),
            None => self.written.push((target, relation)),
        }
    }

    pub(super) fn create(&mut self, create: &Create) {
        let mut declared = Some(Vec::new());
        for other in &create.like {
            declared =
                declared.zip(self.columns_of(other)).map(|(held, more)| [held, more].concat());
        }
        let declared =
            declared.map(|held| [&held[..], &create.columns, &create.partitions].concat());
        let empty = |names: &[Name]| {
            let columns = names.iter().map(|name| (name.clone(), Value::default())).collect();
            Relation { columns, ..Relation::default() }
        };
        let relation = match (&create.query, &declared) {
            // In a table of MySQL, the declared columns meet the selected ones by name.
            (Some(query), _) if self.dialect == Dialect::MySql && !create.is_view => {
                let mut selected = self.query(query, None);
                let only_declared: Vec<_> = create
                    .columns
                    .iter()
                    .filter(|it| selected.get(it).is_none())
                    .cloned()
                    .collect();
                selected.columns.splice(0..0, empty(&only_declared).columns);
                selected
            }
            (Some(query), _) => {
                let selected = self.query(query, None);
                self.renamed(selected, &create.columns)
            }
            (None, Some(declared)) => empty(declared),
            (None, None) => Relation::opaque(&create.name, Value::default()),
        };
        self.make(create, relation);
    }

    pub(super) fn make(&mut self, create: &Create, relation: Relation) {
        if create.temporary {
            self.temporaries
                .insert(create.name.clone(), Temporary { relation, work: Work::default() });
            return self.filled.push(create.name.clone());
        }
        let name = self.qualified(&create.name);
        let table = self.lineage.catalog.entry(&name);
        if !create.if_not_exists || table.columns.is_none() {
            table.columns = names(&relation).or(table.columns.take());
        }
        let target = table.name.clone();
        if !self.reads.is_empty() || create.query.is_some() {
            self.is_listed(&relation);
            self.written.push((target, relation));
        }
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        let relation = Rc::unwrap_or_clone(self.own_table(old).relation);
        let temporary = self.temporaries.remove(old).is_some();
        let schema = old
            .strip_suffix(last_part(old))
            .filter(|_| last_part(new) == new && self.dialect != Dialect::MySql);
        let name = [schema.unwrap_or_default(), new].concat();
        self.make(&Create { name, temporary, ..Create::default() }, relation);
    }

    pub(super) fn alter(&mut self, name: &str, changes: &[Change]) {
        if let Some(temporary) = self.temporaries.get_mut(name) {
            return changes.iter().for_each(|it| apply(it, &mut temporary.relation.columns));
        }
        let table = self.stored(name);
        if let Some(columns) = table.columns {
            let mut columns = columns.into_iter().map(|it| (it, Value::default())).collect();
            changes.iter().for_each(|it| apply(it, &mut columns));
            self.lineage.catalog.entry(&table.name).columns =
                Some(columns.into_iter().map(|it| it.0).collect());
        }
        for change in changes {
            if let Change::Rename { old, new } = change {
                let columns = vec![(new.clone(), Value::stored(&table.name, Some(old.clone())))];
                self.fill(name, Relation { columns, ..Relation::default() });
            }
        }
    }
}

fn names(relation: &Relation) -> Option<Vec<Name>> {
    relation.unlisted.is_empty().then(|| relation.columns.iter().map(|it| it.0.clone()).collect())
}

fn apply(change: &Change, columns: &mut Vec<(Name, Value)>) {
    let place_of = |name: &Name| columns.iter().position(|it| it.0 == *name);
    match change {
        Change::Add { column, .. } if place_of(column).is_some() => {}
        Change::Add { column, place } => {
            let at = match place {
                Place::First => Some(0),
                Place::After(other) => place_of(other).map(|at| at + 1),
                Place::Last => None,
            };
            columns.insert(at.unwrap_or(columns.len()), (column.clone(), Value::default()));
        }
        Change::Drop(column) => columns.retain(|it| it.0 != *column),
        Change::Rename { old, new } => {
            columns.iter_mut().filter(|it| it.0 == *old).for_each(|it| it.0 = new.clone())
        }
    }
}
