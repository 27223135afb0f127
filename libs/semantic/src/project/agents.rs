//! The language models of a project, and the agents that use them.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::error::unknown;
use super::{DatasetId, MetricId, Project, Sense};

/// Begins what is written as `${secret:NAME}`, where another name is that of a variable.
pub const SECRET: &str = "secret:";

/// An OpenAI-compatible service and one of its models.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSettings {
    /// As written, with `${NAME}` not yet filled in. So is `model`.
    pub url: String,
    pub model: String,
    /// The environment variable that holds the key, or `secret:NAME`.
    pub key_variable: Option<String>,
    /// Added to the body of each request. A null takes a parameter out.
    pub extra: serde_json::Map<String, serde_json::Value>,
    pub price: Option<Price>,
    /// For a whole call, with its retries.
    pub timeout_seconds: f64,
    /// The longest silence in a stream.
    pub idle_seconds: f64,
    pub max_tokens: u32,
    pub context_tokens: Option<u32>,
    pub stream: bool,
    pub tools: ToolStyle,
}

impl ModelSettings {
    pub fn new(url: &str, model: &str) -> Self {
        Self {
            url: url.into(),
            model: model.into(),
            key_variable: None,
            extra: serde_json::Map::new(),
            price: None,
            timeout_seconds: 120.0,
            idle_seconds: 60.0,
            max_tokens: 8192,
            context_tokens: None,
            stream: true,
            tools: ToolStyle::Auto,
        }
    }
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For those sent, in any one currency.
    pub input: f64,
    /// For those received.
    #[serde(default)]
    pub output: f64,
}

/// How a model is told of its tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolStyle {
    /// Natively, unless the server turns out to refuse or drop them.
    #[default]
    Auto,
    Native,
    Prompt,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentSettings {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    /// Names under `models`. Where the file gives one of `light` and `heavy`, both hold it.
    pub light: Option<String>,
    pub heavy: Option<String>,
    pub embedding: Option<String>,
    pub prompt: Option<String>,
    /// `None` enables all.
    pub skills: Option<Vec<String>>,
    pub send_rows: bool,
    pub budget: Budget,
    /// What it may be asked about, within each user's own rights. `None` covers all.
    pub datasets: Option<IndexSet<DatasetId>>,
    pub metrics: Option<IndexSet<MetricId>>,
    /// Its own words. Each means this alone, whatever else the project calls so.
    pub vocabulary: IndexMap<String, Sense>,
    /// Who may use it besides administrators. `None` lets everyone.
    pub grants: Option<Grants>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grants {
    pub roles: Vec<String>,
    pub users: Vec<String>,
}

impl AgentSettings {
    /// The one that answers where none is named.
    pub const DEFAULT: &str = "default";

    pub fn is_narrow(&self) -> bool {
        self.datasets.is_some() || self.metrics.is_some()
    }

    /// Whether [`Project::for_agent`] makes a difference to what is answered.
    pub fn has_its_own_view(&self) -> bool {
        self.is_narrow() || !self.vocabulary.is_empty()
    }
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            name: Self::DEFAULT.into(),
            title: None,
            description: None,
            datasets: None,
            metrics: None,
            vocabulary: IndexMap::new(),
            grants: None,
            light: None,
            heavy: None,
            embedding: None,
            prompt: None,
            skills: None,
            send_rows: true,
            budget: Budget::default(),
        }
    }
}

/// What one run may spend on models.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// For the whole run.
    pub tokens: u64,
    /// In the currency of the prices.
    pub cost: Option<f64>,
    /// For each expert's loop.
    pub turns: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { tokens: 60_000, cost: None, turns: 12 }
    }
}

impl Project {
    /// The agent of this name. Without a name, the one called `default`, or else the first.
    pub fn agent(&self, name: Option<&str>) -> Result<&AgentSettings, String> {
        let wanted = name.unwrap_or(AgentSettings::DEFAULT);
        (self.agents.get(wanted))
            .or_else(|| self.agents.values().next().filter(|_| name.is_none()))
            .ok_or_else(|| unknown("agent", wanted, self.agents.keys()))
    }

    /// The project as one of its agents has it: with its words, and for rights within what it covers.
    pub fn for_agent(mut self, agent: &AgentSettings) -> Self {
        if agent.has_its_own_view() {
            self.learn_words(&agent.vocabulary);
            self.acting = Some(agent.clone());
        }
        self
    }
}
