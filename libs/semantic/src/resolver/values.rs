//! Stored values, and what the data says about a question's words.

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
    /// The measures that are compared with a percentage, and hold 15 for 15%.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_points: Vec<FieldId>,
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

impl Near {
    /// Whether the words are a stored value with a slip in it, or a part of one.
    pub fn is_likely_value(&self, question: &str) -> bool {
        let typed = loose_key(question.get(self.span.clone()).unwrap_or_default());
        let Some(value) = self.replacement.strip_prefix('"') else { return false };
        let value = loose_key(value.trim_end_matches('"'));
        value.contains(&typed) || strsim::normalized_damerau_levenshtein(&typed, &value) >= 0.75
    }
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
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ValueIndex {
    /// Sorted, so that a stored index is ready as soon as it is read.
    entries: Vec<(String, Value)>,
    among: usize,
    is_numeric: bool,
    /// Some value is too large for a fraction, so 15% of this field is 15.
    is_in_points: bool,
    is_whole: bool,
}

impl ValueIndex {
    pub fn whole(values: Vec<Value>) -> Self {
        Self { is_whole: true, ..Self::outline(&values).with(values) }
    }

    /// What is known of a field with these values, without any of them.
    pub fn outline(values: &[Value]) -> Self {
        let mut texts = values.iter().map(Value::to_string).filter(|it| !it.trim().is_empty());
        let is_number = |text: String| text.parse::<f64>().is_ok();
        let is_numeric = texts.next().is_some_and(is_number) && texts.all(is_number);
        let is_in_points =
            values.iter().any(|it| it.to_string().parse::<f64>().is_ok_and(|it| it.abs() > 2.0));
        Self { among: values.len(), is_numeric, is_in_points, ..Self::default() }
    }

    /// The same field, with these of its values besides.
    pub fn with(&self, values: Vec<Value>) -> Self {
        let keyed = values.into_iter().map(|value| (loose_key(&value.to_string()), value));
        let keyed = keyed.filter(|(key, value)| !key.is_empty() && !value.is_null());
        let mut entries: Vec<_> = keyed.chain(self.entries.iter().cloned()).collect();
        entries.sort_unstable();
        entries.dedup();
        Self { entries, ..*self }
    }

    /// Changes with the rules that make keys, so that no index outlives them.
    pub fn edition() -> String {
        let sample = loose_key("Ｗalk-in people's 12 statuses, SKUs & 大区");
        format!("{} {sample}", env!("CARGO_PKG_VERSION"))
    }

    /// How many values the field has, as far as they were counted.
    pub fn among(&self) -> usize {
        self.among
    }

    /// Whether a value that is not here is not in the field.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// One spelling of each value that is here.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries().map(|(_, value)| value)
    }

    /// Roughly what it takes in memory or on disk.
    pub fn bytes(&self) -> usize {
        self.entries.iter().map(|(key, _)| 2 * key.len() + size_of::<(String, Value)>()).sum()
    }

    /// The values with this key. "Blue" does not bring "Blues" along where both are stored.
    pub(super) fn named(&self, loose_key: &str, typed: &[Token]) -> Vec<Value> {
        let first = self.entries.partition_point(|(key, _)| key.as_str() < loose_key);
        let same_key = self.entries[first..].iter().take_while(|(key, _)| key == loose_key);
        let values = same_key.map(|(_, value)| value);
        let is_exact =
            |value: &&Value| exact_key_of(&tokenize(&value.to_string())) == exact_key_of(typed);
        let exact: Vec<_> = values.clone().filter(is_exact).cloned().collect();
        if exact.is_empty() { values.cloned().collect() } else { exact }
    }

    /// One value for each key.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        let by_key = self.entries.chunk_by(|left, right| left.0 == right.0);
        by_key.map(|same| (same[0].0.as_str(), &same[0].1))
    }

    pub(super) fn is_in_points(&self) -> bool {
        self.is_in_points
    }

    pub(super) fn is_numeric(&self) -> bool {
        self.is_numeric
    }
}
