//! A faster copy of a source, which may be of another kind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::query::Query;
use askgraph_semantic::table::Row;
use askgraph_sql::{Statement, probes, render_exactly, source, wanted_by};
use parking_lot::Mutex;

use crate::{Fault, Source, SourceError, Sources};

/// How long a replica that could not be reached is passed over.
const REST: Duration = Duration::from_secs(30);

pub(crate) struct Replica {
    pub source: Source,
    pub failed: Mutex<Option<Instant>>,
}

type Answer = (Statement, Arc<Vec<Row>>);
type Judge<'a> = dyn Fn(&[Row]) -> bool + Sync + 'a;

impl Sources {
    /// `None` sends the caller to the main source, which then has the last word on any fault.
    /// Rows that the replica gave earlier serve again if they are `good_enough`.
    pub async fn ask_replica(
        &self,
        plan: &AuthorizedPlan<'_>,
        good_enough: Option<&Judge<'_>>,
    ) -> Option<Answer> {
        let replica = self.replicas.get(source(plan))?;
        let failed = || replica.failed.lock();
        if failed().is_some_and(|at| at.elapsed() < REST) {
            return None;
        }
        let answer = replica.ask(plan, good_enough).await;
        if matches!(answer, Err(SourceError { fault: Fault::Unreadable, .. })) {
            *failed() = Some(Instant::now());
        }
        answer.ok().flatten()
    }
}

impl Replica {
    async fn ask(
        &self,
        plan: &AuthorizedPlan<'_>,
        good_enough: Option<&Judge<'_>>,
    ) -> Result<Option<Answer>, SourceError> {
        let database = self.source.open()?;
        let wanted = wanted_by(database.engine.dialect(), plan);
        let schema = database.schema(plan.project(), &wanted).await?;
        let found = database.number_storage(&probes(plan, &schema)).await?;
        if found.contains(&NumberStorage::Unreadable) {
            return Ok(None);
        }
        let statement = render_exactly(plan, &schema, &found);
        let rows = match (plan.query(), good_enough) {
            (_, Some(judge)) => database.fact_unless(&statement, |rows| !judge(rows)).await?,
            (Query::Repeats(_), _) => database.fact(&statement).await?,
            _ => Arc::new(database.rows(&statement).await?),
        };
        Ok(Some((statement, rows)))
    }
}
