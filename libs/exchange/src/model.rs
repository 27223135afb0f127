//! A project file while it is being put together.

use std::collections::HashSet;

use askgraph_draft::unused_id;
use askgraph_semantic::project::FieldRole;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};
use sqlparser::ast::{Expr, Ident};

use crate::sql::quoted;
use crate::{Format, ImportError, Remark, sql};

/// Keys of a project file that are written as they stand.
pub type Entries = Map<String, Value>;
/// The error says why something cannot be carried over.
pub type Carried<T> = Result<T, String>;

pub struct Model {
    pub format: Format,
    pub address: Option<String>,
    pub description: Option<String>,
    pub datasets: IndexMap<String, Dataset>,
    pub joins: Vec<Join>,
    pub metrics: IndexMap<String, Metric>,
    pub filters: IndexMap<String, Entries>,
    pub roles: IndexMap<String, Role>,
    pub settings: Entries,
    /// What the original calls its metrics, left out or not. No guess may take such a name.
    pub reserved: HashSet<String>,
    pub left_out: IndexSet<Remark>,
    pub notes: IndexSet<Remark>,
}

#[derive(Clone, Default)]
pub struct Wording {
    pub names: Vec<String>,
    pub description: Option<String>,
}

#[derive(Clone)]
pub enum Relation {
    Table(Vec<Ident>),
    Select(String),
}

#[derive(Clone)]
pub struct Dataset {
    /// As the original calls it, also in a copy for a second role.
    pub written: String,
    pub relation: Relation,
    pub wording: Wording,
    pub key: Vec<String>,
    /// The key is a primary one, so it is never NULL.
    pub is_key_filled: bool,
    pub label: Option<String>,
    pub time: Option<String>,
    pub fields: IndexMap<String, Field>,
    /// Its names, label and time need no guess.
    pub is_settled: bool,
    pub more: Entries,
}

#[derive(Clone)]
pub struct Field {
    pub written: String,
    /// Over the table's columns.
    pub expression: Expr,
    /// `None` leaves it to the name and the type.
    pub role: Option<FieldRole>,
    pub declared_type: String,
    pub wording: Wording,
    pub more: Entries,
}

#[derive(Clone, Default)]
pub struct Join {
    pub name: String,
    pub from: String,
    pub to: String,
    pub on: Vec<(String, String)>,
    pub more: Entries,
}

#[derive(Clone, Default)]
pub struct Metric {
    pub expression: String,
    pub condition: Option<String>,
    /// A dataset and its field.
    pub time: Option<(String, String)>,
    /// The datasets along each way that its condition takes, which askgraph must take too.
    pub paths: Vec<Vec<String>>,
    pub wording: Wording,
    pub more: Entries,
}

#[derive(Clone, Default)]
pub struct Role {
    pub comment: Option<String>,
    pub rows: IndexMap<String, String>,
    /// Each as `dataset.field`.
    pub hidden: IndexSet<String>,
    pub more: Entries,
}

impl Model {
    pub fn new(format: Format, address: Option<&str>) -> Self {
        Self {
            format,
            address: address.map(str::to_owned),
            description: None,
            datasets: IndexMap::new(),
            joins: Vec::new(),
            metrics: IndexMap::new(),
            filters: IndexMap::new(),
            roles: IndexMap::new(),
            settings: Entries::new(),
            reserved: HashSet::new(),
            left_out: IndexSet::new(),
            notes: IndexSet::new(),
        }
    }

    pub fn leave_out(&mut self, kind: &str, name: &str, cause: impl Into<String>) {
        self.left_out.insert(Remark { subject: format!("{kind} {name}"), text: cause.into() });
    }

    pub fn note(&mut self, kind: &str, name: &str, text: impl Into<String>) {
        self.notes.insert(Remark { subject: format!("{kind} {name}"), text: text.into() });
    }

    /// The value, or `None` after listing why it is left out.
    pub fn carry<T>(&mut self, kind: &str, name: &str, carried: Carried<T>) -> Option<T> {
        carried.map_err(|cause| self.leave_out(kind, name, cause)).ok()
    }

    /// With two things of one name, nothing that refers to it has a meaning.
    pub fn each_once<'a>(
        &self,
        kind: &str,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<(), ImportError> {
        let mut seen = HashSet::new();
        match names.into_iter().find(|name| !seen.insert(id_of(name).to_lowercase())) {
            Some(name) => Err(self.misfit(format!("the {kind} `{name}` is declared twice"))),
            None => Ok(()),
        }
    }

