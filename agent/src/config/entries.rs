//! The named entries of the project file, read and written in the shape that they have there.

use askgraph_semantic::project::{AgentSettings, DatasetId, Project, Sense, from_yaml};
use askgraph_sources::{
    Address, is_for_a_server, with_no_password, with_password, without_passwords,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::save::{Edit, Intent};
use super::{ConfigError, Configuration, OriginKind, Saved, Saving, Tree, credentials};
use crate::AgentError;

const LONGEST_ID: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Sources,
    Datasets,
    Metrics,
    Filters,
    Models,
    Agents,
    Roles,
    Users,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub id: String,
    pub definition: Tree,
}

impl Section {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Sources => "source",
            Self::Datasets => "dataset",
            Self::Metrics => "metric",
            Self::Filters => "filter",
            Self::Models => "model",
            Self::Agents => "agent",
            Self::Roles => "role",
            Self::Users => "user",
        }
    }

    pub(super) fn key(self) -> String {
        format!("{}s", self.noun())
    }

    fn intent<'a>(self, verb: &str, subject: &'a str) -> Intent<'a> {
        Intent { action: format!("config.{}.{verb}", self.noun()), subject }
    }

    /// Those of the file, with the agent that it has without saying so.
    fn entries(self, file: &Tree) -> Tree {
        let written = file.at(&self.key());
        if self != Self::Agents || written.keys().next().is_some() {
            return written.clone();
        }
        let model = file.at("models").keys().next();
        let agent = model.map_or(Tree::map([]), |it| Tree::map([("light", it.as_str().into())]));
        Tree::map([(AgentSettings::DEFAULT, agent)])
    }

    /// Always a map, and with no password.
    fn shown(self, entry: &Tree) -> Tree {
        let mut shown = match entry {
            Tree::Map(_) => entry.clone(),
            Tree::Null => Tree::map([]),
            address => Tree::map([("address", address.clone())]),
        };
        let as_text = |(_, it): (_, &mut Tree)| {
            *it = Tree::Text(without_passwords(it.text().unwrap_or_default()))
        };
        match self {
            Self::Sources => {
                shown.entries_mut().filter(|(_, it)| it.text().is_some()).for_each(as_text)
            }
            // As a number, `1.10` would come back as another value.
            Self::Users => shown
                .get_mut("attributes")
                .into_iter()
                .flat_map(Tree::entries_mut)
                .for_each(as_text),
            _ => {}
        }
        shown
    }

    fn find(self, file: &Tree, id: &str) -> Result<Tree, ConfigError> {
        let found = self.entries(file).get(id).map(|it| self.shown(it));
        found.ok_or_else(|| ConfigError::Missing(self.noun(), id.to_owned()))
    }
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
        let is_beside_others = file.at(&section.key()).keys().any(|it| it != id);
        // What went without saying while there was only one must now be said.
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
        *file.slot(&section.key()).slot(id) = definition;
        Ok(())
    }

    /// A definition may give the `password` apart from the address. A null takes it out.
    fn source_entry(
        &self,
        edit: &mut Edit,
        id: &str,
        mut definition: Tree,
    ) -> Result<Tree, ConfigError> {
        let old = edit.file()?.at("sources").at(id).clone();
        let password = definition.remove("password");
        let is_removed = password == Some(Tree::Null);
        let password = password.filter(|it| it.text().is_some_and(|it| !it.is_empty()));
        for (key, address) in definition.entries_mut() {
            let was = if key == "address" { old.get(key).unwrap_or(&old) } else { old.at(key) };
            let Some(text) = address.text() else { continue };
            *address = match was.text().map(without_passwords).as_deref() == Some(text) {
                true => was.clone(),
                false => Tree::Text(self.located(text.trim())),
            };
        }
        if let Some(password) = password.as_ref().and_then(Tree::text) {
            let address = definition.at("address").text().filter(|it| is_for_a_server(it));
            let address = address.ok_or_else(|| {
                ConfigError::Invalid(
                    "Only the address of a database server takes a `password`.".into(),
                )
            })?;
            let reference =
                credentials::stored(&format!("source_{id}"), password, &mut edit.secrets)?;
            *definition.slot("address") = Tree::Text(with_password(address, &reference));
        }
        let has_one = |address: &Tree| address.text().is_some_and(|it| with_no_password(it) != it);
        if let Some(address) = definition.at("address").text().filter(|_| is_removed) {
            *definition.slot("address") = Tree::Text(with_no_password(address));
        } else if has_one(old.get("address").unwrap_or(&old)) && !has_one(definition.at("address"))
        {
            edit.notes.push(
                "The new address has no password. Give `password` with it if it needs one.".into(),
            );
        }
        let is_short = !matches!(old, Tree::Map(_)) && definition.keys().eq(["address"]);
        Ok(if is_short { definition.at("address").clone() } else { definition })
    }

    /// Without a project file, a path is taken from the server's folder. One to a SQLite database
    /// gets its scheme.
    fn located(&self, address: &str) -> String {
        let is_generated = self.live.origin.kind != OriginKind::File;
        let here = std::env::current_dir().ok().filter(|_| is_generated);
        let folder = here.as_deref().unwrap_or(self.live.origin.folder());
        let (scheme, path) = match Address::read(address, folder) {
            Ok(Address::Sqlite(_)) => {
                let path = address.split_once(':').unwrap_or_default().1;
                ("sqlite:", path.strip_prefix("//").unwrap_or(path))
            }
            Ok(Address::Files(path, _)) if askgraph_sources::is_sqlite(&path) => {
                ("sqlite:", address)
            }
            Ok(Address::Files(..)) => ("", address),
            _ => return address.to_owned(),
        };
        let base = here.map(|it| it.to_string_lossy().replace('$', "$$")).unwrap_or_default();
        format!("{scheme}{}", std::path::Path::new(&base).join(path).display())
    }

    /// With `cascade`, a source takes its datasets and `etl` along, and a dataset its joins, metrics and filters.
    pub async fn remove(
        &self,
        section: Section,
        id: &str,
        cascade: bool,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let change = |edit: &mut Edit| {
            let (open, file) = (edit.open.clone(), edit.file()?);
            section.find(file, id)?;
            if section == Section::Agents && open.project.agents.len() == 1 {
                let cause = "The last agent cannot be removed, since one that is open to everyone would take its place.";
                return Err(ConfigError::Conflict(cause.into()));
            }
            file.slot(&section.key()).remove(id);
            if cascade
                && section == Section::Sources
                && file.at("etl").at("source").text() == Some(id)
            {
                file.remove("etl");
            }
            let datasets = open.project.datasets.iter().filter(|(its, it)| match section {
                Section::Sources => cascade && it.source == id,
                Section::Datasets => cascade && its.as_str() == id,
                _ => false,
            });
            let datasets: Vec<_> = datasets.map(|(id, _)| id).collect();
            let notes = remove_datasets(file, &open.project, &datasets)?;
            super::mentions::check_unnamed(file, section, id)?;
            edit.notes = notes;
            Ok(())
        };
        self.save(section.intent("remove", id), saving, change).await
    }
}

