//! Binds a sentence's words to one meaning each, asking where the project leaves a choice.

mod absence;
mod averages;
mod comparison;
mod context;
mod filters;
mod follow_up;
mod groups;
mod lists;
mod measures;
mod mentions;
mod ranking;
mod served;
mod shares;
mod shown_rows;
mod time;
mod totals;
mod units;
mod uploads;
mod values;
mod verbs;
mod view;
mod why;

use std::ops::Range;

pub use comparison::like_with_like;
pub use groups::trend_grain;

use super::grammar::{Mention, Sentence, Spans};
use super::{Clarification, Decision, Discovered, Feature, Resolver, Stop, unsupported};
use crate::contract::Contract;
use crate::describe::Describer;
use crate::issue::{Gate, Issue};
use crate::project::{DatasetId, FieldId, Project};
use crate::proposal::{Binding, Entry, Group, Measure, Origin, Proposal};
use crate::say;

const MOST_OPTIONS: usize = 8;

struct Binder<'a> {
    resolver: &'a Resolver<'a>,
    project: &'a Project,
    describer: Describer<'a>,
    sentence: &'a Sentence,
    found: &'a Discovered,
    /// The datasets that the measures are computed from. Distances are taken from these.
    bases: Vec<DatasetId>,
    /// The sentence's, and those that binding finds.
    mentions: Vec<Mention>,
    /// Nothing is aggregated: the answer lists rows or values.
    lists: bool,
    ledger: Vec<Entry>,
}

/// One meaning that words may have, with the label that a person would pick it by.
struct Meaning<T> {
    value: T,
    label: String,
}

pub(super) fn bind(
    resolver: &Resolver,
    mut sentence: Sentence,
    found: &Discovered,
) -> Result<Proposal, Stop> {
    if let Some((Some(window), span)) = &mut sentence.period
        && sentence.only.is_some()
        && sentence.comparison.is_none()
    {
        *window = resolver.within_the_last_period(span, *window);
    }
    let mut binder = Binder {
        resolver,
        project: resolver.project,
        describer: resolver.describer(),
        sentence: &sentence,
        found,
        bases: Vec::new(),
        mentions: sentence.mentions.clone(),
        lists: false,
        ledger: Vec::new(),
    };
    binder.check_uploads()?;
    let ranked_by = binder.measures()?;
    let groups = if binder.lists { binder.list()? } else { binder.groups()? };
    binder.filters()?;
    binder.compared_values()?;
    binder.verbs()?;
    binder.time()?;
    binder.mentions()?;
    binder.check_listed()?;
    binder.check_absence()?;
    binder.check_verbs()?;
    binder.check_now()?;
    binder.comparison()?;
    binder.share()?;
    binder.ranking(ranked_by, &groups)?;
    binder.order()?;
    binder.across()?;
    binder.echoes();
    binder.view()?;
    binder.inherit()?;
    binder.why()?;
    binder.trend_test();
    let mut ledger = binder.ledger;
    ledger.sort_by_key(|entry| {
        (entry.origin != Origin::Earlier, entry.spans.first().map(|span| span.start))
    });
    Ok(Proposal { ledger })
}

