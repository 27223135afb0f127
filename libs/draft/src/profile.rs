//! What a database says about itself, and a sample of its rows.

use askgraph_semantic::table::Value;

use crate::naming::{in_quotes, quoted};

#[derive(Debug, Default)]
pub struct Profile {
    pub tables: Vec<Table>,
    /// Tables and views that could not be read, each with the cause.
    pub unreadable: Vec<(String, String)>,
    /// Ids that the draft must leave to other datasets.
    pub taken: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Table {
    pub name: String,
    /// The parts of its name in SQL, where the source minds their letter case.
    pub path: Vec<String>,
    pub comment: Option<String>,
    pub is_view: bool,
    pub columns: Vec<Column>,
    pub primary_key: Vec<String>,
    /// The sets of columns that the database itself keeps unique.
    pub unique: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
    /// The name under which the database numbers the rows, if it does.
    pub row_id: Option<String>,
    /// The sample holds every row.
    pub is_sampled_whole: bool,
    /// Reading every row would keep the user waiting.
    pub is_large: bool,
    /// What its reader left out or decided.
    pub notes: Vec<String>,
    /// The rows that its reader took for no data, in words.
    pub left_out: Vec<String>,
    /// Why some of its rows may not belong with the others, and how to settle that.
    pub doubt: Option<String>,
    /// The user said that every row is data.
    pub keeps_totals: bool,
}

#[derive(Debug, Default)]
pub struct Column {
    pub name: String,
    pub declared_type: String,
    pub comment: Option<String>,
    /// The database refuses a NULL in it.
    pub is_required: bool,
    pub is_binary: bool,
    /// Why its values have two meanings, and how to settle that.
    pub doubt: Option<String>,
    /// The value that keeps it from being numbers, where most of it is.
    pub no_number: Option<String>,
    /// The currency or `%` that a file writes its numbers with.
    pub sign: Option<String>,
    /// It was written as `12%`, and holds 0.12.
    pub holds_fractions: bool,
    /// One value for each sampled row.
    pub sample: Vec<Value>,
}

#[derive(Debug)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub table: String,
    /// Empty for that table's primary key.
    pub to: Vec<String>,
}

impl Table {
    /// Its name in a dataset's `sql`.
    pub(crate) fn sql(&self) -> String {
        let parts = self.path.iter().map(|part| in_quotes(part));
        parts.reduce(|all, part| format!("{all}.{part}")).unwrap_or_else(|| quoted(&self.name))
    }

    /// Whether the schema rules out two rows that agree in these columns.
    pub fn keeps_unique(&self, columns: &[String]) -> bool {
        let is_given = |name: &String| columns.iter().any(|it| it.eq_ignore_ascii_case(name));
        self.unique.iter().any(|set| set.iter().all(is_given))
    }
}

impl Column {
    /// The sampled values that are neither NULL nor empty.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.sample.iter().filter(|value| match value {
            Value::Text(text) => !text.trim().is_empty(),
            other => !other.is_null(),
        })
    }

    pub(crate) fn holds_only_text(&self) -> bool {
        self.values().all(|value| matches!(value, Value::Text(_)))
    }

    pub(crate) fn is_padded(&self) -> bool {
        self.values().any(|it| matches!(it, Value::Text(text) if text.trim_matches(' ') != text))
    }

    pub(crate) fn is_declared(&self, kinds: &[&str]) -> bool {
        let declared = self.declared_type.to_lowercase();
        kinds.iter().any(|kind| declared.contains(kind))
    }
}
