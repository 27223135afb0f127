//! A parsed question. Its nouns may still stand for several things.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::project::{FieldId, FieldRole, FilterId, Function, Project};
use crate::proposal::{Bound, TextMatch};
use crate::resolver::Hit;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Unit, Word};
use crate::table::Value;
use crate::time::{Grain, Window};

pub type Spans = Vec<Range<usize>>;

#[derive(Debug, Default)]
pub struct Sentence {
    pub quantities: Vec<Quantity>,
    pub groups: Vec<GroupPhrase>,
    pub conditions: Vec<ConditionPhrase>,
    pub thresholds: Vec<(Quantity, Limit)>,
    pub ranking: Option<RankPhrase>,
    /// No window means all time.
    pub period: Option<(Option<Window>, Range<usize>)>,
    pub time_field: Option<Mention>,
    /// Datasets that are named but neither counted nor grouped by.
    pub mentions: Vec<Mention>,
    pub trend: Option<Range<usize>>,
    pub trade: Option<Trade>,
    pub list: Option<Range<usize>>,
    pub combined: Option<Range<usize>>,
    pub versus: Option<Range<usize>>,
    pub only: Option<Range<usize>>,
    pub now: Option<Range<usize>>,
    pub separately: bool,
    pub asks_how_much: bool,
    /// In a follow-up: what it names comes on top of the last question.
    pub adds: bool,
    pub splits: bool,
}

#[derive(Clone, Debug)]
pub struct Trade {
    pub participle: &'static str,
    pub nouns: &'static [&'static str],
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Quantity {
    pub counting: Counting,
    pub noun: Noun,
    pub spans: Spans,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counting {
    /// The noun stands alone.
    AsNamed,
    HowMany,
    /// "How many different".
    Distinct,
    /// "How much", "total", 多少.
    Sum,
    Apply(Function),
}

#[derive(Clone, Debug)]
pub struct GroupPhrase {
    pub by: Grouped,
    /// By, Each or Per. A ranking's subject has none.
    pub marker: Option<Word>,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub enum Grouped {
    Noun(Noun),
    Time(Grain),
}

#[derive(Clone, Debug)]
pub struct ConditionPhrase {
    pub kind: ConditionKind,
    pub negated: bool,
    /// The word before it, which may pick a role.
    pub preposition: Option<Word>,
    /// A conjunction joins it to the condition before it.
    pub conjunction: Option<Word>,
    /// The conjunction between its own values.
    pub listed_with: Option<Word>,
    /// It stands right before a noun, as an adjective does.
    pub before_noun: bool,
    /// The question names its field, so it is no guess.
    pub cued: bool,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub enum ConditionKind {
    /// One or more values, as each field that holds them all would read them.
    Values(Vec<ValueChoice>),
    Named(Vec<FilterId>),
    /// On a field it filters rows, and on a metric groups.
    Limit(Quantity, Limit),
    Text(Vec<FieldId>, TextMatch, String),
    Present(Noun),
}

#[derive(Clone, Debug)]
pub struct ValueChoice {
    pub field: FieldId,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub bound: Bound,
    pub percent: bool,
    pub unit: Option<Unit>,
}

#[derive(Clone, Debug)]
pub struct RankPhrase {
    pub measure: Option<Quantity>,
    pub descending: bool,
    /// "Best" and "worst" turn round where lower is better.
    pub by_merit: bool,
    pub limit: Option<usize>,
    /// The position in `groups` of what is ranked. A follow-up may leave it out.
    pub subject: Option<usize>,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub noun: Noun,
    pub span: Range<usize>,
    /// It is the first half of a compound such as "store sales", or comes before "by" or "to".
    pub doubtful: bool,
}

impl Sentence {
    pub fn has_measure(&self) -> bool {
        !self.quantities.is_empty() || !self.thresholds.is_empty() || self.ranking.is_some()
    }

    /// Whether it is so simple that none of its words can be a stored value instead.
    pub fn is_plain(&self, project: &Project) -> bool {
        let compares_dimension = self.conditions.iter().any(|condition| {
            matches!(&condition.kind, ConditionKind::Limit(quantity, _)
                if quantity.noun.fields.iter().any(|id| project[id].role != FieldRole::Measure))
        });
        self.has_measure()
            && self.mentions.is_empty()
            && self.time_field.is_none()
            && !compares_dimension
            && (self.ranking.is_some() || self.groups.iter().all(|group| group.marker.is_some()))
    }
}

impl ConditionPhrase {
    pub fn new(kind: ConditionKind) -> Self {
        Self {
            kind,
            negated: false,
            preposition: None,
            conjunction: None,
            listed_with: None,
            before_noun: false,
            cued: false,
            spans: Vec::new(),
        }
    }

    pub fn choices(&self) -> &[ValueChoice] {
        if let ConditionKind::Values(choices) = &self.kind { choices } else { &[] }
    }

    /// Keeps the fields that pass, and says whether any does. Otherwise it keeps them all.
    pub fn narrow(&mut self, passes: impl Fn(&FieldId) -> bool) -> bool {
        let any = self.choices().iter().any(|choice| passes(&choice.field));
        if let (ConditionKind::Values(choices), true) = (&mut self.kind, any) {
            choices.retain(|choice| passes(&choice.field));
        }
        any
    }
}

impl From<Hit> for ValueChoice {
    fn from(hit: Hit) -> Self {
        Self { field: hit.field.clone(), hits: vec![hit] }
    }
}

impl ValueChoice {
    pub fn values(&self) -> Vec<Value> {
        let values: BTreeSet<_> = self.hits.iter().flat_map(|hit| &hit.values).collect();
        values.into_iter().cloned().collect()
    }
}
