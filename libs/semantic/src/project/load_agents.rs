//! Loads the `models` and `agents` of a project file.
//!
//! The file is stored with each run, so it may hold no key, and no message repeats an address.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::error::unknown;
use super::file::{List, Text, or_empty, written};
use super::load::Loader;
use super::{
    AgentSettings, Budget, DatasetId, FieldId, FilterId, Grants, MetricId, ModelSettings, Price,
    Project, SECRET, Sense, ToolStyle,
};
use crate::phrase_key::loose_key;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelEntry {
    /// The API's address. It may hold `${NAME}`.
    url: Text,
    /// The provider's name for the model.
    model: Text,
    /// `${NAME}` or `${secret:NAME}`, and never the key itself.
    key: Option<Text>,
    /// Added to each request. A null leaves a parameter out.
    extra: Option<IndexMap<Text, serde_json::Value>>,
    /// For a million tokens.
    #[schemars(with = "Option<Price>")]
    price: Option<Spanned<Price>>,
    /// For a whole call, with its retries.
    #[schemars(with = "Option<f64>")]
    timeout_seconds: Option<Spanned<f64>>,
    /// The longest silence in a stream.
    #[schemars(with = "Option<f64>")]
    idle_seconds: Option<Spanned<f64>>,
    /// The longest reply, with its reasoning.
    #[schemars(with = "Option<u32>")]
    max_tokens: Option<Spanned<u32>>,
    /// A longer prompt is refused before it is sent.
    #[schemars(with = "Option<u32>")]
    context_tokens: Option<Spanned<u32>>,
    /// With `false`, each reply comes whole.
    stream: Option<bool>,
    /// How the model is told of its tools.
    tools: Option<ToolStyle>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentEntry {
    /// Shown to its users.
    title: Option<String>,
    /// Shown to its users, under the title.
    description: Option<String>,
    /// The name under `models` that routes questions and words results.
    light: Option<Text>,
    /// The name under `models` that plans and uses tools.
    heavy: Option<Text>,
    /// The name under `models` that embeds text for retrieval.
    embedding: Option<Text>,
    /// Further instructions.
    prompt: Option<String>,
    /// Those that are enabled. By default all.
    skills: Option<List>,
    /// `false` keeps all rows and values from the provider.
    send_rows: Option<bool>,
    /// What one run may spend on models.
    #[schemars(with = "Option<Budget>")]
    budget: Option<Spanned<Budget>>,
    /// Those that it covers. By default all.
    #[serde(deserialize_with = "written")]
    pub datasets: Option<Vec<Text>>,
    /// Those that it covers. By default all.
    #[serde(deserialize_with = "written")]
    pub metrics: Option<Vec<Text>>,
    /// A word, and the id of the metric, dataset, filter or field that it means here.
    #[serde(deserialize_with = "or_empty")]
    vocabulary: IndexMap<Text, Text>,
    /// The roles that may use it. With neither this nor `users`, everyone may.
    #[serde(deserialize_with = "written")]
    roles: Option<Vec<Text>>,
    /// The users who may use it.
    #[serde(deserialize_with = "written")]
    users: Option<Vec<Text>>,
}

/// The client's budgets and its reading of replies rest on these parameters.
const RESERVED: [&str; 8] =
    ["model", "messages", "input", "tools", "stream", "n", "max_tokens", "max_completion_tokens"];

const STORED: &str = "this file is stored with each run, so write `key: ${NAME}` and put the key \
    in that environment variable, or `key: ${secret:NAME}` and give it to `askgraph secret set NAME`";

impl Loader {
    pub(super) fn models_and_agents(
        &mut self,
        models: IndexMap<Text, ModelEntry>,
        agents: IndexMap<Text, Option<AgentEntry>>,
    ) {
        let names: Vec<Text> = models.keys().cloned().collect();
        models.into_iter().for_each(|(id, entry)| self.model(id, entry));
        if agents.is_empty() {
            if let Some(second) = names.get(1) {
                let message = "with several models, `agents` must say which is `light`, `heavy` \
                    or `embedding`";
                self.mistake(second.line, message.into());
            }
            let entry = AgentEntry { light: names.first().cloned(), ..AgentEntry::default() };
            self.agent(AgentSettings::default().name, entry);
        }
        agents.into_iter().for_each(|(id, entry)| self.agent(id.text, entry.unwrap_or_default()));
    }

    fn model(&mut self, id: Text, entry: ModelEntry) {
        let mut model = ModelSettings::new(entry.url.text.trim(), entry.model.text.trim());
        self.read(&entry.url, |_, url| check_url(url.trim()));
        for text in [&entry.url, &entry.model] {
            if text.text.contains(&format!("${{{SECRET}")) {
                self.mistake(text.line, "a secret can stand only as the `key`".into());
            }
        }
        if model.model.is_empty() {
            self.mistake(entry.model.line, "`model` needs the provider's name for it".into());
        }
        model.key_variable = entry.key.and_then(|key| self.read(&key, |_, key| variable(key)));
        for (name, value) in entry.extra.unwrap_or_default() {
            self.read(&name, |_, name| check_extra(name, &value));
            model.extra.insert(name.text, value);
        }
        let is_price = |it: &Price| [it.input, it.output].iter().all(|it| (0.0..1e12).contains(it));
        model.price = self.checked(entry.price, is_price, "a price must be 0 or more");
        let mut seconds = |written, name: &str| {
            let rule = format!("`{name}` must be from 0.001 to 86400");
            self.checked(written, |it| (0.001..=86_400.0).contains(it), &rule)
        };
        model.timeout_seconds =
            seconds(entry.timeout_seconds, "timeout_seconds").unwrap_or(model.timeout_seconds);
        model.idle_seconds =
            seconds(entry.idle_seconds, "idle_seconds").unwrap_or(model.idle_seconds);
        let mut tokens = |written, name: &str| {
            self.checked(written, |it| *it >= 16, &format!("`{name}` must be at least 16"))
        };
        model.max_tokens = tokens(entry.max_tokens, "max_tokens").unwrap_or(model.max_tokens);
        model.context_tokens = tokens(entry.context_tokens, "context_tokens");
        model.stream = entry.stream.unwrap_or(model.stream);
        model.tools = entry.tools.unwrap_or_default();
        self.project.models.insert(id.text, model);
    }

    fn agent(&mut self, name: String, entry: AgentEntry) {
        let [light, heavy, embedding] =
            [entry.light, entry.heavy, entry.embedding].map(|name| self.model_named(&name?));
        if let Some(budget) = entry.budget.as_ref().filter(|it| it.value.cost.is_some()) {
            let mut used = [&light, &heavy].into_iter().flatten();
            if let Some(model) = used.find(|it| self.project.models[*it].price.is_none()) {
                let message = format!("a `cost` budget needs a `price` on the model `{model}`");
                self.mistake(budget.referenced.line(), message);
            }
        }
        let is_budget =
            |it: &Budget| it.tokens > 0 && it.turns > 0 && it.cost.is_none_or(|cost| cost > 0.0);
        let budget = self.checked(entry.budget, is_budget, "a budget must be more than 0");
        let grants = (entry.roles.is_some() || entry.users.is_some()).then(|| Grants {
            roles: self.among("role", entry.roles, |project| project.roles.keys().collect()),
            users: self.among("user", entry.users, |project| {
                project.users.keys().chain(&project.administrators).collect()
            }),
        });
        let agent = AgentSettings {
            name: name.clone(),
            title: entry.title,
            description: entry.description,
            datasets: (entry.datasets)
                .map(|names| names.iter().filter_map(|name| self.dataset_named(name)).collect()),
            metrics: (entry.metrics)
                .map(|names| names.iter().filter_map(|name| self.metric_named(name)).collect()),
            vocabulary: self.vocabulary(entry.vocabulary),
            grants,
            light: light.clone().or(heavy.clone()),
            heavy: heavy.or(light),
            embedding,
            prompt: entry.prompt,
            skills: entry.skills.map(|names| names.0),
            send_rows: entry.send_rows.unwrap_or(true),
            budget: budget.unwrap_or_default(),
        };
        self.project.agents.insert(name, agent);
    }

    fn among(
        &mut self,
        kind: &str,
        names: Option<Vec<Text>>,
        valid: impl Fn(&Project) -> Vec<&String>,
    ) -> Vec<String> {
        let find = |project: &Project, name: &str| match valid(project) {
            all if all.iter().any(|it| *it == name) => Ok(name.to_owned()),
            all => Err(unknown(kind, name, all)),
        };
        names.iter().flatten().filter_map(|name| self.read(name, find)).collect()
    }

    fn vocabulary(&mut self, written: IndexMap<Text, Text>) -> IndexMap<String, Sense> {
        let mut words = IndexMap::<String, Sense>::new();
        for (word, id) in written {
            let key = loose_key(&word.text);
            if key.is_empty() {
                self.mistake(word.line, "a word of the `vocabulary` is empty".into());
            } else if let Some(same) = words.keys().find(|it| loose_key(it) == key) {
                self.mistake(word.line, format!("`{}` is the same word as `{same}`", word.text));
            }
            words.extend(self.read(&id, thing_named).map(|sense| (word.text, sense)));
        }
        words
    }

    fn model_named(&mut self, name: &Text) -> Option<String> {
        self.read(name, |project, name| match project.models.contains_key(name) {
            true => Ok(name.to_owned()),
            false => Err(unknown("model", name, project.models.keys())),
        })
    }

    fn checked<T>(
        &mut self,
        written: Option<Spanned<T>>,
        is_valid: impl Fn(&T) -> bool,
        rule: &str,
    ) -> Option<T> {
        let written = written?;
        if !is_valid(&written.value) {
            self.mistake(written.referenced.line(), rule.into());
        }
        Some(written.value)
    }
}

fn thing_named(project: &Project, id: &str) -> Result<Sense, String> {
    let (metric, dataset) = (MetricId::new(id), DatasetId::new(id));
    let (filter, field) = (FilterId::new(id), FieldId::new(id));
    if project.metrics.contains_key(&metric) {
        Ok(Sense::Metric(metric))
    } else if project.datasets.contains_key(&dataset) {
        Ok(Sense::Dataset(dataset))
    } else if project.filters.contains_key(&filter) {
        Ok(Sense::Filter(filter))
    } else if project.fields.contains_key(&field) {
        Ok(Sense::Field(field))
    } else {
        let ids = (project.metrics.keys().map(MetricId::as_str))
            .chain(project.datasets.keys().map(DatasetId::as_str))
            .chain(project.filters.keys().map(FilterId::as_str))
            .chain(project.fields.keys().map(FieldId::as_str));
        Err(unknown("metric, dataset, filter or field", id, ids))
    }
}

fn variable(key: &str) -> Result<String, String> {
    let name = key.trim().strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let is_name = |name: &&str| {
        let name = name.strip_prefix(SECRET).unwrap_or(name);
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    name.filter(is_name).map(str::to_owned).ok_or_else(|| STORED.into())
}

fn check_url(url: &str) -> Result<(), String> {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let is_harmless = |pair: &str| pair.is_empty() || pair.starts_with("api-version=");
    if address.contains('@') || !query.split('&').all(is_harmless) {
        Err(format!("`url` takes no credentials, and no parameter but `api-version`: {STORED}"))
    } else if ["http://", "https://", "${"].iter().any(|start| url.starts_with(start)) {
        Ok(())
    } else {
        Err("`url` must start with https:// or http://".into())
    }
}

fn check_extra(name: &str, value: &serde_json::Value) -> Result<(), String> {
    if RESERVED.contains(&name) {
        Err(format!("`{name}` is set by askgraph, and cannot stand under `extra`"))
    } else if holds_key(name, value) {
        Err(format!("`extra` takes no credentials: {STORED}"))
    } else {
        Ok(())
    }
}

fn holds_key(name: &str, value: &serde_json::Value) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], "");
    let endings = ["apikey", "authorization", "secret", "password", "accesstoken"];
    name == "key"
        || endings.iter().any(|ending| name.ends_with(ending))
        || value.as_object().is_some_and(|it| it.iter().any(|(name, it)| holds_key(name, it)))
}
