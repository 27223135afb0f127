//! Binds "no orders" and "never bought tea" to the children that must not be there.

use std::ops::Range;

use super::Binder;
use crate::language::Language;
use crate::project::{DatasetId, Hop, Term};
use crate::proposal::{Binding, Condition, Filter};
use crate::resolver::grammar::{ConditionKind, ConditionPhrase};
use crate::resolver::{Feature, Stop};

impl Binder<'_> {
    /// The first join to many rows on the way from the measures to a dataset.
    fn branch(&self, dataset: &DatasetId) -> Option<&Hop> {
        self.project.branch(&self.bases[0], dataset)
    }

    pub(super) fn missing_child(
        &self,
        phrase: &ConditionPhrase,
    ) -> Result<Option<DatasetId>, Stop> {
        let project = self.project;
        let children = match &phrase.kind {
            ConditionKind::Done => self.done_to(),
            ConditionKind::Present(noun) if phrase.denied => noun.homes(project),
            _ => return Ok(None),
        };
        let mut children = self.nearest(children, DatasetId::clone);
        children.dedup();
        children.retain(|child| self.branch(child).is_some());
        self.one_dataset(&phrase.spans, children).map(Some)
    }

    pub(super) fn enter_absence(
        &mut self,
        spans: &[Range<usize>],
        child: DatasetId,
    ) -> Result<(), Stop> {
        if self.bindings().any(|it| matches!(it, Binding::Without(_))) {
            return Err(self.misplaced(spans));
        }
        self.enter(spans, Binding::Without(child));
        Ok(())
    }

    /// "No paid sales" is about the rows that the metric counts, and not about all.
    pub(super) fn rows_of_the_metric(&mut self, phrase: &ConditionPhrase) -> Result<(), Stop> {
        let ConditionKind::Present(noun) = &phrase.kind else { return Ok(()) };
        let mut metrics = if noun.datasets.is_empty() { noun.metrics.clone() } else { Vec::new() };
        while let Some(id) = metrics.pop() {
            let (metric, terms) = (&self.project[&id], self.project[&id].formula.terms());
            if !metrics.is_empty()
                || terms.len() > 1
                || metric.time.is_some() && self.period().is_some()
            {
                return Err(self.unsupported(Feature::Nested, &phrase.spans));
            }
            metrics.extend(terms.iter().filter_map(|it| {
                if let Term::Metric(inner) = it { Some(inner.clone()) } else { None }
            }));
            if metric.condition.is_some() {
                let filter = Filter { condition: Condition::Counted(id), negated: false };
                self.enter(&phrase.spans, Binding::Filter(filter));
            }
        }
        Ok(())
    }

    /// Where one row has many, "did not buy tea" says that none of them is tea.
    pub(super) fn deny(
        &mut self,
        phrase: &ConditionPhrase,
        filter: &mut Filter,
    ) -> Result<(), Stop> {
        let datasets = filter.condition.datasets(self.project);
        let Some(child) = datasets.into_iter().find(|id| self.branch(id).is_some()).cloned() else {
            return Ok(());
        };
        // In "with orders that are not paid", there are orders.
        let is_there = self.mentions.iter().any(|it| {
            it.span.start < phrase.spans.iter().map(|it| it.start).min().unwrap_or(0)
                && it.noun.datasets.iter().any(|id| self.branch(id) == self.branch(&child))
        });
        if phrase.denied && !is_there {
            filter.negated = false;
            self.enter_absence(&phrase.spans, child)?;
        }
        Ok(())
    }

    /// "Sales to customers who bought tea" is about all their sales, and not those of tea.
    pub(super) fn check_relative_clause(
        &self,
        phrase: &ConditionPhrase,
        filter: &Filter,
    ) -> Result<(), Stop> {
        let project = self.project;
        let datasets = filter.condition.datasets(project);
        let picks_them = phrase.about.iter().any(|owner| {
            let is_finer = |base: &DatasetId| base != owner && project.belongs_to(base, owner);
            let branch = |to: &DatasetId| project.branch(owner, to);
            self.bases.iter().filter(|base| is_finer(base)).any(|base| {
                datasets.iter().any(|to| branch(to).is_some() && branch(to) == branch(base))
            })
        });
        if picks_them { Err(self.unsupported(Feature::Nested, &phrase.spans)) } else { Ok(()) }
    }

    /// "Female doctors" are not doctors with a female patient, and a doctor's "rating below 4" is
    /// not that of one visit.
    pub(super) fn check_borrowed_field(
        &self,
        phrase: &ConditionPhrase,
        filter: &Filter,
    ) -> Result<(), Stop> {
        let (project, base) = (self.project, &self.bases[0]);
        let Condition::Field(field, _) = &filter.condition else { return Ok(()) };
        let home = &project[field].dataset;
        self.check_role(field, &phrase.spans)?;
        let is_named = self
            .mentions
            .iter()
            .any(|it| it.noun.datasets.iter().any(|id| self.branch(id) == self.branch(home)));
        if self.branch(home).is_none() || !project.has_names(base) || is_named || phrase.absent {
            return Ok(());
        }
        let is_anothers = project.has_names(home)
            && !project.identifies(field)
            && !project.belongs_to(home, base);
        let is_adjective =
            phrase.before_noun && self.sentence.verbs.is_empty() && self.sentence.acts.is_empty();
        match matches!(phrase.kind, ConditionKind::Limit(..)) && !project.holds_years(field)
            || is_adjective && is_anothers
        {
            true => Err(self.misplaced(&phrase.spans)),
            false => Ok(()),
        }
    }

    /// Whatever goes through the missing children describes them, so it must be said of them.
    pub(super) fn check_absence(&self) -> Result<(), Stop> {
        let project = self.project;
        let Some((absence, child)) = self.ledger.iter().find_map(|entry| match &entry.binding {
            Binding::Without(child) => Some((entry, child)),
            _ => None,
        }) else {
            return Ok(());
        };
        let is_inside =
            |id: &DatasetId| self.branch(id).is_some() && self.branch(id) == self.branch(child);
        let is_said_of_them = |spans: &[Range<usize>]| {
            let overlaps = |phrase: &&ConditionPhrase| {
                phrase.spans.iter().any(|it| spans.iter().any(|span| span.contains(&it.start)))
            };
            self.sentence.conditions.iter().find(overlaps).is_some_and(|it| it.absent || it.denied)
        };
        let start = absence.spans.first().map_or(0, |span| span.start);
        let subject = self
            .sentence
            .groups
            .iter()
            .flat_map(|it| &it.spans)
            .chain(self.sentence.quantities.iter().flat_map(|it| &it.spans))
            .map(|it| it.start)
            .min();
        let is_english = self.describer.language == Language::English;
        let stray = self.ledger.iter().find(|entry| match &entry.binding {
            Binding::Filter(filter) => {
                filter.condition.datasets(project).into_iter().any(is_inside)
                    && !is_said_of_them(&entry.spans)
            }
            Binding::Group(group) => group.dataset(project).is_some_and(is_inside),
            Binding::Measure(measure) => measure
                .datasets(project)
                .iter()
                .any(|id| !project.route(id, child).is_some_and(|it| it.to_many())),
            // "Customers from 2023 with no orders" dates the customers.
            Binding::Period(_) => {
                let dates_them =
                    subject.is_some_and(|subject| (subject..start).contains(&entry.spans[0].start));
                let qualifies = subject
                    .is_some_and(|it| self.is_next_to(entry.spans[0].end, it, &["", "的", "'s"]));
                let has_own_date = project[&self.bases[0]].time.is_some();
                (is_english && dates_them || qualifies && has_own_date)
                    && self.sentence.time_field.is_none()
            }
            _ => false,
        });
        stray.map_or(Ok(()), |entry| Err(self.unsupported(Feature::Nested, &entry.spans)))
    }
}
