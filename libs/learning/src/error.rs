//! Why something was not learned, decided or found.

use askgraph_runtime::RuntimeError;
use askgraph_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum LearningError {
    #[error("A note has 1 to {most} characters, and this one has {found}.")]
    NoteLength { found: usize, most: usize },
    #[error("A memory holds {0} notes at most. Forget one first.")]
    MemoryFull(usize),
    #[error("There is no {0} {1}.")]
    NotFound(&'static str, i64),
    #[error("Item {id} is {status}, so it cannot be {wanted}.")]
    WrongStatus { id: i64, status: String, wanted: String },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Runs(#[from] RuntimeError),
}
