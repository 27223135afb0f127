//! Things with no activity: what describes the missing rows, and what the things themselves.

use super::planner::Planner;
use crate::describe::Describer;
use crate::issue::{Gate, Issue};
use crate::project::{DatasetId, FieldId};
use crate::proposal::{Condition, Filter, Group, Measure};
use crate::query::{Absent, Purpose};
use crate::say;

impl Planner<'_> {
    /// Takes from `filters` those that describe the child's rows.
    pub(super) fn absent(
        &self,
        dataset: &DatasetId,
        child: &DatasetId,
        filters: &mut Vec<Filter>,
        measure: &Measure,
    ) -> Result<Absent, Issue> {
        let (contract, project) = (self.contract, self.describer.project);
        let way = self.joins(dataset, [child].into_iter(), measure)?;
        // Everything past this join is about the missing rows. What is missing may be a parent.
        let Some(gate) = way.iter().find(|hop| hop.to_many).or(way.last()) else {
            return Err(self.no_absence(child, measure));
        };
        let is_inside =
            |to: &DatasetId| project.route(dataset, to).is_some_and(|it| it.hops.contains(gate));
        let dates_it = |field: &&FieldId| is_inside(&project[*field].dataset);
        let splits_it = |group: &Group| match group.dataset(project) {
            Some(grouped) => is_inside(grouped),
            None => contract.time_field.iter().any(|field| dates_it(&field)),
        };
        if project[dataset].key.is_empty() || contract.groups.iter().any(splits_it) {
            return Err(self.no_absence(child, measure));
        }
        let mut filters: Vec<_> = filters
            .extract_if(.., |it| it.condition.datasets(project).into_iter().any(is_inside))
            .collect();
        filters.push(Filter { condition: Condition::Related(child.clone()), negated: false });
        // Rows with no date of their own leave the period to the things themselves.
        let usual = [child, &gate.to].into_iter().filter(|_| gate.to_many).map(|dated| {
            project.default_times(dated).into_iter().filter(dates_it).collect::<Vec<_>>()
        });
        let dates = match &contract.time_field {
            _ if contract.period.is_none() => Vec::new(),
            Some(named) => [named].into_iter().filter(dates_it).collect(),
            None => usual.into_iter().find(|dates| !dates.is_empty()).unwrap_or_default(),
        };
        let time = match dates[..] {
            [] => None,
            [only] => Some(self.time_of(only.clone(), Purpose::Answer)),
            _ => return Err(self.no_time(child, &Measure::Count(child.clone()))),
        };
        let needed = filters.iter().flat_map(|filter| filter.condition.datasets(project));
        let needed = needed.chain(time.iter().map(|time| &project[&time.field].dataset));
        Ok(Absent { joins: self.joins(dataset, needed, measure)?, filters, time })
    }

    fn no_absence(&self, child: &DatasetId, measure: &Measure) -> Issue {
        let Describer { language, .. } = self.describer;
        let (words, measure) = (self.describer.dataset(child), self.describer.measure(measure));
        let message = say!(
            language,
            "I cannot give {measure} where there is no {words}. What is missing cannot be measured or split by, and the things that lack it need a `key`.",
            "无法统计没有{words}时的{measure}：不存在的记录不能统计或用来拆分，而且被查找的对象需要声明`key`。",
        );
        Issue::new(Gate::Joins, words, message)
    }
}
