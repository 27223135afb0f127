//! Writes the draft as a person would: a field to a line, and a comment where a choice was made.

use std::collections::HashSet;

use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::FieldRole;

use crate::model::{Dataset, Definition, Field, Join, Model};

const HEADER: &str = "\
# Drafted by askgraph from the database's schema and a sample of its rows.
# Add the words that your colleagues use under `names`, and your definitions under `metrics`.
# `askgraph check` tests this file against the database.";
const JOINS: &str = "# Many rows of `from` belong to one row of `to`.";
const METRICS: &str = "\
# Counts, sums and averages of fields need no metric. A ratio or a sum with a condition does:
#   paid_amount: {expr: SUM(orders.amount), where: \"orders.status = 'paid'\", names: [revenue]}";

pub(crate) fn write(model: &Model, address: &str) -> String {
    let mut lines = vec![HEADER.to_owned()];
    lines.extend(model.notes.iter().map(|note| comment(note)));
    lines.push(format!("\nsources:\n  main: {}\n\ndatasets:", scalar(address)));
    lines.push(model.datasets.iter().map(dataset).collect::<Vec<_>>().join("\n\n"));
    if !model.joins.is_empty() {
        lines.push(format!("\n{JOINS}\njoins:"));
        lines.extend(model.joins.iter().map(|it| join(model, it)));
    }
    lines.push(format!("\n{METRICS}"));
    lines.extend(definitions("metrics:", "expr", &model.metrics));
    lines.extend(definitions("\nfilters:", "where", &model.filters));
    lines.join("\n") + "\n"
}

fn dataset(dataset: &Dataset) -> String {
    let id_of = |at: usize| scalar(&dataset.fields[at].id);
    let key = dataset.key.iter().map(|&at| &dataset.fields[at].id);
    let conditions = Some(dataset.conditions.join(" AND ")).filter(|it| !it.is_empty());
    let entries = present([
        (
            "table",
            (dataset.select.is_none() && dataset.table.name != dataset.id)
                .then(|| scalar(&dataset.table.name)),
        ),
        ("sql", dataset.select.as_deref().map(scalar)),
        ("names", dataset_names(dataset)),
        ("description", dataset.table.comment.as_deref().map(scalar)),
        ("key", list(key)),
        ("label", dataset.label.map(id_of)),
        ("time", dataset.time.map(id_of)),
        ("where", conditions.as_deref().map(scalar)),
    ]);
    let notes = dataset.notes.iter().map(|note| comment(note));
    let fields = dataset.fields.iter().map(|it| format!("  {}", field(it)));
    let body = notes.chain(entries).chain(["fields:".into()]).chain(fields);
    body.fold(format!("  {}:", scalar(&dataset.id)), |text, line| format!("{text}\n    {line}"))
}

fn field(field: &Field) -> String {
    let is_renamed = field.expression.is_none() && field.column_name() != field.id;
    let values: Vec<_> = (field.values.iter())
        .map(|(stored, names)| format!("{}: [{}]", scalar(stored), names.join(", ")))
        .collect();
    let entries = present([
        ("column", is_renamed.then(|| scalar(field.column_name()))),
        ("expr", field.expression.as_deref().map(scalar)),
        ("role", role(field.role)),
        ("unit", field.unit.map(scalar)),
        ("format", field.holds_fractions().then(|| "percent".into())),
        ("names", names(&field.id, &field.names)),
        ("description", field.column.and_then(|it| it.comment.as_deref()).map(scalar)),
        ("values", (!values.is_empty()).then(|| format!("{{{}}}", values.join(", ")))),
    ]);
    let note = field.note.as_ref().map(|note| format!("  {}", comment(note))).unwrap_or_default();
    format!("{}: {{{}}}{note}", scalar(&field.id), entries.join(", "))
}

/// `None` for the default.
pub fn role(role: FieldRole) -> Option<String> {
    match role {
        FieldRole::Dimension => None,
        FieldRole::Id => Some("id".into()),
        FieldRole::Time => Some("time".into()),
        FieldRole::Measure => Some("measure".into()),
    }
}

fn join(model: &Model, join: &Join) -> String {
    let side = |dataset: usize, fields: &[usize]| {
        let Dataset { id, fields: all, .. } = &model.datasets[dataset];
        let names: Vec<_> = fields.iter().map(|&at| format!("{id}.{}", all[at].id)).collect();
        if let [only] = &names[..] { scalar(only) } else { list(&names).unwrap_or_default() }
    };
    let (from, to) = (side(join.from, &join.from_fields), side(join.to, &join.to_fields));
    let note = if join.is_declared { "" } else { "  # inferred from the names and the values" };
    format!("  - {{from: {from}, to: {to}}}{note}")
}

fn definitions(heading: &str, key: &str, definitions: &[Definition]) -> Vec<String> {
    let lines = definitions.iter().map(|Definition { id, sql, names: others, is_balance }| {
        let entries = present([
            (key, Some(scalar(sql))),
            ("names", names(id, others)),
            ("balance", is_balance.then(|| "true".into())),
        ]);
        format!("  {}: {{{}}}", scalar(id), entries.join(", "))
    });
    definitions.first().map(|_| heading.to_owned()).into_iter().chain(lines).collect()
}

pub fn present<const N: usize>(entries: [(&str, Option<String>); N]) -> Vec<String> {
    entries.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))).collect()
}

/// Answers call a row by the first name, so it is kept although the id implies it.
fn dataset_names(Dataset { id, names, .. }: &Dataset) -> Option<String> {
    let mut keys = HashSet::from([String::new()]);
    let names: Vec<_> = names.iter().filter(|name| keys.insert(loose_key(name))).collect();
    if names == [&spaced(id)] { None } else { list(names) }
}

/// The names that say more than the id and each other.
pub fn names(id: &str, names: &[String]) -> Option<String> {
    let mut keys = HashSet::from([loose_key(id), String::new()]);
    list(names.iter().filter(|name| keys.insert(loose_key(name))))
}

pub fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let items: Vec<_> = items.into_iter().map(|item| scalar(item)).collect();
    (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
}

/// In quotes unless YAML reads it as this very text anywhere. A JSON string is a YAML string.
pub fn scalar(text: &str) -> String {
    const NOT_TEXT: [&str; 11] =
        ["null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|it| it.is_alphanumeric() || "_ .()".contains(it))
        && !NOT_TEXT.contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// What a draft's comments say about its choices, each after the line that it stands on.
pub fn remarks(draft: &str) -> Vec<String> {
    let is_advice =
        |line: &&str| [HEADER, METRICS, JOINS].iter().any(|it| it.lines().any(|it| it == *line));
    let remark = |line: &str| match line.trim().strip_prefix("# ") {
        Some(remark) => Some(remark.to_owned()),
        None => line
            .split_once("}  # ")
            .map(|(it, remark)| format!("{}}}: {remark}", it.trim_start_matches([' ', '-']))),
    };
    draft.lines().filter(|line| !is_advice(line)).filter_map(remark).collect()
}

pub fn comment(text: &str) -> String {
    format!("# {}", text.replace(|it: char| it.is_control() || it.is_whitespace(), " "))
}
