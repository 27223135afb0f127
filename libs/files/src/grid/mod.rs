//! A text file or a sheet as rows of untyped cells under a header.

mod block;
mod delimited;
mod header;
mod records;
mod titles;
mod unfolded;
mod workbook;

use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;

pub use block::Block;
use header::Header;
pub use titles::Title;
pub use workbook::sheets;

use crate::Options;
use crate::cells::{self, trimmed};
use crate::error::{FileError, Result};

const MOST_COLUMNS: usize = 4_096;
const MOST_NAMED: usize = 12;
/// So many rows above a repeated header may be its titles.
const RECENT: usize = 8;

pub struct Grid {
    /// The file's name, as a message gives it.
    pub file: String,
    pub sheet: Option<String>,
    pub header: Header,
    content: Content,
}

enum Content {
    Text { path: PathBuf, encoding: &'static Encoding, delimiter: u8 },
    Sheet(Vec<Arc<Block>>),
}

type Blocks<'a> = Box<dyn Iterator<Item = Result<Arc<Block>>> + Send + 'a>;

impl Grid {
    /// `None` where no cell holds anything.
    fn new(
        file: &str,
        sheet: Option<&str>,
        content: Content,
        first: &Block,
        options: &Options,
    ) -> Result<Option<Self>> {
        let Some(header) = Header::find(first, options.header) else { return Ok(None) };
        let grid = Self { file: file.into(), sheet: sheet.map(Into::into), header, content };
        if grid.header.names.len() > MOST_COLUMNS {
            return Err(FileError::unreadable(file, format!("it has over {MOST_COLUMNS} columns")));
        }
        Ok(Some(grid))
    }

    pub fn blocks(&self) -> Blocks<'_> {
        match &self.content {
            Content::Sheet(blocks) => Box::new(blocks.iter().cloned().map(Ok)),
            Content::Text { path, encoding, delimiter } => {
                match records::Records::open(path, encoding, *delimiter) {
                    Ok(records) => Box::new(records.map(|block| {
                        block.map(Arc::new).map_err(|it| FileError::unreadable(&self.file, it))
                    })),
                    Err(cause) => {
                        Box::new([Err(FileError::unreadable(&self.file, cause))].into_iter())
                    }
                }
            }
        }
    }

    pub fn delimiter(&self) -> u8 {
        match self.content {
            Content::Text { delimiter, .. } => delimiter,
            Content::Sheet(_) => block::CELL_END,
        }
    }

    /// Where the row at this offset is, in words.
    pub fn place(&self, block: &Block, offset: usize) -> String {
        self.place_of_line(block.line_at(offset))
    }

    pub fn place_of_line(&self, line: u64) -> String {
        self.place_of_lines(&[line])
    }

    pub fn place_of_lines(&self, lines: &[u64]) -> String {
        let named: Vec<_> = lines.iter().take(MOST_NAMED).map(u64::to_string).collect();
        let (mut named, plural) = (named.join(", "), if lines.len() > 1 { "s" } else { "" });
        if lines.len() > MOST_NAMED {
            named += &format!(" and {} more", lines.len() - MOST_NAMED);
        }
        match &self.sheet {
            Some(sheet) => format!("row{plural} {named} of the sheet {sheet} in {}", self.file),
            None => format!("line{plural} {named} of {}", self.file),
        }
    }

    /// Visits each row of data with its offset, as one trimmed cell for each column, until
    /// `visit` gives false. Empty rows and repeats of the header are passed over. The rows that
    /// turn out to stand over such a repeat have been visited by then, and are added to `titles`.
    pub fn each_row(
        &self,
        block: &Block,
        titles: &mut Vec<Title>,
        mut visit: impl FnMut(usize, &[&str]) -> bool,
    ) -> Result<bool> {
        let (width, start) =
            (self.header.names.len(), if block.is_first { self.header.end } else { 0 });
        let (mut shifted, mut recent, mut count) = (None, [0; RECENT], 0);
        let is_complete = block.each_row(|offset, row| {
            row.iter_mut().for_each(|cell| *cell = trimmed(cell));
            if offset < start || row.iter().all(|it| it.is_empty()) {
                return true;
            } else if self.header.is_repeated_in(row) {
                if count > 0 {
                    let oldest = recent[if count < RECENT { 0 } else { count % RECENT }];
                    titles.extend(Title::all(&self.header, block, oldest..offset));
                }
                count = 0;
                return true;
            }
            recent[count % RECENT] = offset;
            count += 1;
            if row.len() > width && may_be_shifted(row, width) {
                shifted = Some((offset, row.len()));
                return false;
            }
            if row.len() != width {
                row.resize(width, "");
            }
            visit(offset, row)
        });
        let Some((offset, fields)) = shifted else { return Ok(is_complete) };
        let line = block.line_at(offset);
        Err(FileError::unreadable(
            &self.file,
            format!(
                "line {line} has {fields} fields, and the header has {width}. Put quotes around values that hold the delimiter, or name the header's line with `?header=N` after the path"
            ),
        ))
    }
}

/// A delimiter in an unquoted value pushes the cells after it along. A remark beside the table
/// does not: it is a word, after the number or date that ends the row.
fn may_be_shifted(row: &[&str], width: usize) -> bool {
    let mut extra = row[width..].iter().filter(|cell| !cell.is_empty()).peekable();
    extra.peek().is_some()
        && (!cells::is_typed(row[width - 1])
            || extra.any(|it| it.starts_with(char::is_numeric) || cells::is_typed(it)))
}
