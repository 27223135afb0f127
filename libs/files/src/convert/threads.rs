//! Works on a file's blocks side by side, and takes the results in the file's order.

use std::sync::mpsc::sync_channel;
use std::{panic, thread};

use crate::error::Result;

const MOST_THREADS: usize = 16;

/// No more items are in memory than there are threads, and a few. False if `take` gave false,
/// which ends it.
pub fn in_order<Item: Send, Done: Send>(
    items: impl Iterator<Item = Result<Item>> + Send,
    work: impl Fn(Item) -> Result<Done> + Sync,
    mut take: impl FnMut(Done) -> Result<bool>,
) -> Result<bool> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    thread::scope(|scope| {
        let ((started, workers), work) = (sync_channel(threads), &work);
        scope.spawn(move || {
            items.map(|item| scope.spawn(move || work(item?))).all(|it| started.send(it).is_ok())
        });
        for worker in workers {
            if !take(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?)? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}
