//! The clients of one agent, from the project file and the environment.

use std::sync::Arc;

use askgraph_semantic::project::{AgentSettings, ModelSettings, Project, SECRET};
use serde::{Deserialize, Serialize};

use crate::Client;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weight {
    Light,
    Heavy,
}

/// Clones share what each client has learned of its server.
#[derive(Clone, Debug, Default)]
pub struct Models {
    light: Option<Arc<Client>>,
    heavy: Option<Arc<Client>>,
    embedding: Option<Arc<Client>>,
}

type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

const URL: &str = "ASKGRAPH_LLM_URL";
const MODEL: &str = "ASKGRAPH_LLM_MODEL";
const KEY: &str = "ASKGRAPH_LLM_KEY";
const EMBEDDING_URL: &str = "ASKGRAPH_LLM_EMBEDDING_URL";
const EMBEDDING_MODEL: &str = "ASKGRAPH_LLM_EMBEDDING_MODEL";
const EMBEDDING_KEY: &str = "ASKGRAPH_LLM_EMBEDDING_KEY";

impl Models {
    pub fn of(
        project: &Project,
        agent: &AgentSettings,
        environment: Environment<'_>,
    ) -> Result<Self, String> {
        let environment = &trimmed(environment);
        let named = |name: &String| Self::named(project, name, environment);
        let light = match agent.light.as_ref().or(agent.heavy.as_ref()) {
            Some(name) => Some(named(name)?),
            None => chat_of(environment)?,
        };
        if agent.budget.cost.is_some() && light.as_ref().is_some_and(|it| !it.has_price()) {
            return Err("A `cost` budget needs a model with a `price` under `models`.".into());
        }
        let heavy = match &agent.heavy {
            Some(name) if agent.heavy != agent.light => Some(named(name)?),
            _ => light.clone(),
        };
        let embedding = match &agent.embedding {
            Some(name) => Some(named(name)?),
            None => embedding_of(environment)?,
        };
        Ok(Self { light, heavy, embedding })
    }

    /// A client for one of the project's models, whichever agent uses it.
    pub fn named(
        project: &Project,
        name: &str,
        environment: Environment<'_>,
    ) -> Result<Arc<Client>, String> {
        let settings = project.models.get(name).ok_or(format!("unknown model `{name}`"))?;
        let environment = &trimmed(environment);
        client(settings.clone(), environment)
            .map_err(|cause| format!("The model `{name}` {cause}."))
    }

    pub fn get(&self, weight: Weight) -> Option<&Client> {
        match weight {
            Weight::Light => self.light.as_deref(),
            Weight::Heavy => self.heavy.as_deref(),
        }
    }

    pub fn embedding(&self) -> Option<&Client> {
        self.embedding.as_deref()
    }
}

/// An empty variable counts as one that is not set.
fn trimmed(environment: Environment<'_>) -> impl Fn(&str) -> Option<String> {
    move |name| Some(environment(name)?.trim().to_owned()).filter(|it| !it.is_empty())
}

fn chat_of(environment: Environment<'_>) -> Result<Option<Arc<Client>>, String> {
    let is_set = |name| environment(name).is_some();
    let only_embeds = !is_set(MODEL) && is_set(EMBEDDING_MODEL) && !is_set(EMBEDDING_URL);
    if only_embeds { Ok(None) } else { from_variables([URL, MODEL, KEY], environment) }
}

fn embedding_of(environment: Environment<'_>) -> Result<Option<Arc<Client>>, String> {
    let is_set = |name| environment(name).is_some();
    // The chat model's key goes only to the chat model's server.
    let shares_server = is_set(EMBEDDING_MODEL) && !is_set(EMBEDDING_URL);
    let url = if shares_server { URL } else { EMBEDDING_URL };
    let key = if shares_server && !is_set(EMBEDDING_KEY) { KEY } else { EMBEDDING_KEY };
    from_variables([url, EMBEDDING_MODEL, key], environment)
}

fn from_variables(
    names: [&str; 3],
    environment: Environment<'_>,
) -> Result<Option<Arc<Client>>, String> {
    let is_set = |name: &&str| environment(name).is_some();
    let Some(set) = names.into_iter().find(is_set) else { return Ok(None) };
    let [url, model, key] = names;
    if let Some(missing) = [url, model].into_iter().find(|name| !is_set(name)) {
        return Err(format!("{set} is set, so {missing} must be set too."));
    }
    let mut settings = ModelSettings::new(&format!("${{{url}}}"), &format!("${{{model}}}"));
    settings.key_variable = Some(key).filter(is_set).map(str::to_owned);
    client(settings, environment).map(Some).map_err(|cause| format!("The model at {url} {cause}."))
}

fn client(
    mut settings: ModelSettings,
    environment: Environment<'_>,
) -> Result<Arc<Client>, String> {
    let variable = |name: &str| {
        environment(name).ok_or_else(|| match name.strip_prefix(SECRET) {
            Some(name) => {
                format!("needs the secret `{name}`; `askgraph secret set {name}` stores it")
            }
            None => format!("needs the environment variable {name}"),
        })
    };
    for text in [&mut settings.url, &mut settings.model] {
        let filled = shellexpand::env_with_context(text, |name| variable(name).map(Some));
        *text = filled.map_err(|missing| missing.cause)?.into_owned();
    }
    let key = settings.key_variable.as_deref().map(variable).transpose()?;
    Client::new(settings, key).map(Arc::new)
}
