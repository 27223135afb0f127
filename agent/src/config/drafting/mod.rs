//! Datasets drafted from a source's tables, and published into the project.

mod demo;
mod field_sync;
mod publishing;

use std::collections::HashMap;

use askgraph_draft::unused_id;
use askgraph_semantic::project::{Dataset, DatasetId, Relation};
use askgraph_sources::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::field_sync::FieldSync;
pub use self::publishing::Publication;
use crate::AgentError;
use crate::config::{ConfigError, Configuration, Tree};

/// For each drafted dataset that stands for a published table: the true name of each field.
type Twins<'a> = HashMap<&'a str, HashMap<String, String>>;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableChoice {
    /// By default all that are not yet published.
    pub tables: Option<Vec<String>>,
    /// The demo's data otherwise makes way, so that its words cannot be taken for yours.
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

impl Configuration<'_> {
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

        let mut twins = Twins::new();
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
        add_joins(&mut definitions, &draft, &twins);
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
}

/// Those with a new dataset at one end, under the published names at the other.
fn add_joins(definitions: &mut Tree, draft: &Tree, twins: &Twins) {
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
}

fn table_of(dataset: &Dataset) -> Option<&str> {
    if let Relation::Table(name) = &dataset.relation { Some(name) } else { None }
}

fn column_of<'a>(field: &'a str, entry: &'a Tree) -> &'a str {
    entry.at("column").text().unwrap_or(field)
}
