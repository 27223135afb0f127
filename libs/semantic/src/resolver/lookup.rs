//! What the resolver needs to know from the data, and how it reads the answers.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::grammar;
use super::lattice::{Item, Lattice, Lexeme};
use super::words::Word;
use super::{Agreement, Hit, Near, Resolver, ValueIndex};
use crate::phrase_key::{loose_key, loose_keys};
use crate::project::{DatasetId, FieldId, FieldRole, Sense};
use crate::proposal::{Binding, Condition, Filter, Test};
use crate::query::Query;
use crate::table::Value;
use crate::text::{Token, TokenKind, tokenize};

const LONGEST_VALUE: usize = 48;
const MOST_AGREEMENT_CHECKS: usize = 64;
/// More datasets than this reach nearly all others, so their routes are not worked out.
const MOST_ANCHORS: usize = 64;

/// The question as far as it can be read without the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Each name in the question, with everything that it may stand for.
    pub candidates: Vec<Candidate>,
    /// The words that only the data can explain.
    pub unexplained: Vec<String>,
    /// The fields whose values must be searched. Empty where the names explain everything.
    pub lookups: Vec<FieldId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub words: String,
    pub senses: Vec<Sense>,
}

/// The agreement holds if the query returns no row.
#[derive(Clone, Debug)]
pub struct AgreementCheck {
    pub agreement: Agreement,
    pub query: Query,
}

