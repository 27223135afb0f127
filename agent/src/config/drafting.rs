//! Datasets drafted from a source's tables, and published into the project.

use std::collections::HashMap;
use std::sync::LazyLock;

use askgraph_draft::unused_id;
use askgraph_semantic::project::{Dataset, DatasetId, Relation};
use askgraph_sources::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::save::{Edit, Intent};
use super::{ConfigError, Configuration, OriginKind, Saved, Saving, Tree};
use crate::AgentError;

const SECTIONS: [&str; 4] = ["datasets", "joins", "metrics", "filters"];
const OWN_PROJECT: &str =
    "# Begun in askgraph's console. It is a project file like any other.\nsources:\n";

static DEMO: LazyLock<Tree> =
    LazyLock::new(|| Tree::parse(askgraph_demo::PROJECT).unwrap_or_default());

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableChoice {
    /// By default all that are not yet published.
    pub tables: Option<Vec<String>>,
    /// The demo's data otherwise makes way, so that its words cannot be taken for yours.
    pub keep_demo: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Publication {
    /// A draft's, with any corrections. Without them, `tables` are drafted.
    pub definitions: Option<Tree>,
    pub tables: Option<Vec<String>>,
    pub keep_demo: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Drafted {
    /// `datasets`, `joins`, `metrics` and `filters`, as in the project file.
    pub definitions: Tree,
    /// What was left out or guessed.
    pub notes: Vec<String>,
    pub replaces_the_demo: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldSync {
    /// The new columns to take. By default all.
    pub columns: Option<Vec<String>>,
    /// Remove the fields whose column is gone, and not just name them.
    pub remove_missing: bool,
}

impl Configuration<'_> {
    /// The demo's text, while its source is part of the project.
    pub(super) fn demo(&self) -> Option<&'static Tree> {
        let is_there = |(id, address): (&String, &Tree)| {
            self.open.project.sources.get(id).is_some_and(|it| Some(&*it.address) == address.text())
        };
        (self.live.origin.kind == OriginKind::Demo)
            .then(|| &*DEMO)
            .filter(|it| it.at("sources").entries().any(is_there))
    }

    fn demo_to_replace(&self, source: &str, keep_demo: bool) -> Option<&'static Tree> {
        self.demo().filter(|it| !keep_demo && it.at("sources").get(source).is_none())
    }

    /// The tables of a source that have a dataset.
    pub(super) fn published(&self, source: &str) -> impl Iterator<Item = (&str, &DatasetId)> {
        let own = self.open.project.datasets.iter().filter(move |(_, it)| it.source == source);
        own.filter_map(|(id, it)| Some((table_of(it)?, id)))
    }

    pub async fn draft(&self, source: &str, choice: &TableChoice) -> Result<Drafted, AgentError> {
        let (database, demo) =
            (self.database(source)?, self.demo_to_replace(source, choice.keep_demo));
        let all = self.tables(source).await?;
        let (old, new): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| !it.datasets.is_empty());
        let mut tables =
            choice.tables.clone().unwrap_or_else(|| new.into_iter().map(|it| it.name).collect());
        tables.retain(|name| !old.iter().any(|it| it.name.eq_ignore_ascii_case(name)));
        if tables.is_empty() {
            return Err(ConfigError::Invalid(
                "There is no table to draft that is not published already.".into(),
            )
            .into());
        }
        // The published ones show where the new ones join.
        tables.extend(old.into_iter().map(|it| it.name));
        let project = &self.open.project;
        let kept = |section: &str, id: &str| {
            demo.is_none_or(|it| it.at(section).get(id).is_none()).then(|| id.to_owned())
        };
        let taken =
            project.datasets.keys().filter_map(|id| kept("datasets", id.as_str())).collect();
        let text = database
            .draft_of("", &Selection { tables: Some(tables), taken })
            .await
            .map_err(ConfigError::of_loading)?;
        let draft = Tree::parse(&text).map_err(ConfigError::Layout)?;

        // For each drafted dataset that stands for a published table: the true name of each field.
        let mut twins: HashMap<&str, HashMap<String, String>> = HashMap::new();
        let mut definitions = Tree::map([]);
        for (id, dataset) in draft.at("datasets").entries() {
            let table = dataset.at("table").text().unwrap_or(id);
            let same: Vec<_> =
                self.published(source).filter(|(it, _)| it.eq_ignore_ascii_case(table)).collect();
            let find = |(field, entry): (&String, &Tree)| {
                let [(_, only)] = same[..] else { return None };
                let is_it = |column: &str| column.eq_ignore_ascii_case(column_of(field, entry));
                let mut fields = project[only].fields.iter();
                let found =
                    fields.find(|id| project[*id].expression.sole_column().is_some_and(is_it))?;
                Some((field.clone(), found.to_string()))
            };
            match same.is_empty() {
                true => *definitions.slot("datasets").slot(id) = dataset.clone(),
                false => drop(
                    twins.insert(id, dataset.at("fields").entries().filter_map(find).collect()),
                ),
            }
        }
        for join in draft.at("joins").items() {
            let twin = |field: &str| twins.get(field.split('.').next()?);
            let renamed = |side: &str| {
                let fields = join.at(side).texts().map(|field| match twin(field) {
                    Some(names) => Some(names.get(field.split_once('.')?.1)?.as_str().into()),
                    None => Some(Tree::from(field)),
                });
                let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
                if fields.len() == 1 { fields.pop() } else { Some(Tree::List(fields)) }
            };
            let is_new =
                join.at("from").texts().chain(join.at("to").texts()).any(|it| twin(it).is_none());
            if let Some((from, to)) = renamed("from").zip(renamed("to")).filter(|_| is_new) {
                definitions.slot("joins").push(Tree::map([("from", from), ("to", to)]));
            }
        }
        let metrics =
            project.metrics.keys().filter_map(|id| kept("metrics", id.as_str())).collect();
        let filters =
            project.filters.keys().filter_map(|id| kept("filters", id.as_str())).collect();
        for (section, key, taken) in [("metrics", "expr", metrics), ("filters", "where", filters)] {
            let taken: Vec<String> = taken;
            for (id, entry) in draft.at(section).entries() {
                let mut words =
                    entry.at(key).text().unwrap_or_default().split(['(', '.', '"', ' ']);
                if !words.any(|it| twins.contains_key(it)) {
                    let id = unused_id(id, taken.iter().chain(definitions.at(section).keys()));
                    *definitions.slot(section).slot(&id) = entry.clone();
                }
            }
        }
        Ok(Drafted {
            definitions,
            notes: askgraph_draft::yaml::remarks(&text),
            replaces_the_demo: demo.is_some(),
        })
    }

    pub async fn publish(
        &self,
        source: &str,
        publication: Publication,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let Publication { definitions, tables, keep_demo } = publication;
        self.source(source)?;
        let definitions = match (definitions, tables) {
            (Some(_), Some(_)) => {
                return Err(ConfigError::Invalid(
                    "Give `definitions` or `tables`, not both.".into(),
                )
                .into());
            }
            (Some(definitions), None) => definitions,
            (None, tables) => {
                self.draft(source, &TableChoice { tables, keep_demo }).await?.definitions
            }
        };
        let is_in_shape = definitions.entries().all(|(key, it)| match it {
            Tree::Map(_) => SECTIONS.contains(&key.as_str()) && key != "joins",
            Tree::List(_) => key == "joins",
            _ => false,
        });
        if !is_in_shape || definitions.at("datasets").keys().next().is_none() {
            let shape = "`definitions` has `datasets`, and may have `joins`, `metrics` and `filters`, as a draft does.";
            return Err(ConfigError::Invalid(shape.into()).into());
        }
        let change = |edit: &mut Edit| {
            if let Some(demo) = self.demo_to_replace(source, keep_demo) {
                take_out(demo, edit.file()?);
                edit.text = OWN_PROJECT.into();
                edit.notes.push(format!(
                    "The demo makes way for your data. Version {} brings it back.",
                    edit.open.version
                ));
            } else if edit.open.project.roles.values().any(|it| it.datasets.is_none()) {
                edit.notes
                    .push("Each role without a `datasets` list can see the new datasets.".into());
            }
            let file = edit.file()?;
            for section in SECTIONS {
                definitions
                    .at(section)
                    .items()
                    .iter()
                    .for_each(|it| file.slot(section).push(it.clone()));
                for (id, entry) in definitions.at(section).entries() {
                    if file.at(section).get(id).is_some() {
                        return Err(ConfigError::Conflict(format!(
                            "`{id}` is under `{section}` already."
                        )));
                    }
                    let mut placed = Tree::map([]);
                    if section == "datasets" {
                        *placed.slot("source") = source.into();
                    }
                    entry.entries().for_each(|(key, it)| *placed.slot(key) = it.clone());
                    *file.slot(section).slot(id) = placed;
                }
            }
            Ok(())
        };
        self.save(
            Intent { action: "config.source.publish".into(), subject: source },
            saving,
            change,
        )
        .await
    }

    /// Brings a dataset's fields up to its table's columns. Fields that are there stay as they are.
    pub async fn sync_fields(
        &self,
        id: &str,
        sync: &FieldSync,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let project = &self.open.project;
        let dataset = project
            .datasets
            .get(&DatasetId::new(id))
            .ok_or_else(|| ConfigError::Missing("dataset", id.to_owned()))?;
        let table = table_of(dataset).filter(|_| !project.sources[&dataset.source].is_served());
        let table = table.ok_or_else(|| {
            ConfigError::Invalid(format!(
                "`{id}` is not a plain table, so it has no columns to follow."
            ))
        })?;
        let columns = self.columns(&dataset.source, table).await?;
        let has = |name: &String| columns.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        if let Some(name) = sync.columns.iter().flatten().find(|it| !has(it)) {
            return Err(ConfigError::Invalid(format!(
                "The table `{table}` has no column `{name}`."
            ))
            .into());
        }
        let selection = Selection { tables: Some(vec![table.to_owned()]), taken: Vec::new() };
        let draft = self
            .database(&dataset.source)?
            .draft_of("", &selection)
            .await
            .map_err(ConfigError::of_loading)?;
        let draft = Tree::parse(&draft).map_err(ConfigError::Layout)?;
        let drafted =
            draft.at("datasets").entries().take(1).flat_map(|(_, it)| it.at("fields").entries());
        let read: Vec<_> =
            dataset.fields.iter().flat_map(|it| project[it].expression.columns()).collect();
        let change = |edit: &mut Edit| {
            let (fields, mut notes) =
                (edit.file()?.slot("datasets").slot(id).slot("fields"), Vec::new());
            for (field, entry) in drafted {
                let is_it = |name: &String| name.eq_ignore_ascii_case(column_of(field, entry));
                if !read.iter().any(is_it)
                    && fields.get(field).is_none()
                    && sync.columns.as_ref().is_none_or(|it| it.iter().any(is_it))
                {
                    *fields.slot(field) = entry.clone();
                    notes.push(format!(
                        "The field `{field}` is added, for every role that can see `{id}`."
                    ));
                }
            }
            for field in dataset.fields.iter().map(|it| &project[it]) {
                let (name, columns) = (&field.naming.id, field.expression.columns());
                let Some(column) = columns.iter().find(|it| !has(it)) else { continue };
                let is_removed = sync.remove_missing && fields.remove(name).is_some();
                let fate = if is_removed { "is removed" } else { "no longer works" };
                notes.push(format!(
                    "The field `{name}` {fate}, since the table has no column `{column}`."
                ));
            }
            edit.notes = notes;
            Ok(())
        };
        self.save(Intent { action: "config.dataset.sync".into(), subject: id }, saving, change)
            .await
    }
}

fn table_of(dataset: &Dataset) -> Option<&str> {
    if let Relation::Table(name) = &dataset.relation { Some(name) } else { None }
}

fn column_of<'a>(field: &'a str, entry: &'a Tree) -> &'a str {
    entry.at("column").text().unwrap_or(field)
}

/// Leaves what was added to the demo.
fn take_out(demo: &Tree, file: &mut Tree) {
    if file.at("etl").at("scripts") == demo.at("etl").at("scripts") {
        file.remove("etl");
    }
    for (section, own) in demo.entries() {
        match file.get_mut(section) {
            Some(Tree::Map(map)) => map.retain(|id, _| own.get(id).is_none()),
            Some(Tree::List(items)) => items.retain(|it| !own.items().contains(it)),
            _ => {}
        }
        if file.at(section).keys().next().is_none() && file.at(section).items().is_empty() {
            file.remove(section);
        }
    }
}
