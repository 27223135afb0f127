//! Writes the project file, and keeps which part each line belongs to.

use std::collections::HashSet;

use askgraph_draft::yaml::{self, comment, list, present, scalar};
use indexmap::IndexSet;
use serde_json::Value;

use crate::model::{Dataset, Entries, Field, Join, Metric, Model, Relation, Role, Wording};
use crate::{Part, Remark, sql};

const USERS: &str = "\
# The original names no users. Whoever asks without `--as` is the owner, and sees everything.
# users:
#   first_user: {role: reader, attributes: {NAME: VALUE}}";

#[derive(Default)]
struct Lines {
    text: String,
    owners: Vec<Part>,
}

impl Lines {
    fn add(&mut self, owner: &Part, text: &str) {
        for line in text.split('\n') {
            self.text.extend([line, "\n"]);
            self.owners.push(owner.clone());
        }
    }

    fn plain(&mut self, text: &str) {
        self.add(&Part::Settings, text);
    }

    fn remarks(&mut self, heading: &str, remarks: &IndexSet<Remark>) {
        if !remarks.is_empty() {
            self.plain(&format!("#\n# {heading}"));
            remarks.iter().for_each(|it| self.plain(&comment(&format!("- {it}"))));
        }
    }

    fn section(&mut self, heading: &str, items: impl Iterator<Item = (Part, String)>) {
        for (at, (owner, text)) in items.enumerate() {
            if at == 0 {
                self.plain(&format!("\n{heading}"));
            }
            self.add(&owner, &text);
        }
    }
}

pub fn project_file(model: &Model) -> (String, Vec<Part>) {
    let mut lines = Lines::default();
    lines.plain(&format!("# Imported by askgraph from the {} format.", model.format));
    model.description.iter().for_each(|text| lines.plain(&comment(text)));
    lines.plain("# `askgraph check` tests this file against the database.");
    lines.remarks("Left out:", &model.left_out);
    lines.remarks("Worth a look:", &model.notes);
    sources(model, &mut lines);
    for (key, value) in model.settings.iter().filter(|(key, _)| *key != "users") {
        lines.plain(&format!("{}: {}", scalar(key), flow(value)));
    }
    lines.plain("\ndatasets:");
    for (at, (id, it)) in model.datasets.iter().enumerate() {
        if at > 0 {
            lines.plain("");
        }
        dataset(id, it, &mut lines);
    }
    let mut written = HashSet::new();
    let joins = model.joins.iter().map(|it| (Part::Join(it.title()), join(it)));
    let heading = "# Many rows of `from` belong to one row of `to`.\njoins:";
    lines.section(heading, joins.filter(|(_, text)| written.insert(text.clone())));
    let metrics = model.metrics.iter();
    lines.section(
        "metrics:",
        metrics.map(|(id, it)| (Part::Metric(id.clone()), metric(model, id, it))),
    );
    let filter =
        |(id, it): (&String, _)| (Part::Filter(id.clone()), block(id, with(Vec::new(), it)));
    lines.section("filters:", model.filters.iter().map(filter));
    lines.section(
        "roles:",
        model.roles.iter().map(|(id, it)| (Part::Role(id.clone()), role(id, it))),
    );
    match model.settings.get("users").and_then(Value::as_object) {
        Some(users) => {
            let user = |(id, it): (&String, _)| {
                (Part::Settings, format!("  {}: {}", scalar(id), flow(it)))
            };
            lines.section("users:", users.iter().map(user));
        }
        None if model.roles.contains_key("reader") => lines.plain(&format!("\n{USERS}")),
        None => {}
    }
    (lines.text, lines.owners)
}

fn sources(model: &Model, lines: &mut Lines) {
    let named = model.datasets.values().filter_map(|it| it.more.get("source")?.as_str());
    let names: IndexSet<_> = named.collect();
    lines.plain("\nsources:");
    for name in &names {
        let variable = name.to_uppercase().replace(|it: char| !it.is_alphanumeric(), "_");
        lines.plain(&format!("  {}: \"${{{variable}_URL}}\"", scalar(name)));
    }
    if names.is_empty() {
        let address = model.address.as_deref().unwrap_or("${DATABASE_URL}");
        lines.plain(&format!("  main: {}", scalar(address)));
    }
}

