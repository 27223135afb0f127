//! Binds what a question splits its figures by.

use std::ops::Range;

use super::{Binder, Meaning};
use crate::project::{DatasetId, FieldRole, Project};
use crate::proposal::{Binding, Group, Measure};
use crate::resolver::Stop;
use crate::resolver::grammar::{GroupPhrase, Grouped, Mention};
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;
use crate::time::{Grain, Window};

pub(super) const GROUPABLE: Option<&[FieldRole]> = Some(&[FieldRole::Dimension, FieldRole::Id]);

/// The grain of a trend that names none: enough points to see a shape, few enough to read.
pub fn trend_grain(period: Option<&Window>) -> Grain {
    let days = period.and_then(|window| Some((window.end? - window.start?).get_days()));
    if days.is_some_and(|days| days <= 62) { Grain::Day } else { Grain::Month }
}

impl Binder<'_> {
    /// Enters the groups, and returns them in the sentence's order.
    pub(super) fn groups(&mut self) -> Result<Vec<Group>, Stop> {
        let mut groups = Vec::new();
        for phrase in &self.sentence.groups {
            let group = self.group(phrase)?;
            self.enter(&phrase.spans, Binding::Group(group.clone()));
            groups.push(group);
        }
        self.shown_beside_totals(&groups)?;
        self.only_linked_rows();
        self.rows_of_own_values();
        self.trend();
        Ok(groups)
    }

    /// Products with no tag are not the tag with the most products.
    fn only_linked_rows(&mut self) {
        let sentence = self.sentence;
        let picks = sentence.ranking.is_some()
            || !sentence.thresholds.is_empty()
            || sentence.relation.is_some()
            || !sentence.acts.is_empty();
        for entry in self.ledger.clone().into_iter().filter(|_| picks && sentence.share.is_none()) {
            if let Binding::Group(group) = &entry.binding
                && let Some(dataset) = group.dataset(self.project)
                && matches!(self.distance(dataset), Some((true, _)))
            {
                self.enter(&entry.spans, super::mentions::related(dataset.clone()));
            }
        }
    }

    /// A trend or a running total that names no grain gets one that suits its period.
    fn trend(&mut self) {
        let sentence = self.sentence;
        let is_grain = |it: &Binding| matches!(it, Binding::Group(Group::Time(_)));
        let inherits_grain = sentence.trend.is_none() && self.earlier().any(is_grain);
        let running = sentence
            .running
            .as_ref()
            .filter(|it| self.resolver.says(std::slice::from_ref(it), Word::Running));
        if let Some(span) = sentence
            .trend
            .as_ref()
            .or(running)
            .filter(|_| !inherits_grain && !self.bindings().any(is_grain))
        {
            let grain = trend_grain(self.period().as_ref());
            self.enter(std::slice::from_ref(span), Binding::Group(Group::Time(grain)));
        }
        if let Some(span) =
            sentence.running.as_ref().filter(|_| inherits_grain || self.bindings().any(is_grain))
        {
            self.enter(std::slice::from_ref(span), Binding::RunningTotal);
        }
    }

    pub(super) fn group(&self, phrase: &GroupPhrase) -> Result<Group, Stop> {
        match &phrase.by {
            Grouped::Time(grain) => Ok(Group::Time(*grain)),
            Grouped::Noun(noun) => {
                self.nearest_group(&phrase.spans, senses(noun, GROUPABLE, self.project))
            }
        }
    }

    pub(super) fn nearest_group(
        &self,
        spans: &[Range<usize>],
        groups: Vec<Group>,
    ) -> Result<Group, Stop> {
        let home = |group: &Group| group.dataset(self.project).unwrap_or(&self.bases[0]).clone();
        if groups.iter().all(|group| self.distance(&home(group)).is_none()) {
            let field = |group: &Group| match group {
                Group::Field(id) => Some(id.clone()),
                Group::Dataset(id) => self.project[id].label.clone(),
                Group::Time(_) => None,
            };
            let mut shared: Vec<_> =
                groups.iter().filter_map(field).filter(|id| self.is_shared(id)).collect();
            shared.sort_by_key(|id| self.project[id].same_as.clone().unwrap_or(id.clone()));
            shared.dedup_by(|one, other| self.project.are_same(one, other));
            if !shared.is_empty() {
                return self.one_group(spans, shared.into_iter().map(Group::Field).collect());
            }
        }
        self.one_group(spans, self.nearest(groups, home))
    }

    fn one_group(&self, spans: &[Range<usize>], groups: Vec<Group>) -> Result<Group, Stop> {
        let meanings = groups.into_iter().map(|group| Meaning {
            label: self.describer.binding(&Binding::Group(group.clone())).1,
            value: group,
        });
        self.one_of(spans, meanings.collect())
    }

    /// Beside an aggregate, a field that is asked for splits it, unless the groups settle its value.
    fn shown_beside_totals(&mut self, groups: &[Group]) -> Result<(), Stop> {
        let (project, sentence) = (self.project, self.sentence);
        let inherited = super::groups(self.earlier()).into_iter().filter(|_| groups.is_empty());
        let mut settled: Vec<_> = groups.iter().cloned().chain(inherited).collect();
        let is_free = settled.is_empty();
        let mut shown: Vec<_> = sentence.shown.iter().enumerate().collect();
        shown.sort_by_key(|(_, it)| !it.noun.fields.iter().any(|id| project.identifies(id)));
        let mut entries = Vec::new();
        for (position, Mention { noun, span, .. }) in shown {
            let spans = std::slice::from_ref(span);
            let mut senses = senses(noun, None, project);
            let is_settled =
                |sense: &Group| settled.iter().any(|group| settles(group, sense, project));
            let group = match senses.iter().any(is_settled) {
                true => {
                    senses.retain(is_settled);
                    let own: Vec<_> = settled.iter().filter_map(|it| it.dataset(project)).collect();
                    let is_own =
                        |it: &Group| it.dataset(project).is_some_and(|id| own.contains(&id));
                    if senses.iter().any(is_own) {
                        senses.retain(is_own);
                    }
                    self.one_group(spans, senses)?
                }
                false if is_free => self.nearest_group(spans, senses)?,
                false => return Err(self.misplaced(spans)),
            };
            let of_row = match &group {
                Group::Field(id) if project.identifies(id) => {
                    Some(Group::Dataset(project[id].dataset.clone()))
                }
                _ => None,
            };
            let is_label = matches!(&group, Group::Field(id) if project.is_label(id));
            let whole =
                of_row.filter(|row| is_label && (settled.contains(row) || !is_settled(&group)));
            let group = whole.unwrap_or(group);
            let counts_itself = |it: &Binding| matches!((it, &group), (Binding::Measure(Measure::Count(counted)), Group::Dataset(id)) if counted == id);
            if self.bindings().any(counts_itself)
                || matches!(&group, Group::Field(id) if project[id].role == FieldRole::Measure)
                    && !is_settled(&group)
            {
                return Err(self.misplaced(spans));
            }
            settled.push(group.clone());
            entries.push((position, spans, group));
        }
        entries.sort_by_key(|(position, ..)| *position);
        entries.into_iter().for_each(|(_, spans, group)| self.enter(spans, Binding::Group(group)));
        Ok(())
    }

    /// "The price and the sales of Green Tea" is one product's row.
    fn rows_of_own_values(&mut self) {
        for entry in self.ledger.clone() {
            if let Binding::Measure(Measure::Own(field)) = &entry.binding {
                let row = Binding::Group(Group::Dataset(self.project[field].dataset.clone()));
                if !self.bindings().chain(self.earlier()).any(|it| *it == row) {
                    self.enter(&entry.spans, row);
                }
            }
        }
    }
}

