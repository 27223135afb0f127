//! All the records, in parts that each hold every row of their keys and fit in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::tz::TimeZone;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::group::each_group;
use crate::judge::Judging;
use crate::outcome::Listing;
use crate::{Counts, Finding, Matching, Outcome};

pub const PARTS: usize = 256;
/// What is read beyond this goes to a temporary file that has no name.
pub const MOST_IN_MEMORY: usize = 256 << 20;
const MOST_PARTS_AT_ONCE: usize = 16;

/// Takes every finding of the listed kinds, some at a time.
pub type Export<'a> = &'a mut (dyn FnMut(&[Finding]) -> io::Result<()> + Send);

pub struct Heap {
    pub(crate) matching: Matching,
    pub(crate) zone: TimeZone,
    room: AtomicUsize,
    /// Each chunk with its stream.
    parts: Vec<Mutex<Vec<(usize, Chunk)>>>,
    file: Mutex<Option<File>>,
}

enum Chunk {
    Held(Vec<u8>),
    Spilled { start: u64, bytes: usize },
}

impl Matching {
    /// The stream that this one is, or has some rows of.
    pub(crate) fn origin(&self, stream: usize) -> usize {
        stream.checked_sub(self.streams.len()).map_or(stream, |at| self.narrowed[at])
    }
}

impl Heap {
    /// Instants are compared with other times on the clock of `zone`.
    pub fn new(matching: Matching, zone: TimeZone, most_in_memory: usize) -> Arc<Self> {
        let parts = (0..PARTS).map(|_| Mutex::default()).collect();
        Arc::new(Self {
            matching,
            zone,
            room: most_in_memory.into(),
            parts,
            file: Mutex::default(),
        })
    }

    /// Leaves `bytes` empty.
    pub(crate) fn add(&self, part: usize, stream: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        let take = |room: usize| room.checked_sub(bytes.capacity());
        let chunk = match self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            _ if bytes.is_empty() => return Ok(()),
            Ok(_) => Chunk::Held(std::mem::take(bytes)),
            Err(_) => {
                let mut file = self.file.lock();
                let file = match &mut *file {
                    Some(file) => file,
                    none => none.insert(tempfile::tempfile()?),
                };
                let chunk = Chunk::Spilled { start: file.stream_position()?, bytes: bytes.len() };
                file.write_all(bytes)?;
                bytes.clear();
                chunk
            }
        };
        self.parts[part].lock().push((stream, chunk));
        Ok(())
    }

    /// Blocks until every key is judged. The outcome does not depend on the order of the rows.
    pub fn judge(&self, mut export: Option<Export>) -> io::Result<Outcome> {
        let (mut counts, mut listing) = (Counts::default(), Listing::new(&self.matching));
        let parts: Vec<_> = self.parts.iter().filter(|part| !part.lock().is_empty()).collect();
        let is_whole = export.is_some();
        for parts in parts.chunks(MOST_PARTS_AT_ONCE.min(4 * rayon::current_num_threads())) {
            let judge = |part: &&Mutex<Vec<(usize, Chunk)>>| -> io::Result<_> {
                let chunks = self.read(std::mem::take(&mut *part.lock()))?;
                let mut judging = Judging::new(&self.matching, listing.further(is_whole));
                each_group(&self.matching, &chunks, |group| judging.group(group));
                Ok((judging.counts, judging.listing.sorted()))
            };
            let judged: io::Result<Vec<_>> = parts.par_iter().map(judge).collect();
            for (more, findings) in judged? {
                counts.add(&more);
                export.iter_mut().try_for_each(|export| export(&findings))?;
                findings.into_iter().for_each(|finding| listing.add(finding));
            }
        }
        Ok(Outcome { counts, findings: listing.shared_out() })
    }

    fn read(&self, chunks: Vec<(usize, Chunk)>) -> io::Result<Vec<(usize, Vec<u8>)>> {
        let read = |(stream, chunk)| match chunk {
            Chunk::Held(bytes) => Ok((stream, bytes)),
            Chunk::Spilled { start, bytes } => {
                let (mut chunk, mut file) = (vec![0; bytes], self.file.lock());
                let file = file.as_mut().ok_or(io::ErrorKind::NotFound)?;
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(&mut chunk).map(|()| (stream, chunk))
            }
        };
        chunks.into_iter().map(read).collect()
    }
}
