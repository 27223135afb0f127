//! A project as an Ossie document. What Ossie can hold exactly goes into its own keys, and the
//! rest into askgraph's extension. No source's address is written.

use askgraph_draft::yaml::scalar;
use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::project::{
    ColumnRule, Dataset, DatasetId, Expression, FieldId, FieldRole, Format, Join, Limits, MetricId,
    Naming, Project, ProjectError, Relation, Role, from_yaml,
};
use indexmap::{IndexMap, IndexSet};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::core_sql::{self, as_written};
use super::own::{Item, Rest, extension};
use crate::Remark;
use crate::document::is_set;
use crate::model::{Carried, Entries};

const VERSION: &str = "0.2.0.dev0";
const SECTIONS: &str =
    "sources|timezone|fiscal_year|limits|datasets|joins|metrics|filters|roles|users";
/// The keys of each kind of part that other tools will not read, and that are worth saying so.
const UNHELD: &str =
    "time|label|values|unit|format|best|range|factors|words|preferred|source|same_as";
/// The order in which a person would write the keys.
const ORDER: &str = "version|name|vendor_name|source|from|to|from_columns|to_columns|primary_key|\
    description|expression|dialect|dimension|ai_context|datasets|fields|relationships|metrics";

pub struct Export {
    pub text: String,
    /// What other tools will not see. All but the `left_out` comes back on import.
    pub only_in_extension: Vec<Remark>,
    pub left_out: Vec<Remark>,
}

struct Exporter<'a> {
    project: &'a Project,
    rest: Rest,
    remarks: Vec<Remark>,
    /// For each key such as "`format`", the parts that have it.
    unheld: IndexMap<String, IndexSet<String>>,
}

/// `name` is the model's, and `yaml` the text of its project file.
pub fn export(name: &str, yaml: &str) -> Result<Export, ProjectError> {
    let project = &Project::parse(yaml)?;
    let mut it =
        Exporter { project, rest: Rest::default(), remarks: Vec::new(), unheld: IndexMap::new() };
    let datasets: Vec<_> =
        project.datasets.iter().map(|(id, dataset)| it.dataset(id, dataset)).collect();
    let joins: Vec<_> =
        project.joins.iter().enumerate().filter_map(|(at, join)| it.join(at, join)).collect();
    let metrics: Vec<_> = project.metrics.keys().filter_map(|id| it.metric(id)).collect();
    it.the_rest();
    let document = json!({
        "version": VERSION, "name": name, "datasets": datasets, "relationships": joins,
        "metrics": metrics, "custom_extensions": extension(&it.rest),
    });
    let unheld =
        it.unheld.into_iter().map(|(subject, parts)| Remark { subject, text: some_of(&parts) });
    let sections: IndexMap<String, IgnoredAny> = from_yaml(yaml)?;
    let left_out = (sections.into_keys().filter(|key| !SECTIONS.split('|').any(|it| it == key)))
        .map(|key| {
            let text = match &*key {
                "reconciliations" => {
                    "Ossie has no rules of this kind, and an import will not bring them back"
                }
                _ => "it is not about the data",
            };
            Remark { subject: format!("`{key}`"), text: text.into() }
        });
    Ok(Export {
        text: block(&document, 0).trim_start().to_owned() + "\n",
        only_in_extension: it.remarks.into_iter().chain(unheld).collect(),
        left_out: left_out.collect(),
    })
}

