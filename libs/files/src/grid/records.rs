//! Cuts a text file into blocks, never inside a quoted value.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr, memrchr2};

use super::block::{BLOCK_BYTES, Block};

/// The first block is read before any other, and more than once.
const FIRST_BYTES: usize = 256 << 10;
const LONGEST_ROW: usize = 64 << 20;
/// The last block is at least this long, so that it holds all the footnotes.
const MARGIN: usize = 64 << 10;

pub struct Records {
    text: DecodeReaderBytes<File, Vec<u8>>,
    delimiter: u8,
    /// What was read past the last cut. `None` at the end.
    rest: Option<Vec<u8>>,
    line: u64,
}

pub fn decoded(
    path: &Path,
    encoding: &'static Encoding,
) -> io::Result<DecodeReaderBytes<File, Vec<u8>>> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
    builder.build_with_buffer(File::open(path)?, vec![0; MARGIN])
}

impl Records {
    pub fn open(path: &Path, encoding: &'static Encoding, delimiter: u8) -> io::Result<Self> {
        Ok(Self { text: decoded(path, encoding)?, delimiter, rest: Some(Vec::new()), line: 1 })
    }

    fn block(&mut self, mut bytes: Vec<u8>) -> io::Result<Block> {
        let (quotes, is_last) = loop {
            let wanted =
                MARGIN + if self.line == 1 && bytes.is_empty() { FIRST_BYTES } else { BLOCK_BYTES };
            bytes.reserve(wanted);
            let is_last = self.text.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted;
            let end = bytes.len() - if is_last { 0 } else { MARGIN };
            let quotes = Quotes::of(&mut bytes[..end], self.delimiter);
            if let Some(cut) = quotes.last_row_end.filter(|_| !is_last) {
                // A line feed stays with its carriage return, so that lines are counted once.
                let cut = cut + 1 + usize::from(bytes[cut..].starts_with(b"\r\n"));
                self.rest = Some(bytes.split_off(cut));
                break (Quotes { open: None, ..quotes }, false);
            } else if is_last || bytes.len() > LONGEST_ROW {
                break (quotes, is_last);
            }
        };
        let is_too_long = !is_last && self.rest.is_none();
        let block = Block {
            text: String::from_utf8(bytes)
                .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()),
            delimiter: self.delimiter,
            has_quotes: quotes.exist,
            first_line: self.line,
            is_first: self.line == 1,
            is_last,
        };
        if let Some(offset) = quotes.open {
            let line = block.line_at(offset);
            return Err(io::Error::other(format!(
                "the quote that opens on line {line} never closes"
            )));
        } else if is_too_long {
            return Err(io::Error::other(format!(
                "line {} is over {} MiB long",
                self.line,
                LONGEST_ROW >> 20
            )));
        }
        self.line = block.line_at(block.text.len());
        Ok(block)
    }
}

impl Iterator for Records {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.take().map(|rest| self.block(rest))
    }
}

#[derive(Default)]
pub struct Quotes {
    pub exist: bool,
    /// A quoted value that does not end as one must.
    open: Option<usize>,
    last_row_end: Option<usize>,
}

impl Quotes {
    /// Also moves an opening quote in front of the spaces before it, where the CSV reader looks.
    pub fn of(bytes: &mut [u8], delimiter: u8) -> Self {
        let (mut quotes, mut at) = (Self::default(), 0);
        let is_edge =
            |byte: Option<&u8>| byte.is_none_or(|it| [delimiter, b'\n', b'\r'].contains(it));
        let is_padding = |byte: &&u8| **byte == b' ' && delimiter != b' ';
        loop {
            let quote = memchr(b'"', &bytes[at..]).map_or(bytes.len(), |found| at + found);
            let row_end = memrchr2(b'\n', b'\r', &bytes[at..quote]).map(|found| at + found);
            quotes.last_row_end = row_end.or(quotes.last_row_end);
            if quote == bytes.len() {
                return quotes;
            }
            at = quote + 1;
            let start = quote - bytes[..quote].iter().rev().take_while(is_padding).count();
            if !is_edge(bytes[..start].last()) {
                continue;
            }
            bytes.swap(start, quote);
            quotes.exist = true;
            // Two quotes in a row are one quote inside the value.
            loop {
                let Some(found) = memchr(b'"', &bytes[at..]) else {
                    return Self { open: Some(start), ..quotes };
                };
                at += found + 1;
                if bytes.get(at) != Some(&b'"') {
                    break;
                }
                at += 1;
            }
            // A stray quote would swallow the rows up to the next one.
            let ends_field = is_edge(bytes[at..].iter().find(|it| !is_padding(it)));
            if !ends_field && memchr(b'\n', &bytes[start..at]).is_some() {
                return Self { open: Some(start), ..quotes };
            }
        }
    }
}
