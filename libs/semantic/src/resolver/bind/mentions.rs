//! Datasets that a question names without counting them or grouping by them.

use std::ops::Range;

use super::{Binder, Meaning};
use crate::issue::{Gate, Issue};
use crate::project::{DatasetId, FieldId};
use crate::proposal::{Binding, Condition, Filter, Group, Measure};
use crate::resolver::grammar::{GroupPhrase, Mention};
use crate::resolver::{Feature, Stop};
use crate::say;

impl Binder<'_> {
    /// A dataset that is named must be part of the query, or else becomes a condition.
    pub(super) fn mentions(&mut self) -> Result<(), Stop> {
        for Mention { noun, span, doubtful } in &self.mentions.clone() {
            let spans = std::slice::from_ref(span);
            let nearest = self.nearest(noun.datasets.clone(), DatasetId::clone);
            let dataset = self.one_dataset(spans, nearest)?;
            if self.is_bypassed(&dataset)
                || self.leaves_its_role_open(&dataset)
                || self.lacks_the_field(&dataset, span)
            {
                return Err(self.misplaced(spans));
            }
            if self.is_picked_by_a_deed(&dataset, span) {
                return Err(self.unsupported(Feature::Nested, spans));
            }
            let implied = match self.is_joined(&dataset) {
                true => Binding::Subject(dataset.clone()),
                false => related(dataset.clone()),
            };
            // "The products' average price" is one number. "Product sales" may well be a table.
            let is_measured = self.bases.iter().all(|base| *base == dataset);
            let can_group =
                self.project.has_names(&dataset) && !is_measured || self.sentence.list.is_some();
            let binding = if *doubtful
                && can_group
                && !self.lists
                && self.sentence.ranking.is_none()
            {
                let (language, name) = (self.describer.language, self.describer.dataset(&dataset));
                let each = Meaning {
                    value: Binding::Group(Group::Dataset(dataset.clone())),
                    label: say!(language, "a row for each {name}", "每个{name}一行"),
                };
                let total =
                    Meaning { value: implied, label: say!(language, "one total", "只看合计") };
                let message = say!(
                    language,
                    "Do you want a row for each {name}, or one total?",
                    "要每个{name}一行，还是只看合计？"
                );
                self.ask(
                    Issue::new(Gate::OneMeaning, self.words(spans), message),
                    vec![each, total],
                )?
            } else {
                implied
            };
            self.enter(spans, binding);
        }
        Ok(())
    }

    /// In "goods bought by clients in a region", the region is the clients', and a shorter
    /// way from goods to regions would answer another question.
    fn is_bypassed(&self, dataset: &DatasetId) -> bool {
        let project = self.project;
        let is_far = |id: &DatasetId| matches!(self.distance(id), Some((true, _)));
        let passes = |to: &DatasetId| {
            self.bases
                .iter()
                .filter_map(|base| project.route(base, to))
                .any(|route| route.hops.iter().any(|hop| hop.to == *dataset))
        };
        is_far(dataset)
            && self
                .needed()
                .into_iter()
                .any(|to| is_far(to) && !passes(to) && project.belongs_to(dataset, to))
    }

    /// Where a table's second role lacks a field, the plain role's must not stand in for it: the
    /// managers' city is not that of their staff.
    pub(super) fn check_role(&self, field: &FieldId, spans: &[Range<usize>]) -> Result<(), Stop> {
        let (project, sentence) = (self.project, self.sentence);
        let home = &project[field].dataset;
        let nouns = (sentence.groups.iter().filter_map(GroupPhrase::noun))
            .chain(sentence.quantities.iter().map(|it| &it.noun))
            .chain(self.mentions.iter().map(|it| &it.noun));
        let named: Vec<_> = nouns.flat_map(|noun| noun.homes(project)).collect();
        let has_twin = named.iter().any(|id| project.table_of(id) == project.table_of(home));
        let is_on_the_way = !self.lists && self.bases.iter().all(|id| project.belongs_to(id, home));
        match has_twin && !named.contains(home) && !is_on_the_way && !project.identifies(field) {
            true => Err(self.misplaced(spans)),
            false => Ok(()),
        }
    }

    /// "The average age of doctors" is not that of their patients.
    fn lacks_the_field(&self, dataset: &DatasetId, span: &Range<usize>) -> bool {
        let project = self.project;
        self.ledger.iter().any(|entry| {
            let Binding::Measure(Measure::Aggregate(function, field)) = &entry.binding else {
                return false;
            };
            let is_of_it = entry.spans.iter().any(|it| {
                self.is_next_to(it.end, span.start, &["of", "of the", "of our", "of all"])
                    || self.is_next_to(span.end, it.start, &["的", "'s", "'"])
            });
            let home = &project[field].dataset;
            is_of_it
                && !function.counts()
                && project.has_names(dataset)
                && !project.belongs_to(home, dataset)
                && !project.belongs_to(dataset, home)
        })
    }

    /// "Sales from customers who ordered in 2021" are their sales of every year.
    fn is_picked_by_a_deed(&self, dataset: &DatasetId, span: &Range<usize>) -> bool {
        let project = self.project;
        let rest = self.resolver.words(&(span.end..self.resolver.question.len())).trim_start();
        let is_relative = ["who ", "that ", "which "].iter().any(|word| rest.starts_with(word));
        let is_dated_after =
            self.sentence.period.as_ref().is_some_and(|(_, period)| period.start > span.end);
        let by_own_date = self
            .bindings()
            .any(|it| matches!(it, Binding::TimeField(id) if project[id].dataset == *dataset));
        let has_deed = self.sentence.trade.is_some()
            || !self.sentence.acts.is_empty()
            || self.sentence.time_field.is_some();
        let is_coarser =
            matches!(self.distance(dataset), Some((false, 1..))) && project.has_names(dataset);
        is_relative && is_dated_after && has_deed && is_coarser && !by_own_date
    }

    /// "The substitutes of tea" has goods at both ends, and nothing says which one is named.
    pub(super) fn leaves_its_role_open(&self, dataset: &DatasetId) -> bool {
        let project = self.project;
        let is_an_end = |id: &&DatasetId| {
            project.joins.iter().any(|join| {
                join.from == *dataset && project.table_of(&join.to) == project.table_of(id)
            })
        };
        project.links_like_to_like(dataset)
            && (self.lists || !self.bases.contains(dataset))
            && self.needed().iter().any(is_an_end)
    }

    pub(super) fn one_dataset(
        &self,
        spans: &[Range<usize>],
        datasets: Vec<DatasetId>,
    ) -> Result<DatasetId, Stop> {
        let meanings = datasets
            .into_iter()
            .map(|id| Meaning { label: self.describer.dataset(&id), value: id });
        self.one_of(spans, meanings.collect())
    }

    /// The datasets that the groups and the conditions are about.
    fn needed(&self) -> Vec<&DatasetId> {
        let project = self.project;
        (self.bindings())
            .flat_map(|binding| match binding {
                Binding::Filter(filter) => filter.condition.datasets(project),
                Binding::Group(group) if !self.lists => {
                    group.dataset(project).into_iter().collect()
                }
                Binding::Without(child) => vec![child],
                Binding::TimeField(field) => vec![&project[field].dataset],
                _ => Vec::new(),
            })
            .collect()
    }

    pub(super) fn is_joined(&self, dataset: &DatasetId) -> bool {
        let (project, needed) = (self.project, self.needed());
        self.bases.iter().any(|base| {
            let mut hops = needed
                .iter()
                .filter_map(|to| project.route(base, to))
                .flat_map(|route| &route.hops);
            base == dataset || hops.any(|hop| hop.to == *dataset)
        })
    }
}

pub(super) fn related(dataset: DatasetId) -> Binding {
    Binding::Filter(Filter { condition: Condition::Related(dataset), negated: false })
}