fn dataset(id: &str, dataset: &Dataset, lines: &mut Lines) {
    let is_given = ["table", "sql"].iter().any(|key| dataset.more.contains_key(*key));
    let (table, select) = match &dataset.relation {
        _ if is_given => (None, None),
        Relation::Table(parts) => {
            let parts: Vec<_> = parts.iter().map(|part| part.value.as_str()).collect();
            (Some(parts.join(".")).filter(|table| table != id), None)
        }
        Relation::Select(select) => (None, Some(select.as_str())),
    };
    let entries = present([
        ("table", table.as_deref().map(scalar)),
        ("sql", select.map(scalar)),
        ("names", names(id, &dataset.wording, dataset.is_settled)),
        ("description", description(&dataset.wording)),
        ("key", list(&dataset.key)),
        ("label", dataset.label.as_deref().map(scalar)),
        ("time", dataset.time.as_deref().map(scalar)),
    ]);
    let heading = if dataset.fields.is_empty() { "fields: {}" } else { "fields:" };
    let entries = [with(entries, &dataset.more), vec![heading.into()]].concat();
    lines.add(&Part::Dataset(id.to_owned()), &block(id, entries));
    for (name, it) in &dataset.fields {
        lines.add(&Part::Field(format!("{id}.{name}")), &field(name, it, dataset.is_settled));
    }
}

fn field(id: &str, field: &Field, is_settled: bool) -> String {
    let column = sql::column(&field.expression).map(|column| column.value.as_str());
    let is_given = field.more.contains_key("expr");
    let entries = present([
        ("column", column.filter(|column| *column != id && !is_given).map(scalar)),
        ("expr", (column.is_none() && !is_given).then(|| scalar(&field.expression.to_string()))),
        ("role", field.role.and_then(yaml::role)),
        ("names", names(id, &field.wording, is_settled)),
        ("description", description(&field.wording)),
    ]);
    format!("      {}: {{{}}}", scalar(id), with(entries, &field.more).join(", "))
}

fn join(join: &Join) -> String {
    let side = |dataset: &str, fields: Vec<&String>| {
        let names: Vec<_> = fields.iter().map(|field| format!("{dataset}.{field}")).collect();
        if let [only] = &names[..] { Some(scalar(only)) } else { list(&names) }
    };
    let (from, to) = join.on.iter().map(|(from, to)| (from, to)).unzip();
    let entries = present([("from", side(&join.from, from)), ("to", side(&join.to, to))]);
    format!("  - {{{}}}", with(entries, &join.more).join(", "))
}

fn metric(model: &Model, id: &str, metric: &Metric) -> String {
    let is_usual = |(dataset, field): &(String, String)| {
        model.datasets.get(dataset).is_some_and(|it| it.time.as_ref() == Some(field))
    };
    let time = metric.time.as_ref().filter(|time| !is_usual(time));
    let is_given = metric.more.contains_key("expr");
    let entries = present([
        ("expr", (!is_given).then(|| scalar(&metric.expression))),
        ("where", metric.condition.as_deref().map(scalar)),
        ("time", time.map(|(dataset, field)| scalar(&format!("{dataset}.{field}")))),
        ("names", names(id, &metric.wording, is_given)),
        ("description", description(&metric.wording)),
    ]);
    block(id, with(entries, &metric.more))
}

fn role(id: &str, role: &Role) -> String {
    let mapping = |entries: Vec<(&String, &str)>| {
        let each =
            entries.iter().map(|(key, it)| format!("\n      {}: {}", scalar(key), scalar(it)));
        Some(each.collect::<String>()).filter(|text| !text.is_empty())
    };
    let entries = present([
        ("rows", mapping(role.rows.iter().map(|(id, rule)| (id, rule.as_str())).collect())),
        ("columns", mapping(role.hidden.iter().map(|id| (id, "hide")).collect())),
    ]);
    let entries = entries.into_iter().map(|entry| entry.replacen(": \n", ":\n", 1)).collect();
    let above = role.comment.as_ref().map(|text| format!("  {}\n", comment(text)));
    above.unwrap_or_default() + &block(id, with(entries, &role.more))
}

fn block(id: &str, entries: Vec<String>) -> String {
    let heading = format!("  {}:{}", scalar(id), if entries.is_empty() { " {}" } else { "" });
    entries.iter().fold(heading, |text, entry| format!("{text}\n    {entry}"))
}

fn with(mut entries: Vec<String>, more: &Entries) -> Vec<String> {
    entries.extend(more.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value))));
    entries
}

/// A project's own names come back as they were, since the first one is shown in answers.
fn names(id: &str, wording: &Wording, are_own: bool) -> Option<String> {
    if are_own { list(&wording.names) } else { yaml::names(id, &wording.names) }
}

fn description(wording: &Wording) -> Option<String> {
    wording.description.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(scalar)
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) => format!("{{{}}}", with(Vec::new(), entries).join(", ")),
        other => other.to_string(),
    }
}
