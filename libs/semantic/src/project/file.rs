//! The shape of `askgraph.yaml`. Names keep their line, so that a mistake can point at it.
//!
//! The comments on keys are what an editor shows, through the JSON Schema.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use super::etl::EtlEntry;
use super::load_agents::{AgentEntry, ModelEntry};
use super::rules::RuleEntry;
use super::{ColumnRule, FieldRole, Format, FormatKind, Limits};
use crate::time::NamedFor;

/// Where the data is, what the words mean, and who may see what.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "askgraph.yaml")]
pub struct ProjectFile {
    /// Each is `sqlite:PATH`, a server's address, or the path of a file or a folder.
    pub sources: IndexMap<Text, ShortOrFull<String, SourceEntry>>,
    /// Such as `Asia/Shanghai`. By default the machine's.
    pub timezone: Option<Text>,
    /// Without it, fiscal periods are declined.
    pub fiscal_year: Option<FiscalEntry>,
    /// How much one answer, one query and one person may take.
    #[schemars(with = "Option<Limits>")]
    pub limits: Option<Spanned<Limits>>,
    /// Markdown files and folders that a model may draw on. By default the folder `knowledge`.
    pub knowledge: Option<List>,
    /// The tables, and what their rows and columns are called. A served source brings its own.
    pub datasets: Option<IndexMap<Text, DatasetEntry>>,
    /// The scripts that fill the tables, for lineage. They are never run.
    #[schemars(with = "Option<ShortOrFull<String, EtlEntry>>")]
    pub etl: Option<Spanned<ShortOrFull<String, EtlEntry>>>,
    /// Each goes from many rows to one.
    #[serde(default, deserialize_with = "or_empty")]
    pub joins: Vec<JoinEntry>,
    /// The figures that can be asked for.
    #[serde(default, deserialize_with = "or_empty")]
    pub metrics: IndexMap<Text, MetricEntry>,
    /// Conditions that have a name, such as "large orders".
    #[serde(default, deserialize_with = "or_empty")]
    pub filters: IndexMap<Text, FilterEntry>,
    /// What must hold between figures.
    #[serde(default, deserialize_with = "or_empty")]
    pub reconciliations: IndexMap<Text, RuleEntry>,
    /// What each kind of user may see.
    #[serde(default, deserialize_with = "or_empty")]
    pub roles: IndexMap<Text, RoleEntry>,
    /// The people, each with a `role` or with `admin: true`.
    #[serde(default, deserialize_with = "or_empty")]
    pub users: IndexMap<Text, UserEntry>,
    /// How browsers and an OIDC issuer's users reach a server.
    pub sign_in: Option<super::sign_in::SignInEntry>,
    /// OpenAI-compatible language models.
    #[serde(default, deserialize_with = "or_empty")]
    pub models: IndexMap<Text, ModelEntry>,
    /// Which models answer, about what, and for whom.
    #[serde(default, deserialize_with = "or_empty")]
    pub agents: IndexMap<Text, Option<AgentEntry>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceEntry {
    /// `${NAME}` reads the environment, and `${secret:NAME}` a stored secret.
    pub address: String,
    /// The address of a faster copy.
    pub replica: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FiscalEntry {
    /// From 1 to 12, or the month's name.
    pub first_month: Text,
    /// Whether a fiscal year has the number of the year in which it starts, or ends.
    #[serde(default)]
    pub named_for: NamedFor,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatasetEntry {
    /// Needed where there are several sources.
    pub source: Option<Text>,
    /// The table or view. By default the dataset's id.
    pub table: Option<String>,
    /// One SELECT, in place of `table`.
    pub sql: Option<Text>,
    /// What people call one row. The dataset's id is a name too.
    #[serde(default)]
    pub names: List,
    /// Shown in the catalogue, and told to a model.
    pub description: Option<String>,
    /// The fields that identify a row.
    #[schemars(with = "Option<List>")]
    pub key: Option<Spanned<List>>,
    /// The field that periods apply to.
    pub time: Option<Text>,
    /// The field that is shown when a question groups by this dataset.
    pub label: Option<Text>,
    /// A condition on the fields that is always applied.
    #[serde(rename = "where")]
    pub condition: Option<Text>,
    /// The columns and expressions that questions may use.
    pub fields: IndexMap<Text, Option<FieldEntry>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldEntry {
    /// By default the field's id.
    pub column: Option<String>,
    /// SQL over the table's columns, in place of `column`.
    pub expr: Option<Text>,
    /// A `dimension` is grouped by, a `measure` is aggregated, and a `time` takes periods.
    pub role: FieldRole,
    /// What people call it, in any language. Its id is a name too.
    pub names: List,
    /// Shown in the catalogue, and told to a model.
    pub description: Option<String>,
    /// The `dataset.field` that holds the same dimension, where no join leads there.
    pub same_as: Option<Text>,
    /// Shown with the number.
    pub unit: Option<String>,
    /// With `percent`, 0.12 is shown as 12%.
    pub format: Option<super::FormatKind>,
    /// Other names for stored values.
    #[serde(deserialize_with = "or_empty")]
    pub values: IndexMap<String, List>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JoinEntry {
    /// The `dataset.field` on the side of many rows, or a list of them.
    #[schemars(with = "List")]
    pub from: Spanned<List>,
    /// The `dataset.field` on the side of one row, or a list of them.
    #[schemars(with = "List")]
    pub to: Spanned<List>,
    /// The words that pick this role of a table, such as "via".
    pub words: Option<List>,
    /// It settles a tie between equally short routes.
    #[serde(default)]
    pub preferred: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MetricEntry {
    /// Aggregates over `dataset.field`, and arithmetic over those and other metrics.
    pub expr: Text,
    /// A condition for this metric and those inside it.
    #[serde(rename = "where")]
    pub condition: Option<Text>,
    /// What people call it, in any language. Its id is a name too.
    #[serde(default)]
    pub names: List,
    /// Shown in the catalogue, and told to a model.
    pub description: Option<String>,
    /// A `dataset.field` that periods apply to, in place of the dataset's own.
    pub time: Option<Text>,
    /// How the number is shown.
    pub format: Option<ShortOrFull<FormatKind, Format>>,
    /// Which end "best" means.
    pub best: Option<Best>,
    /// For a level, such as stock. Each period takes its last day with rows.
    #[serde(default)]
    pub balance: bool,
    /// The lowest and highest plausible value. An answer warns of others.
    pub range: Option<(f64, f64)>,
    /// Metrics whose product is this one.
    #[schemars(with = "Option<List>")]
    pub factors: Option<Spanned<List>>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Best {
    High,
    Low,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterEntry {
    /// A condition on `dataset.field`.
    #[serde(rename = "where")]
    pub condition: Text,
    /// What people call it, in any language. Its id is a name too.
    #[serde(default)]
    pub names: List,
    /// Shown in the catalogue, and told to a model.
    pub description: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoleEntry {
    /// Those that the role may ask about. By default all.
    #[serde(deserialize_with = "written")]
    pub datasets: Option<Vec<Text>>,
    /// Those that the role may ask for. By default all.
    #[serde(deserialize_with = "written")]
    pub metrics: Option<Vec<Text>>,
    /// For a dataset, the condition that its rows must meet. `:name` is a user's attribute.
    pub rows: IndexMap<Text, Text>,
    /// For a `dataset.field`, whether it is hidden or masked.
    pub columns: IndexMap<Text, ColumnRule>,
    /// Whether the role may run SQL of its own: `true`, `false` or `approve`.
    #[schemars(extend("examples" = [true, false, "approve"]))]
    pub explore: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserEntry {
    /// A name under `roles`.
    pub role: Option<Text>,
    /// An administrator sees everything, and has no `role`.
    #[serde(default)]
    pub admin: bool,
    /// The values for `:name` in the role's row rules.
    #[serde(default, deserialize_with = "or_empty")]
    pub attributes: IndexMap<String, String>,
}

/// A heading may stand with nothing under it.
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// A grant with nothing under it grants nothing, whereas one that is left out grants all.
pub fn written<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Text>>, D::Error> {
    or_empty(from).map(Some)
}

#[derive(Clone, Deserialize)]
#[serde(from = "Spanned<String>")]
pub struct Text {
    pub text: String,
    pub line: u64,
}

impl From<Spanned<String>> for Text {
    fn from(spanned: Spanned<String>) -> Self {
        Self { text: spanned.value, line: spanned.referenced.line() }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

/// One name or a list of them.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Option<ShortOrFull<String, Vec<String>>>")]
pub struct List(pub Vec<String>);

impl From<Option<ShortOrFull<String, Vec<String>>>> for List {
    fn from(written: Option<ShortOrFull<String, Vec<String>>>) -> Self {
        let items = match written {
            Some(ShortOrFull::Short(one)) => vec![one],
            Some(ShortOrFull::Full(many)) => many,
            None => Vec::new(),
        };
        // A Chinese keyboard types these for a comma, and YAML would see one long name.
        Self(
            items.iter().flat_map(|it| it.split(['，', '、'])).map(|it| it.trim().into()).collect(),
        )
    }
}

pub fn texts(list: &Spanned<List>) -> impl Iterator<Item = Text> {
    list.value.0.iter().map(|text| Text { text: text.clone(), line: list.referenced.line() })
}

/// A word, or its longer form. An untagged enum would read `no` as false and lose the line.
pub enum ShortOrFull<Short, Full> {
    Short(Short),
    Full(Full),
}

impl<'de, Short: Deserialize<'de>, Full: Deserialize<'de>> Deserialize<'de>
    for ShortOrFull<Short, Full>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortOrFullVisitor(PhantomData))
    }
}

struct ShortOrFullVisitor<Short, Full>(PhantomData<(Short, Full)>);

impl<'de, Short: Deserialize<'de>, Full: Deserialize<'de>> Visitor<'de>
    for ShortOrFullVisitor<Short, Full>
{
    type Value = ShortOrFull<Short, Full>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text, or its longer form in brackets")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Short::deserialize(StrDeserializer::new(text)).map(ShortOrFull::Short)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Full::deserialize(SeqAccessDeserializer::new(items)).map(ShortOrFull::Full)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Full::deserialize(MapAccessDeserializer::new(entries)).map(ShortOrFull::Full)
    }
}
