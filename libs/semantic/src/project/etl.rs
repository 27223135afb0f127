//! The `etl` key: the scripts that fill a source's tables.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::error::unknown;
use super::file::{List, ShortOrFull, Text};
use super::load::Loader;

const DIALECTS: [&str; 5] = ["postgres", "mysql", "hive", "maxcompute", "sqlite"];

#[derive(Clone, Debug)]
pub struct Etl {
    /// Files and folders, as written.
    pub scripts: Vec<String>,
    pub source: String,
    pub dialect: Option<String>,
    /// What the scripts call the source's own schema.
    pub default_schema: Option<String>,
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EtlEntry {
    /// Files and folders, relative to the project file.
    scripts: List,
    /// The source whose tables they fill, where there are several.
    source: Option<Text>,
    /// By default whichever reads each file.
    #[schemars(extend("examples" = DIALECTS))]
    dialect: Option<Text>,
    /// What the scripts call the source's own schema.
    default_schema: Option<String>,
    /// The values for `${name}` in the scripts.
    #[serde(default)]
    variables: BTreeMap<String, String>,
}

impl Loader {
    pub(super) fn etl(&mut self, written: &Spanned<ShortOrFull<String, EtlEntry>>) -> Etl {
        let entry = match &written.value {
            ShortOrFull::Short(path) => {
                EtlEntry { scripts: List(vec![path.clone()]), ..EtlEntry::default() }
            }
            ShortOrFull::Full(entry) => entry.clone(),
        };
        let key = Text { text: "etl".into(), line: written.referenced.line() };
        let dialect = entry.dialect.and_then(|dialect| {
            self.read(&dialect, |_, name| match DIALECTS.contains(&&*name.to_lowercase()) {
                true => Ok(name.to_owned()),
                false => Err(unknown("dialect", name, DIALECTS)),
            })
        });
        Etl {
            scripts: entry.scripts.0,
            source: self.source_of(&key, entry.source.as_ref()),
            dialect,
            default_schema: entry.default_schema,
            variables: entry.variables,
        }
    }
}
