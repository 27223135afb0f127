//! The streams and the judge for one of the project's rules.

use askgraph_matching::Judge;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::Slot;
use askgraph_semantic::project::{Claim, DatasetId, FieldId, FilterId, Formula, Input};
use askgraph_semantic::proposal::{Condition, Filter, Measure};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use jiff::civil::Date;

use super::{Planner, Stream};
use crate::{Check, Subject};

impl Planner<'_> {
    pub(super) fn rule(
        &self,
        claim: &Claim,
        by: &[FieldId],
        rows_of: Option<&DatasetId>,
        streams: &mut Vec<Stream>,
    ) -> Result<Judge, Issue> {
        let mut columns: Vec<FieldId> = Vec::new();
        let mut planned: Vec<(Measure, Formula<Slot>)> = Vec::new();
        let mut term = |input: &Input| match input {
            Input::Today if claim.are_times => {
                Ok(Formula::Constant(Value::Text(self.today.to_string())))
            }
            Input::Today => Ok(Formula::Constant(Value::Integer(
                self.today.duration_since(Date::constant(1970, 1, 1)).as_secs(),
            ))),
            Input::Measure(Measure::Own(field)) if rows_of.is_some() => {
                let aggregate = columns.iter().position(|it| it == field).unwrap_or(columns.len());
                columns.extend((aggregate == columns.len()).then(|| field.clone()));
                Ok(Formula::Term(Slot { query: 0, aggregate }))
            }
            Input::Measure(measure) => match planned.iter().find(|(it, _)| it == measure) {
                Some((_, formula)) => Ok(formula.clone()),
                None => self
                    .figure(measure, by, None, streams)
                    .inspect(|it| planned.push((measure.clone(), it.clone()))),
            },
        };
        let sides = [claim.sides[0].expand(&mut term)?, claim.sides[1].expand(&mut term)?];
        let each_row = rows_of.map(|_| columns.len());
        if let Some(dataset) = rows_of {
            streams.push(self.listing(dataset, self.counterparts(dataset, by)?, columns)?);
        }
        let Claim { comparison, tolerance, are_times, .. } = *claim;
        Ok(Judge::Rule { sides, comparison, tolerance, are_times, each_row })
    }

    /// A rule's `where` holds for each stream whose rows it is about.
    pub(super) fn keep_to(&self, filter: &FilterId, streams: &mut [Stream]) -> Result<(), Issue> {
        let project = self.describer.project;
        let fields = &project[filter].condition.fields;
        let is_about = |it: &Stream| {
            fields
                .iter()
                .all(|field| project.belongs_to(&it.query.dataset, &project[field].dataset))
        };
        if !streams.iter().any(is_about) {
            return Err(self.unrelated(&streams[0].query.dataset, &fields[0]));
        }
        for Stream { query, .. } in streams.iter_mut().filter(|it| is_about(it)) {
            fields.iter().for_each(|it| self.join(query, &project[it].dataset));
            query
                .filters
                .push(Filter { condition: Condition::Named(filter.clone()), negated: false });
        }
        Ok(())
    }

    /// Says which rule the issue is about.
    pub(super) fn naming(&self, check: &Check, mut issue: Issue) -> Issue {
        let Describer { project, language } = self.describer;
        if let Subject::Rule { id: Some(id), .. } = &check.subject
            && let Some(rule) = project.rules.get(id)
        {
            let name = crate::labels::title(rule, language);
            issue.message = say!(
                language,
                "I cannot check “{name}”. {}",
                "无法检查“{name}”。{}",
                issue.message
            );
        }
        issue
    }
}
