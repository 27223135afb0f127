//! Picks cases by their ids and tags.

use crate::{Case, EvalError, Report};

/// An empty list leaves every case in.
pub struct Selection<'a> {
    pub ids: &'a [String],
    pub tags: &'a [String],
}

impl Selection<'_> {
    pub fn of_cases(&self, mut cases: Vec<Case>) -> Result<Vec<Case>, EvalError> {
        self.check(cases.iter().map(|it| (&it.id, &it.tags)))?;
        cases.retain(|it| self.holds(&it.id, &it.tags));
        Ok(cases)
    }

    pub fn of_report(&self, report: Report) -> Result<Report, EvalError> {
        self.check(report.cases.iter().map(|it| (&it.id, &it.tags)))?;
        let report = report.narrowed(|it| self.holds(&it.id, &it.tags));
        if report.cases.is_empty() { Err(EvalError::NoCases) } else { Ok(report) }
    }

    fn holds(&self, id: &String, tags: &[String]) -> bool {
        (self.ids.is_empty() || self.ids.contains(id))
            && (self.tags.is_empty() || tags.iter().any(|it| self.tags.contains(it)))
    }

    /// A mistyped id or tag would leave its cases out unseen.
    fn check<'a>(
        &self,
        cases: impl Iterator<Item = (&'a String, &'a Vec<String>)> + Clone,
    ) -> Result<(), EvalError> {
        if let Some(id) = self.ids.iter().find(|id| !cases.clone().any(|it| it.0 == *id)) {
            return Err(EvalError::Request(format!("No case has the id `{id}`.")));
        }
        let tag = self.tags.iter().find(|tag| !cases.clone().any(|it| it.1.contains(tag)));
        tag.map_or(Ok(()), |tag| Err(EvalError::Request(format!("No case has the tag `{tag}`."))))
    }
}
