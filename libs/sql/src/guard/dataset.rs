//! A dataset as the caller may see it: their rows, and their columns under the fields' names.

use askgraph_policies::Access;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Project, Relation};
use askgraph_semantic::storage::TimeStorage;
use sqlparser::ast::TableAlias;

use super::names::{Column, Table, same};
use super::problem::Problem;
use super::term::{Kind, Place, STORED_SIZE, Size, Term};
use super::writer::{Step, Writer};
use crate::rows::Rows;
use crate::{Type, layer, with_rows};

/// A source merges a subquery into the query around it, and may then try the caller's conditions
/// on rows that a rule removes. An error or a delay would give those away. It cannot past this.
const FENCE: &str = "\nLIMIT 9223372036854775807 OFFSET 0";

pub fn named<'a>(project: &'a Project, name: &str) -> Option<&'a DatasetId> {
    let mut ids = project.datasets.keys();
    ids.clone().find(|id| id.as_str() == name).or_else(|| ids.find(|id| same(id.as_str(), name)))
}

impl Writer<'_> {
    pub fn unknown_dataset(&self, name: &str) -> Problem {
        let ids = self.rights.project().datasets.keys();
        let open = ids.filter(|id| self.rights.open(id).is_some()).map(DatasetId::to_string);
        let known = self.ctes.iter().map(|cte| cte.name.clone()).chain(open).collect();
        Problem::UnknownTable { name: name.to_owned(), known }
    }

    pub fn dataset(&mut self, name: &str, alias: Option<&TableAlias>) -> Step<String> {
        let project = self.rights.project();
        let id = named(project, name).ok_or_else(|| self.unknown_dataset(name))?;
        let authorized = self.rights.open(id).ok_or_else(|| Problem::Forbidden(name.to_owned()))?;
        if let Some(first) =
            self.datasets.iter().find(|it| project[*it].source != project[id].source)
        {
            return Err(Problem::TwoSources(first.to_string(), id.to_string()));
        } else if !self.datasets.contains(id) {
            self.datasets.push(id.clone());
        }
        let (plan, known) = (authorized.plan(), self.known);
        let (sql, table) = with_rows(&plan, &known.schema, |rows| {
            let permitted = self.permitted(rows, name);
            for (id, columns) in rows.wanted.take() {
                self.wanted.entry(id).or_default().extend(columns);
            }
            permitted
        });
        self.add(&sql, table, alias)
    }

    fn permitted(&mut self, rows: &Rows, name: &str) -> (String, Table) {
        let (project, id) = (rows.project, rows.dataset);
        let mut table = Table {
            number: self.number(),
            name: name.to_owned(),
            columns: Vec::new(),
            dataset: Some(id.clone()),
            fields: Vec::new(),
            withheld: Vec::new(),
        };
        let mut list = Vec::new();
        for field in &project[id].fields {
            let (name, access) = (project[field].naming.id.clone(), self.rights.access(field));
            if access == Access::Withheld {
                table.withheld.push(name);
                continue;
            }
            let is_time = project[field].role == FieldRole::Time;
            let mut term = Term {
                sql: self.fresh(&name),
                kind: if is_time { Kind::Time } else { Kind::Other },
                size: Size::of(STORED_SIZE),
                masked: (access == Access::Masked).then(|| name.clone()),
                ..Term::default()
            };
            if self.used.contains(&Place { table: table.number, column: table.columns.len() }) {
                let value = self.value_of(field, rows);
                list.push(format!("{value} AS {}", term.sql));
                term.stored = value.kind;
                term.kind = if value.kind.is_time() { Kind::Time } else { term.kind };
            }
            table.columns.push(Column { name, term });
            table.fields.push(field.clone());
        }
        if list.is_empty() {
            list.push("1".into());
        }
        let dataset = &project[id];
        let leaves_rows_out = rows.plan.permit(id).is_some()
            || dataset.condition.is_some()
            || !matches!(dataset.relation, Relation::Table(_));
        let fence = if leaves_rows_out && self.rights.is_for_a_role() { FENCE } else { "" };
        (format!("(SELECT {}\n{}{fence})", list.join(", "), rows.clauses([])), table)
    }

    fn value_of(&mut self, field: &FieldId, rows: &Rows) -> layer::Term {
        if let Some(mask) = rows.mask(field) {
            return layer::Term::new(mask, Type::Text);
        }
        let stored = rows.term(field);
        match rows.project[field].role {
            FieldRole::Measure => rows.number(field),
            FieldRole::Time if !stored.kind.is_time() => {
                if !self.time_fields.contains(field) {
                    self.time_fields.push(field.clone());
                }
                let found = self.known.times.iter().find(|it| it.field == *field);
                match found.filter(|it| it.storage != TimeStorage::Text) {
                    Some(time) => rows.layer.moment(&stored, &time.storage),
                    None => rows.layer.key(&stored),
                }
            }
            _ => rows.layer.key(&stored),
        }
    }
}
