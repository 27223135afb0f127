//! Every finding as CSV, however many there are.

use std::io::{self, Write};
use std::sync::Arc;

use askgraph_nodes::{pour_all, reconciliation_jobs};
use askgraph_policies::{Scope, authorize};
use askgraph_reconcile::Sheet;
use askgraph_sources::Export;
use askgraph_sql::{probes, render_exactly, source, wanted};
use askgraph_state::GraphState;
use parking_lot::Mutex;

use crate::export::CsvTable;
use crate::{AgentError, StoredRun};

pub struct Differences {
    sheet: Arc<Sheet>,
    table: Arc<Mutex<CsvTable<Box<dyn Write + Send>>>>,
}

fn unwritten(cause: io::Error) -> AgentError {
    AgentError::Reconciliation(format!("The differences cannot be written out: {cause}."))
}

impl Differences {
    pub fn begin(sheet: Sheet, to: Box<dyn Write + Send>) -> Result<Self, AgentError> {
        let table = CsvTable::begin(to, sheet.columns.iter().map(|it| it.title.clone()))
            .map_err(unwritten)?;
        Ok(Self { sheet: sheet.into(), table: Arc::new(table.into()) })
    }

    pub fn of_check(&self, check: usize) -> Export {
        let (sheet, table) = (self.sheet.clone(), self.table.clone());
        Box::new(move |findings| {
            let mut table = table.lock();
            findings
                .iter()
                .try_for_each(|it| table.add(&sheet.row(check, it), |_, number| number.to_string()))
        })
    }

    pub fn end(&self) -> Result<(), AgentError> {
        self.table.lock().flush().map_err(unwritten)
    }
}

impl StoredRun<'_> {
    /// The whole of a reconciliation, of which the run keeps only the listed rows. The sources are
    /// read again with the asker's rights, and it fails if they no longer give the run's counts.
    pub async fn write_differences(&self, to: Box<dyn Write + Send>) -> Result<(), AgentError> {
        let (run, state) = (self.record.id, self.store.state::<GraphState>(self.record.id).await?);
        let (Some(done), Some(reconciling)) = (&state.reconciliation, &state.reconciling) else {
            return Err(AgentError::NoReconciliation(run));
        };
        let (project, agent) = (self.unchanged_project().await?, self.agent_name().await?);
        let (env, _) = self.agent.setting(&project, self.caller()?, agent.as_deref(), "")?;
        let refused =
            |issue: askgraph_semantic::issue::Issue| AgentError::NotAdmitted(issue.message);
        let scope = Scope::of(&env.caller, &env.project, state.language).map_err(refused)?;
        let mut jobs = reconciliation_jobs(&state, &env)
            .or(Err(AgentError::NoReconciliation(run)))?
            .map_err(refused)?;
        done.checks.iter().for_each(|it| jobs[it.check].matching.listed.clone_from(&it.listed));
        let labels = done
            .checks
            .iter()
            .map(|it| (jobs[it.check].labels.clone(), it.tally.findings > 0))
            .collect();
        self.audit_export("differences", None).await?;
        let differences = Differences::begin(Sheet::new(labels, Some(state.language)), to)?;
        for (at, checked) in done.checks.iter().enumerate() {
            let (job, mut statements) = (&jobs[checked.check], Vec::new());
            for query in &job.queries {
                let plan = authorize(query, &scope).map_err(refused)?;
                let database = project.sources.open(source(&plan))?;
                let schema = database.schema(&env.project, &wanted(&plan)).await?;
                let storage = database.number_storage(&probes(&plan, &schema)).await?;
                statements.push(render_exactly(&plan, &schema, &storage));
            }
            let mut counts = pour_all(
                &project.sources,
                &env,
                &statements,
                &job.matching,
                Some(differences.of_check(at)),
            )
            .await?
            .counts;
            let recorded = &reconciling.outcomes[checked.check].counts;
            counts.findings = recorded.findings;
            if counts != *recorded {
                return Err(AgentError::DataChanged(run));
            }
        }
        differences.end()
    }
}
