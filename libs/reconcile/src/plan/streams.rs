//! The queries of a check: listings of rows, and figures by key.

use askgraph_matching::Holds;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::plan::{Plan, Slot};
use askgraph_semantic::project::{DatasetId, Field, FieldId, FieldRole, Formula, Function};
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::query::{Aggregated, Aggregation, Key};
use askgraph_semantic::say;
use askgraph_semantic::time::Grain;

use super::Planner;

/// What one stream reads, before any period or filter.
pub(crate) struct Stream {
    pub query: Aggregation,
    pub key: Vec<FieldId>,
    /// The metric that it serves, and its position among that one's queries.
    pub origin: Option<(Measure, usize)>,
}

/// These fields of every row.
pub fn listing(dataset: &DatasetId, fields: Vec<FieldId>) -> Aggregation {
    let keys = fields.into_iter().map(Key::Field).collect();
    Aggregation { keys, listing: true, ..Aggregation::over(dataset) }
}

pub fn holds(field: &Field) -> Holds {
    match field.role {
        FieldRole::Time => Holds::Time,
        FieldRole::Measure => Holds::Number,
        FieldRole::Dimension | FieldRole::Id => Holds::Anything,
    }
}

impl Planner<'_> {
    pub(super) fn plan(&self, contract: &Contract) -> Result<Plan, Issue> {
        Plan::new(contract, self.lessons, self.describer, &|it| self.scope.may_use(it))
    }

    /// The key, the columns, and then what else identifies a row.
    pub(super) fn listing(
        &self,
        dataset: &DatasetId,
        key: Vec<FieldId>,
        columns: Vec<FieldId>,
    ) -> Result<Stream, Issue> {
        let mut fields = [key.clone(), columns].concat();
        let own = self.describer.project[dataset]
            .key
            .iter()
            .filter(|it| !fields.contains(it) && self.scope.may_use(it));
        fields.extend(own.cloned().collect::<Vec<_>>());
        let (mut query, project) = (listing(dataset, fields.clone()), self.describer.project);
        for field in &fields {
            if !project.belongs_to(dataset, &project[field].dataset) {
                return Err(self.unrelated(dataset, field));
            }
            self.join(&mut query, &project[field].dataset);
        }
        Ok(Stream { query, key, origin: None })
    }

    /// Adds the measure's queries, each grouped by its own fields for the key.
    pub(super) fn figure(
        &self,
        measure: &Measure,
        key: &[FieldId],
        grain: Option<Grain>,
        streams: &mut Vec<Stream>,
    ) -> Result<Formula<Slot>, Issue> {
        let (project, first) = (self.describer.project, streams.len());
        let groups = grain.map(Group::Time).into_iter().collect();
        let mut plan = self.plan(&Contract {
            measures: vec![measure.clone()],
            groups,
            ..Contract::default()
        })?;
        for (at, mut query) in plan.aggregations.into_iter().enumerate() {
            let key = self.counterparts(&query.dataset, key)?;
            key.iter().for_each(|it| self.join(&mut query, &project[it].dataset));
            query.keys.extend(key.iter().cloned().map(Key::Field));
            streams.push(Stream { query, key, origin: Some((measure.clone(), at)) });
        }
        plan.formulas
            .remove(0)
            .expand(&mut |slot| Ok(Formula::Term(Slot { query: first + slot.query, ..*slot })))
    }

    pub(super) fn join(&self, query: &mut Aggregation, to: &DatasetId) {
        for hop in self.describer.project.route(&query.dataset, to).iter().flat_map(|it| &it.hops) {
            query.joins.extend(Some(hop.clone()).filter(|it| !query.joins.contains(it)));
        }
    }

    /// The dataset's own fields for the parts of a key.
    pub(super) fn counterparts(
        &self,
        dataset: &DatasetId,
        key: &[FieldId],
    ) -> Result<Vec<FieldId>, Issue> {
        let own = |part: &FieldId| {
            let field = self.describer.project.counterpart(dataset, part);
            field.cloned().ok_or_else(|| self.unrelated(dataset, part))
        };
        key.iter().map(own).collect()
    }

    pub(super) fn unrelated(&self, dataset: &DatasetId, field: &FieldId) -> Issue {
        let (dataset, field) = (self.describer.dataset(dataset), self.describer.field(field));
        let message = say!(
            self.describer.language,
            "No join relates {dataset} to {field}.",
            "{dataset}与{field}之间没有关联。"
        );
        Issue::new(Gate::Joins, field, message)
    }

    /// Where a plain sum's rows are counted, if the caller may count them.
    pub(super) fn row_count(
        &self,
        formula: &Formula<Slot>,
        streams: &mut [Stream],
    ) -> Option<Slot> {
        let Formula::Term(slot) = formula else { return None };
        let (query, project) = (&mut streams[slot.query].query, self.describer.project);
        let is_a_sum = query.aggregates[slot.aggregate].function(project) == Function::Sum;
        (is_a_sum && self.scope.may_measure(&Measure::Count(query.dataset.clone()))).then(|| {
            query.aggregates.push(Aggregated::Rows);
            Slot { aggregate: query.aggregates.len() - 1, ..*slot }
        })
    }

    pub(super) fn holds(&self, query: &Aggregation) -> Vec<Holds> {
        let project = self.describer.project;
        let of_field = |field: &FieldId| holds(&project[field]);
        let keys = query
            .keys
            .iter()
            .map(|it| if let Key::Field(it) = it { of_field(it) } else { Holds::Anything });
        let figures =
            query.aggregates.iter().map(|it| match (it.function(project), it.fields(project)) {
                (Function::Sum, _) => Holds::Sum,
                (Function::Count | Function::CountDistinct, _) => Holds::Count,
                (Function::Min | Function::Max, [field]) => of_field(field),
                _ => Holds::Number,
            });
        keys.chain(figures).collect()
    }
}
