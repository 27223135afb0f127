//! A ledger's entries in words.

use super::Describer;
use crate::phrase_key::{loose_key, spaced};
use crate::project::{FieldId, Function};
use crate::proposal::{Binding, Condition, Entry, Filter, Group, Measure, Test};
use crate::say;
use crate::table::Value;

impl Describer<'_> {
    /// The kind of a ledger entry and its meaning, with the names that the project file uses.
    pub fn binding(self, binding: &Binding) -> (&'static str, String) {
        let (english, chinese, meaning) = match binding {
            Binding::Measure(measure) => (
                "metric",
                "指标",
                format!("{} = {}", self.measure(measure), self.definition(measure)),
            ),
            Binding::Group(group) => {
                let meaning = match group {
                    Group::Field(field) => format!("{} ({field})", self.group(group)),
                    _ => self.group(group),
                };
                ("group", "分组", meaning)
            }
            Binding::Filter(filter) => {
                let source = match &filter.condition {
                    Condition::Field(field, _) => field.to_string(),
                    Condition::Named(id) => self.project[id].condition.to_string(),
                    Condition::Related(dataset) => dataset.to_string(),
                    other => other
                        .fields(self.project)
                        .iter()
                        .map(|id| id.as_str())
                        .collect::<Vec<_>>()
                        .join(", "),
                };
                ("filter", "筛选", format!("{} ({source})", self.filter(filter)))
            }
            Binding::Period(window) => ("period", "时间", self.period(window)),
            Binding::AllTime => ("period", "时间", say!(self.language, "all time", "全部时间")),
            Binding::TimeField(field) => ("date", "日期", field.to_string()),
            Binding::Threshold(threshold) => ("threshold", "阈值", self.threshold(threshold)),
            Binding::Ranking(ranking) => ("ranking", "排名", self.ranking(ranking)),
            Binding::Order(order) => {
                let name = self.group(&order.group);
                let order = match order.descending {
                    true => say!(self.language, "by {name}, descending", "按{name}降序"),
                    false => say!(self.language, "by {name}, ascending", "按{name}升序"),
                };
                ("order", "排序", order)
            }
            Binding::Rows(dataset) => ("list", "明细", self.dataset(dataset)),
            Binding::Without(dataset) => ("filter", "筛选", self.without(dataset)),
            Binding::Baseline(baseline) => ("comparison", "对比", self.baseline(baseline)),
            Binding::Share(share) => ("share", "占比", self.share(share)),
            Binding::RunningTotal => (
                "running total",
                "累计",
                say!(self.language, "from the start of the period", "从时段开始累计"),
            ),
            Binding::Across(function) => {
                let (english, chinese) = match function {
                    Function::Sum => ("their total", "它们的合计"),
                    Function::Average => ("their average", "它们的平均值"),
                    Function::Min => ("their lowest", "它们的最小值"),
                    Function::Max => ("their highest", "它们的最大值"),
                    _ => ("how many there are", "它们的个数"),
                };
                ("summary", "汇总", self.language.pick(english, chinese).to_owned())
            }
            Binding::Why(why) => ("why", "归因", self.why(why)),
            Binding::View(view) => ("view", "呈现", self.view(view)),
            Binding::Subject(dataset) => ("subject", "对象", spaced(dataset.as_str())),
        };
        (self.language.pick(english, chinese), meaning)
    }

    /// Whether the entry's words hold the own name of what it is bound to, if that has one.
    pub fn is_named_exactly(self, entry: &Entry) -> Option<bool> {
        let own_name = |id: &FieldId| self.project[id].naming.id.clone();
        let names = match &entry.binding {
            Binding::Filter(Filter {
                condition: Condition::Field(_, Test::OneOf(values)), ..
            }) => values.iter().map(Value::to_string).collect(),
            Binding::Filter(Filter { condition: Condition::Field(id, _), .. })
            | Binding::Measure(Measure::Aggregate(_, id) | Measure::Own(id))
            | Binding::Group(Group::Field(id))
            | Binding::TimeField(id) => vec![own_name(id)],
            Binding::Filter(Filter { condition: Condition::Related(id), .. })
            | Binding::Measure(Measure::Count(id))
            | Binding::Group(Group::Dataset(id))
            | Binding::Subject(id)
            | Binding::Rows(id)
            | Binding::Without(id) => vec![id.to_string()],
            _ => return None,
        };
        let words = loose_key(&entry.words);
        Some(names.iter().all(|name| {
            words.contains(&loose_key(name)) || words.contains(&loose_key(&spaced(name)))
        }))
    }
}
