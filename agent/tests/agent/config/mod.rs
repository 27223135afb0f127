//! The project file as it changes, and the agents in it.

mod agents;
mod layout;
mod publishing;
mod reloading;

use askgraph_agent::config::{Configuration, Definition, Saved, Saving, Section, Tree};
use askgraph_agent::{AgentError, Caller, ProjectChoice};
use serde_json::Value;

use crate::fixture::Fixture;

const SHOP: &str = include_str!("../shop.yaml");
const DATA: &str = include_str!("../shop.sql");
const SAVE: &Saving = &Saving { expected: None, dry_run: false, overwrite: false };

fn tree(json: Value) -> Tree {
    serde_json::from_value(json).unwrap()
}

fn user(name: &str) -> Caller {
    Caller::User(name.into())
}

impl Fixture {
    fn its_file(&self) -> ProjectChoice {
        ProjectChoice::File(self.path("askgraph.yaml"))
    }

    async fn configure(&self) -> Configuration<'_> {
        self.agent.configure(&self.its_file(), &Caller::Owner).await.unwrap()
    }

    fn file_text(&self) -> String {
        std::fs::read_to_string(self.path("askgraph.yaml")).unwrap()
    }

    /// Edits the file as a person would, and has it looked at.
    async fn by_hand(&self, old: &str, new: &str) {
        assert!(self.file_text().contains(old), "{old}");
        std::fs::write(self.path("askgraph.yaml"), self.file_text().replace(old, new)).unwrap();
        self.configure().await;
    }

    async fn add_entry(
        &self,
        section: Section,
        id: &str,
        definition: Value,
    ) -> Result<Saved, AgentError> {
        let new = Definition { id: id.into(), definition: tree(definition) };
        self.configure().await.add(section, new, SAVE).await
    }

    async fn patch_entry(
        &self,
        section: Section,
        id: &str,
        patch: Value,
    ) -> Result<Saved, AgentError> {
        self.configure().await.patch(section, id, &tree(patch), SAVE).await
    }
}
