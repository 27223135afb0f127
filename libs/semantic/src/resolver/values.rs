//! Stored values, and what the data says about a question's words.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::phrase_key::{exact_key_of, loose_key};
use crate::project::FieldId;
use crate::table::Value;
use crate::text::{Token, tokenize};

/// A field with no more values than this names kinds of things rather than single things.
const MOST_CATEGORIES: usize = 100;
/// Among this many titles, almost any common word is one.
const MANY_TITLES: usize = 1_000;

/// Everything that discovery learned. Confirming a reading needs nothing else from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Discovered {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hits: Vec<Hit>,
    /// The named dimensions that hold only numbers, and so can be compared with one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub numeric: Vec<FieldId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agreements: Vec<Agreement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<Near>,
}

/// Words of the question that are a value of a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub field: FieldId,
    pub tokens: Range<usize>,
    /// Every stored spelling of it.
    pub values: Vec<Value>,
    /// How many values the field has, as far as they were counted.
    pub among: usize,
}

/// Why it does not matter that the value which these tokens name fits two fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    pub tokens: Range<usize>,
    /// The first field's dataset belongs to the second's.
    pub fields: [FieldId; 2],
    /// Both are one table in two roles, and no joined row has the value in the second. Otherwise
    /// they hold it on exactly the same joined rows.
    pub second_is_unused: bool,
}

/// A known name or value that unknown words may have been meant as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Near {
    pub span: Range<usize>,
    pub replacement: String,
    pub label: String,
}

impl Hit {
    pub(super) fn is_category(&self) -> bool {
        self.among <= MOST_CATEGORIES
    }

    pub(super) fn is_one_of_many_titles(&self) -> bool {
        self.among > MANY_TITLES
    }
}

/// One field's values, by the key under which a question would name them.
#[derive(Debug, Default)]
pub struct ValueIndex {
    by_key: HashMap<String, Vec<Value>>,
    among: usize,
}

impl ValueIndex {
    /// `among` is the field's number of values, which is more than are given for a large field.
    pub fn new(values: impl IntoIterator<Item = Value>, among: usize) -> Self {
        let mut by_key: HashMap<String, Vec<Value>> = HashMap::new();
        for value in values.into_iter().filter(|value| !value.is_null()) {
            by_key.entry(loose_key(&value.to_string())).or_default().push(value);
        }
        by_key.remove("");
        by_key.values_mut().for_each(|values| values.sort());
        Self { by_key, among }
    }

    pub fn among(&self) -> usize {
        self.among
    }

    /// The values with this key. "Blue" does not bring "Blues" along where both are stored.
    pub(super) fn named(&self, loose_key: &str, typed: &[Token]) -> Vec<Value> {
        let Some(values) = self.by_key.get(loose_key) else { return Vec::new() };
        let typed = exact_key_of(typed);
        let is_exact = |value: &&Value| exact_key_of(&tokenize(&value.to_string())) == typed;
        let exact: Vec<_> = values.iter().filter(is_exact).cloned().collect();
        if exact.is_empty() { values.clone() } else { exact }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.by_key.iter().map(|(key, values)| (key.as_str(), &values[0]))
    }

    pub(super) fn is_numeric(&self) -> bool {
        !self.by_key.is_empty()
            && self.entries().all(|(_, value)| value.to_string().parse::<f64>().is_ok())
    }
}
