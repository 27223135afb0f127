//! A run of whole rows, which one thread takes apart.

use memchr::{memchr_iter, memrchr2};
use smallvec::SmallVec;

pub const BLOCK_BYTES: usize = 4 << 20;
/// A sheet's cells are kept as text between these, which no cell holds.
pub const CELL_END: u8 = 0x1f;
pub const ROW_END: u8 = 0x1e;
const TAIL_BYTES: usize = 4 << 10;

pub type Cells<'a> = SmallVec<[&'a str; 32]>;

pub struct Block {
    pub text: String,
    pub delimiter: u8,
    pub has_quotes: bool,
    pub first_line: u64,
    pub is_first: bool,
    pub is_last: bool,
}

impl Block {
    /// Visits each row with its offset. False if `visit` gave false, which ends it.
    pub fn each_row(&self, mut visit: impl FnMut(usize, &mut Cells) -> bool) -> bool {
        if self.has_quotes {
            return self.each_quoted_row(visit);
        }
        let (bytes, [feed, carriage]) = (self.text.as_bytes(), self.row_ends());
        let (mut row, mut row_start, mut start) = (Cells::new(), 0, 0);
        for end in positions(bytes, [self.delimiter, feed, carriage]) {
            row.push(&self.text[start..end]);
            start = end + 1;
            if bytes.get(end) != Some(&self.delimiter) {
                if end > row_start && !visit(row_start, &mut row) {
                    return false;
                }
                row.clear();
                row_start = start;
            }
        }
        true
    }

    fn each_quoted_row(&self, mut visit: impl FnMut(usize, &mut Cells) -> bool) -> bool {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        let mut record = csv::StringRecord::new();
        // Rows of any length, from text in memory, leave the reader no cause to fail.
        while reader.read_record(&mut record).unwrap_or_default() {
            let offset = record.position().map_or(0, |it| it.byte() as usize);
            if !visit(offset, &mut record.iter().collect()) {
                return false;
            }
        }
        true
    }

    fn row_ends(&self) -> [u8; 2] {
        if self.delimiter == CELL_END { [ROW_END; 2] } else { *b"\n\r" }
    }

    /// The number of the line on which the row at this offset begins.
    pub fn line_at(&self, offset: usize) -> u64 {
        self.first_line + self.lines_between(0, offset)
    }

    /// Likewise for offsets that never go back, each counted from the one before.
    pub fn lines(&self) -> impl FnMut(usize) -> u64 {
        let mut counted = (0, self.first_line);
        move |offset| {
            counted = (offset, counted.1 + self.lines_between(counted.0, offset));
            counted.1
        }
    }

    /// From the row at one offset to that at a later one. At 0, from the start of the block.
    pub fn lines_between(&self, from: usize, to: usize) -> u64 {
        let (bytes, ends) = (self.text.as_bytes(), self.row_ends());
        let row = |at: usize| at + bytes[at..].iter().take_while(|it| ends.contains(it)).count();
        let between =
            &bytes[if from == 0 { 0 } else { row(from) }..if to == 0 { 0 } else { row(to) }];
        let mut counts = ends.into_iter().map(|end| memchr_iter(end, between).count());
        counts.find(|count| *count > 0).unwrap_or_default() as u64
    }

    /// The offset of the last few rows of the whole grid, where footnotes and totals stand.
    pub fn tail(&self) -> usize {
        let is_filler = |it: &u8| *it <= b' ' || *it == b'"' || *it == self.delimiter;
        let end = self.text.as_bytes().iter().rposition(|it| !is_filler(it)).unwrap_or_default();
        if !self.is_last {
            return usize::MAX;
        }
        // From the start of a row, since one may be longer than all that.
        let (before, ends) =
            (&self.text.as_bytes()[..end.saturating_sub(TAIL_BYTES)], self.row_ends());
        memrchr2(ends[0], ends[1], before).unwrap_or_default()
    }
}

/// Where any of the marks stands, and then the length. Fields are so short that comparing 64
/// bytes at a time is quicker than a search for each.
#[inline]
fn positions(bytes: &[u8], marks: [u8; 3]) -> impl Iterator<Item = usize> {
    let (chunks, rest) = bytes.as_chunks::<64>();
    let mut last = [marks[1]; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut next_chunk, mut bits) = (0, 0_u64);
    std::iter::from_fn(move || {
        while bits == 0 {
            let chunk = chunks.get(next_chunk).unwrap_or(&last);
            let found =
                chunk.map(|it| u8::from((it == marks[0]) | (it == marks[1]) | (it == marks[2])));
            // The product gathers the lowest bit of each of eight bytes in the top one.
            let gathered = |eight: &[u8; 8]| {
                u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
            };
            bits =
                found.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight));
            next_chunk += 1;
        }
        let position = (next_chunk - 1) * 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        (position <= bytes.len()).then_some(position)
    })
}