impl Exporter<'_> {
    fn remark(&mut self, subject: String, text: impl Into<String>) {
        self.remarks.push(Remark { subject, text: text.into() });
    }

    fn item(
        &mut self,
        id: &str,
        naming: Option<&Naming>,
        core: Value,
        sql: &str,
        entry: Entries,
    ) -> Value {
        for key in entry.keys().filter(|key| UNHELD.split('|').any(|it| it == *key)) {
            self.unheld.entry(format!("`{key}`")).or_default().insert(id.to_owned());
        }
        let mut item = entries(core);
        if let Some(Naming { id, names, description }) = naming {
            let context = entries(json!({"synonyms": names}));
            item.extend(entries(
                json!({"name": id, "description": description, "ai_context": context}),
            ));
        }
        item.insert(
            "custom_extensions".into(),
            extension(&Item { exported_as: sql.into(), entry }),
        );
        item.into()
    }

    fn dataset(&mut self, id: &DatasetId, dataset: &Dataset) -> Value {
        let project = self.project;
        let (table, select, mut source) = match &dataset.relation {
            Relation::Table(table) => (Some(table), None, core_sql::table(table)),
            Relation::Select(select) => (None, Some(select), select.clone()),
        };
        if let Some(condition) = &dataset.condition {
            // A query is in its platform's own SQL, so any condition can stand there.
            let columns = condition.with_names(|name| match name {
                askgraph_semantic::project::Reference::Field(id) => {
                    format!("({})", as_written(&project[id].expression, project))
                }
                askgraph_semantic::project::Reference::Column(column) => column.into(),
            });
            let condition = core_sql::over_columns(condition, project).unwrap_or(columns);
            let rows = if select.is_some() { format!("({source}) AS selected") } else { source };
            source = format!("SELECT * FROM {rows} WHERE {condition}");
        }
        let own = |field: &FieldId| &project[field].naming.id;
        let key: Vec<_> = dataset.key.iter().map(own).collect();
        let holds_key = dataset.key.iter().all(|field| core_sql::holds(project, field));
        let entry = json!({
            "table": table, "sql": select, "where": self.condition(dataset.condition.as_ref()),
            "source": Some(&dataset.source).filter(|_| project.sources.len() > 1),
            "key": Some(&key).filter(|_| !holds_key),
            "label": dataset.label.as_ref().map(own), "time": dataset.time.as_ref().map(own),
        });
        let fields: Vec<_> = dataset.fields.iter().filter_map(|id| self.field(id)).collect();
        let core =
            json!({"source": source, "primary_key": holds_key.then_some(key), "fields": fields});
        self.item(id.as_str(), Some(&dataset.naming), core, &source, entries(entry))
    }

    fn condition(&self, condition: Option<&Expression>) -> Option<String> {
        condition.map(|it| as_written(it, self.project))
    }

    fn field(&mut self, id: &FieldId) -> Option<Value> {
        let field = &self.project[id];
        let column = field.expression.sole_column();
        let entry = entries(json!({
            "column": column, "expr": self.condition(column.is_none().then_some(&field.expression)),
            "role": field.role, "unit": field.unit, "values": field.aliases, "same_as": field.same_as,
            "format": field.format,
        }));
        let sql = core_sql::over_columns(&field.expression, self.project).map(|it| it.to_string());
        let Some(sql) = self.held(format!("field {id}"), sql) else {
            self.rest.fields.insert(id.to_string(), named(entry, &field.naming));
            return None;
        };
        let dimension = json!({"is_time": field.role == FieldRole::Time});
        let dimension = (field.role != FieldRole::Measure).then_some(dimension);
        let core = json!({"expression": expression(&sql), "dimension": dimension});
        Some(self.item(id.as_str(), Some(&field.naming), core, &sql, entry))
    }

    fn held<T>(&mut self, subject: String, sql: Carried<T>) -> Option<T> {
        sql.map_err(|cause| self.remark(subject, cause)).ok()
    }

    fn join(&mut self, at: usize, join: &Join) -> Option<Value> {
        let project = self.project;
        let (from, to): (Vec<_>, Vec<_>) = join.on.iter().map(|(from, to)| (from, to)).unzip();
        let is_repeat =
            project.joins[..at].iter().any(|it| (&it.from, &it.to) == (&join.from, &join.to));
        let number = if is_repeat { format!("_{at}") } else { String::new() };
        let name = format!("{}_to_{}{number}", join.from, join.to);
        let mut entry = entries(json!({"words": join.words, "preferred": join.preferred}));
        if let Some(field) = from.iter().chain(&to).find(|field| !core_sql::holds(project, field)) {
            self.remark(format!("join {name}"), format!("it needs the field {field}"));
            entry.extend(entries(json!({"from": from, "to": to})));
            entry.entry("words").or_insert(json!([]));
            self.rest.joins.push(entry);
            return None;
        }
        let own = |fields: Vec<&FieldId>| -> Vec<_> {
            fields.iter().map(|id| &project[*id].naming.id).collect()
        };
        let core = json!({
            "name": name, "from": join.from, "to": join.to,
            "from_columns": own(from), "to_columns": own(to),
        });
        let mut item = self.item(&name, None, core, "", entry.clone());
        // No words is a choice too: left unsaid, the field's name would imply some.
        entry.entry("words").or_insert(json!([]));
        item["custom_extensions"] = extension(&Item { exported_as: String::new(), entry });
        Some(item)
    }

    fn metric(&mut self, id: &MetricId) -> Option<Value> {
        let metric = &self.project[id];
        let entry = entries(json!({
            "expr": metric.definition, "where": self.condition(metric.condition.as_ref()),
            "time": metric.time, "balance": metric.balance, "range": metric.range,
            "format": Some(&metric.format).filter(|it| **it != Format::default()),
            "best": metric.lower_is_better.map(|is_low| if is_low { "low" } else { "high" }),
            "factors": metric.factors.as_ref().map(|it| &it.metrics),
        }));
        let sql = core_sql::metric(self.project, id, &[]);
        let Some(sql) = self.held(format!("metric {id}"), sql) else {
            self.rest.metrics.insert(id.to_string(), named(entry, &metric.naming));
            return None;
        };
        let core = json!({"expression": expression(&sql)});
        Some(self.item(id.as_str(), Some(&metric.naming), core, &sql, entry))
    }

    fn the_rest(&mut self) {
        let project = self.project;
        for (id, filter) in &project.filters {
            let entry = entries(json!({"where": as_written(&filter.condition, project)}));
            self.rest.filters.insert(id.to_string(), named(entry, &filter.naming));
            self.unheld.entry("`filters`".into()).or_default().insert(id.to_string());
        }
        for (id, role) in &project.roles {
            self.rest.roles.insert(id.clone(), self.role(role));
            let text = "Ossie has no access rules, so another tool shows every row and column";
            self.remark(format!("role {id}"), text);
        }
        let users = (project.users.iter()).map(|(id, it)| {
            (id.clone(), entries(json!({"role": it.role, "attributes": it.attributes})).into())
        });
        let administrators = project.administrators.iter();
        let users = users.chain(administrators.map(|id| (id.clone(), json!({"admin": true}))));
        let limits = |it: Limits| json!({"rows": it.rows, "groups": it.groups, "timeout_seconds": it.timeout_seconds});
        self.rest.settings = entries(json!({
            "timezone": project.timezone.as_ref().and_then(|zone| zone.iana_name()),
            "fiscal_year": project.fiscal_year, "users": users.collect::<Entries>(),
            "limits": Some(limits(project.limits)).filter(|it| *it != limits(Limits::default())),
        }));
        for key in self.rest.settings.keys().cloned().collect::<Vec<_>>() {
            self.remark(format!("`{key}`"), format!("Ossie has no {}", spaced(&key)));
        }
    }

    fn role(&self, role: &Role) -> Entries {
        let rows = role.rows.iter().map(|(id, rule)| (id.as_str(), as_written(rule, self.project)));
        let columns = (role.columns.iter()).map(|(id, rule)| {
            (id.as_str(), if *rule == ColumnRule::Hide { "hide" } else { "mask" })
        });
        let mut entry = entries(json!({
            "rows": rows.collect::<IndexMap<_, _>>(), "columns": columns.collect::<IndexMap<_, _>>(),
        }));
        // An empty grant grants nothing, whereas a missing one grants all.
        let grants = [("datasets", json!(role.datasets)), ("metrics", json!(role.metrics))];
        entry.extend(
            grants.into_iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.into(), it)),
        );
        entry
    }
}

