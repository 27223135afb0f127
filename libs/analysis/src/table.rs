//! The locked result: its columns, its rows in their one order, and their hash.

use std::collections::HashMap;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::keys_of;
use askgraph_semantic::project::Format;
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::query::Key;
use askgraph_semantic::table::{Row, Value, digest};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub truncated: bool,
    /// The hash of `rows`.
    pub data_hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Unique in the table, and the same in both languages.
    pub name: String,
    /// For people, in the question's language.
    pub title: String,
    pub kind: ColumnKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    Time,
    Dimension,
    Metric,
}

impl Column {
    /// A cell of this column, as people should see it.
    pub fn show(&self, value: &Value, language: Language) -> String {
        match &self.format {
            _ if value.is_null() => language.pick("(none)", "（空）").to_owned(),
            Some(format) => format.show(value),
            None => value.to_string(),
        }
    }
}

impl Table {
    pub fn lock(
        mut rows: Vec<Row>,
        truncated: bool,
        contract: &Contract,
        describer: Describer,
    ) -> Self {
        let mut columns: Vec<Option<Column>> = Vec::new();
        for group in &contract.groups {
            let keys = keys_of(group, describer.project);
            let span = columns.len()..columns.len() + keys.len();
            let labelled =
                matches!(group, Group::Dataset(id) if describer.project[id].label.is_some());
            // A key is shown only where two different things share a label.
            let mut seen = HashMap::new();
            let labels_suffice = labelled
                && rows.iter().all(|row| {
                    *seen.entry(&row[span.start]).or_insert(&row[span.clone()])
                        == &row[span.clone()]
                });
            let shown = if labels_suffice { 1 } else { keys.len() };
            columns.extend(
                keys.iter()
                    .enumerate()
                    .map(|(at, key)| (at < shown).then(|| key_column(key, describer))),
            );
        }
        columns.extend(
            contract.measures.iter().map(|measure| Some(measure_column(measure, describer))),
        );
        for row in &mut rows {
            let mut kept = columns.iter().map(Option::is_some);
            row.retain(|_| kept.next() == Some(true));
        }
        let mut columns: Vec<_> = columns.into_iter().flatten().collect();
        for at in 1..columns.len() {
            if columns[..at].iter().any(|earlier| earlier.name == columns[at].name) {
                columns[at].name += &format!("_{}", at + 1);
            }
        }
        Self { columns, data_hash: digest(&rows), rows, truncated }
    }

    pub(crate) fn positions(&self, kind: ColumnKind) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |at| self.columns[*at].kind == kind)
    }
}

fn key_column(key: &Key, describer: Describer) -> Column {
    let english = Describer { language: Language::English, ..describer };
    let (name, title, kind) = match key {
        Key::Time(grain) => {
            (english.grain(*grain).to_owned(), describer.grain(*grain).to_owned(), ColumnKind::Time)
        }
        Key::Field(field) => {
            (snake_case(&english.field(field)), describer.field(field), ColumnKind::Dimension)
        }
    };
    Column { name, title, kind, format: None }
}

fn measure_column(measure: &Measure, describer: Describer) -> Column {
    let name = match measure {
        Measure::Metric(id) => id.to_string(),
        _ => snake_case(&Describer { language: Language::English, ..describer }.measure(measure)),
    };
    Column {
        name,
        title: describer.measure(measure),
        kind: ColumnKind::Metric,
        format: Some(describer.format(measure)),
    }
}

fn snake_case(title: &str) -> String {
    title.to_lowercase().replace(' ', "_")
}
