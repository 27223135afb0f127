//! What a run of tokens can be.

use std::ops::Range;

use crate::project::{DatasetId, FieldId, FieldRole, FilterId, MetricId, Project, Sense};
use crate::resolver::Hit;
use crate::resolver::words::Word;
use crate::time::{PeriodError, Window};

#[derive(Clone, Debug)]
pub(crate) enum Lexeme {
    Word(Word),
    Noun(Noun),
    /// A named filter, and the dataset that its name ends in, as in "large orders".
    Filter(Vec<FilterId>, Option<Noun>),
    /// The same words as a value of one or more fields.
    Value(Vec<Hit>),
    /// A verb that the name of a dataset is made from.
    Verb {
        datasets: Vec<DatasetId>,
        by_agent: bool,
    },
    Period(Result<Window, PeriodError>),
    Number {
        value: f64,
        percent: bool,
    },
    Quoted,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Noun {
    pub metrics: Vec<MetricId>,
    pub datasets: Vec<DatasetId>,
    pub fields: Vec<FieldId>,
    /// `None` in Chinese, which does not mark it.
    pub plural: Option<bool>,
    /// A verb stands for it, as "weighs" does for a weight.
    pub is_verb: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub lexeme: Lexeme,
    /// In bytes.
    pub span: Range<usize>,
}

impl Item {
    pub fn noun(&self) -> Option<&Noun> {
        match &self.lexeme {
            Lexeme::Noun(noun) | Lexeme::Filter(_, Some(noun)) => Some(noun),
            _ => None,
        }
    }

    pub fn word(&self) -> Option<Word> {
        if let Lexeme::Word(word) = self.lexeme { Some(word) } else { None }
    }
}

impl Noun {
    pub fn of(senses: &[Sense], project: &Project) -> Option<Self> {
        let mut noun = Self::default();
        for sense in senses {
            match sense {
                Sense::Metric(id) => noun.metrics.push(id.clone()),
                Sense::Dataset(id) => noun.datasets.push(id.clone()),
                Sense::Field(id) => noun.fields.push(id.clone()),
                Sense::Filter(_) => {}
            }
        }
        if !noun.datasets.is_empty() {
            noun.fields.retain(|field| project[field].role != FieldRole::Id);
        }
        (noun.metrics.len() + noun.datasets.len() + noun.fields.len() > 0).then_some(noun)
    }

    /// Whether both could stand for one thing.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.metrics.iter().any(|id| other.metrics.contains(id))
            || self.datasets.iter().any(|id| other.datasets.contains(id))
            || self.fields.iter().any(|id| other.fields.contains(id))
    }

    /// The datasets that hold whatever it stands for.
    pub fn homes(&self, project: &Project) -> Vec<DatasetId> {
        if !self.datasets.is_empty() {
            return self.datasets.clone();
        }
        let of_metrics = self.metrics.iter().flat_map(|id| project.datasets_of(id));
        of_metrics.chain(self.fields.iter().map(|id| project[id].dataset.clone())).collect()
    }

    pub fn of_fields(fields: Vec<FieldId>) -> Self {
        Self { fields, ..Self::default() }
    }

    pub fn of_datasets(datasets: Vec<DatasetId>) -> Self {
        Self { datasets, ..Self::default() }
    }

    pub fn fields_in(&self, roles: &[FieldRole], project: &Project) -> Vec<FieldId> {
        self.fields.iter().filter(|id| roles.contains(&project[*id].role)).cloned().collect()
    }

    fn has_field(&self, role: FieldRole, project: &Project) -> bool {
        self.fields.iter().any(|id| project[id].role == role)
    }

    pub fn is_measure_field(&self, project: &Project) -> bool {
        self.has_field(FieldRole::Measure, project)
    }

    pub fn is_quantity(&self, project: &Project) -> bool {
        !self.metrics.is_empty() || self.is_measure_field(project)
    }

    pub fn is_groupable(&self, project: &Project) -> bool {
        !self.datasets.is_empty()
            || self.has_field(FieldRole::Dimension, project)
            || self.has_field(FieldRole::Id, project)
    }

    pub fn is_time(&self, project: &Project) -> bool {
        self.has_field(FieldRole::Time, project)
            && !self.is_groupable(project)
            && !self.is_quantity(project)
    }
}
