//! Runs one SELECT over some tables.
//!
//! A session has those tables and nothing else: no object store, no file format and no table
//! function. So no statement can name a path, whatever the caller checked before.

mod batches;
mod functions;
mod integers;
mod respelled;
mod shortcuts;
mod statement;
mod strays;
mod sums;
mod times;

use std::sync::{Arc, LazyLock};

use askgraph_semantic::table::Row;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::TableReference;
use datafusion::common::runtime::SpawnedTask;
use datafusion::error::DataFusionError;
use datafusion::execution::context::SQLOptions;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::execution::{SessionState, SessionStateBuilder, SessionStateDefaults};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::collect;
use datafusion::prelude::{SessionConfig, SessionContext};
use jiff::tz::TimeZone;
use tokio::runtime::Runtime;

pub use batches::Taker;
pub use statement::Select;

use crate::error::{FileError, Result};
use crate::table::{BATCH_ROWS, Provider, Table};
use crate::values;

/// For all statements together. Sorts and groups that need more go on in temporary files.
const MOST_MEMORY: usize = 2 << 30;
/// With fewer rows, one thread is quicker than several.
const FEWEST_SHARED_ROWS: usize = 100_000;

/// Queries keep their threads busy, and would hold up a server's requests on the caller's.
static THREADS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.thread_name("askgraph-files").thread_stack_size(32 << 20).build()
});

static ENVIRONMENT: LazyLock<Result<Arc<RuntimeEnv>>> = LazyLock::new(|| {
    let pool = Arc::new(FairSpillPool::new(MOST_MEMORY));
    let environment = RuntimeEnvBuilder::new().with_memory_pool(pool).build_arc()?;
    environment.deregister_object_store(ObjectStoreUrl::local_filesystem().as_ref())?;
    Ok(environment)
});

pub struct Query {
    state: SessionState,
    plan: LogicalPlan,
    zone: TimeZone,
}

/// Dropping the future stops the work.
pub async fn apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let failed = |cause: &dyn std::fmt::Display| FileError::Statement(cause.to_string());
    let task = {
        let _inside = THREADS.as_ref().map_err(|it| failed(it))?.enter();
        SpawnedTask::spawn(work)
    };
    task.join().await.map_err(|it| failed(&it))?
}

impl Query {
    /// `tables` holds those of the statement's relations that exist, each with its name there.
    pub async fn plan(
        mut select: Select,
        tables: Vec<(String, Arc<Table>)>,
        zone: TimeZone,
    ) -> Result<Self> {
        let spelling = select.respell(tables.iter().map(|(_, table)| &**table));
        let rows: usize = tables.iter().map(|(_, table)| table.row_count()).sum();
        let context = SessionContext::new_with_state(session(rows, &zone)?);
        let strays = tables.iter().flat_map(|(_, table)| table.remarks().strays.clone()).collect();
        let zone_name = times::name_of(&zone);
        for (name, table) in tables {
            let provider = Provider::new(table, spelling.has_row_id(), &zone_name);
            let name = TableReference::bare(spelling.of(&name));
            if !context.table_exist(name.clone())? {
                context.register_table(name, Arc::new(provider))?;
            }
        }
        let state = context.state();
        let plan = state.statement_to_plan(select.into_statement()).await?;
        let reads_only = SQLOptions::new()
            .with_allow_ddl(false)
            .with_allow_dml(false)
            .with_allow_statements(false);
        reads_only.verify_plan(&plan)?;
        strays::refuse(&plan, &strays)?;
        Ok(Self { state, plan, zone })
    }

    pub fn schema(&self) -> SchemaRef {
        self.plan.schema().inner().clone()
    }

    pub async fn rows(self) -> Result<Vec<Row>> {
        let plan = self.state.optimize(&times::with_typed_literals(self.plan, &self.zone)?)?;
        let plan = shortcuts::take(plan)?;
        let plan = self.state.query_planner().create_physical_plan(&plan, &self.state).await?;
        let batches = collect(plan, self.state.task_ctx()).await.map_err(explained)?;
        let mut rows = Vec::new();
        for batch in batches {
            rows.extend(values::rows(&in_zone(batch, &self.zone)?)?);
        }
        Ok(rows)
    }
}

fn session(rows: usize, zone: &TimeZone) -> Result<SessionState> {
    let mut config = SessionConfig::new().with_batch_size(BATCH_ROWS);
    if rows < FEWEST_SHARED_ROWS {
        config = config.with_target_partitions(1);
    }
    // It would try a join's expressions on rows that a row rule has yet to remove.
    config.options_mut().set("datafusion.optimizer.enable_dynamic_filter_pushdown", "false")?;
    let parser = &mut config.options_mut().sql_parser;
    (parser.enable_ident_normalization, parser.parse_float_as_decimal) = (false, true);
    let mut planners = SessionStateDefaults::default_expr_planners();
    planners.push(Arc::new(integers::Checked));
    let scalars =
        SessionStateDefaults::default_scalar_functions().into_iter().chain(functions::all(zone));
    Ok(SessionStateBuilder::new()
        .with_config(config)
        .with_runtime_env(ENVIRONMENT.clone()?)
        .with_expr_planners(planners)
        .with_scalar_functions(scalars.collect())
        .with_aggregate_functions(SessionStateDefaults::default_aggregate_functions())
        .with_window_functions(SessionStateDefaults::default_window_functions())
        .build())
}

fn explained(error: DataFusionError) -> FileError {
    match error.find_root() {
        DataFusionError::ResourcesExhausted(_) => {
            FileError::Statement(format!("it needs more than {} GiB of memory", MOST_MEMORY >> 30))
        }
        _ => error.into(),
    }
}

fn in_zone(batch: RecordBatch, zone: &TimeZone) -> Result<RecordBatch> {
    let local = |(at, array)| Ok((format!("{at}"), times::on_the_clock(array, zone)?));
    let columns = batch.columns().iter().enumerate().map(local).collect::<Result<Vec<_>>>()?;
    Ok(RecordBatch::try_from_iter(columns)?)
}
