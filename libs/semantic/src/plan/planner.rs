//! Finds or makes the query that each aggregate belongs to.

use super::reach::add_hops;
use super::{Lessons, Slot, keys_of, shared};
use crate::contract::Contract;
use crate::describe::Describer;
use crate::issue::Issue;
use crate::project::{DatasetId, FieldId, Formula, MetricId, Term};
use crate::proposal::Measure;
use crate::query::{Aggregated, Aggregation, Purpose, Time};

pub(super) struct Planner<'a> {
    pub contract: &'a Contract,
    pub lessons: &'a Lessons,
    pub describer: Describer<'a>,
    pub may_offer: &'a dyn Fn(&FieldId) -> bool,
    pub aggregations: Vec<Aggregation>,
}

/// What a measure passes down to the aggregates inside it.
#[derive(Clone)]
struct Inherited<'a> {
    measure: &'a Measure,
    purpose: Purpose,
    conditions_of: Vec<MetricId>,
    time: Option<FieldId>,
    balance: bool,
}

impl Planner<'_> {
    pub fn measures(&mut self, purpose: Purpose) -> Result<Vec<Formula<Slot>>, Issue> {
        let (contract, project) = (self.contract, self.describer.project);
        if contract.measures.is_empty() {
            // A list, or a field's values, needs its rows and nothing computed.
            let shown: Vec<_> =
                contract.groups.iter().filter_map(|it| it.dataset(project)).collect();
            let dataset =
                contract.rows_of.as_ref().or(project.finest_of(&shown)).or(shown.first().copied());
            if let Some(dataset) = dataset {
                self.query(dataset, &self.inherited(&Measure::Count(dataset.clone()), purpose))?;
            }
        }
        contract.measures.iter().map(|measure| self.measure(measure, purpose)).collect()
    }

    fn inherited<'a>(&self, measure: &'a Measure, purpose: Purpose) -> Inherited<'a> {
        let time = self.contract.time_field.clone();
        Inherited { measure, purpose, conditions_of: Vec::new(), time, balance: false }
    }

    fn measure(&mut self, measure: &Measure, purpose: Purpose) -> Result<Formula<Slot>, Issue> {
        let project = self.describer.project;
        let inherited = self.inherited(measure, purpose);
        let (dataset, aggregated) = match measure {
            Measure::Metric(metric) => return self.metric(metric, inherited),
            Measure::Count(dataset) => (dataset, Aggregated::Rows),
            Measure::Aggregate(function, field) => {
                (&project[field].dataset, Aggregated::Field(*function, field.clone()))
            }
            Measure::Own(field) => (
                self.contract.rows_of.as_ref().unwrap_or(&project[field].dataset),
                Aggregated::Own(field.clone()),
            ),
        };
        self.slot(dataset, aggregated, &inherited)
    }

    fn metric(&mut self, id: &MetricId, mut inherited: Inherited) -> Result<Formula<Slot>, Issue> {
        let metric = &self.describer.project[id];
        inherited.conditions_of.extend(metric.condition.as_ref().map(|_| id.clone()));
        inherited.time = inherited.time.or_else(|| metric.time.clone());
        inherited.balance |= metric.balance;
        metric.formula.expand(&mut |term| match term {
            Term::Metric(inner) => self.metric(inner, inherited.clone()),
            Term::Aggregate(index) => {
                let dataset = &metric.aggregates[*index].dataset;
                self.slot(dataset, Aggregated::OfMetric(id.clone(), *index), &inherited)
            }
        })
    }

    fn slot(
        &mut self,
        dataset: &DatasetId,
        aggregated: Aggregated,
        inherited: &Inherited,
    ) -> Result<Formula<Slot>, Issue> {
        let project = self.describer.project;
        let query = self.query(dataset, inherited)?;
        let needed = aggregated.fields(project).iter().map(|field| &project[field].dataset);
        let hops = self.joins(dataset, needed, inherited.measure)?;
        let Aggregation { joins, aggregates, .. } = &mut self.aggregations[query];
        add_hops(joins, &hops);
        let known = aggregates.iter().position(|other| *other == aggregated);
        let aggregate = known.unwrap_or(aggregates.len());
        aggregates.extend(known.is_none().then_some(aggregated));
        Ok(Formula::Term(Slot { query, aggregate }))
    }

    /// The position of the query over these rows. Aggregates over the same rows share one.
    fn query(&mut self, dataset: &DatasetId, inherited: &Inherited) -> Result<usize, Issue> {
        let new = self.aggregation(dataset, inherited)?;
        let shared = self.aggregations.iter().position(|old| {
            (&old.dataset, &old.conditions_of, &old.time, old.closing, old.purpose)
                == (dataset, &new.conditions_of, &new.time, new.closing, new.purpose)
        });
        Ok(shared.unwrap_or_else(|| {
            self.aggregations.push(new);
            self.aggregations.len() - 1
        }))
    }

    fn aggregation(
        &self,
        dataset: &DatasetId,
        inherited: &Inherited,
    ) -> Result<Aggregation, Issue> {
        let (contract, project) = (self.contract, self.describer.project);
        let (mut groups, mut filters) = (&contract.groups, contract.filters.clone());
        if let Some(share) = &contract.share {
            filters.retain(|filter| !share.part.contains(filter));
            match inherited.purpose {
                Purpose::Total => groups = &share.within,
                Purpose::Answer | Purpose::Baseline => filters.extend(share.part.iter().cloned()),
            }
        }
        let groups: Vec<_> = groups.iter().map(|it| shared::group(it, dataset, project)).collect();
        let mut filters =
            filters.iter().map(|it| shared::filter(it, dataset, project)).collect::<Vec<_>>();
        let without = (contract.without.as_ref())
            .map(|child| self.absent(dataset, child, &mut filters, inherited.measure))
            .transpose()?;
        let dates_the_child = without.as_ref().is_some_and(|absent| absent.time.is_some());
        let dated = contract.needs_time() && !dates_the_child || inherited.balance;
        let time = dated.then(|| self.time(dataset, inherited)).transpose()?;
        self.check_exclusions(dataset, &filters, inherited.measure)?;
        let conditions = inherited.conditions_of.iter().flat_map(|id| &project[id].condition);
        let fields = conditions.flat_map(|it| &it.fields).chain(time.iter().map(|it| &it.field));
        let needed = (fields.map(|field| &project[field].dataset))
            .chain(groups.iter().filter_map(|group| group.dataset(project)))
            .chain(filters.iter().flat_map(|filter| filter.condition.datasets(project)));
        Ok(Aggregation {
            dataset: dataset.clone(),
            joins: self.joins(dataset, needed, inherited.measure)?,
            keys: groups.iter().flat_map(|group| keys_of(group, project)).collect(),
            aggregates: Vec::new(),
            filters,
            conditions_of: inherited.conditions_of.clone(),
            time,
            without: without.map(Box::new),
            closing: inherited.balance,
            listing: contract.rows_of.is_some(),
            purpose: inherited.purpose,
            order: Vec::new(),
            limit: project.limits.groups + 1,
        })
    }

    fn time(&self, dataset: &DatasetId, inherited: &Inherited) -> Result<Time, Issue> {
        let field = match (&inherited.time, &self.describer.project.default_times(dataset)[..]) {
            (Some(field), _) | (None, &[field]) => field.clone(),
            (None, _) => return Err(self.no_time(dataset, inherited.measure)),
        };
        Ok(self.time_of(field, inherited.purpose))
    }

    pub fn time_of(&self, field: FieldId, purpose: Purpose) -> Time {
        let window = match purpose {
            Purpose::Baseline => self.contract.earlier_period(),
            Purpose::Answer | Purpose::Total => self.contract.period,
        };
        let storage = self.lessons.storage.get(&field).cloned().unwrap_or_default();
        let moments = self.contract.why.as_ref().and_then(|why| why.moments);
        let moments = moments.map(|both| both[usize::from(purpose != Purpose::Baseline)]);
        Time { field, storage, window, moments }
    }
}
