//! Why words were not understood: a name is missing, or a value is, or something keeps it out of sight.

use askgraph_agent::Checkpoint;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{ColumnRule, FieldId, Function, MetricId, Sense};
use askgraph_semantic::proposal::{Group, Measure};

use super::metrics::covers;
use super::{Inquiry, Subject, Suspect};
use crate::run::Run;
use crate::shape::{Columns, Key, Operator, Physical, Predicate, Shape, overlap};

impl Inquiry<'_> {
    /// `resolve` should have known them as a name, or `discovery` have found them as a value.
    pub(super) fn unknown_words<'a>(&self, run: &'a Run) -> Option<&'a Checkpoint> {
        let issue = run.reply.issues.first()?;
        let (physical, words) = (Physical::of(&self.trial.project), loose_key(&issue.words));
        let shape = self.shape(&physical);
        match issue.gate {
            Gate::KnownWords => {}
            // Without its name, a thing's words may be taken for others that fit nowhere.
            Gate::Grammar | Gate::OneMeaning | Gate::Groups | Gate::Calculation => {
                let shape = shape.filter(|_| run.state.earlier.is_none())?;
                let lacks_a_name = lacks_its_metric(run, &shape, &physical)
                    || issue.gate == Gate::Grammar && lacks_its_subject(run, &shape, &physical);
                return run.first("resolve").filter(|_| lacks_a_name);
            }
            _ => return None,
        }
        let question = loose_key(&run.state.question);
        let mut values = shape.iter().flat_map(|it| &it.predicates).map(|it| loose_key(&it.value));
        let is_a_value =
            !words.is_empty() && values.any(|it| it.contains(&words) && question.contains(&it));
        let node = if is_a_value { "discovery" } else { "resolve" };
        run.first(node)
    }

    /// A role or a dataset's `where` makes what the reference needs look as if it were not there.
    pub(super) fn barred(&self, run: &Run) -> Option<Suspect> {
        let gate = run.reply.issues.first().filter(|_| run.reply.fault.is_none())?.gate;
        if !matches!(gate, Gate::KnownWords | Gate::OneMeaning | Gate::Grammar) {
            return None;
        }
        let physical = Physical::of(&self.trial.project);
        let shape = self.shape(&physical)?;
        if let Some(reason) = self.hidden(&shape, &physical) {
            return Some(Suspect::new(run, "confirm", Subject::Policy, reason));
        }
        physical.project.datasets.iter().find_map(|(id, dataset)| {
            let kept = physical.predicates_in(dataset.condition.as_ref()?);
            let test = shape.predicates.iter().find(|it| is_left_out(it, &kept))?;
            let reason = format!("The `where` of the dataset `{id}` leaves out {test}.");
            Some(Suspect::new(run, "plan", Subject::Definition, reason))
        })
    }

    fn hidden(&self, reference: &Shape, physical: &Physical) -> Option<String> {
        let project = physical.project;
        let name = &project.users.get(self.trial.case.user.as_ref()?)?.role;
        let role = &project.roles[name];
        let tested = reference.predicates.iter().flat_map(|it| &it.columns).map(|it| (it, true));
        let shown = reference.groups.iter().flat_map(|it| &it.columns).map(|it| (it, false));
        tested.chain(shown).find_map(|(column, is_tested)| {
            let is_denied = |field: &FieldId| {
                role.columns.get(field).is_some_and(|it| is_tested || *it == ColumnRule::Hide)
                    || role.datasets.iter().any(|it| !it.contains(&project[field].dataset))
            };
            let field = physical.fields_on(column).next()?;
            (physical.fields_on(column).all(is_denied)).then(|| {
                format!("The role `{name}` may not use {field}, which the reference needs.")
            })
        })
    }
}

fn is_left_out(test: &Predicate, kept: &[Predicate]) -> bool {
    let with = |operator| {
        kept.iter().filter(move |it| it.operator == operator && overlap(&it.columns, &test.columns))
    };
    test.operator == Operator::Is
        && (with(Operator::IsNot).any(|it| it.has_value_of(test))
            || with(Operator::Is).count() > 0
                && !with(Operator::Is).any(|it| it.has_value_of(test)))
}

fn senses(run: &Run) -> impl Iterator<Item = &Sense> {
    run.state.reading.iter().flat_map(|it| &it.candidates).flat_map(|it| &it.senses)
}

/// Whether the project has a metric for what the reference adds up, and no word was taken for it.
fn lacks_its_metric(run: &Run, reference: &Shape, physical: &Physical) -> bool {
    let expected = &reference.aggregates;
    let wanted: Columns = expected.iter().flat_map(|it| it.1.clone()).collect();
    let shape = |id: &MetricId| physical.measure(&Measure::Metric(id.clone()));
    let is_named = senses(run).any(|sense| match sense {
        Sense::Metric(id) => {
            let own = shape(id).aggregates;
            covers(expected, &own) || covers(&own, expected)
        }
        Sense::Field(id) => overlap(&physical.columns_of(id), &wanted),
        Sense::Dataset(_) | Sense::Filter(_) => false,
    });
    let is_defined = |own: Shape| {
        let counts_its_rows = matches!(own.aggregates[..], [(Function::Count, _)])
            && reference.first_table.as_ref().is_some_and(|it| own.tables.contains(it));
        covers(&own.aggregates, expected)
            && (counts_its_rows || own.aggregates.iter().any(|it| overlap(&it.1, &wanted)))
    };
    !is_named && !expected.is_empty() && physical.project.metrics.keys().map(shape).any(is_defined)
}

/// Whether no word was taken for something that the reference groups by, or for the rows that it counts.
fn lacks_its_subject(run: &Run, reference: &Shape, physical: &Physical) -> bool {
    let groups = senses(run).filter_map(|sense| match sense {
        Sense::Field(id) => Some(Group::Field(id.clone())),
        Sense::Dataset(id) => Some(Group::Dataset(id.clone())),
        Sense::Metric(_) | Sense::Filter(_) => None,
    });
    let named: Columns = groups.flat_map(|it| physical.columns_of_group(&it)).collect();
    let is_unnamed = |key: &Key| {
        key.columns.iter().all(|it| physical.has_column(it) && !physical.is_time(it))
            && !overlap(&key.columns, &named)
    };
    let is_counted = |it: &Sense| matches!(it, Sense::Metric(_) | Sense::Dataset(_));
    reference.groups.iter().any(is_unnamed)
        || matches!(reference.aggregates[..], [(Function::Count, _)])
            && !senses(run).any(is_counted)
}
