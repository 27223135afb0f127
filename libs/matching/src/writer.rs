//! Turns one stream's rows into records, and sorts them into the heap's parts.

use std::hash::{BuildHasher, Hasher};
use std::io;
use std::sync::Arc;

use askgraph_semantic::table::Row;
use foldhash::quality::FixedState;
use jiff::tz::TimeZone;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::cell::Fold;
use crate::heap::{Heap, PARTS};
use crate::stored::{Record, put};
use crate::{Cell, Holds};

const CHUNK_BYTES: usize = 32 << 10;
/// So many rows are written column by column, and stay in the processor's cache meanwhile.
pub const ROWS_AT_ONCE: usize = 128;

/// A stream may have several, one for each thread. Rows count once it is [finished](Self::finish).
pub struct Writer {
    heap: Arc<Heap>,
    stream: usize,
    columns: Vec<Holds>,
    chunks: Vec<Vec<u8>>,
    drafts: Vec<Draft>,
    keyless: usize,
}

/// The columns of one row that have been written so far.
#[derive(Clone, Default)]
struct Draft {
    key: Vec<u8>,
    spelling: Vec<u8>,
    values: Vec<u8>,
    lacks_key: bool,
    /// How many parts of the key `spelling` has.
    spelled: usize,
}

impl Heap {
    /// The narrowed streams are numbered after the others.
    pub fn writer(self: &Arc<Self>, stream: usize) -> Writer {
        Writer {
            columns: self.matching.streams[self.matching.origin(stream)].clone(),
            heap: self.clone(),
            stream,
            chunks: vec![Vec::new(); PARTS],
            drafts: vec![Draft::default(); ROWS_AT_ONCE],
            keyless: 0,
        }
    }
}

impl Writer {
    pub fn push_row(&mut self, row: &Row) -> io::Result<()> {
        for at in 0..self.width() {
            self.column(at, std::iter::once(row.get(at).map_or(Cell::Null, Cell::from)));
        }
        self.end_rows(1)
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The next column of up to [`ROWS_AT_ONCE`] rows. Each kind of column gets a loop of its own.
    #[inline]
    pub fn column<'a>(&mut self, at: usize, cells: impl Iterator<Item = Cell<'a>>) {
        let (holds, zone) = (self.columns[at], &self.heap.zone);
        if at < self.heap.matching.key {
            for (draft, cell) in self.drafts.iter_mut().zip(cells) {
                draft.put_key(at, plain(cell, holds, zone));
            }
        } else {
            for (draft, cell) in self.drafts.iter_mut().zip(cells) {
                put_composed(&mut draft.values, plain(cell, holds, zone));
            }
        }
    }

    /// After the last column of so many rows.
    pub fn end_rows(&mut self, count: usize) -> io::Result<()> {
        for draft in &mut self.drafts[..count] {
            let Draft { key, spelling, values, lacks_key, spelled } = draft;
            let mut hasher = FixedState::default().build_hasher();
            hasher.write(key);
            let hash = hasher.finish();
            self.keyless += usize::from(*lacks_key);
            let part = if *lacks_key { self.keyless } else { (hash >> 32) as usize } % PARTS;
            let record = Record { hash: hash as u32, lacks_key: *lacks_key, key, spelling, values };
            let chunk = &mut self.chunks[part];
            if chunk.len() + record.size() > CHUNK_BYTES {
                self.heap.add(part, self.stream, chunk)?;
                chunk.reserve_exact(CHUNK_BYTES);
            }
            record.put(chunk);
            key.clear();
            spelling.clear();
            values.clear();
            (*lacks_key, *spelled) = (false, 0);
        }
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        let mut chunks = self.chunks.iter_mut().enumerate();
        chunks.try_for_each(|(part, chunk)| self.heap.add(part, self.stream, chunk))
    }
}

impl Draft {
    #[inline(always)]
    fn put_key(&mut self, at: usize, cell: Cell) {
        self.lacks_key |= matches!(cell, Cell::Null);
        let number = if let Cell::Text(text) = cell { Cell::of_digits(text) } else { None };
        match (cell, number) {
            (_, Some(number)) => {
                (self.spelled..at).for_each(|_| put(&mut self.spelling, Cell::Null));
                put(&mut self.spelling, cell);
                put(&mut self.key, number);
                self.spelled = at + 1;
            }
            // A time with no offset is taken for the first.
            (Cell::Time(time, Fold::First), _) => put(&mut self.key, Cell::local(time)),
            _ => put_composed(&mut self.key, cell),
        }
    }
}

/// A file cannot tell empty text from NULL, nor keep the spaces around text, so no source may.
#[inline(always)]
fn plain<'a>(cell: Cell<'a>, holds: Holds, zone: &TimeZone) -> Cell<'a> {
    let cell = match cell {
        Cell::Float(number) => Cell::of_float(number),
        Cell::Text(text) => {
            let is_bare = |it: Option<&u8>| it.is_some_and(u8::is_ascii_graphic);
            let is_bare = is_bare(text.as_bytes().first()) && is_bare(text.as_bytes().last());
            match (if is_bare { text } else { text.trim() }, holds) {
                ("", _) => Cell::Null,
                (text, Holds::Anything | Holds::Time) => {
                    Cell::of_time(text).unwrap_or(Cell::Text(text))
                }
                (text, _) => Cell::of_digits(text).unwrap_or(Cell::Text(text)),
            }
        }
        other => other,
    };
    let cell = match cell {
        Cell::Number(..) | Cell::Text(_) if holds == Holds::Time => {
            cell.of_serial().unwrap_or(cell)
        }
        other => other,
    };
    if let Cell::Instant(time) = cell { Cell::in_zone(time, zone) } else { cell }
}

#[inline(always)]
fn put_composed(out: &mut Vec<u8>, cell: Cell) {
    match cell {
        Cell::Text(text) if !text.is_ascii() && !is_nfc(text) => {
            put(out, Cell::Text(&text.nfc().collect::<String>()));
        }
        other => put(out, other),
    }
}
