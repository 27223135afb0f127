//! The locked result: its columns, its rows in their one order, and their hash.

use std::collections::HashMap;

use askgraph_semantic::contract::{Contract, Extra};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::keys_of;
use askgraph_semantic::project::{FieldRole, Format, FormatKind, Function, Project};
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::query::Key;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value, data_hash};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub truncated: bool,
    /// The hash of `rows`.
    pub data_hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    /// Unique in the table, and the same in both languages.
    pub name: String,
    /// For people, in the question's language.
    pub title: String,
    pub kind: ColumnKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    Time,
    Dimension,
    Metric,
    /// Computed from the metric before it: its earlier value, change, growth, share or running total.
    Derived,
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
        let widths = if contract.across.is_none() {
            shown_keys(&rows, contract, describer.project)
        } else {
            Vec::new()
        };
        for (group, shown) in contract.groups.iter().zip(widths) {
            let keys = keys_of(group, describer.project);
            columns.extend(
                keys.iter()
                    .enumerate()
                    .map(|(at, key)| (at < shown).then(|| key_column(key, describer))),
            );
        }
        let (keys, measures, extras) = (columns.len(), contract.measures.len(), contract.extras());
        // Each measure is followed by its own extras.
        let mut sources: Vec<_> = (0..keys).filter(|at| columns[*at].is_some()).collect();
        if contract.across.is_some_and(Function::counts) {
            sources.push(0);
            columns.push(Some(count_column(contract, describer)));
        } else {
            for (at, measure) in contract.measures.iter().enumerate() {
                sources.extend((0..=extras.len()).map(|extra| keys + extra * measures + at));
                let own = measure_column(measure, contract, describer);
                let more: Vec<_> = extras
                    .iter()
                    .map(|extra| extra_column(&own, *extra, describer.language))
                    .collect();
                columns.extend([own].into_iter().chain(more).map(Some));
            }
        }
        for row in &mut rows {
            *row = sources.iter().map(|at| std::mem::replace(&mut row[*at], Value::Null)).collect();
        }
        let mut columns: Vec<_> = columns.into_iter().flatten().collect();
        make_names_unique(&mut columns);
        Self { columns, data_hash: data_hash(&rows), rows, truncated }
    }

    pub fn positions(&self, kind: ColumnKind) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |at| self.columns[*at].kind == kind)
    }
}

/// For each group, how many of its keys are shown. `rows` are merged rows.
pub(crate) fn shown_keys(rows: &[Row], contract: &Contract, project: &Project) -> Vec<usize> {
    let mut span = 0..0;
    let shown = |group: &Group| {
        span = span.end..span.end + keys_of(group, project).len();
        let labelled = matches!(group, Group::Dataset(id) if project[id].label.is_some());
        // A key is shown only where two different things share a label.
        let mut seen = HashMap::new();
        let labels_suffice = labelled
            && rows.iter().all(|row| {
                *seen.entry(&row[span.start]).or_insert(&row[span.clone()]) == &row[span.clone()]
            });
        if labels_suffice { 1 } else { span.len() }
    };
    contract.groups.iter().map(shown).collect()
}

pub(crate) fn make_names_unique(columns: &mut [Column]) {
    for at in 1..columns.len() {
        if columns[..at].iter().any(|earlier| earlier.name == columns[at].name) {
            columns[at].name += &format!("_{}", at + 1);
        }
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

fn measure_column(measure: &Measure, contract: &Contract, describer: Describer) -> Column {
    let name = match measure {
        Measure::Metric(id) => id.to_string(),
        _ => snake_case(&Describer { language: Language::English, ..describer }.measure(measure)),
    };
    let mut column = Column {
        name,
        title: describer.measure(measure),
        kind: ColumnKind::Metric,
        format: Some(describer.format(measure)),
    };
    // A year or a code that a list is sorted by takes no thousands separator.
    if matches!(measure, Measure::Own(id) if describer.project[id].role != FieldRole::Measure) {
        column.format = None;
    }
    let (english, chinese) = match contract.across {
        Some(Function::Average) => ("average", "平均"),
        Some(Function::Min) => ("lowest", "最低"),
        Some(Function::Max) => ("highest", "最高"),
        _ => return column,
    };
    column.name = format!("{english}_{}", column.name);
    column.title = say!(describer.language, "{english} {}", "{chinese}{}", column.title);
    column
}

fn count_column(contract: &Contract, describer: Describer) -> Column {
    let title = |describer: Describer| {
        let groups: Vec<_> = contract.groups.iter().map(|group| describer.group(group)).collect();
        say!(describer.language, "{} count", "{}数", groups.join(" "))
    };
    let name = snake_case(&title(Describer { language: Language::English, ..describer }));
    Column {
        name,
        title: title(describer),
        kind: ColumnKind::Metric,
        format: Some(Format::default()),
    }
}

fn extra_column(own: &Column, extra: Extra, language: Language) -> Column {
    let percent = Some(FormatKind::Percent.into());
    let (suffix, chinese, format) = match extra {
        Extra::Earlier => ("earlier", "对比期", own.format.clone()),
        Extra::Change => ("change", "变化", own.format.clone()),
        Extra::Growth => ("growth", "增长率", percent),
        Extra::Share => ("share", "占比", percent),
        Extra::RunningTotal => ("running total", "累计", own.format.clone()),
    };
    let title = say!(language, "{} {suffix}", "{}{chinese}", own.title);
    Column {
        name: format!("{}_{}", own.name, snake_case(suffix)),
        title,
        kind: ColumnKind::Derived,
        format,
    }
}

fn snake_case(title: &str) -> String {
    title.to_lowercase().replace(' ', "_")
}