impl Resolver<'_> {
    pub fn read(&self) -> Reading {
        let items = Lattice::new(self, &[]).best();
        let mut reading = Reading::default();
        for item in &items {
            let words = self.words(&item.span).to_owned();
            match item.lexeme {
                Lexeme::Noun(_) | Lexeme::Filter(..) => {
                    let senses = self.project.senses_of(&loose_key(&words)).to_vec();
                    reading.candidates.push(Candidate { words, senses });
                }
                Lexeme::Unknown | Lexeme::Quoted => reading.unexplained.push(words),
                _ => {}
            }
        }
        if self.may_hold_values(&items) {
            reading.lookups = self.fields_to_search(&items);
        }
        reading.lookups.extend(self.measures_beside_a_percentage(&items));
        reading
    }

    /// The sources that hold what the question names.
    pub fn sources(&self) -> Vec<&str> {
        let anchors = self.anchors(&Lattice::new(self, &[]).best());
        let sources: IndexSet<_> =
            anchors.iter().map(|id| self.project[id].source.as_str()).collect();
        sources.into_iter().collect()
    }

    fn may_hold_values(&self, items: &[Item]) -> bool {
        let doubtful_word = items.iter().filter_map(Item::word).any(Word::yields_to_values)
            || (0..self.tokens.len()).any(|at| {
                let span = &self.tokens[at].span;
                self.is_shouted(&(at..at + 1))
                    && items.iter().any(|item| item.word().is_some() && item.span == *span)
            });
        doubtful_word
            || !grammar::parse(self, items.to_vec()).is_ok_and(|it| it.is_plain(self.project))
    }

    fn fields_to_search(&self, items: &[Item]) -> Vec<FieldId> {
        let project = self.project;
        let anchors = self.anchors(items);
        let reached: IndexSet<_> = match anchors.len() {
            ..=MOST_ANCHORS => anchors.iter().flat_map(|id| project.routes(id).keys()).collect(),
            _ => {
                let sources: IndexSet<_> = anchors.iter().map(|id| &project[id].source).collect();
                project
                    .datasets
                    .keys()
                    .filter(|id| sources.contains(&project[*id].source))
                    .collect()
            }
        };
        // An id is searched only where its name, or its dataset's, comes right before the words.
        let mut ids: Vec<&FieldId> = Vec::new();
        let meaningful: Vec<_> =
            items.iter().filter(|it| !matches!(it.word(), Some(Word::Be | Word::Not))).collect();
        for pair in meaningful.windows(2) {
            if let Lexeme::Noun(noun) = &pair[0].lexeme
                && !matches!(pair[1].lexeme, Lexeme::Word(_) | Lexeme::Noun(_) | Lexeme::Filter(..))
            {
                let one = noun.plural != Some(true) && !matches!(pair[1].lexeme, Lexeme::Period(_));
                let keys = noun.datasets.iter().filter(|_| one).flat_map(|id| &project[id].key);
                ids.extend(noun.fields.iter().chain(keys));
            }
        }
        (reached.into_iter().flat_map(|dataset| &project[dataset].fields))
            .filter(|id| match project[*id].role {
                FieldRole::Dimension => true,
                FieldRole::Id => ids.contains(id),
                FieldRole::Time | FieldRole::Measure => false,
            })
            .cloned()
            .collect()
    }

    /// The datasets that the answer may be computed from.
    fn anchors(&self, items: &[Item]) -> IndexSet<DatasetId> {
        let project = self.project;
        let mut anchors = IndexSet::new();
        let mut measured = false;
        for item in items {
            if let Lexeme::Verb { datasets, .. } = &item.lexeme {
                anchors.extend(datasets.iter().cloned());
            }
        }
        for noun in items.iter().filter_map(Item::noun) {
            measured |= noun.is_quantity(project);
            anchors.extend(noun.metrics.iter().flat_map(|metric| project.datasets_of(metric)));
            anchors.extend(noun.datasets.iter().cloned());
            anchors.extend(noun.fields.iter().map(|field| project[field].dataset.clone()));
        }
        for entry in self.earlier.iter().flat_map(|earlier| &earlier.ledger) {
            if let Binding::Measure(measure) = &entry.binding {
                measured = true;
                anchors.extend(measure.datasets(project));
            } else if let Binding::Rows(dataset) | Binding::Subject(dataset) = &entry.binding {
                anchors.insert(dataset.clone());
            }
        }
        if !measured {
            anchors.extend(project.metrics.keys().flat_map(|metric| project.datasets_of(metric)));
        }
        anchors
    }

    pub fn hits(&self, indexes: &[(&FieldId, &ValueIndex)]) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (tokens, key) in self.phrases() {
            let aliased = self.project.values_called(&key);
            let before = hits.len();
            for (field, index) in
                indexes.iter().filter(|(id, _)| self.project[*id].role != FieldRole::Measure)
            {
                let stored = aliased.iter().filter(|(id, _)| id == *field).map(|(_, it)| &**it);
                let typed = index.named(&key, &self.tokens[tokens.clone()]);
                hits.extend(hit(field, index, &tokens, typed, stored));
            }
            // A place goes by another name only where the data does not hold the typed one.
            if hits.len() == before && (key != "us" || self.is_shouted(&tokens)) {
                for (field, index) in indexes {
                    let names = self.project.place_names(&key, field);
                    hits.extend(hit(field, index, &tokens, Vec::new(), names.into_iter()));
                }
            }
            self.share_spellings(&mut hits[before..]);
        }
        hits
    }

    /// One filter serves every field of a shared dimension, however each source spells the value.
    fn share_spellings(&self, hits: &mut [Hit]) {
        if hits.iter().all(|hit| self.project[&hit.field].same_as.is_none()) {
            return;
        }
        let count = hits.len();
        for (to, from) in (0..count).flat_map(|to| (0..count).map(move |it| (to, it))) {
            if to != from && self.project.are_same(&hits[to].field, &hits[from].field) {
                let new = hits[from].values.iter().filter(|it| !hits[to].values.contains(it));
                let new: Vec<_> = new.cloned().collect();
                hits[to].values.extend(new);
            }
        }
    }

    /// Whether the value takes up the whole text.
    pub fn is_all(&self, hit: &Hit) -> bool {
        hit.tokens == (0..self.tokens.len())
    }

    /// What the project means by an offered name. A stored value, which is quoted, has no sense.
    pub fn senses_offered(&self, near: &Near) -> &[Sense] {
        self.project.senses_of(&loose_key(&near.replacement))
    }

    /// The named fields that hold only numbers.
    pub fn numeric(&self, indexes: &[(&FieldId, &ValueIndex)]) -> Vec<FieldId> {
        let items = Lattice::new(self, &[]).best();
        let is_named =
            |id| items.iter().filter_map(Item::noun).any(|noun| noun.fields.contains(id));
        let numeric = indexes.iter().filter(|(id, index)| is_named(id) && index.is_numeric());
        numeric.map(|(id, _)| (*id).clone()).collect()
    }

    pub fn in_points(&self, indexes: &[(&FieldId, &ValueIndex)]) -> Vec<FieldId> {
        let measures =
            indexes.iter().filter(|(id, _)| self.project[*id].role == FieldRole::Measure);
        measures.filter(|(_, index)| index.is_in_points()).map(|(id, _)| (*id).clone()).collect()
    }

    /// Only its values tell whether a field holds 0.15 or 15 for 15%.
    fn measures_beside_a_percentage(&self, items: &[Item]) -> Vec<FieldId> {
        let has_percentage =
            items.iter().any(|it| matches!(it.lexeme, Lexeme::Number { percent: true, .. }));
        let nouns = items.iter().filter_map(Item::noun).filter(|_| has_percentage);
        nouns.flat_map(|noun| noun.fields_in(&[FieldRole::Measure], self.project)).collect()
    }

    /// Every run of tokens that does not cut a code such as "A12" in two.
    pub(super) fn phrases(&self) -> impl Iterator<Item = (Range<usize>, String)> {
        let tokens = &self.tokens;
        let is_latin = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::Digits);
        let is_edge = move |at: usize| {
            at == 0
                || !tokens
                    .get(at)
                    .is_some_and(|it| it.glued && is_latin(it) && is_latin(&tokens[at - 1]))
        };
        (0..tokens.len()).filter(move |at| is_edge(*at)).flat_map(move |at| {
            loose_keys(&tokens[at..tokens.len().min(at + LONGEST_VALUE)])
                .filter(move |(len, _)| is_edge(at + len))
                .map(move |(len, key)| (at..at + len, key))
        })
    }

    /// For each value that fits several fields, whether it matters which one is meant.
    pub fn agreement_checks(&self, hits: &[Hit]) -> Vec<AgreementCheck> {
        let project = self.project;
        let items = Lattice::new(self, hits).best();
        let anchors = self.anchors(&items);
        let near: IndexSet<_> =
            anchors.iter().flat_map(|id| project.routes_up(id).keys()).collect();
        let mut checks = Vec::new();
        for item in &items {
            let Lexeme::Value(hits) = &item.lexeme else { continue };
            let dataset = |hit: &Hit| &project[&hit.field].dataset;
            let hits: Vec<_> = hits.iter().filter(|it| near.contains(dataset(it))).collect();
            let mut places: HashMap<_, Vec<_>> = HashMap::new();
            for (at, hit) in hits.iter().enumerate() {
                places.entry(dataset(hit)).or_default().push(at);
            }
            // Only fields of which one's rows belong to the other's can be compared.
            let pairs = hits.iter().enumerate().flat_map(|(at, hit)| {
                let above = project.routes_up(dataset(hit)).keys().filter_map(|id| places.get(id));
                above.flatten().map(move |&other| (at.min(other), at.max(other)))
            });
            for (first, second) in
                pairs.filter(|(one, other)| one != other).collect::<BTreeSet<_>>()
            {
                let (first, second) = (hits[first], hits[second]);
                checks.extend(self.check(first, second).or_else(|| self.check(second, first)));
            }
        }
        checks.truncate(MOST_AGREEMENT_CHECKS);
        checks
    }

    fn check(&self, finer: &Hit, coarser: &Hit) -> Option<AgreementCheck> {
        let project = self.project;
        let [dataset, other] = [finer, coarser].map(|hit| &project[&hit.field].dataset);
        let route = project.routes_up(dataset).get(other).filter(|it| !it.tied)?;
        let [first, second] = [finer, coarser].map(|hit| Filter {
            condition: Condition::Field(hit.field.clone(), Test::OneOf(hit.values.clone())),
            negated: false,
        });
        // Every employee is in the table of managers, but few of them manage anyone.
        let two_roles = dataset != other && project[dataset].relation == project[other].relation;
        Some(AgreementCheck {
            agreement: Agreement {
                tokens: finer.tokens.clone(),
                fields: [finer.field.clone(), coarser.field.clone()],
                second_is_unused: two_roles,
            },
            query: Query::Disagreement {
                dataset: dataset.clone(),
                joins: route.hops.clone(),
                filters: (second, (!two_roles).then_some(first)),
            },
        })
    }
}

fn hit<'a>(
    field: &FieldId,
    index: &ValueIndex,
    tokens: &Range<usize>,
    mut values: Vec<Value>,
    other_names: impl Iterator<Item = &'a str>,
) -> Option<Hit> {
    values.extend(other_names.flat_map(|name| index.named(&loose_key(name), &tokenize(name))));
    values.sort();
    values.dedup();
    (!values.is_empty()).then(|| Hit {
        field: field.clone(),
        tokens: tokens.clone(),
        values,
        among: index.among(),
    })
}
