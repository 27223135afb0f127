//! The metric in both periods for each group of some fields, or a note of the queries that it needs.

use std::cell::RefCell;

use askgraph_analysis::evaluate;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::plan::{Plan, Slot};
use askgraph_semantic::project::{FieldId, Formula};
use askgraph_semantic::proposal::{Condition, Filter, Group, Measure, Test};
use askgraph_semantic::query::{Aggregated, Aggregation, Query};
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};
use indexmap::IndexMap;

use crate::search::Parts;
use crate::shape::Shape;
use crate::{Inquiry, Slice, Stop, all};

pub struct Sheets<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub shape: Shape,
    wanted: RefCell<Vec<Query>>,
}

pub struct Sheet<'a> {
    pub plan: Plan,
    /// For each group, the aggregates that each query has for it. In the order of their keys.
    pub groups: IndexMap<&'a [Value], Vec<&'a [Value]>>,
}

impl<'a> Sheets<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>) -> Result<Self, Issue> {
        let Inquiry { contract, describer, .. } = inquiry;
        let plan = plan(inquiry, &contract.measures, &[], &Slice::new())?;
        let shape = Shape::of(&plan, describer.project).ok_or_else(|| {
            let name = describer.measure(&contract.measures[0]);
            let message = say!(
                describer.language,
                "{name} is neither a total nor a ratio of totals, so no part of the data has a share in its change. Compare the two periods by a dimension instead.",
                "{name}既不是合计，也不是合计之间的比率，它的变化无法分摊到各个部分。可以按某个维度对比两个时段。"
            );
            Issue::new(Gate::Calculation, name, message)
        })?;
        Ok(Self { inquiry, shape, wanted: RefCell::default() })
    }

    pub fn wanted(self) -> Vec<Query> {
        self.wanted.into_inner()
    }

    /// The plan for the metric by `fields`, or why the caller cannot have it.
    pub fn plan(&self, fields: &[FieldId], within: &Slice) -> Result<Plan, Issue> {
        let mut plan = plan(self.inquiry, &self.inquiry.contract.measures, fields, within)?;
        self.shape.weigh(&mut plan);
        plan.queries().try_for_each(|query| self.inquiry.rights.may_run(&query))?;
        Ok(plan)
    }

    /// `None` where there are more than `most` groups, or a join would count rows twice.
    pub fn by(
        &self,
        fields: &[FieldId],
        within: &Slice,
        most: usize,
    ) -> Result<Option<Sheet<'a>>, Stop> {
        let mut plan = self.plan(fields, within).map_err(Stop::Declined)?;
        for query in plan.aggregations.iter_mut().filter(|_| !fields.is_empty()) {
            query.limit = query.limit.min(most + 1);
        }
        self.fetch(plan)
    }

    /// Other measures over the same rows. `None` also where they cannot or may not be had.
    pub fn of(&self, measures: &[Measure], within: &Slice) -> Result<Option<Sheet<'a>>, Stop> {
        let (fields, rights) = (fields_of(within), self.inquiry.rights);
        match plan(self.inquiry, measures, &fields, within) {
            Ok(plan) if plan.queries().all(|it| rights.may_run(&it).is_ok()) => self.fetch(plan),
            _ => Ok(None),
        }
    }

    /// How many rows the metric reads, where the caller may count them.
    pub fn count(&self, within: &Slice) -> Result<Option<f64>, Stop> {
        let plan = self.plan(&[], within).map_err(Stop::Declined)?;
        let queries: Vec<_> = (plan.aggregations.into_iter())
            .map(|it| Query::Aggregation(Aggregation { aggregates: vec![Aggregated::Rows], ..it }))
            .collect();
        if queries.iter().any(|query| self.inquiry.rights.may_run(query).is_err()) {
            return Ok(None);
        }
        let results = all(queries.into_iter().map(|query| self.rows(query)))?;
        Ok(results.into_iter().map(|rows| rows.first()?.first()?.number()).sum())
    }

    fn fetch(&self, plan: Plan) -> Result<Option<Sheet<'a>>, Stop> {
        let queries = plan.queries().filter(|query| !matches!(query, Query::TimeSpan { .. }));
        let results = all(queries.map(|query| self.rows(query)))?;
        let (results, repeats) = results.split_at(plan.aggregations.len());
        let mut groups: IndexMap<_, Vec<&[Value]>> = IndexMap::new();
        for (at, (query, rows)) in plan.aggregations.iter().zip(results).enumerate() {
            if rows.len() >= query.limit || repeats.iter().any(|rows| !rows.is_empty()) {
                return Ok(None);
            }
            for (keys, aggregates) in rows.iter().map(|row| row.split_at(query.keys.len())) {
                groups.entry(keys).or_insert_with(|| vec![&[][..]; results.len()])[at] = aggregates;
            }
        }
        // A source returns its groups in any order, and ties must not depend on that.
        groups.sort_unstable_keys();
        Ok(Some(Sheet { plan, groups }))
    }

    fn rows(&self, query: Query) -> Result<&'a [Row], Stop> {
        if let Some((_, rows)) = self.inquiry.fetched.iter().find(|(it, _)| **it == query) {
            return Ok(rows);
        }
        let mut wanted = self.wanted.borrow_mut();
        if !wanted.contains(&query) {
            wanted.push(query);
        }
        Err(Stop::Waiting)
    }

    pub fn parts(&self, group: &[&[Value]]) -> Parts {
        self.shape.parts(|slot| aggregate(group, slot).and_then(Value::number).unwrap_or_default())
    }
}

