//! Who is at fault where the rows are not the reference's.

use askgraph_agent::Checkpoint;
use askgraph_analysis::{Table, out_of_range};
use askgraph_semantic::query::Key;
use askgraph_semantic::table::Row;

use super::reference::Comparing;
use super::{Certainty, Inquiry, Subject, Suspect};
use crate::report::preview;
use crate::rows::{has_a_stray_number, strictly};
use crate::shape::{Physical, Shape};

impl Inquiry<'_> {
    pub(super) async fn wrong_rows(&self) -> Vec<Suspect> {
        let (run, reference) = (self.run, &self.references[0]);
        let rows =
            |suspect: Suspect| suspect.between(preview(&reference.rows), preview(&run.reply.rows));
        let blame = |node, subject, reason| rows(Suspect::new(run, node, subject, reason));
        let physical = Physical::of(&self.trial.project);
        let Some(contract) = run.state.contract.as_ref().filter(|_| !run.reply.exploratory) else {
            let reason = "The rows come from no contract, and are not the reference's.";
            let suspect = Suspect::at(run, self.author_of_rows(), Subject::Rows, reason);
            return vec![match (&reference.sql, run.reply.logical_sql.last()) {
                (Some(expected), Some(actual)) => suspect.between(expected, actual),
                _ => rows(suspect),
            }];
        };
        let range =
            self.strays(&reference.rows).map(|it| blame("result_validation", Subject::Range, it));
        if self.reads_other_data().await {
            let reason = "The same query gives other rows on the reference's database.";
            let suspect = range.unwrap_or_else(|| blame("execute", Subject::Rows, reason.into()));
            return vec![suspect.so(Certainty::Observed)];
        }
        let like = reference.run.as_ref().and_then(|it| it.state.contract.as_ref());
        let mut all: Vec<_> = like
            .and(self.wanted().ok().flatten())
            .and_then(|it| self.against(&it))
            .into_iter()
            .collect();
        let shape = reference.sql.as_ref().and_then(|sql| Shape::of(sql, &physical));
        let shape = shape.filter(|it| !it.tables.is_empty());
        if let Some(reference) = &shape {
            all.extend(
                Comparing { inquiry: self, physical: &physical, reference, contract }.differences(),
            );
        }
        all.extend(self.masked().map(|it| blame("execute", Subject::Policy, it)));
        all.extend(range);
        let (node, reason) = if strictly(&reference.rows, &run.reply.rows, false) {
            ("analyst", "The rows are right, and in another order.")
        } else if run.state.findings.iter().any(|it| it.cuts.tie_at_cut) {
            (
                "analyst",
                "Rows tie at the ranking's cut, and the reference may break that otherwise.",
            )
        } else if run.is_read_by_a_model() {
            ("propose", "A model read the question, and no later step shows a fault.")
        } else if shape.is_some() {
            (
                "plan",
                "The question was read as the reference has it, so a join or a formula differs.",
            )
        } else {
            (
                "execute",
                "The rows differ, and the case has no query or contract that would tell why.",
            )
        };
        all.push(blame(node, Subject::Rows, reason.into()).so(Certainty::Residual));
        all
    }

    /// Where there is no contract: the model that chose the query, the lesson, or the node's own rows.
    pub fn author_of_rows(&self) -> Option<&Checkpoint> {
        let run = self.run;
        let is_a_query = |name: &String| name != "finish" && name != "route";
        let mut turns = run.model_turns().rev();
        let chooser = turns
            .find(|(_, turn)| turn.iter().flat_map(|it| &it.calls).any(|it| is_a_query(&it.name)));
        let lesson = run.state.guidance.rewriting.as_ref().and_then(|_| run.first("intent"));
        chooser.map(|(step, _)| step).or(lesson).or_else(|| run.writers("table").next_back())
    }

    /// The warning about a figure that is out of range and that the reference does not have.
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
        rows.find(|(row, _)| has_a_stray_number(row, reference)).map(|(_, warning)| warning)
    }

    async fn reads_other_data(&self) -> bool {
        let state = &self.run.state;
        let count = state.plan.as_ref().map_or(0, |plan| plan.aggregations.len());
        for result in state.results.iter().take(count).filter(|_| self.trial.case.db.is_some()) {
            // A statement with exact sums returns them in parts, which only its own reader joins.
            let is_alike = |rows: &[Row]| {
                rows.iter().zip(&*result.rows).take(1).all(|(a, b)| a.len() == b.len())
            };
            let rows = self.trial.select(&result.sql).await;
            if rows.is_ok_and(|rows| is_alike(&rows) && !strictly(&rows, &result.rows, false)) {
                return true;
            }
        }
        false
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
