//! The tables met so far, and their columns where those are known.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::step::Name;

/// Where the engines put a table that has no qualifier.
const USUAL_SCHEMAS: [&str; 3] = ["public", "main", "default"];

/// Each table's columns, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema(pub IndexMap<String, Vec<String>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected tables, each with its columns and their types")]
enum Written {
    Type(Option<String>),
    Columns(Vec<String>),
    Within(IndexMap<String, Written>),
}

impl Schema {
    /// Reads `table > column > type` or `table > [column]`, under any levels of schemas.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let top: IndexMap<String, Written> =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        let mut schema = Self::default();
        top.into_iter().try_for_each(|(name, written)| schema.add(name, written))?;
        Ok(schema)
    }

    fn add(&mut self, name: String, written: Written) -> Result<(), String> {
        let columns = match written {
            Written::Type(given) => {
                let given = given.unwrap_or("null".into());
                return Err(format!("expected the columns of {name}, but found {given}"));
            }
            Written::Columns(columns) => columns,
            Written::Within(all) if all.values().any(|it| matches!(it, Written::Type(_))) => {
                all.into_keys().collect()
            }
            Written::Within(all) => {
                return all
                    .into_iter()
                    .try_for_each(|(key, it)| self.add(format!("{name}.{key}"), it));
            }
        };
        self.0.insert(name, columns);
        Ok(())
    }
}

#[derive(Clone)]
pub struct Table {
    /// As it was first written.
    pub name: Name,
    pub columns: Option<Vec<Name>>,
    is_given: bool,
}

pub struct Catalog {
    /// By name, less a default schema.
    tables: HashMap<String, Table>,
    /// The keys of the tables, by the last part of their names.
    namesakes: HashMap<String, Vec<String>>,
    default_schemas: Vec<String>,
}

pub fn last_part(name: &str) -> &str {
    // The name of a variable may hold dots.
    let outside = |at: &usize| name[..*at].matches('{').count() == name[..*at].matches('}').count();
    let dot = name.rmatch_indices('.').map(|(at, _)| at).find(outside);
    dot.map_or(name, |at| &name[at + 1..])
}

impl Catalog {
    pub fn new(options: &Options) -> Self {
        let default_schemas = options.default_schemas.iter().map(|it| it.to_lowercase()).collect();
        let mut catalog =
            Self { tables: HashMap::new(), namesakes: HashMap::new(), default_schemas };
        for (name, columns) in &options.schema.0 {
            let table = catalog.entry(&name.to_lowercase());
            table.columns = Some(columns.iter().map(|it| it.to_lowercase().into()).collect());
            table.is_given = true;
        }
        catalog
    }

    fn key<'a>(&self, name: &'a str) -> &'a str {
        let schemas = self.default_schemas.iter().map(String::as_str).chain(USUAL_SCHEMAS);
        schemas.filter_map(|it| name.strip_prefix(it)?.strip_prefix('.')).next().unwrap_or(name)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.values()
    }

    /// Along the search path, as written, or as the one table of the given schema that ends so.
    pub fn find(&self, name: &str, path: &[String]) -> Option<&Table> {
        let exact = |name: &str| self.tables.get(self.key(name));
        let on_path = path.iter().find_map(|schema| exact(&format!("{schema}.{name}")));
        on_path.or_else(|| exact(name)).or_else(|| {
            let mut longer =
                self.alike(name).filter(|it| it.is_given && it.name.len() > name.len());
            longer.next().filter(|_| longer.next().is_none())
        })
    }

    /// The tables whose names are this one with more or fewer qualifiers.
    pub fn alike(&self, name: &str) -> impl Iterator<Item = &Table> {
        let ends =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|it| it.ends_with('.'));
        let keys = self.namesakes.get(last_part(name)).into_iter().flatten();
        keys.filter(move |key| ends(key, name) || ends(name, key)).map(|key| &self.tables[key])
    }

    pub fn entry(&mut self, name: &str) -> &mut Table {
        let key = self.key(name).to_owned();
        self.tables.entry(key).or_insert_with_key(|key| {
            self.namesakes.entry(last_part(key).to_owned()).or_default().push(key.clone());
            Table { name: name.into(), columns: None, is_given: false }
        })
    }
}