    pub fn misfit(&self, cause: String) -> ImportError {
        ImportError::Shape { format: self.format, cause }
    }

    pub fn add_dataset(&mut self, name: &str, dataset: Dataset) -> String {
        let id = unused(&self.datasets, name);
        self.datasets.insert(id.clone(), dataset);
        id
    }

    /// The id of the dataset that the original calls so.
    pub fn dataset(&self, name: &str) -> Carried<String> {
        find(&self.datasets, name, |it| &it.written)
            .ok_or_else(|| format!("it needs the dataset `{name}`, which is not carried over"))
    }

    pub fn field(&self, dataset: &str, name: &str) -> Carried<String> {
        self.datasets[dataset].field(name).ok_or_else(|| {
            format!("it needs the field `{dataset}.{name}`, which is not carried over")
        })
    }

    /// A field that has a value in every row, so that counting it counts the rows.
    pub fn row_counter(&mut self, id: &str) -> String {
        let dataset = &mut self.datasets[id];
        let key = dataset.key.first().filter(|_| dataset.is_key_filled).cloned();
        let counter = || dataset.field_for("row_counter", sql::raw("1"), Some(FieldRole::Id));
        reference(id, &key.unwrap_or_else(counter))
    }
}

impl Dataset {
    pub fn new(written: &str, relation: Relation, wording: Wording) -> Self {
        Self {
            written: written.to_owned(),
            relation,
            wording,
            key: Vec::new(),
            is_key_filled: true,
            label: None,
            time: None,
            fields: IndexMap::new(),
            is_settled: false,
            more: Entries::new(),
        }
    }

    pub fn add(&mut self, field: Field) -> String {
        let id = unused(&self.fields, &field.written);
        self.fields.insert(id.clone(), field);
        id
    }

    pub fn field(&self, name: &str) -> Option<String> {
        find(&self.fields, name, |it| &it.written)
    }

    pub fn field_with(&self, expression: &Expr) -> Option<String> {
        let is_same =
            |field: &Field| match (sql::column(&field.expression), sql::column(expression)) {
                (Some(one), Some(other)) => one.value == other.value,
                _ => field.expression.to_string() == expression.to_string(),
            };
        self.fields.iter().find(|(_, field)| is_same(field)).map(|(id, _)| id.clone())
    }

    /// The field with this expression, which is added under `name` if there is none.
    pub fn field_for(&mut self, name: &str, expression: Expr, role: Option<FieldRole>) -> String {
        (self.field_with(&expression))
            .unwrap_or_else(|| self.add(Field { role, ..Field::new(name, expression) }))
    }

    /// What stands after FROM.
    pub fn rows(&self) -> String {
        match &self.relation {
            Relation::Table(parts) => sql::dotted(parts),
            Relation::Select(select) => format!("({select})"),
        }
    }
}

impl Field {
    pub fn new(written: &str, expression: Expr) -> Self {
        Self {
            written: written.to_owned(),
            expression,
            role: None,
            declared_type: String::new(),
            wording: Wording::default(),
            more: Entries::new(),
        }
    }
}

impl Join {
    pub fn title(&self) -> String {
        let from: Vec<_> = self.on.iter().map(|(field, _)| field.as_str()).collect();
        format!("from {}.{} to {}", self.from, from.join("+"), self.to)
    }
}

/// A field as an expression names it.
pub fn reference(dataset: &str, field: &str) -> String {
    format!("{}.{}", quoted(dataset), quoted(field))
}

/// A dot parts a dataset from its field, and the others part the items of a list.
pub fn id_of(name: &str) -> String {
    name.trim().replace(['.', '，', '、'], "_")
}

pub fn unused<T>(taken: &IndexMap<String, T>, name: &str) -> String {
    let id = id_of(name);
    if taken.contains_key(&id) { unused_id(&id, taken.keys()) } else { id }
}

/// SQL ignores the case of a name, but an exact match comes first.
fn find<T>(items: &IndexMap<String, T>, name: &str, written: fn(&T) -> &String) -> Option<String> {
    let exact = items.get_key_value(name).filter(|(_, item)| written(item) == name);
    let loose = || items.iter().find(|(_, item)| written(item).eq_ignore_ascii_case(name));
    exact.or_else(loose).map(|(id, _)| id.clone())
}
