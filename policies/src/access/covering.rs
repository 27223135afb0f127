//! Whether today's rights include all that an earlier run had, or all that it needed.

use std::collections::HashSet;

use askgraph_semantic::project::{DatasetId, Explore, Expression, FieldId, Join, Project, Sense};
use askgraph_semantic::proposal::Proposal;

use super::{Permit, Scope};
use crate::gates::fits_project;

impl Scope<'_> {
    /// Whether all that `then` could be shown may be shown now. The two may be of different versions
    /// of a project. Rules are compared by their text, so a reworded one counts as narrower.
    pub fn covers(&self, then: &Scope) -> bool {
        let rank = |it: &Scope| match it.user.as_ref().map(|(_, role)| role.explore) {
            Some(Explore::Off) => 0,
            Some(Explore::Approve) => 1,
            Some(Explore::On) | None => 2,
        };
        rank(self) >= rank(then) && self.keeps(then, |_| true)
    }

    /// The same for a run that holds only the answer to `ledger`, and data of the datasets, fields,
    /// metrics and filters whose ids are in `named`.
    pub fn covers_answer(&self, then: &Scope, ledger: &Proposal, named: &HashSet<&str>) -> bool {
        let needed = with_their_inputs(named, then.project);
        let shown = self.project.fields.keys().filter(|id| named.contains(id.as_str()));
        self.keeps(then, |id| needed.contains(id))
            && fits_project(ledger, self.project)
            && self.check(ledger).is_ok()
            && !self.spells_out_a_withheld_metric(&Vec::from_iter(shown))
    }

    fn keeps(&self, then: &Scope, is_needed: impl Fn(&str) -> bool) -> bool {
        // An administrator's run may hold others' questions and the sources' scripts, as no role's does.
        if then.user.is_none() && self.user.is_some() {
            return false;
        }
        let Some((_, role)) = self.user.as_ref().filter(|_| self.is_restricted()) else {
            return true;
        };
        // What has left the file may have been renamed, and restricted under its new name.
        let has_a_new_rule = role.rows.keys().any(|id| !then.project.datasets.contains_key(id))
            || role.columns.keys().any(|id| !then.project.fields.contains_key(id));
        let keeps_field = |id: &FieldId| match self.project.fields.contains_key(id) {
            true => self.may_use(id) >= then.may_use(id) && self.may_show(id) >= then.may_show(id),
            false => !has_a_new_rule,
        };
        let keeps_dataset = |id: &DatasetId| match self.project.datasets.contains_key(id) {
            true => self.may_read(id) && self.keeps_rows(then, id),
            false => self.reach.datasets.is_none() && !has_a_new_rule,
        };
        // A chat's uploads are its user's own, and no part of their rights.
        let mut datasets = (then.project.datasets.iter())
            .filter(|(id, _)| is_needed(id.as_str()))
            .filter(|(id, _)| then.project.upload_of(id).is_none() && then.may_read(id));
        let metrics = then.project.metrics.keys().filter(|id| is_needed(id.as_str()));
        let mut metrics = metrics.filter(|id| {
            !then.project.is_uploaded(&Sense::Metric((*id).clone())) && then.may_ask_for(id)
        });
        let is_kept = |id: &FieldId| !is_needed(id.as_str()) || keeps_field(id);
        datasets.all(|(id, it)| keeps_dataset(id) && it.fields.iter().all(is_kept))
            && metrics.all(|id| match self.project.metrics.contains_key(id) {
                true => self.may_ask_for(id),
                false => self.reach.metrics.is_none(),
            })
    }

    fn keeps_rows(&self, then: &Scope, id: &DatasetId) -> bool {
        let all_rows = Permit::All(Vec::new());
        self.rows.permits.get(id).is_none_or(|today| {
            self.admits(today, then, then.rows.permits.get(id).unwrap_or(&all_rows))
        })
    }

    /// Whether each row that met `earlier` meets `today`.
    fn admits(&self, today: &Permit, then: &Scope, earlier: &Permit) -> bool {
        let same_join = |a: &Join, b: &Join| a.on == b.on;
        let same_rule = |a: &Expression, b: &Expression| {
            a.to_string() == b.to_string()
                && a.attributes().iter().all(|it| self.attribute(it) == then.attribute(it))
        };
        match (today, earlier) {
            (Permit::Rule(rule), _) if rule.to_string() == "1 = 1" => true,
            (Permit::All(all), _) => all.iter().all(|it| self.admits(it, then, earlier)),
            (_, Permit::Any(any)) => any.iter().all(|it| self.admits(today, then, it)),
            (_, Permit::All(all)) => all.iter().any(|it| self.admits(today, then, it)),
            (Permit::Any(any), _) => any.iter().any(|it| self.admits(it, then, earlier)),
            (Permit::Rule(a), Permit::Rule(b)) => same_rule(a, b),
            (Permit::Parent(j, a), Permit::Parent(k, b))
            | (Permit::Child(j, a), Permit::Child(k, b)) => {
                same_join(j, k) && self.admits(a, then, b)
            }
            _ => false,
        }
    }
}

/// Adds the fields that the named metrics and filters read, and the dataset of every field.
fn with_their_inputs<'a>(named: &HashSet<&'a str>, project: &'a Project) -> HashSet<&'a str> {
    let metrics = project.metrics.iter().filter(|(id, _)| named.contains(id.as_str()));
    let filters = project.filters.iter().filter(|(id, _)| named.contains(id.as_str()));
    let expressions = metrics
        .flat_map(|(_, it)| it.aggregates.iter().map(|it| &it.argument).chain(&it.condition))
        .chain(filters.map(|(_, it)| &it.condition));
    let fields = (project.fields.keys().filter(|id| named.contains(id.as_str())))
        .chain(expressions.flat_map(|it| &it.fields));
    let inputs = fields.flat_map(|id| [id.as_str(), project[id].dataset.as_str()]);
    inputs.chain(named.iter().copied()).collect()
}
