//! What the tools take. The comments are what an assistant reads.

use askgraph_agent::{ContractRequest, Language, RunId};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListMetrics {
    /// Only the metrics with this in an id, a name or the description.
    pub search: Option<String>,
    /// One of the project's agents. By default the user's usual one.
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DescribeMetric {
    /// An id from `list_metrics`.
    pub metric: String,
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookUpValues {
    /// A field's id, as `dataset.field`.
    pub field: String,
    /// Only the values that hold this, in their stored spelling or another name.
    #[serde(default)]
    pub search: String,
    /// 50 by default.
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<u16>,
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// The user's own words, in English or Chinese, such as "top 5 products by sales last month".
    pub question: String,
    /// That of an earlier result, for a follow-up such as "only the East".
    pub session_id: Option<String>,
    /// The day to take as today. Leave it out unless the user names one.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub today: Option<Date>,
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunContract {
    pub contract: ContractRequest,
    /// The chat to file it in. A contract inherits nothing from earlier questions.
    pub session_id: Option<String>,
    /// The day to take as today. Leave it out unless the user names one.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub today: Option<Date>,
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// Give this, or else `contract`.
    pub question: Option<String>,
    pub contract: Option<ContractRequest>,
    pub session_id: Option<String>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub today: Option<Date>,
    pub agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnswerClarification {
    /// That of the result whose status is `needs_input`.
    pub run_id: RunId,
    /// The `id` of one of its options.
    pub option_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRun {
    pub run_id: RunId,
    /// The first row to give, from 0.
    #[serde(default)]
    pub offset: u32,
    /// How many rows to give. 200 by default.
    #[schemars(range(min = 1, max = 10000))]
    pub limit: Option<u16>,
    /// Also give each step of the run, with what it decided.
    #[serde(default)]
    pub steps: bool,
}

/// Names are given in the language of what is searched for.
pub fn language(search: Option<&str>) -> Language {
    search.map(Language::of).unwrap_or_default()
}