/// What a noun may group by, among fields in these roles or in any.
pub(super) fn senses(noun: &Noun, roles: Option<&[FieldRole]>, project: &Project) -> Vec<Group> {
    let mut fields = roles.map_or_else(Vec::new, |roles| noun.fields_in(roles, project));
    if fields.is_empty() && (roles.is_none() || noun.datasets.is_empty()) {
        fields = noun.fields.clone();
    }
    // A dataset's name wins over its own fields, and over ids that only point at it.
    let fields = fields.into_iter().filter(|id| !noun.datasets.contains(&project[id].dataset));
    // A table of tags has a row for each use of a tag, so its rows are not the tags.
    let whole = |id: &DatasetId| {
        project
            .sole_value(id)
            .map_or_else(|| Group::Dataset(id.clone()), |field| Group::Field(field.clone()))
    };
    noun.datasets.iter().map(whole).chain(fields.map(Group::Field)).collect()
}

/// Whether all rows of one group have the same `other`.
pub(super) fn settles(group: &Group, other: &Group, project: &Project) -> bool {
    let row = match group {
        Group::Dataset(id) => Some(id),
        Group::Field(id) if project.identifies(id) => Some(&project[id].dataset),
        _ => None,
    };
    group == other
        || row.zip(other.dataset(project)).is_some_and(|(row, to)| project.belongs_to(row, to))
}
