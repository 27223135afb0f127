//! Pours a statement's rows into a heap as they come, so that no table has to fit in memory.

use std::io;
use std::sync::Arc;

use askgraph_matching::{Finding, Heap, Outcome, Writer};
use askgraph_semantic::table::Row;
use askgraph_sql::{Overflow, Statement};
use parking_lot::Mutex;

use crate::{Database, Fault, SourceError};

/// Takes every finding of the listed kinds, some at a time.
pub type Export = Box<dyn FnMut(&[Finding]) -> io::Result<()> + Send>;

/// One stream of a heap.
pub struct Funnel {
    heap: Arc<Heap>,
    stream: usize,
    /// Where the rows hold sums that it must make exact.
    statement: Option<Statement>,
    poured: Mutex<(Option<Writer>, Option<SourceError>)>,
}

impl Funnel {
    pub(crate) fn new(heap: &Arc<Heap>, stream: usize, statement: Option<Statement>) -> Self {
        Self { heap: heap.clone(), stream, statement, poured: Mutex::default() }
    }

    /// For an engine whose rows need no reading by their statement.
    #[cfg(feature = "files")]
    pub(crate) fn writers(&self) -> Option<impl Fn() -> Writer + Send + 'static> {
        let (heap, stream) = (self.heap.clone(), self.stream);
        self.statement.is_none().then_some(move || heap.writer(stream))
    }

    /// The first failure is kept for the end.
    pub fn take(&self, row: Row) {
        let (writer, failure) = &mut *self.poured.lock();
        let row = match &self.statement {
            _ if failure.is_some() => return,
            Some(statement) => statement.read(row).map_err(|Overflow| SourceError::overflow()),
            None => Ok(row),
        };
        let writer = writer.get_or_insert_with(|| self.heap.writer(self.stream));
        *failure = row.and_then(|row| writer.push_row(&row).map_err(spill_failed)).err();
    }

    /// Whether a row has come, after which the statement cannot begin again.
    pub(crate) fn is_wet(&self) -> bool {
        self.poured.lock().0.is_some()
    }

    pub(crate) fn close(&self) -> Result<(), SourceError> {
        match std::mem::take(&mut *self.poured.lock()) {
            (_, Some(failure)) => Err(failure),
            (writer, None) => writer.map_or(Ok(()), |mut it| it.finish().map_err(spill_failed)),
        }
    }
}

impl Database {
    pub async fn pour(
        &self,
        statement: &Statement,
        heap: &Arc<Heap>,
        stream: usize,
    ) -> Result<(), SourceError> {
        let funnel = Funnel::new(heap, stream, Some(statement.clone()).filter(Statement::has_sums));
        self.engine.pour(statement.sql(), self.timeout, &funnel).await?;
        funnel.close()
    }
}

/// Judges what was poured, on threads that may block.
pub async fn judged(heap: Arc<Heap>, mut export: Option<Export>) -> Result<Outcome, SourceError> {
    let judge =
        move || heap.judge(export.as_mut().map(|it| &mut **it as askgraph_matching::Export));
    let judged = tokio::task::spawn_blocking(judge).await.map_err(io::Error::other).flatten();
    judged.map_err(|it| {
        SourceError::new(Fault::Unreadable, format!("The differences cannot be written out: {it}."))
    })
}

pub(crate) fn spill_failed(cause: io::Error) -> SourceError {
    let message = format!(
        "The rows do not fit in memory, and cannot be kept in {}: {cause}. Set TMPDIR to a folder with room.",
        std::env::temp_dir().display()
    );
    SourceError::new(Fault::Unreadable, message)
}
