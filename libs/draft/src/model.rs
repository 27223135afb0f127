//! The draft while it is being decided. Datasets and fields are known by their positions.

use askgraph_semantic::project::FieldRole;

use crate::naming::{Name, Speller, quoted, unused_id};
use crate::profile::{Column, Profile, Table};

const SECRETS: &str = "password|passwd|pwd|password hash|password salt|secret|api key|\
    access token|refresh token|auth token|private key|密码";

#[derive(Clone)]
pub struct Model<'a> {
    pub datasets: Vec<Dataset<'a>>,
    pub taken: &'a [String],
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
    pub ends_with_a_table: bool,
    pub names: Vec<String>,
    /// Stands in for the table.
    pub select: Option<String>,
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
    pub unit: Option<&'static str>,
    /// Other names for stored values.
    pub values: Vec<(String, &'static [&'static str])>,
    pub note: Option<String>,
}

impl Field<'_> {
    pub fn holds_fractions(&self) -> bool {
        self.role == FieldRole::Measure && self.column.is_some_and(|it| it.holds_fractions)
    }
}

#[derive(Clone)]
pub struct Join {
    pub from: usize,
    pub from_fields: Vec<usize>,
    pub to: usize,
    pub to_fields: Vec<usize>,
    pub is_declared: bool,
}

/// A metric or a named filter.
#[derive(Clone)]
pub struct Definition {
    pub id: String,
    pub sql: String,
    pub names: Vec<String>,
    pub is_balance: bool,
}

impl<'a> Model<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let speller = Speller::of(profile);
        let left_out = |(name, cause): &(String, String)| format!("{name} is left out: {cause}");
        let mut notes: Vec<_> = profile.unreadable.iter().map(left_out).collect();
        let mut datasets: Vec<Dataset> = Vec::new();
        for table in &profile.tables {
            let mut dataset = Dataset::of(table, &speller);
            // Its words would compete with those of the tables, for fewer or repeated rows.
            if table.is_view && speller.is_about_tables(&dataset.name) {
                notes.push(left_out(&(table.name.clone(), "it is a view of other tables.".into())));
            } else if !dataset.fields.is_empty() {
                dataset.id = unused_id(
                    &dataset.name.id(),
                    datasets.iter().map(|it| &it.id).chain(&profile.taken),
                );
                datasets.push(dataset);
            }
        }
        Self {
            datasets,
            taken: &profile.taken,
            joins: Vec::new(),
            metrics: Vec::new(),
            filters: Vec::new(),
            notes,
        }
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
            ends_with_a_table: name.len() > 1 && speller.is_table(&name.last()),
            name,
            names: Vec::new(),
            select: None,
            fields: Vec::new(),
            key: Vec::new(),
            label: None,
            time: None,
            conditions: Vec::new(),
            notes: [table.doubt.as_slice(), &table.left_out, &table.notes].concat(),
        };
        for (column, name) in table.columns.iter().zip(speller.columns(table)) {
            let is_key = table.primary_key.contains(&column.name)
                || table.foreign_keys.iter().any(|key| key.columns.contains(&column.name));
            if name.ends_with_any(SECRETS) {
                dataset.notes.push(format!("{} is left out: it looks like a secret.", column.name));
            } else if is_key || !column.is_binary {
                dataset.add(Field {
                    column: Some(column),
                    name,
                    note: column.doubt.clone(),
                    ..Field::default()
                });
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

    /// A field's name without the dataset's: "date" for `order_date` in `orders`, and also in
    /// `purchase_orders`. The `order_id` of `customer_orders` is another table's, if there is one.
    pub fn own_name(&self, field: &Field) -> Name {
        let short = field.name.after(&self.name.last()).filter(|rest| rest.len() > 0);
        match short.filter(|_| !self.ends_with_a_table && self.name.id().is_ascii()) {
            Some(short) => short,
            None => field.name.without_owner(&self.name),
        }
    }
}

impl Field<'_> {
    pub fn column_name(&self) -> &str {
        self.column.map_or("", |column| &column.name)
    }

    pub fn sql(&self) -> String {
        self.expression.clone().unwrap_or_else(|| quoted(self.column_name()))
    }

    pub fn trim(&mut self) {
        self.expression = Some(format!("TRIM({})", quoted(self.column_name())));
        self.note = Some("stored with spaces around it".into());
    }
}
