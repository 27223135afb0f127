//! A project file's content as a tree, in the file's order and with numbers as they are written.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use askgraph_semantic::project::from_yaml;
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use tree_sitter::Node;

use super::syntax::{self, MERGE};

#[derive(Clone, Debug, Default)]
pub enum Tree {
    #[default]
    Null,
    /// A number or a truth value. Where text is wanted, the loader reads `1.10` as these characters.
    Plain(String),
    Text(String),
    List(Vec<Tree>),
    Map(IndexMap<String, Tree>),
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            // A client sends `0.50` back as `0.5`.
            (Self::Plain(a), Self::Plain(b)) if a.contains('.') || b.contains('.') => {
                a == b || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a))
            }
            (Self::Plain(a) | Self::Text(a), Self::Plain(b) | Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl Tree {
    /// Aliases and merged keys are filled in.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let loaded: Value = from_yaml(text).map_err(|it| it.to_string())?;
        let parsed = syntax::parse(text)?;
        Ok(Self::of(syntax::top(&parsed), &loaded, text, &mut HashMap::new()))
    }

    /// The syntax gives the order and the digits, and the loader says what each scalar is.
    fn of<'a>(
        node: Option<Node>,
        loaded: &Value,
        text: &'a str,
        anchors: &mut HashMap<&'a str, Self>,
    ) -> Self {
        let Some((node, content)) = node.zip(node.and_then(syntax::content)) else {
            return Self::Null;
        };
        let tree = if let Some(name) = syntax::alias(content, text) {
            anchors.get(name).cloned().unwrap_or_default()
        } else if syntax::is_mapping(content) {
            let mut map = IndexMap::new();
            for pair in syntax::items(content) {
                let (key, value) = (syntax::key(pair, text), syntax::value(pair));
                if key != MERGE {
                    let value = Self::of(value, &loaded[&key], text, anchors);
                    map.insert(key, value);
                    continue;
                }
                // A map that is written here may have values that its holder overrides.
                let own = value.and_then(syntax::content).and_then(|it| {
                    let indent = " ".repeat(it.start_position().column);
                    from_yaml::<Value>(&(indent + &text[it.byte_range()])).ok()
                });
                let merged = Self::of(value, own.as_ref().unwrap_or(loaded), text, anchors);
                let maps = merged.items().iter().chain([&merged]);
                for (key, value) in maps.flat_map(Self::entries) {
                    map.entry(key.clone()).or_insert_with(|| value.clone());
                }
            }
            Self::Map(map)
        } else if syntax::is_sequence(content) {
            let items = syntax::items(content).into_iter().enumerate();
            Self::List(
                items
                    .map(|(at, it)| Self::of(syntax::element(it), &loaded[at], text, anchors))
                    .collect(),
            )
        } else {
            match loaded {
                Value::Null => Self::Null,
                Value::String(text) => Self::Text(text.clone()),
                _ => Self::Plain(text[content.byte_range()].to_owned()),
            }
        };
        anchors.extend(syntax::anchor(node, text).map(|name| (name, tree.clone())));
        tree
    }

    pub fn map<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Plain(text) = self { Some(text) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(map) = self { map.get(key) } else { None }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        if let Self::Map(map) = self { map.get_mut(key) } else { None }
    }

    /// Null where there is no such key.
    pub fn at(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }

    /// The value under the key, which is added if need be. What is no map becomes one.
    pub fn slot(&mut self, key: &str) -> &mut Self {
        match self {
            Self::Map(map) => map.entry(key.to_owned()).or_default(),
            other => {
                *other = Self::map([]);
                other.slot(key)
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        if let Self::Map(map) = self { map.shift_remove(key) } else { None }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> + Clone {
        if let Self::Map(map) = self { map.iter() } else { Default::default() }
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = (&String, &mut Self)> {
        if let Self::Map(map) = self { map.iter_mut() } else { Default::default() }
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.entries().map(|(key, _)| key)
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// What is no list becomes one.
    pub fn push(&mut self, item: Self) {
        match self {
            Self::List(items) => items.push(item),
            other => *other = Self::List(vec![item]),
        }
    }

    /// One text, or those of a list.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().chain([self]).filter_map(Self::text)
    }

    /// As a JSON merge patch: maps merge, and a null removes its key.
    pub fn merge(&mut self, patch: &Self) {
        if !matches!((&*self, patch), (Self::Map(_), Self::Map(_))) {
            *self = if matches!(patch, Self::Map(_)) { Self::map([]) } else { patch.clone() };
        }
        for (key, value) in patch.entries() {
            match value {
                Self::Null => drop(self.remove(key)),
                value => self.slot(key).merge(value),
            }
        }
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_unit(),
            Self::Plain(text) => match serde_json::from_str::<Value>(text) {
                Ok(value) => value.serialize(to),
                Err(_) => to.serialize_str(text),
            },
            Self::Text(text) => to.serialize_str(text),
            Self::List(items) => items.serialize(to),
            Self::Map(map) => map.serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Tree;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        Ok(Tree::Plain(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        Ok(Tree::Plain(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        Ok(Tree::Plain(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Tree, E> {
        Ok(Tree::Plain(format!("{value:?}")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Tree, A::Error> {
        Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(items)).map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Tree, A::Error> {
        IndexMap::deserialize(serde::de::value::MapAccessDeserializer::new(entries)).map(Tree::Map)
    }
}

impl JsonSchema for Tree {
    fn schema_name() -> Cow<'static, str> {
        "Definition".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "description": "The keys that the project file has in this place."})
    }
}
