//! Holds a contract's filters, and those that definitions and roles add, against the reference's.

use askgraph_semantic::proposal::{Binding, Condition, Filter};

use super::reference::Comparing;
use super::{Subject, Suspect};
use crate::shape::{Operator, Predicate, listed, overlap};
use crate::wanted::Wanted;

pub fn is_in(predicate: &Predicate, all: &[Predicate]) -> bool {
    // "Not X" keeps NULL, which a query may spell out.
    let spells_out = |it: &Predicate| {
        predicate.is_about_null()
            && it.operator == Operator::IsNot
            && overlap(&it.columns, &predicate.columns)
    };
    let is_emptiness = |it: &Predicate| it.is_about_null() || it.value.is_empty();
    all.iter().any(|it| {
        it.is(predicate)
            || spells_out(it)
            || is_emptiness(it)
                && is_emptiness(predicate)
                && overlap(&it.columns, &predicate.columns)
                && it.value != predicate.value
    })
}

impl Comparing<'_> {
    fn asked(&self) -> impl Iterator<Item = &Filter> {
        self.contract.filters.iter().chain(self.contract.share.iter().flat_map(|it| &it.part))
    }

    /// The tests that no word asked for, each with what is at fault for it.
    fn standing(&self) -> Vec<(Predicate, Subject, String)> {
        let (project, mut all) = (self.physical.project, Vec::new());
        let mut add = |tests: Vec<Predicate>, subject, owner: String| {
            all.extend(tests.into_iter().map(|it| (it, subject, owner.clone())));
        };
        if let Some(user) = &self.inquiry.trial.case.user {
            add(
                self.physical.row_rules(user),
                Subject::Policy,
                format!("The row rule of `{user}`"),
            );
        }
        for measure in &self.contract.measures {
            let owner = format!("The metric `{}`", self.inquiry.describer().measure(measure));
            add(self.physical.measure(measure).predicates, Subject::Definition, owner);
        }
        let queries = self.inquiry.run.state.plan.iter().flat_map(|it| &it.aggregations);
        for id in queries.flat_map(|it| it.joins.iter().map(|hop| &hop.to).chain([&it.dataset])) {
            let tests = project[id].condition.iter().flat_map(|it| self.physical.predicates_in(it));
            add(tests.collect(), Subject::Tables, format!("The dataset `{id}`"));
        }
        all
    }

    fn applied(&self) -> Vec<Predicate> {
        let asked = self.asked().flat_map(|it| self.physical.filter(it));
        asked.chain(self.standing().into_iter().map(|it| it.0)).collect()
    }

    pub(super) fn missing(&self) -> Vec<&Predicate> {
        let applied = self.applied();
        // A search for rows without children tests for NULL, and a threshold may be on a field.
        let is_elsewhere = |it: &Predicate| {
            let mut limits =
                self.contract.thresholds.iter().flat_map(|it| Predicate::limits(it.bound));
            it.is_about_null() && self.contract.without.is_some()
                || limits.any(|(_, value)| it.has_value_of(&Predicate { value, ..it.clone() }))
                || it.is_about_null() && is_in(it, &self.others(it))
        };
        self.reference
            .predicates
            .iter()
            .filter(|it| !is_in(it, &applied) && !is_elsewhere(it))
            .collect()
    }

    fn others(&self, own: &Predicate) -> Vec<Predicate> {
        self.reference.predicates.iter().filter(|it| !it.is(own)).cloned().collect()
    }

    fn filters(&self, suspect: Suspect) -> Suspect {
        suspect.between(listed(&self.reference.predicates), listed(self.applied()))
    }

    pub(super) fn asked_filters(&self) -> impl Iterator<Item = Suspect> {
        self.asked().filter_map(|filter| self.surplus_in(filter))
    }

    /// The same filter on the field where the reference tests its value. Two fields may agree.
    fn moved(&self, filter: &Filter, surplus: &Predicate) -> Option<Wanted> {
        let Condition::Field(_, test) = &filter.condition else { return None };
        let there = self
            .reference
            .predicates
            .iter()
            .find(|it| it.has_value_of(surplus) && it.operator == surplus.operator)?;
        let field = self.physical.fields_on(there.columns.first()?).next()?;
        let moved = Filter { condition: Condition::Field(field.clone(), test.clone()), ..*filter };
        let all = self.contract.filters.iter().map(|it| if it == filter { &moved } else { it });
        Some(Wanted(vec![(Subject::Filters, all.cloned().map(Binding::Filter).collect())]))
    }

    fn surplus_in(&self, filter: &Filter) -> Option<Suspect> {
        let expected = &self.reference.predicates;
        let surplus = self.physical.filter(filter).into_iter().find(|it| !is_in(it, expected))?;
        let entry = self.entry(|it| *it == Binding::Filter(filter.clone()));
        let project = self.physical.project;
        let fits =
            |tests: Vec<Predicate>| !tests.is_empty() && tests.iter().all(|it| is_in(it, expected));
        let has_rival =
            project.filters.values().any(|it| fits(self.physical.predicates_in(&it.condition)));
        let is_unnamed = self.missing().iter().any(|it| {
            it.has_value_of(&surplus) && !it.columns.iter().any(|it| self.physical.has_column(it))
        });
        let is_the_grammars = !self.inquiry.run.is_read_by_a_model();
        let suspect = match &filter.condition {
            Condition::Named(id) if !has_rival && is_the_grammars => self.misdefined(
                Subject::Definition,
                format!("The filter `{id}` is defined otherwise than the reference has it."),
            ),
            _ if is_unnamed => self.misdefined(
                Subject::Definition,
                "No field reads the column that the reference filters by.",
            ),
            _ => self.misread(
                Subject::Filters,
                entry,
                &format!("The reference does not test {surplus}."),
            ),
        };
        let suspect = self.filters(suspect.about(entry.map_or("", |it| &it.words)));
        Some(
            self.moved(filter, &surplus)
                .iter()
                .fold(suspect, |it, wanted| it.mended_by(wanted, self.inquiry.run)),
        )
    }

    pub(super) fn standing_filters(&self, is_out_of_range: bool) -> Option<Suspect> {
        let is_applied = |it: &Predicate| {
            let mut tables = it.columns.iter().flat_map(|it| &it.table);
            tables.any(|table| self.inquiry.run.reply.sql.concat().to_lowercase().contains(table))
        };
        let (test, subject, owner) = self.standing().into_iter().find(|(it, subject, _)| {
            !is_in(it, &self.reference.predicates)
                && match subject {
                    Subject::Policy => is_applied(it),
                    // A reference often leaves out a dataset's `where` that drops none of its rows.
                    Subject::Tables => !is_out_of_range && !it.is_about_null(),
                    _ => true,
                }
        })?;
        let (node, subject) = match subject {
            Subject::Policy => ("execute", subject),
            _ => ("plan", Subject::Definition),
        };
        let reason = format!("{owner} tests {test}, and the reference does not.");
        Some(self.filters(Suspect::new(self.inquiry.run, node, subject, reason)))
    }

    pub(super) fn missing_filters(&self) -> Option<Suspect> {
        let (run, case) = (self.inquiry.run, self.inquiry.trial.case);
        let applied = self.applied();
        let is_moved = |it: &Predicate| {
            !it.value.is_empty()
                && applied.iter().any(|own| own.has_value_of(it) && own.operator == it.operator)
        };
        let missing = self.missing().into_iter().find(|it| !is_moved(it))?;
        let (reason, value) = (
            format!("The reference tests {missing}, and the run does not."),
            missing.value.to_lowercase(),
        );
        let user = case.user.as_ref().and_then(|it| self.physical.project.users.get(it));
        let is_said = |text: &String| {
            !value.is_empty() && text.to_lowercase().contains(value.trim_matches('%'))
        };
        // The grammar drops no word, so a test that nobody asked for is one that a definition lacks.
        let suspect = if user.iter().flat_map(|it| it.attributes.values()).any(is_said) {
            Suspect::new(run, "execute", Subject::Policy, format!("{reason} A row rule should."))
        } else if run.is_read_by_a_model()
            || case.before.iter().chain([&case.question]).any(is_said)
        {
            self.misread(Subject::Filters, None, &reason)
        } else {
            self.misdefined(
                Subject::Definition,
                format!("{reason} No word asks for it, so a definition should."),
            )
        };
        Some(self.filters(suspect))
    }
}
