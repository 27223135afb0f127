//! The parts of the project file that hold named entries.

use askgraph_semantic::project::AgentSettings;
use askgraph_sources::without_passwords;

use super::save::Intent;
use super::{ConfigError, Tree};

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

    pub(super) fn intent<'a>(self, verb: &str, subject: &'a str) -> Intent<'a> {
        Intent { action: format!("config.{}.{verb}", self.noun()), subject }
    }

    /// Those of the file, with the agent that it has without saying so.
    pub(super) fn entries(self, file: &Tree) -> Tree {
        let written = file.at(&self.key());
        if self != Self::Agents || written.keys().next().is_some() {
            return written.clone();
        }
        let model = file.at("models").keys().next();
        let agent = model.map_or(Tree::map([]), |it| Tree::map([("light", it.as_str().into())]));
        Tree::map([(AgentSettings::DEFAULT, agent)])
    }

    /// Always a map, and with no password.
    pub(super) fn shown(self, entry: &Tree) -> Tree {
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

    pub(super) fn find(self, file: &Tree, id: &str) -> Result<Tree, ConfigError> {
        let found = self.entries(file).get(id).map(|it| self.shown(it));
        found.ok_or_else(|| ConfigError::Missing(self.noun(), id.to_owned()))
    }
}
