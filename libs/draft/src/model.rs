//! The draft while it is being decided. Datasets and fields are known by their positions.

use askgraph_semantic::project::FieldRole;

use crate::naming::{Name, Speller, unused_id};
use crate::profile::{Column, Profile, Table};

const SECRETS: &str = "password|passwd|pwd|password hash|password salt|secret|api key|\
    access token|refresh token|auth token|private key|密码";

pub struct Model<'a> {
    pub datasets: Vec<Dataset<'a>>,
    pub joins: Vec<Join>,
    pub metrics: Vec<Definition>,
    pub filters: Vec<Definition>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Dataset<'a> {
    pub table: &'a Table,
    pub id: String,
    pub name: Name,
    pub names: Vec<String>,
    /// Stands in for the table.
    pub select: Option<String>,
    /// A view that rearranges tables. Its words must not compete with theirs.
    pub is_report: bool,
    pub fields: Vec<Field<'a>>,
    pub key: Vec<usize>,
    pub label: Option<usize>,
    pub time: Option<usize>,
    pub conditions: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Field<'a> {
    /// `None` for a field that the draft adds.
    pub column: Option<&'a Column>,
    pub id: String,
    pub name: Name,
    pub names: Vec<String>,
    pub expression: Option<String>,
    pub role: FieldRole,
    /// Other names for stored values.
    pub values: Vec<(String, &'static [&'static str])>,
    pub note: Option<&'static str>,
}

pub struct Join {
    pub from: usize,
    pub from_fields: Vec<usize>,
    pub to: usize,
    pub to_fields: Vec<usize>,
    pub is_declared: bool,
}

/// A metric or a named filter.
pub struct Definition {
    pub id: String,
    pub sql: String,
    pub names: Vec<String>,
}

impl<'a> Model<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let speller = Speller::of(profile);
        let left_out = |(name, cause): &(String, String)| format!("{name} is left out: {cause}");
        let notes = profile.unreadable.iter().map(left_out).collect();
        let mut datasets: Vec<Dataset> = Vec::new();
        for table in &profile.tables {
            let mut dataset = Dataset::of(table, &speller);
            let suffix = if dataset.is_report { "_view" } else { "" };
            dataset.id = unused_id(&(dataset.name.id() + suffix), datasets.iter().map(|it| &it.id));
            if !dataset.fields.is_empty() {
                datasets.push(dataset);
            }
        }
        Self { datasets, joins: Vec::new(), metrics: Vec::new(), filters: Vec::new(), notes }
    }

    /// The fields by which a dataset points at others.
    pub fn pointers(&self, dataset: usize) -> Vec<usize> {
        let joins = self.joins.iter().filter(|join| join.from == dataset);
        let mut fields: Vec<_> = joins.flat_map(|join| join.from_fields.clone()).collect();
        fields.sort_unstable();
        fields.dedup();
        fields
    }
}

impl<'a> Dataset<'a> {
    fn of(table: &'a Table, speller: &Speller) -> Self {
        let name = speller.table(table);
        let mut dataset = Self {
            table,
            id: String::new(),
            is_report: table.is_view && speller.is_about_tables(&name),
            name,
            names: Vec::new(),
            select: None,
            fields: Vec::new(),
            key: Vec::new(),
            label: None,
            time: None,
            conditions: Vec::new(),
            notes: Vec::new(),
        };
        for (column, name) in table.columns.iter().zip(speller.columns(table)) {
            let is_key = table.primary_key.contains(&column.name)
                || table.foreign_keys.iter().any(|key| key.columns.contains(&column.name));
            if name.ends_with_any(SECRETS) {
                dataset.notes.push(format!("{} is left out: it looks like a secret.", column.name));
            } else if is_key || !column.is_binary {
                dataset.add(Field { column: Some(column), name, ..Field::default() });
            }
        }
        dataset
    }

    /// Gives the field an id of its own, and returns its position.
    pub fn add(&mut self, field: Field<'a>) -> usize {
        let id = unused_id(&field.name.id(), self.fields.iter().map(|it| &it.id));
        self.fields.push(Field { id, ..field });
        self.fields.len() - 1
    }

    pub fn find(&self, fits: impl Fn(&Field) -> bool) -> Vec<usize> {
        (0..self.fields.len()).filter(|&at| fits(&self.fields[at])).collect()
    }

    /// The fields of these columns, if all of them have one.
    pub fn fields_of(&self, columns: &[String]) -> Option<Vec<usize>> {
        let position = |name: &String| {
            self.fields.iter().position(|it| it.column_name().eq_ignore_ascii_case(name))
        };
        columns.iter().map(position).collect()
    }

    pub fn columns(&self, fields: &[usize]) -> Vec<String> {
        fields.iter().map(|&at| self.fields[at].column_name().to_owned()).collect()
    }

    /// A field's name without the dataset's: "date" for `order_date` in `orders`.
    pub fn own_name(&self, field: &Field) -> Name {
        field.name.without_owner(&self.name)
    }
}

impl Field<'_> {
    pub fn column_name(&self) -> &str {
        self.column.map_or("", |column| &column.name)
    }
}
