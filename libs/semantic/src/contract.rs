//! The frozen meaning of a question. It holds nothing that its ledger does not.

use serde::{Deserialize, Serialize};

use crate::comparison::{moved_back, same_days};
use crate::describe::Describer;
use crate::project::{DatasetId, FieldId, Function, Project};
use crate::proposal::{
    Baseline, Binding, Filter, Group, Measure, Order, Proposal, Ranking, Share, Threshold,
};
use crate::table::digest;
use crate::time::{Grain, Window};
use crate::view::View;
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contract {
    pub measures: Vec<Measure>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Filter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<Window>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_field: Option<FieldId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<Threshold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranking: Option<Ranking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_of: Option<DatasetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without: Option<DatasetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<Share>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub running_total: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub across: Option<Function>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
}

impl Contract {
    pub fn compile(proposal: &Proposal) -> Self {
        let mut contract = Self::default();
        for entry in &proposal.ledger {
            match &entry.binding {
                Binding::Measure(measure) => add(&mut contract.measures, measure),
                Binding::Group(group) => add(&mut contract.groups, group),
                Binding::Filter(filter) => add(&mut contract.filters, filter),
                Binding::Period(window) => contract.period = Some(*window),
                Binding::TimeField(field) => contract.time_field = Some(field.clone()),
                Binding::Threshold(threshold) => {
                    add(&mut contract.measures, &threshold.measure);
                    add(&mut contract.thresholds, threshold);
                }
                Binding::Ranking(ranking) => {
                    add(&mut contract.measures, &ranking.measure);
                    contract.ranking = Some(ranking.clone());
                }
                Binding::Order(order) => contract.order = Some(order.clone()),
                Binding::Rows(dataset) => contract.rows_of = Some(dataset.clone()),
                Binding::Without(dataset) => contract.without = Some(dataset.clone()),
                Binding::Baseline(baseline) => contract.baseline = Some(*baseline),
                Binding::Share(share) => contract.share = Some(share.clone()),
                Binding::RunningTotal => contract.running_total = true,
                Binding::Across(function) => contract.across = Some(*function),
                Binding::Why(why) => contract.why = Some(why.clone()),
                Binding::View(view) => contract.view = Some(view.clone()),
                Binding::AllTime | Binding::Subject(_) => {}
            }
        }
        if let Some(why) = &mut contract.why {
            why.among = std::mem::take(&mut contract.groups);
        }
        // Word order must not change the meaning's fingerprint or the table's layout.
        contract.filters.sort_by_cached_key(digest);
        contract.thresholds.sort_by_cached_key(digest);
        let within = contract.ranking.as_ref().map_or(&[][..], |ranking| &ranking.within);
        (contract.groups)
            .sort_by_key(|group| (!within.contains(group), !matches!(group, Group::Time(_))));
        if let Some(share) = &mut contract.share {
            share.within.sort_by_key(|group| contract.groups.iter().position(|it| it == group));
        }
        contract
    }

    /// The same for every wording, in either language, that means the same.
    pub fn fingerprint(&self) -> String {
        match &self.view {
            Some(view) if view.keeps_the_table() => digest(&Self { view: None, ..self.clone() }),
            _ => digest(self),
        }
    }

    pub fn grains(&self) -> impl Iterator<Item = Grain> {
        self.groups.iter().filter_map(|group| match group {
            Group::Time(grain) => Some(*grain),
            _ => None,
        })
    }

    /// What is computed for each measure, besides its own value.
    pub fn extras(&self) -> Vec<Extra> {
        let compared =
            self.baseline.iter().flat_map(|_| [Extra::Earlier, Extra::Change, Extra::Growth]);
        let share = self.share.as_ref().map(|_| Extra::Share);
        compared.chain(share).chain(self.running_total.then_some(Extra::RunningTotal)).collect()
    }

    /// The period that the question's own is compared with. `None` where both are all the data.
    pub fn earlier_period(&self) -> Option<Window> {
        match self.baseline? {
            Baseline::Period(earlier) => {
                Some(self.period.map_or(earlier, |own| same_days(&own, earlier)))
            }
            Baseline::Back(grain, units) => Some(moved_back(&self.period?, grain, units)),
        }
    }

    /// Whether a ranking or a threshold keeps only some of the groups.
    pub fn leaves_groups_out(&self) -> bool {
        self.ranking.as_ref().is_some_and(|it| it.limit.is_some()) || !self.thresholds.is_empty()
    }

    pub fn holds_balance(&self, project: &Project) -> bool {
        self.measures
            .iter()
            .any(|it| matches!(it, Measure::Metric(id) if project.holds_balance(id)))
    }

    /// Whether a row can be in several groups, through a child or a bridge.
    pub fn groups_overlap(&self, project: &Project) -> bool {
        let grouped: Vec<_> =
            self.groups.iter().filter_map(|group| group.dataset(project)).collect();
        let mut bases = self.measures.iter().flat_map(|measure| measure.datasets(project));
        self.rows_of.is_none()
            && bases.any(|base| grouped.iter().any(|to| !project.belongs_to(&base, to)))
    }

    /// Whether the measure's cells add up to something, which nobody need have asked for.
    pub fn has_a_total(&self, measure: &Measure, describer: Describer) -> bool {
        let alone = Self { measures: vec![measure.clone()], ..self.clone() };
        let (project, format) = (describer.project, describer.format(measure));
        measure.adds_up(project)
            && measure.has_parts(project)
            && !format.is_percent()
            && !(alone.holds_balance(project) && self.grains().next().is_some())
            && !alone.groups_overlap(project)
    }

    pub fn needs_time(&self) -> bool {
        self.period.is_some() || self.grains().next().is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extra {
    Earlier,
    Change,
    Growth,
    Share,
    RunningTotal,
}

fn add<T: Clone + PartialEq>(items: &mut Vec<T>, item: &T) {
    if !items.contains(item) {
        items.push(item.clone());
    }
}
