//! Binds a request's filters. A value must be one that the data holds.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, FieldRole, FilterId, Sense};
use askgraph_semantic::proposal::{
    self, Binding, Comparison, Condition, Filter, Measure, Test, TextMatch, Threshold,
};
use askgraph_semantic::say;
use askgraph_semantic::text::cut;
use askgraph_state::{FilterRequest, Operand, Operator};

use super::{Binder, Bound};
use crate::spellings::{Spellings, Suggestions};

#[derive(PartialEq)]
enum Subject {
    Field(FieldId),
    Named(FilterId),
    Measure(Measure),
}

impl Binder<'_> {
    /// What must be looked up before the filter can be bound.
    pub(super) fn values_in(&self, filter: &FilterRequest) -> Vec<(FieldId, String)> {
        match self.subject(filter) {
            Ok(Subject::Field(id)) if self.tests_values(filter, &id) && self.scope.may_use(&id) => {
                filter.values.iter().map(|value| (id.clone(), value.to_string())).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn filter(
        &self,
        filter: &FilterRequest,
        stored: &Spellings,
        near: &Suggestions,
    ) -> Bound<Binding> {
        let negated = matches!(filter.op, Operator::IsNot | Operator::Absent);
        let condition = match self.subject(filter)? {
            Subject::Named(id) if is_equality(filter) && filter.values.is_empty() => {
                Condition::Named(id)
            }
            Subject::Named(_) => {
                return Err(self.takes(
                    filter,
                    "`is` or `is_not`, with no values",
                    "`is`或`is_not`，且不带值",
                ));
            }
            Subject::Measure(_) if negated => {
                return Err(self.takes(filter, "a comparison or `between`", "比较或`between`"));
            }
            Subject::Measure(measure) => {
                return Ok(Binding::Threshold(Threshold { measure, bound: self.bound(filter)? }));
            }
            Subject::Field(id) if !self.scope.may_use(&id) => {
                return Err(self.scope.refusal(&filter.name));
            }
            Subject::Field(id) => {
                Condition::Field(id.clone(), self.test(filter, id, stored, near)?)
            }
        };
        Ok(Binding::Filter(Filter { condition, negated }))
    }

    fn subject(&self, FilterRequest { name, .. }: &FilterRequest) -> Bound<Subject> {
        if name.trim_end().ends_with(')')
            && let Ok(measure) = self.measure(name)
        {
            return Ok(Subject::Measure(measure));
        }
        self.find(name, ("field, filter or metric", "字段、筛选或指标"), |sense| match sense
        {
            Sense::Field(id) => Some(Subject::Field(id)),
            Sense::Dataset(id) => self.project[&id].label.clone().map(Subject::Field),
            Sense::Filter(id) => Some(Subject::Named(id)),
            Sense::Metric(id) => Some(Subject::Measure(Measure::Metric(id))),
        })
    }

    fn tests_values(&self, filter: &FilterRequest, field: &FieldId) -> bool {
        is_equality(filter)
            && matches!(self.project[field].role, FieldRole::Dimension | FieldRole::Id)
    }

    fn test(
        &self,
        filter: &FilterRequest,
        field: FieldId,
        stored: &Spellings,
        near: &Suggestions,
    ) -> Bound<Test> {
        let role = self.project[&field].role;
        let text = |kind| match &filter.values[..] {
            [Operand::Text(text)] if !text.is_empty() && role != FieldRole::Measure => {
                Ok(Test::Text(kind, text.clone()))
            }
            _ => Err(self.takes(
                filter,
                "one text, on a field that holds text",
                "一个文本，且字段须为文本",
            )),
        };
        match filter.op {
            Operator::Present | Operator::Absent if filter.values.is_empty() => Ok(Test::Present),
            Operator::Present | Operator::Absent => Err(self.takes(filter, "no values", "不带值")),
            _ if role == FieldRole::Time => Err(self.is_a_date(&filter.name)),
            Operator::Contains => text(TextMatch::Contains),
            Operator::StartsWith => text(TextMatch::StartsWith),
            Operator::EndsWith => text(TextMatch::EndsWith),
            _ if role == FieldRole::Measure => self.bound(filter).map(Test::Number),
            _ if !is_equality(filter) => {
                Err(self.takes(filter, "a field whose role is `measure`", "角色为`measure`的字段"))
            }
            _ if filter.values.is_empty() => Err(self.takes(filter, "`values`", "`values`")),
            _ => {
                let mut values = Vec::new();
                for wanted in filter.values.iter().map(|value| (field.clone(), value.to_string())) {
                    match stored.iter().find(|(own, found)| *own == wanted && !found.is_empty()) {
                        Some((_, found)) => values.extend(found.iter().cloned()),
                        None => return Err(self.not_held(&wanted, near)),
                    }
                }
                values.sort();
                values.dedup();
                Ok(Test::OneOf(values))
            }
        }
    }

    fn bound(&self, filter: &FilterRequest) -> Bound<proposal::Bound> {
        let numbers: Option<Vec<_>> = filter.values.iter().map(Operand::number).collect();
        let comparison = match filter.op {
            Operator::Is | Operator::IsNot => Some(Comparison::Equal),
            Operator::Above => Some(Comparison::Above),
            Operator::AtLeast => Some(Comparison::AtLeast),
            Operator::Below => Some(Comparison::Below),
            Operator::AtMost => Some(Comparison::AtMost),
            _ => None,
        };
        match (numbers.as_deref(), comparison) {
            (Some(&[limit]), Some(comparison)) => Ok(proposal::Bound::Compare(comparison, limit)),
            (Some(&[low, high]), _) if filter.op == Operator::Between && low <= high => {
                Ok(proposal::Bound::Between(low, high))
            }
            _ => Err(self.takes(
                filter,
                "a comparison with one number, or `between` with two that rise",
                "比较和一个数，或`between`和两个递增的数",
            )),
        }
    }

    fn takes(&self, filter: &FilterRequest, english: &str, chinese: &str) -> Issue {
        let name = cut(&filter.name, 80);
        let message = say!(
            self.language,
            "This filter on “{name}” needs {english}.",
            "对“{name}”的这个筛选需要{chinese}。"
        );
        Issue::new(Gate::Names, name, message)
    }

    fn not_held(&self, wanted: &(FieldId, String), near: &Suggestions) -> Issue {
        let (language, field, text) = (self.language, &wanted.0, cut(&wanted.1, 80));
        let near = near.iter().filter(|(own, _)| own == wanted).flat_map(|(_, near)| near);
        let near = language.any_of(&near.map(|it| format!("“{it}”")).collect::<Vec<_>>());
        let mut message = say!(
            language,
            "Your rows of `{field}` do not hold “{text}”.",
            "你可见的`{field}`里没有“{text}”。"
        );
        if !near.is_empty() {
            message += &say!(language, " The nearest: {near}.", "最接近的是{near}。");
        }
        Issue::new(Gate::Provenance, text, message)
    }
}

fn is_equality(filter: &FilterRequest) -> bool {
    matches!(filter.op, Operator::Is | Operator::IsNot)
}