/// Gives a note for each thing that went.
fn remove_datasets(
    file: &mut Tree,
    project: &Project,
    gone: &[&DatasetId],
) -> Result<Vec<String>, ConfigError> {
    let has_row_rules = project.roles.values().any(|it| !it.rows.is_empty());
    let passes_rules_on = |id: &DatasetId| project.joins.iter().any(|it| it.from == *id);
    let cut = project
        .joins
        .iter()
        .find(|it| !gone.contains(&&it.from) && gone.contains(&&it.to) && passes_rules_on(&it.to));
    if let Some(join) = cut.filter(|_| has_row_rules) {
        return Err(ConfigError::Conflict(format!(
            "Row rules may reach `{0}` through `{1}`, and would no longer restrict it. Remove `{0}` first, or edit the file's text.",
            join.from, join.to
        )));
    }
    let is_gone = |sense: Sense| sense.homes(project).iter().any(|it| gone.contains(&it));
    let metrics = project.metrics.keys().filter(|id| is_gone(Sense::Metric((*id).clone())));
    let filters = project.filters.keys().filter(|id| is_gone(Sense::Filter((*id).clone())));
    let things = (gone.iter().map(|id| (Section::Datasets, id.as_str())))
        .chain(metrics.map(|id| (Section::Metrics, id.as_str())))
        .chain(filters.map(|id| (Section::Filters, id.as_str())));
    let mut notes = Vec::new();
    for (section, id) in things {
        if file.get_mut(&section.key()).and_then(|it| it.remove(id)).is_some() {
            notes.push(format!("The {} `{id}` is removed too.", section.noun()));
        }
    }
    if let Some(Tree::List(joins)) = file.get_mut("joins") {
        let is_of_one =
            |field: &str| gone.iter().any(|id| field.split('.').next() == Some(id.as_str()));
        joins.retain(|it| !it.at("from").texts().chain(it.at("to").texts()).any(is_of_one));
    }
    Ok(notes)
}
