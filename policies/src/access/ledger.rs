//! Holds a ledger against a role before it is planned, so that a refusal can name the words.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::keys_of;
use askgraph_semantic::proposal::{Binding, Group, Measure, Proposal, Ranking, Threshold};
use askgraph_semantic::query::Key;

use super::Scope;

impl Scope<'_> {
    /// The project must define every name in the ledger.
    pub fn check(&self, proposal: &Proposal) -> Result<(), Vec<Issue>> {
        if !self.is_restricted() {
            return Ok(());
        }
        let contract = Contract::compile(proposal);
        let refused = proposal.ledger.iter().filter(|it| !self.may_bind(&it.binding, &contract));
        let mut issues: Vec<_> = refused
            .map(|it| self.refusal_of(&it.words, |scope| scope.may_bind(&it.binding, &contract)))
            .collect();
        issues.dedup();
        if issues.is_empty() { Ok(()) } else { Err(issues) }
    }

    fn may_bind(&self, binding: &Binding, contract: &Contract) -> bool {
        match binding {
            Binding::Measure(Measure::Own(field)) if contract.across.is_none() => {
                self.may_show(field) && !self.spells_out_a_withheld_metric(&[field])
            }
            Binding::Measure(measure)
            | Binding::Threshold(Threshold { measure, .. })
            | Binding::Ranking(Ranking { measure, .. }) => self.may_measure(measure),
            Binding::Group(group) => self.may_group(group, contract),
            Binding::Filter(filter) => self.may_filter(filter),
            Binding::Share(share) => share.part.iter().all(|filter| self.may_filter(filter)),
            Binding::TimeField(field) => self.may_use(field),
            Binding::Rows(dataset) | Binding::Without(dataset) | Binding::Subject(dataset) => {
                self.may_read(dataset)
            }
            Binding::Order(order) => {
                keys_of(&order.group, self.project).iter().all(|key| match key {
                    Key::Field(field) => self.may_use(field),
                    Key::Time(_) => true,
                })
            }
            // These name no data. Whatever they lead to is judged as a query.
            Binding::Period(_)
            | Binding::AllTime
            | Binding::Baseline(_)
            | Binding::RunningTotal
            | Binding::Why(_)
            | Binding::View(_)
            | Binding::Across(_) => true,
        }
    }

    pub fn may_measure(&self, measure: &Measure) -> bool {
        match measure {
            Measure::Metric(metric) => self.may_ask_for(metric),
            Measure::Aggregate(function, field) => self.may_take(*function, field),
            Measure::Own(field) => self.may_list(field),
            Measure::Count(dataset) => self.may_count(dataset),
        }
    }

    fn may_group(&self, group: &Group, contract: &Contract) -> bool {
        let all: Vec<_> = contract.groups.iter().flat_map(|it| keys_of(it, self.project)).collect();
        // A ranking or a total in each of these would be grouped by them.
        let partitions = contract.ranking.iter().any(|it| it.within.contains(group))
            || contract.share.iter().any(|it| it.within.contains(group));
        keys_of(group, self.project).iter().all(|key| match key {
            Key::Field(field) if partitions && matches!(group, Group::Field(_)) => {
                self.may_use(field)
            }
            Key::Field(field) if contract.rows_of.is_some() => self.may_show(field),
            Key::Field(field) => {
                self.may_show_among(field, |part| all.contains(&Key::Field(part.clone())))
            }
            Key::Time(_) => true,
        })
    }
}
