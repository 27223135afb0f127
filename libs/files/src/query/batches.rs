//! Hands a statement's rows over as they are read, on several threads.

use datafusion::arrow::array::RecordBatch;
use datafusion::common::runtime::SpawnedTask;
use datafusion::physical_plan::execute_stream_partitioned;
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;

use super::{Query, apart, explained, times};
use crate::Prepared;
use crate::error::{FileError, Result};

/// Takes the batches that one thread reads. Instants are in UTC.
pub trait Taker: Send + 'static {
    fn take(&mut self, batch: &RecordBatch) -> Result<()>;
}

impl Prepared {
    /// Gives back the takers, one for each thread. Dropping the future stops the work.
    pub async fn hand_over<T: Taker>(
        self,
        taker: impl Fn() -> T + Send + 'static,
    ) -> Result<Vec<T>> {
        let Query { state, plan, zone } = self.0;
        apart(async move {
            let plan =
                state.create_physical_plan(&times::with_typed_literals(plan, &zone)?).await?;
            let streams = execute_stream_partitioned(plan, state.task_ctx())?;
            let tasks: Vec<_> = (streams.into_iter())
                .map(|mut stream| {
                    let mut taker = taker();
                    SpawnedTask::spawn(async move {
                        while let Some(batch) = stream.try_next().await.map_err(explained)? {
                            taker.take(&batch)?;
                            tokio::task::yield_now().await;
                        }
                        Ok(taker)
                    })
                })
                .collect();
            let ended = |task: SpawnedTask<Result<T>>| async {
                task.join().await.map_err(|it| FileError::Statement(it.to_string()))?
            };
            try_join_all(tasks.into_iter().map(ended)).await
        })
        .await
    }
}
