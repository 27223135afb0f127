//! Finds what a request's names stand for, among what the caller may know.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{FieldId, FieldRole, Function, Naming, Sense};
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::say;
use askgraph_semantic::text::cut;

use super::{Binder, Bound};
use crate::spellings::nearest_few;

const FUNCTIONS: [(&str, Function); 6] = [
    ("sum", Function::Sum),
    ("avg", Function::Average),
    ("min", Function::Min),
    ("max", Function::Max),
    ("count", Function::Count),
    ("count_distinct", Function::CountDistinct),
];

impl Binder<'_> {
    pub(super) fn measure(&self, name: &str) -> Bound<Measure> {
        let call = name.trim().strip_suffix(')').and_then(|call| call.split_once('('));
        let function = call.and_then(|(called, argument)| {
            let known = FUNCTIONS.iter().find(|(own, _)| own.eq_ignore_ascii_case(called.trim()));
            known.map(|(_, function)| (*function, argument))
        });
        let role = |id: &FieldId| self.project[id].role;
        match function {
            None => self.find(name, ("metric", "指标"), |sense| match sense {
                Sense::Metric(id) => Some(Measure::Metric(id)),
                _ => None,
            }),
            Some((Function::Count, of)) => {
                self.find(of, ("dataset", "数据集"), |sense| match sense {
                    Sense::Dataset(id) => Some(Measure::Count(id)),
                    _ => None,
                })
            }
            Some((function, of)) => {
                let kind = if function.counts() {
                    ("field", "字段")
                } else {
                    ("number field", "数值字段")
                };
                self.find(of, kind, |sense| match sense {
                    Sense::Field(id) if function.counts() || role(&id) == FieldRole::Measure => {
                        Some(Measure::Aggregate(function, id))
                    }
                    _ => None,
                })
            }
        }
    }

    pub(super) fn group(&self, name: &str) -> Bound<Group> {
        if let Some(grain) = self.grain(name) {
            return Ok(Group::Time(grain));
        }
        let project = self.project;
        let group = self.find(name, ("field or dataset", "字段或数据集"), |sense| match sense
        {
            Sense::Dataset(id) => Some(Group::Dataset(id)),
            // Two things may share a label, so a label stands for its dataset's key.
            Sense::Field(id) if project.is_label(&id) => {
                Some(Group::Dataset(project[&id].dataset.clone()))
            }
            Sense::Field(id) => Some(Group::Field(id)),
            _ => None,
        })?;
        match group {
            Group::Field(id) if project[&id].role == FieldRole::Time => Err(self.is_a_date(name)),
            group => Ok(group),
        }
    }

    pub(super) fn time_field(&self, name: &str) -> Bound<FieldId> {
        self.find(name, ("date field", "日期字段"), |sense| match sense {
            Sense::Field(id) if self.project[&id].role == FieldRole::Time => Some(id),
            _ => None,
        })
    }

    pub(super) fn is_a_date(&self, name: &str) -> Issue {
        let message = say!(
            self.language,
            "“{name}” is a date. Give it as `time_field`, with a `period` or a group such as `month`.",
            "“{name}”是日期。请把它写在`time_field`里，并给出`period`或`month`这样的分组。"
        );
        Issue::new(Gate::Time, name, message)
    }

    /// An id wins over a name. What the caller may not know reads as if it did not exist.
    pub(super) fn find<T: PartialEq>(
        &self,
        name: &str,
        (english, chinese): (&str, &str),
        take: impl Fn(Sense) -> Option<T>,
    ) -> Bound<T> {
        let (project, language, name) = (self.project, self.language, name.trim());
        let all = (project
            .metrics
            .iter()
            .map(|(id, it)| (id.as_str(), &it.naming, Sense::Metric(id.clone()))))
        .chain(
            project
                .datasets
                .iter()
                .map(|(id, it)| (id.as_str(), &it.naming, Sense::Dataset(id.clone()))),
        )
        .chain(
            project
                .fields
                .iter()
                .map(|(id, it)| (id.as_str(), &it.naming, Sense::Field(id.clone()))),
        )
        .chain(
            project
                .filters
                .iter()
                .map(|(id, it)| (id.as_str(), &it.naming, Sense::Filter(id.clone()))),
        );
        let known = all.filter(|(_, _, sense)| self.scope.may_know(sense));
        let known: Vec<_> =
            known.filter_map(|(id, naming, sense)| Some((id, naming, take(sense)?))).collect();
        let key = loose_key(name);
        let has_id = known.iter().any(|(id, ..)| *id == name);
        let fits = |id: &str, naming: &Naming| match has_id {
            true => id == name,
            false => id.eq_ignore_ascii_case(name) || naming.all().any(|it| loose_key(&it) == key),
        };
        let (mut found, others): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|(id, naming, _)| fits(id, naming));
        found.dedup_by(|next, kept| next.2 == kept.2);
        let (name, kind) = (cut(name, 80), language.pick(english, chinese));
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().map(|(id, ..)| format!("`{id}`")).collect();
            let ids = language.any_of(&ids);
            let message = say!(
                language,
                "“{name}” could be {ids}. Give its id.",
                "“{name}”可能是{ids}。请给出id。"
            );
            return Err(Issue::new(Gate::OneMeaning, name, message));
        }
        found.pop().map(|(_, _, it)| it).ok_or_else(|| {
            let spelt = others.iter().flat_map(|(id, naming, _)| {
                naming.all().chain([id.to_string()]).map(move |name| (name, format!("`{id}`")))
            });
            let near = language.any_of(&nearest_few(&name, spelt.collect()));
            let message = match near.is_empty() {
                true => {
                    say!(language, "You have no {kind} “{name}”.", "你没有名为“{name}”的{kind}。")
                }
                false => say!(
                    language,
                    "You have no {kind} “{name}”. The nearest: {near}.",
                    "你没有名为“{name}”的{kind}。最接近的是{near}。"
                ),
            };
            Issue::new(Gate::Names, name, message)
        })
    }
}
