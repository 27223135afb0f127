//! The language models of a project, and the agents that use them.

use serde::Deserialize;

use super::Project;
use super::error::unknown;

/// An OpenAI-compatible service and one of its models.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSettings {
    /// As written, with `${NAME}` not yet filled in. So is `model`.
    pub url: String,
    pub model: String,
    /// The environment variable that holds the key.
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
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    #[serde(default)]
    pub output: f64,
}

/// How a model is told of its tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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
    /// Names under `models`. Where the file gives one of `light` and `heavy`, both hold it.
    pub light: Option<String>,
    pub heavy: Option<String>,
    pub embedding: Option<String>,
    pub prompt: Option<String>,
    /// `None` enables all.
    pub skills: Option<Vec<String>>,
    pub send_rows: bool,
    pub budget: Budget,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            name: "default".into(),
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
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub tokens: u64,
    /// In the currency of the prices.
    pub cost: Option<f64>,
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
        let wanted = name.unwrap_or("default");
        (self.agents.get(wanted))
            .or_else(|| self.agents.values().next().filter(|_| name.is_none()))
            .ok_or_else(|| unknown("agent", wanted, self.agents.keys()))
    }
}
