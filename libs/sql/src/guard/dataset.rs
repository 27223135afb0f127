//! A dataset as the caller may see it: their rows, and their columns under the fields' names.

use askgraph_policies::Access;
use askgraph_semantic::project::{DatasetId, Dialect, FieldId, FieldRole, Relation};
use sqlparser::ast::TableAlias;

use super::names::{Column, Table, same};
use super::problem::Problem;
use super::term::{Kind, Place, STORED_SIZE, Size, Term};
use super::writer::{Step, Writer};
use crate::layer::sqlite::time;
use crate::rows::Rows;
use crate::{Schema, with_rows};

/// A source merges a subquery into the query around it, and may then try the caller's conditions
/// on rows that a rule removes. An error or a delay would give those away. It cannot past this.
const FENCE: &str = "\nLIMIT 9223372036854775807 OFFSET 0";

impl<'a> Writer<'a> {
    pub fn dataset_named(&self, name: &str) -> Option<&'a DatasetId> {
        let mut ids = self.rights.project().datasets.keys();
        ids.clone()
            .find(|id| id.as_str() == name)
            .or_else(|| ids.find(|id| same(id.as_str(), name)))
    }

    pub fn unknown_dataset(&self, name: &str) -> Problem {
        let ids = self.rights.project().datasets.keys();
        let open = ids.filter(|id| self.rights.open(id).is_some()).map(DatasetId::to_string);
        let known = self.ctes.iter().map(|cte| cte.name.clone()).chain(open).collect();
        Problem::UnknownTable { name: name.to_owned(), known }
    }

    pub fn dataset(&mut self, name: &str, alias: Option<&TableAlias>) -> Step<String> {
        let project = self.rights.project();
        let id = self.dataset_named(name).ok_or_else(|| self.unknown_dataset(name))?;
        let authorized = self.rights.open(id).ok_or_else(|| Problem::Forbidden(name.to_owned()))?;
        if let Some(first) =
            self.datasets.iter().find(|it| project[*it].source != project[id].source)
        {
            return Err(Problem::TwoSources(first.to_string(), id.to_string()));
        } else if !self.datasets.contains(id) {
            self.datasets.push(id.clone());
        }
        if project.sources[&project[id].source].dialect != Dialect::Sqlite {
            return Err(Problem::not_allowed("SQL over a source that is not SQLite"));
        }
        with_rows(&authorized.plan(), &Schema::default(), |rows| self.visible(name, alias, rows))
    }

    fn visible(&mut self, name: &str, alias: Option<&TableAlias>, rows: &Rows) -> Step<String> {
        let Rows { plan, project, dataset: id, .. } = *rows;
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
            let term = Term {
                sql: self.fresh(&name),
                kind: if is_time { Kind::Time } else { Kind::Other },
                size: Size::of(STORED_SIZE),
                masked: (access == Access::Masked).then(|| name.clone()),
                ..Term::default()
            };
            if self.used.contains(&Place { table: table.number, column: table.columns.len() }) {
                list.push(format!("{} AS {}", self.value_of(field, rows), term.sql));
            }
            table.columns.push(Column { name, term });
            table.fields.push(field.clone());
        }
        if list.is_empty() {
            list.push("1".into());
        }
        let dataset = &project[id];
        let leaves_rows_out = plan.permit(id).is_some()
            || dataset.condition.is_some()
            || !matches!(dataset.relation, Relation::Table(_));
        let fence = if leaves_rows_out && self.rights.is_for_a_role() { FENCE } else { "" };
        self.add(
            &format!("(SELECT {}\n{}{fence})", list.join(", "), rows.clauses([])),
            table,
            alias,
        )
    }

    fn value_of(&mut self, field: &FieldId, rows: &Rows) -> String {
        match (rows.mask(field), rows.project[field].role) {
            (Some(mask), _) => mask,
            (None, FieldRole::Measure) => rows.number(field).sql,
            (None, FieldRole::Time) => {
                if !self.time_fields.contains(field) {
                    self.time_fields.push(field.clone());
                }
                match self.times.iter().find(|it| it.field == *field) {
                    Some(stored) => time::moment(&rows.field(field), &stored.storage),
                    None => rows.field(field),
                }
            }
            (None, _) => rows.field(field),
        }
    }
}
