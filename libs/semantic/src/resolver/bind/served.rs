//! A name that a dataset's metric and a served one share.

use super::Binder;
use crate::project::{DatasetId, FieldId, MetricId};
use crate::resolver::grammar::GroupPhrase;

impl Binder<'_> {
    /// Keeps those that the rest of the question fits, and of them the datasets' own.
    pub(super) fn prefer_datasets(&self, metrics: &mut Vec<MetricId>) {
        let project = self.project;
        if metrics.len() < 2 || !metrics.iter().any(|id| project.holds_served(id)) {
            return;
        }
        let fits = |id: &MetricId| project.datasets_of(id).iter().all(|base| self.fits(id, base));
        let is_own = |id: &MetricId| !project.holds_served(id);
        for is_kept in [&fits as &dyn Fn(&MetricId) -> bool, &is_own] {
            if metrics.iter().any(is_kept) {
                metrics.retain(is_kept);
            }
        }
    }

    fn fits(&self, metric: &MetricId, base: &DatasetId) -> bool {
        let (project, sentence) = (self.project, self.sentence);
        let reaches = |to: &DatasetId| project.route(base, to).is_some();
        let has = |field: &FieldId| reaches(&project[field].dataset);
        let mut nouns = (sentence.groups.iter().filter_map(GroupPhrase::noun))
            .chain(sentence.quantities.iter().map(|it| &it.noun));
        let mut values =
            sentence.conditions.iter().map(|it| it.choices()).filter(|it| !it.is_empty());
        let is_dated = sentence.period.as_ref().is_some_and(|(window, _)| window.is_some())
            || sentence.groups.iter().any(|group| group.noun().is_none());
        let has_time = project[metric].time.is_some() || !project.default_times(base).is_empty();
        let is_served = project.is_served(base);
        nouns.all(|noun| match &noun.metrics[..] {
            [] => noun.datasets.iter().any(reaches) || noun.fields.iter().any(has),
            // Beside a metric that only the server has, its groups are the server's.
            others => {
                sentence.groups.is_empty()
                    || others.iter().any(|id| project.holds_served(id) == is_served)
            }
        }) && values.all(|choices| choices.iter().any(|it| has(&it.field)))
            && (has_time || !is_dated)
    }
}
