//! What a dataset's rows can be related to, and why not where they cannot.

use super::planner::Planner;
use crate::describe::Describer;
use crate::issue::{Gate, Issue};
use crate::project::{DatasetId, FieldRole, Hop};
use crate::proposal::{Filter, Measure};
use crate::say;

impl Planner<'_> {
    pub(super) fn joins<'a>(
        &self,
        from: &DatasetId,
        needed: impl Iterator<Item = &'a DatasetId>,
        measure: &Measure,
    ) -> Result<Vec<Hop>, Issue> {
        let Describer { project, language } = self.describer;
        let mut joins = Vec::new();
        for to in needed {
            let cause = match project.route(from, to) {
                None if project[from].source != project[to].source => say!(
                    language,
                    "`{from}` and `{to}` are in different sources, which cannot be joined. They line up only by time, or by a dimension that both hold and that has `same_as` in the project file",
                    "`{from}`和`{to}`在不同的数据源里，无法关联。只能按时间对齐，或按双方都有、且在项目文件里用`same_as`声明的维度对齐",
                ),
                None => say!(
                    language,
                    "no join relates the rows of `{from}` to `{to}`",
                    "`{from}`的记录与`{to}`之间没有关联"
                ),
                Some(route) if route.tied => say!(
                    language,
                    "`{from}` reaches `{to}` by two equally short joins. Mark one of them `preferred`, or declare each role of `{to}` as its own dataset",
                    "`{from}`到`{to}`有两条同样短的关联路径。请把其中一条标为`preferred`，或把`{to}`的每种角色声明为单独的数据集",
                ),
                Some(route) if route.to_many() && project[from].key.is_empty() => say!(
                    language,
                    "`{from}` needs a `key`, so that each of its rows counts once",
                    "`{from}`需要声明`key`，才能保证每条记录只计一次",
                ),
                Some(route) => {
                    add_hops(&mut joins, &route.hops);
                    continue;
                }
            };
            let (words, measure) = (self.describer.dataset(to), self.describer.measure(measure));
            let message = say!(
                language,
                "I cannot split or filter {measure} by {words}: {cause}.",
                "无法按{words}拆分或筛选{measure}：{cause}。",
            );
            return Err(Issue::new(Gate::Joins, words, message));
        }
        Ok(joins)
    }

    pub(super) fn check_exclusions(
        &self,
        dataset: &DatasetId,
        filters: &[Filter],
        measure: &Measure,
    ) -> Result<(), Issue> {
        let Describer { project, language } = self.describer;
        for filter in filters.iter().filter(|filter| filter.excludes()) {
            let through_children =
                |to: &&DatasetId| project.route(dataset, to).is_some_and(|route| route.to_many());
            if let Some(children) =
                filter.condition.datasets(project).into_iter().find(through_children)
            {
                let (one, many) =
                    (self.describer.dataset(dataset), self.describer.dataset(children));
                let (words, measure) =
                    (self.describer.filter(filter), self.describer.measure(measure));
                let message = say!(
                    language,
                    "One {one} can have many rows of {many}, so “{words}” could mean none of them or only some. I cannot compute {measure} with such an exclusion yet.",
                    "一个{one}可以对应多个{many}，“{words}”可能指全部，也可能指部分。暂时无法这样排除后计算{measure}。",
                );
                return Err(Issue::new(Gate::Joins, words, message));
            }
        }
        Ok(())
    }

    pub(super) fn no_time(&self, dataset: &DatasetId, measure: &Measure) -> Issue {
        let Describer { project, language } = self.describer;
        let measure = self.describer.measure(measure);
        let dates: Vec<_> = (project.fields.iter())
            .filter(|(_, it)| {
                it.role == FieldRole::Time && project.belongs_to(dataset, &it.dataset)
            })
            .filter(|(id, _)| (self.may_offer)(id))
            .map(|(id, _)| self.describer.field(id))
            .collect();
        let message = match language.any_of(&dates) {
            dates if dates.is_empty() => say!(
                language,
                "There is no date for {measure}, so it cannot be limited to a period or split by time. Ask without one.",
                "{measure}没有日期，无法按时间筛选或拆分。请去掉时间再问。",
            ),
            dates => say!(
                language,
                "No one date is the usual one for {measure}. Say which you mean: {dates}.",
                "{measure}没有默认的日期。请说明按哪个日期：{dates}。",
            ),
        };
        Issue::new(Gate::Time, measure, message)
    }
}

pub(super) fn add_hops(joins: &mut Vec<Hop>, hops: &[Hop]) {
    for hop in hops {
        if !joins.contains(hop) {
            joins.push(hop.clone());
        }
    }
}
