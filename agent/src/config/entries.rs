//! The named entries of the project file, read and written in the shape that they have there.

use askgraph_semantic::project::from_yaml;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::save::Edit;
use super::{ConfigError, Configuration, Saved, Saving, Section, Tree};
use crate::AgentError;

const LONGEST_ID: usize = 200;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub id: String,
    pub definition: Tree,
}

impl Configuration<'_> {
    pub(super) fn file(&self) -> Result<Tree, ConfigError> {
        match &*self.open.makings.written {
            text if super::syntax::is_too_long(text) => {
                from_yaml(text).map_err(ConfigError::Mistakes)
            }
            text => Tree::parse(text).map_err(ConfigError::Layout),
        }
    }

    pub fn entries(&self, section: Section) -> Result<Vec<Definition>, AgentError> {
        let entries = section.entries(&self.file()?);
        Ok(entries
            .entries()
            .map(|(id, it)| Definition { id: id.clone(), definition: section.shown(it) })
            .collect())
    }

    pub fn entry(&self, section: Section, id: &str) -> Result<Tree, AgentError> {
        Ok(section.find(&self.file()?, id)?)
    }

    pub async fn add(
        &self,
        section: Section,
        new: Definition,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let Definition { id, definition } = new;
        self.write(section, "add", &id, saving, |found| match found {
            Ok(_) => Err(ConfigError::Conflict(format!(
                "The {} `{id}` is there already.",
                section.noun()
            ))),
            Err(_) => Ok(definition),
        })
        .await
    }

    pub async fn replace(
        &self,
        section: Section,
        id: &str,
        definition: Tree,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        self.write(section, "change", id, saving, |found| found.map(|_| definition)).await
    }

    /// With a JSON merge patch.
    pub async fn patch(
        &self,
        section: Section,
        id: &str,
        patch: &Tree,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let merged = |mut entry: Tree| {
            entry.merge(patch);
            // It is a part of the address, and no key that the merge could remove.
            if section == Section::Sources && patch.get("password") == Some(&Tree::Null) {
                *entry.slot("password") = Tree::Null;
            }
            entry
        };
        self.write(section, "change", id, saving, |found| found.map(merged)).await
    }

    async fn write(
        &self,
        section: Section,
        verb: &str,
        id: &str,
        saving: &Saving,
        make: impl FnOnce(Result<Tree, ConfigError>) -> Result<Tree, ConfigError>,
    ) -> Result<Saved, AgentError> {
        let change = |edit: &mut Edit| {
            let definition = make(section.find(edit.file()?, id))?;
            self.put(edit, section, id, definition)
        };
        let (mut saved, open) =
            self.save_and_open(section.intent(verb, id), saving, change).await?;
        if section == Section::Metrics {
            self.describe_metric(&open, id, &mut saved).await?;
        }
        Ok(saved)
    }

    pub(super) fn put(
        &self,
        edit: &mut Edit,
        section: Section,
        id: &str,
        mut definition: Tree,
    ) -> Result<(), ConfigError> {
        let is_odd =
            id.trim() != id || id.contains(char::is_control) || ["<<", ".", ".."].contains(&id);
        if is_odd || !(1..=LONGEST_ID).contains(&id.chars().count()) {
            let rule = format!(
                "An id has 1 to {LONGEST_ID} characters, with no control characters and no spaces around it."
            );
            return Err(ConfigError::Invalid(rule));
        } else if !matches!(definition, Tree::Map(_)) {
            return Err(ConfigError::Invalid("A definition is a JSON object.".into()));
        }
        if section.find(edit.file()?, id).is_ok_and(|it| it == definition) {
            return Ok(());
        }
        if section == Section::Sources {
            definition = self.source_entry(edit, id, definition)?;
        }
        let file = edit.file()?;
        state_defaults(file, section, id);
        *file.slot(&section.key()).slot(id) = definition;
        Ok(())
    }
}

/// What went without saying while there was only one must be said before `id` joins it.
fn state_defaults(file: &mut Tree, section: Section, id: &str) {
    let is_beside_others = file.at(&section.key()).keys().any(|it| it != id);
    if section == Section::Agents || section == Section::Models && is_beside_others {
        *file.slot("agents") = Section::Agents.entries(file);
    } else if section == Section::Sources && is_beside_others {
        let first = file.at("sources").keys().next().cloned().unwrap_or_default();
        if let Some(etl) = file.get_mut("etl").filter(|it| **it != Tree::Null) {
            if etl.text().is_some() {
                *etl = Tree::map([("scripts", etl.clone())]);
            }
            if etl.get("source").is_none() {
                *etl.slot("source") = first.as_str().into();
            }
        }
        for (_, dataset) in file.get_mut("datasets").into_iter().flat_map(Tree::entries_mut) {
            if dataset.get("source").is_none() {
                *dataset.slot("source") = first.as_str().into();
            }
        }
    }
}
