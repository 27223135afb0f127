//! The gates hold for any proposer, so these tests tamper with a good proposal.

use askgraph_policies::gates::{self, Case};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{FieldId, MetricId, Project};
use askgraph_semantic::proposal::{Binding, Condition, Entry, Measure, Origin, Test};
use askgraph_semantic::resolver::{Discovered, Resolver, ValueIndex};
use askgraph_semantic::table::Value;

const PROJECT: &str = "
sources: {db: 'sqlite:db.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , door: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend)}
";
const QUESTION: &str = "top 2 doors by takings for Oldtown in March";
const RANKING: usize = 0;
const GROUP: usize = 1;
const MEASURE: usize = 2;
const FILTER: usize = 3;
const PERIOD: usize = 4;

fn issues(tamper: impl FnOnce(&mut Vec<Entry>)) -> Vec<(Gate, String)> {
    let project = Project::parse(PROJECT).unwrap();
    let resolver = Resolver::new(&project, QUESTION, "2024-05-01".parse().unwrap());
    let towns = ValueIndex::whole(vec![Value::Text("Oldtown".into())]);
    let hits = resolver.hits(&[(&FieldId::new("visits.town"), &towns)]);
    let found = Discovered { hits, ..Discovered::default() };
    let mut proposal = resolver.propose(&found).unwrap();
    tamper(&mut proposal.ledger);
    let case = Case {
        question: QUESTION,
        resolver: &resolver,
        describer: Describer { project: &project, language: Language::English },
        proposal: &proposal,
        contract: &Contract::compile(&proposal),
        found: &found,
        earlier: None,
        decisions: &[],
    };
    gates::check(&case).err().into_iter().flatten().map(|issue| (issue.gate, issue.words)).collect()
}

#[test]
fn the_resolvers_own_proposal_passes() {
    assert_eq!(issues(|_| {}), []);
}

#[test]
fn a_condition_cannot_be_dropped() {
    assert_eq!(issues(|ledger| drop(ledger.remove(FILTER))), [(Gate::Coverage, "Oldtown".into())]);
    assert_eq!(issues(|ledger| drop(ledger.remove(RANKING))), [(Gate::Coverage, "top 2".into())]);
}

#[test]
fn a_name_cannot_be_invented() {
    let invented = Binding::Measure(Measure::Metric(MetricId::new("profit")));
    assert_eq!(
        issues(|ledger| ledger[MEASURE].binding = invented),
        [(Gate::Names, "takings".into())]
    );
}

#[test]
fn a_value_or_an_origin_cannot_be_invented() {
    let other_town = |ledger: &mut Vec<Entry>| {
        let Binding::Filter(filter) = &mut ledger[FILTER].binding else { panic!("not the filter") };
        let values = Test::OneOf(vec![Value::Text("Newtown".into())]);
        filter.condition = Condition::Field(FieldId::new("visits.town"), values);
    };
    assert_eq!(issues(other_town), [(Gate::Provenance, "Oldtown".into())]);
    assert_eq!(
        issues(|ledger| ledger[FILTER].origin = Origin::Earlier),
        [(Gate::Provenance, "Oldtown".into())]
    );
}

#[test]
fn a_period_cannot_be_moved() {
    let moved = |ledger: &mut Vec<Entry>| {
        let Binding::Period(window) = &mut ledger[PERIOD].binding else { panic!("not the period") };
        window.start = Some("2024-03-02".parse().unwrap());
    };
    assert_eq!(issues(moved), [(Gate::Time, "March".into())]);
}

#[test]
fn every_problem_is_reported_at_once() {
    let found = issues(|ledger| drop(ledger.remove(GROUP)));
    assert_eq!(found, [(Gate::Coverage, "doors".into()), (Gate::Groups, "top 2".into())]);
}