impl Binder<'_> {
    fn enter(&mut self, spans: &[Range<usize>], binding: Binding) {
        let spans = self.tidy(spans);
        let origin = if spans.is_empty() { Origin::Choice } else { Origin::Question };
        self.ledger.push(Entry { words: self.words(&spans), spans, origin, binding });
    }

    /// Enters the words that repeat others, or that ask for what is so anyway.
    fn echoes(&mut self) {
        let sentence = self.sentence;
        let spans: Spans = (sentence.echoes.iter())
            .chain(&sentence.distinct)
            .chain(&sentence.details)
            .chain(
                sentence
                    .running
                    .iter()
                    .filter(|_| !self.bindings().any(|it| *it == Binding::RunningTotal)),
            )
            .cloned()
            .collect();
        if !spans.is_empty() {
            self.enter(&spans, Binding::Subject(self.bases[0].clone()));
        }
    }

    /// Orders the spans and joins those that only white space separates.
    fn tidy(&self, spans: &[Range<usize>]) -> Spans {
        let mut sorted = spans.to_vec();
        sorted.sort_by_key(|span| span.start);
        let mut tidy: Spans = Vec::new();
        for span in sorted {
            match tidy.last_mut() {
                Some(last) if self.resolver.words(&(last.end..span.start)).trim().is_empty() => {
                    last.end = last.end.max(span.end);
                }
                _ => tidy.push(span),
            }
        }
        tidy
    }

    fn words(&self, spans: &[Range<usize>]) -> String {
        self.tidy(spans)
            .iter()
            .map(|span| self.resolver.words(span))
            .collect::<Vec<_>>()
            .join(" … ")
    }

    fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.ledger.iter().map(|entry| &entry.binding)
    }

    fn earlier(&self) -> impl Iterator<Item = &Binding> {
        let entries = self.resolver.earlier.iter().flat_map(|it| &it.ledger);
        entries.filter(|entry| entry.origin != Origin::Result).map(|entry| &entry.binding)
    }

    /// With those that only a threshold or a ranking names.
    fn earlier_measures(&self) -> Vec<Measure> {
        self.resolver.earlier.map(Contract::compile).unwrap_or_default().measures
    }

    fn unsupported(&self, feature: Feature, spans: &[Range<usize>]) -> Stop {
        unsupported(feature, &self.words(spans), self.describer.language).into()
    }

    fn misplaced(&self, spans: &[Range<usize>]) -> Stop {
        let spans = self.tidy(spans);
        let ends = spans.first().zip(spans.last());
        self.resolver.misplaced(
            ends.map_or(0..self.resolver.question.len(), |(first, last)| first.start..last.end),
        )
    }

    /// The only meaning, else the one that the user picked, else a question back.
    fn one_of<T>(&self, spans: &[Range<usize>], mut meanings: Vec<Meaning<T>>) -> Result<T, Stop> {
        match meanings.len() {
            0 => Err(self.misplaced(spans)),
            1 => Ok(meanings.remove(0).value),
            _ => {
                let words = self.words(spans);
                let language = self.describer.language;
                let message =
                    say!(language, "What do you mean by “{words}”?", "“{words}”指的是哪一个？");
                self.ask(Issue::new(Gate::OneMeaning, words, message), meanings)
            }
        }
    }

    fn ask<T>(&self, issue: Issue, mut meanings: Vec<Meaning<T>>) -> Result<T, Stop> {
        meanings.truncate(MOST_OPTIONS);
        let decision = |meaning: &Meaning<T>| Decision::Pick {
            topic: issue.words.clone(),
            key: meaning.label.clone(),
        };
        if let Some(picked) =
            meanings.iter().position(|it| self.resolver.decisions.contains(&decision(it)))
        {
            return Ok(meanings.remove(picked).value);
        }
        let options: Vec<_> = meanings.iter().map(|it| (it.label.clone(), decision(it))).collect();
        Err(Stop::Ask(Clarification::new(issue, options)))
    }

    /// How far a dataset is from the measures: whether rows multiply on the way, then the joins.
    fn distance(&self, dataset: &DatasetId) -> Option<(bool, usize)> {
        self.bases.iter().try_fold((false, 0), |(to_many, hops), base| {
            let route = self.project.route(base, dataset)?;
            Some((to_many || route.to_many(), hops + route.hops.len()))
        })
    }

    /// Whether each measure has the field, or one that is the same dimension.
    fn is_shared(&self, field: &FieldId) -> bool {
        self.bases.iter().all(|base| self.project.stand_in(base, field).is_some())
    }

    /// Keeps the candidates nearest to the measures. If none is joined, planning will say so.
    fn nearest<T>(&self, mut candidates: Vec<T>, dataset: impl Fn(&T) -> DatasetId) -> Vec<T> {
        let distance = |candidate: &T| self.distance(&dataset(candidate));
        match candidates.iter().filter_map(distance).min() {
            Some(least) => candidates.retain(|candidate| distance(candidate) == Some(least)),
            None => candidates.truncate(1),
        }
        candidates
    }
}

fn measures<'a>(bindings: impl Iterator<Item = &'a Binding>) -> Vec<Measure> {
    let measure =
        |it: &Binding| if let Binding::Measure(it) = it { Some(it.clone()) } else { None };
    bindings.filter_map(measure).collect()
}

fn groups<'a>(bindings: impl Iterator<Item = &'a Binding>) -> Vec<Group> {
    let mut groups = Vec::new();
    for binding in bindings {
        match binding {
            Binding::Group(group) if !groups.contains(group) => groups.push(group.clone()),
            _ => {}
        }
    }
    groups
}
