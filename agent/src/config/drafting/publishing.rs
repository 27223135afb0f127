//! Adds a draft's definitions to the project.

use schemars::JsonSchema;
use serde::Deserialize;

use super::TableChoice;
use super::demo::take_out;
use crate::AgentError;
use crate::config::save::{Edit, Intent};
use crate::config::{ConfigError, Configuration, Saved, Saving, Tree};

const SECTIONS: [&str; 4] = ["datasets", "joins", "metrics", "filters"];
const OWN_PROJECT: &str =
    "# Begun in askgraph's console. It is a project file like any other.\nsources:\n";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Publication {
    /// A draft's, with any corrections. Without them, `tables` are drafted.
    pub definitions: Option<Tree>,
    pub tables: Option<Vec<String>>,
    pub keep_demo: bool,
}

impl Configuration<'_> {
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
            insert(edit.file()?, &definitions, source)
        };
        self.save(
            Intent { action: "config.source.publish".into(), subject: source },
            saving,
            change,
        )
        .await
    }
}

fn insert(file: &mut Tree, definitions: &Tree, source: &str) -> Result<(), ConfigError> {
    for section in SECTIONS {
        definitions.at(section).items().iter().for_each(|it| file.slot(section).push(it.clone()));
        for (id, entry) in definitions.at(section).entries() {
            if file.at(section).get(id).is_some() {
                return Err(ConfigError::Conflict(format!("`{id}` is under `{section}` already.")));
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
}