/// Those of an object's entries that say something. Text always does.
fn entries(object: Value) -> Entries {
    let Value::Object(mut entries) = object else { return Entries::new() };
    entries.retain(|_, value| value.is_string() || is_set(value));
    entries
}

fn named(mut entry: Entries, naming: &Naming) -> Entries {
    entry.extend(entries(json!({"names": naming.names, "description": naming.description})));
    entry
}

fn expression(sql: &str) -> Value {
    json!({"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]})
}

fn some_of(parts: &IndexSet<String>) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<_> = parts.iter().take(SHOWN).map(String::as_str).collect();
    let more = parts.len().checked_sub(SHOWN).filter(|more| *more > 0);
    shown.join(", ") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}

/// Block YAML, from after the colon of its key.
fn block(value: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    match value {
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| match ORDER.split('|').position(|it| it == *key) {
                Some(_) if *key == "dialect" => 0,
                position => position.unwrap_or(usize::MAX),
            });
            entries
                .iter()
                .map(|(key, it)| format!("\n{indent}{key}:{}", block(it, depth + 1)))
                .collect()
        }
        Value::Array(items) if items.iter().any(Value::is_object) => items
            .iter()
            .map(|it| format!("\n{indent}- {}", block(it, depth + 1).trim_start()))
            .collect(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().filter_map(Value::as_str).map(scalar).collect();
            format!(" [{}]", items.join(", "))
        }
        // JSON is easier to read with no backslash before each quote.
        Value::String(text) if text.starts_with('{') && !text.contains(char::is_control) => {
            format!(" '{}'", text.replace('\'', "''"))
        }
        Value::String(text) => format!(" {}", scalar(text)),
        other => format!(" {other}"),
    }
}
