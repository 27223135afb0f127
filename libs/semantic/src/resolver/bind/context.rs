//! Which dataset's field a name means, judged by what else the question is about.

use super::Binder;
use crate::project::{DatasetId, FieldId};
use crate::proposal::{Binding, Group};
use crate::resolver::grammar::GroupPhrase;

impl Binder<'_> {
    /// Prefers the fields of the datasets that the question names, then of those that it touches.
    pub(super) fn in_context(&self, mut fields: Vec<FieldId>) -> Vec<FieldId> {
        let (project, sentence) = (self.project, self.sentence);
        let nouns = sentence
            .groups
            .iter()
            .filter_map(GroupPhrase::noun)
            .chain(sentence.quantities.iter().map(|it| &it.noun));
        let unique = nouns.filter(|it| it.fields.len() == 1).flat_map(|it| &it.fields);
        let values = sentence
            .conditions
            .iter()
            .filter(|it| it.choices().len() == 1)
            .flat_map(|it| it.choices());
        let touched = unique.chain(values.map(|it| &it.field)).map(|id| &project[id].dataset);
        let mentioned = self.mentions.iter().flat_map(|it| &it.noun.datasets);
        for datasets in
            [mentioned.collect::<Vec<_>>(), self.named_datasets().collect(), touched.collect()]
        {
            let is_theirs = |id: &FieldId| datasets.contains(&&project[id].dataset);
            if fields.iter().any(is_theirs) {
                fields.retain(is_theirs);
            }
        }
        fields
    }

    pub(super) fn grouped_datasets(&self) -> impl Iterator<Item = &DatasetId> {
        self.sentence.groups.iter().filter_map(GroupPhrase::noun).flat_map(|noun| &noun.datasets)
    }

    pub(super) fn named_datasets(&self) -> impl Iterator<Item = &DatasetId> {
        let acts = self.sentence.acts.iter().flat_map(|act| &act.datasets);
        (self.mentions.iter().flat_map(|mention| &mention.noun.datasets))
            .chain(acts)
            .chain(self.grouped_datasets())
    }

    /// The datasets that have a row of the answer for each of theirs.
    pub(super) fn row_datasets(&self) -> Vec<&DatasetId> {
        let (project, sentence) = (self.project, self.sentence);
        let nouns = sentence
            .groups
            .iter()
            .filter_map(GroupPhrase::noun)
            .chain(sentence.shown.iter().map(|it| &it.noun));
        let fields = nouns.filter(|it| it.datasets.is_empty()).flat_map(|it| &it.fields);
        let is_whole = sentence.groups.is_empty() && sentence.combined.is_none();
        let values = sentence
            .conditions
            .iter()
            .filter(|it| is_whole && !it.negated)
            .flat_map(|it| it.choices());
        let named = fields.chain(values.map(|it| &it.field)).filter(|id| project.identifies(id));
        let inherited = self.earlier().filter(|_| sentence.groups.is_empty()).filter_map(
            |binding| match binding {
                Binding::Rows(id) | Binding::Group(Group::Dataset(id)) => Some(id),
                _ => None,
            },
        );
        self.grouped_datasets()
            .chain(named.map(|id| &project[id].dataset))
            .chain(inherited)
            .collect()
    }

    /// Those of the fields that have one value in each row of the answer, the nearest first.
    pub(super) fn own_fields(&self, fields: &[FieldId], says_total: bool) -> Vec<FieldId> {
        let project = self.project;
        let rows = if says_total { self.grouped_datasets().collect() } else { self.row_datasets() };
        let hops = |id: &FieldId| {
            let routes = rows.iter().filter_map(|row| project.route(row, &project[id].dataset));
            routes
                .filter(|it| !it.to_many())
                .map(|it| it.hops.len())
                .min()
                .filter(|hops| *hops == 0 || !says_total)
        };
        // "The total budget of stores by region" is not the region's own.
        let of_mentioned = |id: &FieldId| {
            self.mentions.iter().any(|it| it.noun.datasets.contains(&project[id].dataset))
        };
        let least = fields
            .iter()
            .filter_map(hops)
            .min()
            .filter(|_| !fields.iter().any(|id| of_mentioned(id) && hops(id).is_none()));
        fields.iter().filter(|id| least.is_some() && hops(id) == least).cloned().collect()
    }
}
