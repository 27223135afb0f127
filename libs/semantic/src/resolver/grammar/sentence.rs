//! A parsed question. Its nouns may still stand for several things.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::project::{DatasetId, FieldId, FieldRole, FilterId, Function, Project};
use crate::proposal::{Bound, Comparison, TextMatch};
use crate::resolver::Hit;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Growth, Unit, Word};
use crate::table::Value;
use crate::time::{Grain, Window};

pub type Spans = Vec<Range<usize>>;

#[derive(Debug, Default)]
pub struct Sentence {
    pub quantities: Vec<Quantity>,
    pub groups: Vec<GroupPhrase>,
    /// Fields that are asked for as they are, and neither split nor measure anything.
    pub shown: Vec<Mention>,
    pub conditions: Vec<ConditionPhrase>,
    pub thresholds: Vec<(Quantity, Limit)>,
    pub ranking: Option<RankPhrase>,
    pub order: Option<OrderPhrase>,
    pub comparison: Option<ComparisonPhrase>,
    pub share: Option<SharePhrase>,
    pub running: Option<Range<usize>>,
    /// One figure over the groups.
    pub across: Option<AcrossPhrase>,
    /// No window means all time.
    pub period: Option<(Option<Window>, Range<usize>)>,
    pub time_field: Option<Mention>,
    /// Datasets that are named but neither counted nor grouped by.
    pub mentions: Vec<Mention>,
    pub trend: Option<Range<usize>>,
    pub trade: Option<Trade>,
    /// Verbs that the name of a dataset is made from.
    pub acts: Vec<Act>,
    pub verbs: Spans,
    pub relation: Option<Range<usize>>,
    pub list: Option<Range<usize>>,
    /// It asks which things there are, and not how many.
    pub lists: bool,
    pub details: Option<Range<usize>>,
    pub distinct: Option<Range<usize>>,
    /// Words that repeat others, or say what is so anyway.
    pub echoes: Spans,
    /// A pronoun for the rows last shown.
    pub refers: bool,
    pub combined: Option<Range<usize>>,
    pub versus: Option<Range<usize>>,
    pub only: Option<Range<usize>>,
    pub now: Option<Range<usize>>,
    /// A further sentence may name a measure again.
    pub may_repeat: bool,
    /// "Both", which a threshold on the number of values has taken care of.
    pub wants_all: bool,
    /// "Every" before a value asks for rows, and not for their total.
    pub wants_rows: bool,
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
    /// It follows a form of "be", so the noun before it is what was traded.
    pub passive: bool,
}

#[derive(Clone, Debug)]
pub struct Act {
    pub datasets: Vec<DatasetId>,
    pub by_agent: bool,
    pub passive: bool,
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
    AverageCount,
}

#[derive(Clone, Debug)]
pub struct GroupPhrase {
    pub by: Grouped,
    /// By, Each or Per. A ranking's subject has none.
    pub marker: Option<Word>,
    /// "Average" stands right before it, as in "average daily sales".
    pub averaged: bool,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub struct AcrossPhrase {
    pub function: Function,
    /// It may as well ask for a row for each group.
    pub doubtful: bool,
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
    pub preposition: Option<Word>,
    /// The word beside it that may pick a role.
    pub role: Option<Range<usize>>,
    /// A conjunction joins it to the condition before it.
    pub conjunction: Option<Word>,
    /// The conjunction between its own values.
    pub listed_with: Option<Word>,
    /// It stands right before a noun, as an adjective does.
    pub before_noun: bool,
    /// The question names its field, so it is no guess.
    pub cued: bool,
    /// The negation may say that there is no such row, rather than leave such rows out.
    pub denied: bool,
    /// It describes rows that are said not to be there.
    pub absent: bool,
    /// The datasets of the noun whose relative clause it stands in.
    pub about: Vec<DatasetId>,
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
    /// A field against its own average.
    Mean(Noun, Comparison),
    Present(Noun),
    /// The rows that the sentence's verb makes, as in "who never bought".
    Done,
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
    /// It only sorts, so a field's own values go up unless it says otherwise.
    pub unsaid_direction: bool,
    pub limit: Option<usize>,
    /// The position in `groups` of what is ranked. A follow-up may leave it out.
    pub subject: Option<usize>,
    pub spans: Spans,
}

/// An order by something that is no quantity.
#[derive(Clone, Debug)]
pub struct OrderPhrase {
    /// `None` stands for the first column, or with `of_time` for the date.
    pub by: Option<Noun>,
    pub of_time: bool,
    pub descending: bool,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub struct ComparisonPhrase {
    pub with: Compared,
    /// The ranking goes by this, and not by the metric itself.
    pub ranks: Option<Growth>,
    pub spans: Spans,
}

#[derive(Clone, Debug)]
pub enum Compared {
    Period(Window, Range<usize>),
    /// One unit earlier. With none, one period earlier.
    Back(Option<Grain>),
    /// "Growth", with nothing to hold it against.
    Unsaid,
}

/// The places that tell the part from the whole, in bytes.
#[derive(Clone, Debug)]
pub struct SharePhrase {
    pub spans: Spans,
    /// What follows "share of", up to its noun.
    pub object: Option<Range<usize>>,
    /// The object only repeats the measure, as in "web sales as a share of all sales".
    pub repeats: bool,
    /// Where the verb after the object stands.
    pub predicate: Option<usize>,
    /// Where 里 or 中 stands.
    pub among: Option<usize>,
    /// Where the 在 stands that the 中 closes.
    pub inside: Option<usize>,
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

    pub fn asks_something(&self) -> bool {
        self.has_measure() || self.lists || !self.shown.is_empty()
    }

    /// Whether it is so simple that none of its words can be a stored value instead.
    pub fn is_plain(&self, project: &Project) -> bool {
        let is_no_measure = |quantity: &Quantity| {
            quantity.noun.metrics.is_empty()
                && quantity.noun.fields.iter().any(|id| project[id].role != FieldRole::Measure)
        };
        let compared = self.conditions.iter().filter_map(|condition| match &condition.kind {
            ConditionKind::Limit(quantity, _) => Some(quantity),
            _ => None,
        });
        let compares_dimension = compared.chain(&self.quantities).any(is_no_measure);
        self.has_measure()
            && self.mentions.is_empty()
            && self.shown.is_empty()
            && self.acts.is_empty()
            && self.time_field.is_none()
            && !compares_dimension
            && (self.ranking.is_some() || self.groups.iter().all(|group| group.marker.is_some()))
    }
}

impl GroupPhrase {
    /// What a question ranks, compares or lists.
    pub fn subject(by: Grouped, spans: Spans) -> Self {
        Self { by, marker: None, averaged: false, spans }
    }

    pub fn noun(&self) -> Option<&Noun> {
        if let Grouped::Noun(noun) = &self.by { Some(noun) } else { None }
    }
}

impl ConditionPhrase {
    pub fn new(kind: ConditionKind) -> Self {
        Self {
            kind,
            negated: false,
            preposition: None,
            role: None,
            conjunction: None,
            listed_with: None,
            before_noun: false,
            cued: false,
            denied: false,
            absent: false,
            about: Vec::new(),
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
