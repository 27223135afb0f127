//! The shape of `askgraph.yaml`. Names keep their line, so that a mistake can point at it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use super::etl::EtlEntry;
use super::load_agents::{AgentEntry, ModelEntry};
use super::rules::RuleEntry;
use super::{ColumnRule, FieldRole, Format, FormatKind, Limits};
use crate::time::NamedFor;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    pub sources: IndexMap<Text, ShortOrFull<String, SourceEntry>>,
    pub timezone: Option<Text>,
    pub fiscal_year: Option<FiscalEntry>,
    pub limits: Option<Spanned<Limits>>,
    pub knowledge: Option<List>,
    /// A served source may bring them all.
    pub datasets: Option<IndexMap<Text, DatasetEntry>>,
    pub etl: Option<Spanned<ShortOrFull<String, EtlEntry>>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub joins: Vec<JoinEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub metrics: IndexMap<Text, MetricEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub filters: IndexMap<Text, FilterEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub reconciliations: IndexMap<Text, RuleEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub roles: IndexMap<Text, RoleEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub users: IndexMap<Text, UserEntry>,
    pub sign_in: Option<super::sign_in::SignInEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub models: IndexMap<Text, ModelEntry>,
    #[serde(default, deserialize_with = "or_empty")]
    pub agents: IndexMap<Text, Option<AgentEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceEntry {
    pub address: String,
    pub replica: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FiscalEntry {
    pub first_month: Text,
    #[serde(default)]
    pub named_for: NamedFor,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatasetEntry {
    pub source: Option<Text>,
    pub table: Option<String>,
    pub sql: Option<Text>,
    #[serde(default)]
    pub names: List,
    pub description: Option<String>,
    pub key: Option<Spanned<List>>,
    pub time: Option<Text>,
    pub label: Option<Text>,
    #[serde(rename = "where")]
    pub condition: Option<Text>,
    pub fields: IndexMap<Text, Option<FieldEntry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldEntry {
    pub column: Option<String>,
    pub expr: Option<Text>,
    pub role: FieldRole,
    pub names: List,
    pub description: Option<String>,
    pub same_as: Option<Text>,
    pub unit: Option<String>,
    pub format: Option<super::FormatKind>,
    #[serde(deserialize_with = "or_empty")]
    pub values: IndexMap<String, List>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JoinEntry {
    pub from: Spanned<List>,
    pub to: Spanned<List>,
    pub words: Option<List>,
    #[serde(default)]
    pub preferred: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MetricEntry {
    pub expr: Text,
    #[serde(rename = "where")]
    pub condition: Option<Text>,
    #[serde(default)]
    pub names: List,
    pub description: Option<String>,
    pub time: Option<Text>,
    pub format: Option<ShortOrFull<FormatKind, Format>>,
    pub best: Option<Best>,
    #[serde(default)]
    pub balance: bool,
    pub range: Option<(f64, f64)>,
    pub factors: Option<Spanned<List>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Best {
    High,
    Low,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FilterEntry {
    #[serde(rename = "where")]
    pub condition: Text,
    #[serde(default)]
    pub names: List,
    pub description: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleEntry {
    #[serde(deserialize_with = "written")]
    pub datasets: Option<Vec<Text>>,
    #[serde(deserialize_with = "written")]
    pub metrics: Option<Vec<Text>>,
    pub rows: IndexMap<Text, Text>,
    pub columns: IndexMap<Text, ColumnRule>,
    pub explore: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserEntry {
    pub role: Option<Text>,
    #[serde(default)]
    pub admin: bool,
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
