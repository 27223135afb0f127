//! Binds a drafted condition.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, FieldRole};
use askgraph_semantic::proposal::{
    Binding, Bound, Comparison, Condition, Filter, Test, TextMatch, Threshold,
};
use askgraph_semantic::resolver::CueKind;
use askgraph_semantic::table::Value;

use super::{Drafted, Kind, Reading, names};

impl Drafted {
    pub(super) fn tests_values(&self) -> bool {
        self.kind == Kind::Filter && matches!(self.test.as_deref(), None | Some("is" | "="))
    }

    pub(super) fn texts(&self) -> Vec<String> {
        let text = |it: &serde_json::Value| it.as_str().map_or_else(|| it.to_string(), Into::into);
        self.values.iter().flatten().map(text).collect()
    }

    fn comparison(&self) -> Option<Comparison> {
        use Comparison::{Above, AtLeast, AtMost, Below, Equal};
        let test = self.test.as_deref().filter(|test| *test != "is").unwrap_or("=");
        [Above, AtLeast, Below, AtMost, Equal].into_iter().find(|it| it.symbol() == test)
    }
}

impl Reading<'_> {
    pub(super) fn filter(&self) -> Result<Binding, Issue> {
        let (project, drafted) = (self.setting.project, self.drafted);
        let negated = drafted.negated == Some(true);
        let has_number = self.cues.iter().any(|cue| cue.number().is_some());
        let condition = if let Some(id) = names::filter(self.name(), project) {
            Condition::Named(id)
        } else if let (Ok(field), None) = (self.field(), drafted.function) {
            Condition::Field(field.clone(), self.test(&field)?)
        } else if let (Some(id), false) = (names::dataset(self.name(), project), has_number) {
            Condition::Related(id)
        } else if negated {
            return Err(self.lacks("the opposite `test` in place of `negated`"));
        } else {
            let threshold = Threshold { measure: self.measure()?, bound: self.bound(false)? };
            return Ok(Binding::Threshold(threshold));
        };
        Ok(Binding::Filter(Filter { condition, negated }))
    }

    fn test(&self, field: &FieldId) -> Result<Test, Issue> {
        let role = self.setting.project[field].role;
        let text = |kind| match &self.drafted.texts()[..] {
            [text] => Ok(Test::Text(kind, text.clone())),
            _ => Err(self.lacks("one text in `values`")),
        };
        let has = |test: fn(&CueKind) -> bool| self.cues.iter().any(|cue| test(&cue.kind));
        let has_number = self.cues.iter().any(|cue| cue.number().is_some());
        match (self.drafted.test.as_deref(), self.drafted.comparison()) {
            (Some("present"), _) => Ok(Test::Present),
            _ if role == FieldRole::Time => Err(self.lacks("to be a `period` and a `time_field`")),
            (Some("contains"), _) => text(TextMatch::Contains),
            (Some("starts_with"), _) => text(TextMatch::StartsWith),
            (Some("ends_with"), _) => text(TextMatch::EndsWith),
            _ if self.drafted.tests_values() && !(has_number && self.is_numeric(field)) => {
                self.values(field).map(Test::OneOf)
            }
            _ if !self.is_numeric(field) => Err(self.lacks("a field that holds numbers")),
            (_, Some(comparison)) if !has_number && has(|it| *it == CueKind::Average) => {
                Ok(Test::Mean(comparison))
            }
            _ => self.bound(self.setting.found.in_points.contains(field)).map(Test::Number),
        }
    }

    fn values(&self, field: &FieldId) -> Result<Vec<Value>, Issue> {
        let mut values = Vec::new();
        for text in self.drafted.texts() {
            let mut stored = self.setting.stored.iter();
            match stored.find(|((own, typed), _)| own == field && *typed == text) {
                Some((_, found)) if !found.is_empty() => values.extend(found.iter().cloned()),
                _ => {
                    let words = self.words();
                    let message = format!("The data does not hold the value given for “{words}”.");
                    return Err(Issue::new(Gate::Provenance, words, message));
                }
            }
        }
        if values.is_empty() {
            let hits = self.cues.iter().flat_map(|cue| match &cue.kind {
                CueKind::Value(hits) => &hits[..],
                _ => &[],
            });
            values.extend(hits.filter(|hit| hit.field == *field).flat_map(|it| it.values.clone()));
        }
        values.sort();
        values.dedup();
        if values.is_empty() { Err(self.lacks("`values`")) } else { Ok(values) }
    }

    fn bound(&self, in_points: bool) -> Result<Bound, Issue> {
        let numbers = self.cues.iter().filter_map(|cue| match cue.kind {
            CueKind::Number { value, percent: true } if in_points => {
                Value::real(value * 100.0).settled().number()
            }
            _ => cue.number(),
        });
        let is_between = self.drafted.test.as_deref() == Some("between");
        match (&numbers.collect::<Vec<_>>()[..], self.drafted.comparison()) {
            ([limit], Some(comparison)) => Ok(Bound::Compare(comparison, *limit)),
            ([low, high], _) if is_between => Ok(Bound::Between(low.min(*high), low.max(*high))),
            _ => Err(self.lacks("a `test`, and `words` that hold just its own numbers")),
        }
    }
}
