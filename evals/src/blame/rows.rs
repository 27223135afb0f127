//! Who is at fault where the rows are not the reference's.

use std::collections::BTreeSet;

use askgraph_agent::Checkpoint;
use askgraph_analysis::{Table, out_of_range};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::query::Key;
use askgraph_semantic::table::Row;
use askgraph_semantic::view::View;

use super::reference::Comparing;
use super::{Certainty, Inquiry, Subject, Suspect};
use crate::report::preview;
use crate::rows::{has_a_stray_number, strictly};
use crate::shape::{Columns, Physical, Shape, overlap};

impl Inquiry<'_> {
    pub(super) async fn wrong_rows(&self) -> Vec<Suspect> {
        let (run, reference) = (self.run, &self.references[0]);
        let rows =
            |suspect: Suspect| suspect.between(preview(&reference.rows), preview(&run.reply.rows));
        let blame = |node, subject, reason| rows(Suspect::new(run, node, subject, reason));
        let physical = Physical::of(&self.trial.project);
        let Some(contract) = run.state.contract.as_ref().filter(|_| !run.reply.exploratory) else {
            let (reason, certainty) = match run.state.reconciliation {
                Some(_) => (
                    "The findings are not the reference's. Check the sides, the key and the tolerance that were read.",
                    Certainty::Residual,
                ),
                None => (
                    "The rows come from no contract, and are not the reference's.",
                    Certainty::Inferred,
                ),
            };
            let suspect =
                Suspect::at(run, self.author_of_rows(), Subject::Rows, reason).so(certainty);
            return vec![match (&reference.sql, run.reply.logical_sql.last()) {
                (Some(expected), Some(actual)) => suspect.between(expected, actual),
                _ => rows(suspect),
            }];
        };
        let range = |it| blame("result_validation", Subject::Range, it).so(Certainty::Observed);
        let (odd, defined) = (self.strays(&reference.rows), self.definitions(contract));
        if let Some(suspect) = self.other_data().await.map(rows) {
            let reason = |it| format!("{it} {}", suspect.blame.reason);
            return vec![odd.map(reason).map(range).unwrap_or(suspect)];
        }
        let like = reference.run.as_ref().and_then(|it| it.state.contract.as_ref());
        let mut all: Vec<_> = like
            .and(self.wanted().ok().flatten())
            .and_then(|it| self.against(&it))
            .into_iter()
            .collect();
        all.extend(self.stale_snapshot().map(rows));
        let shape = self.worked_out_shape(&physical).await;
        if let Some(reference) = &shape {
            let comparing = Comparing { inquiry: self, physical: &physical, reference, contract };
            all.extend(comparing.differences(odd.is_some()));
        }
        all.extend(self.masked().map(|it| blame("execute", Subject::Policy, it)));
        all.extend(
            odd.map(|it| range(format!("{it} Check the definition and the data.{defined}"))),
        );
        let (node, reason) = if strictly(&reference.rows, &run.reply.rows, false) {
            ("analyst", "The rows are right, and in another order.")
        } else if run.state.findings.iter().any(|it| it.cuts.tie_at_cut) {
            (
                "analyst",
                "Rows tie at the ranking's cut, and the reference may break that otherwise.",
            )
        } else if self.differs_in_its_view() {
            (
                "view",
                "The figures are the reference's, and other rows or another layout were made of them.",
            )
        } else if run.is_read_by_a_model() {
            ("propose", "A model read the question, and no later step shows a fault.")
        } else if shape.as_ref().is_some_and(|it| !it.period.is_known()) {
            (
                "confirm",
                "The reference's period is no range of days, so it was not compared. Nothing else differs.",
            )
        } else if shape.is_some() {
            (
                "plan",
                "No part of the reading differs from the reference, so a join or a formula does.",
            )
        } else {
            (
                "plan",
                "The query ran, and gave other rows. The case has no query or contract to compare the reading with.",
            )
        };
        let reason = if node == "plan" { format!("{reason}{defined}") } else { reason.into() };
        all.push(blame(node, Subject::Rows, reason).so(Certainty::Residual));
        all
    }

    pub(super) fn shape(&self, physical: &Physical) -> Option<Shape> {
        Shape::of(self.trial.case.reference_sql()?, physical).filter(|it| !it.tables.is_empty())
    }

    /// With the days that the reference computes, and a pivot's columns as the group that they are.
    async fn worked_out_shape(&self, physical: &Physical<'_>) -> Option<Shape> {
        let mut shape = self.shape(physical)?;
        for (operator, sql) in std::mem::take(&mut shape.period.computed) {
            let rows = self.trial.select(&format!("SELECT {sql}")).await.unwrap_or_default();
            let day = rows.first().filter(|_| rows.len() == 1).and_then(|it| it.first());
            shape.period.note(Columns::new(), operator, day.map(ToString::to_string).as_deref());
        }
        if let Some(View::Pivot(group)) = self.run.view() {
            let columns = physical.columns_of_group(group);
            shape.predicates.retain(|it| !overlap(&it.columns, &columns));
            shape.hides_groups = true;
        }
        Some(shape)
    }

    /// Sentences that give the metrics' formulas and the datasets' conditions, each after a space.
    fn definitions(&self, contract: &Contract) -> String {
        let project = &self.trial.project;
        let metrics = contract.measures.iter().filter_map(|measure| match measure {
            Measure::Metric(id) => Some(format!(" `{id}` is {}.", project[id].definition)),
            _ => None,
        });
        let queries = self.run.state.plan.iter().flat_map(|it| &it.aggregations);
        let datasets =
            queries.flat_map(|it| it.joins.iter().map(|hop| &hop.to).chain([&it.dataset]));
        let narrowed = datasets.filter(|id| project[*id].condition.is_some());
        let narrowed: BTreeSet<_> = narrowed.map(|id| format!(" `{id}` has a `where`.")).collect();
        metrics.chain(narrowed).collect()
    }

    /// Where there is no contract: the model that chose the query, the lesson, or the node's own rows.
    pub fn author_of_rows(&self) -> Option<&Checkpoint> {
        let run = self.run;
        let is_a_query = |name: &String| name != "finish" && name != "route";
        let mut turns = run.model_turns().rev();
        let chooser = turns
            .find(|(_, turn)| turn.iter().flat_map(|it| &it.calls).any(|it| is_a_query(&it.name)));
        let lesson = run.state.guidance.rewriting.as_ref().and_then(|_| run.first("intent"));
        chooser
            .map(|(step, _)| step)
            .or(lesson)
            .or(run.last("reconciliation/read"))
            .or_else(|| run.writers("table").next_back())
    }

    /// Names a figure that is out of range and that the reference does not have.
    fn strays(&self, reference: &[Row]) -> Option<String> {
        let (table, contract) =
            (self.run.state.table.as_deref()?, self.run.state.contract.as_ref()?);
        let odd = |rows: &[Row]| {
            let table =
                Table { columns: table.columns.clone(), rows: rows.to_vec(), ..Table::default() };
            out_of_range(&table, contract, self.describer()).pop()
        };
        odd(&table.rows)?;
        let mut rows = table.rows.chunks(1).filter_map(|row| Some((&row[0], odd(row)?))).take(100);
        let (_, warning) = rows.find(|(row, _)| has_a_stray_number(row, reference))?;
        // The rest of the warning offers a wider range, which would only hide a wrong figure.
        let figure = warning.split(". ").next().unwrap_or(&warning);
        Some(format!("{figure}, which the reference does not have."))
    }

    fn masked(&self) -> Option<String> {
        let (project, user) = (&self.trial.project, self.trial.case.user.as_ref()?);
        let role = &project.users.get(user)?.role;
        let keys =
            self.run.state.plan.iter().flat_map(|it| &it.aggregations).flat_map(|it| &it.keys);
        let mut fields = keys.filter_map(|key| match key {
            Key::Field(field) => Some(field),
            Key::Time(_) => None,
        });
        let field = fields.find(|it| project.roles[role].columns.contains_key(*it))?;
        Some(format!("The role `{role}` masks {field}."))
    }
}