impl Sheet<'_> {
    /// Empty where the slice has no rows.
    pub fn group(&self, slice: &Slice) -> &[&[Value]] {
        let keys: Vec<_> = slice.iter().map(|(_, value)| value.clone()).collect();
        self.groups.get(&keys[..]).map_or(&[], Vec::as_slice)
    }

    /// In a change, a sum over no rows is zero. An average of none stays NULL.
    pub fn value(&self, formula: &Formula<Slot>, group: &[&[Value]], inquiry: &Inquiry) -> Value {
        let term = |slot: &Slot| {
            let aggregated = &self.plan.aggregations[slot.query].aggregates[slot.aggregate];
            let is_average = aggregated.function(inquiry.describer.project)
                == askgraph_semantic::project::Function::Average;
            let none = if is_average { Value::Null } else { Value::Integer(0) };
            aggregate(group, slot).cloned().unwrap_or(none)
        };
        evaluate(formula, &term).map_or(Value::Null, Value::settled)
    }
}

pub fn fields_of(slice: &Slice) -> Vec<FieldId> {
    slice.iter().map(|(field, _)| field.clone()).collect()
}

fn aggregate<'a>(group: &[&'a [Value]], slot: &Slot) -> Option<&'a Value> {
    group.get(slot.query)?.get(slot.aggregate).filter(|value| !value.is_null())
}

/// No filter keeps just NULL, so a caller groups by a field that is NULL in `within`.
fn plan(
    inquiry: &Inquiry,
    measures: &[Measure],
    fields: &[FieldId],
    within: &Slice,
) -> Result<Plan, Issue> {
    let filters =
        within.iter().filter(|(_, value)| !value.is_null()).map(|(field, value)| Filter {
            condition: Condition::Field(field.clone(), Test::OneOf(vec![value.clone()])),
            negated: false,
        });
    let contract = Contract {
        measures: measures.to_vec(),
        groups: fields.iter().cloned().map(Group::Field).collect(),
        filters: inquiry.contract.filters.iter().cloned().chain(filters).collect(),
        ..inquiry.contract.clone()
    };
    Plan::new(&contract, inquiry.lessons, inquiry.describer, &|it| inquiry.rights.may_split_by(it))
}
