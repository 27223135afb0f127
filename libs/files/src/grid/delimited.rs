//! Finds a text file's encoding and the delimiter between its fields.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::records::{Quotes, Records, decoded};
use super::{Block, Content, Grid};
use crate::Options;
use crate::error::{FileError, Result};

/// A later one wins a tie, since values hold commas more often than tabs.
const DELIMITERS: &[u8] = b",|;\t";
const SAMPLE_BYTES: usize = 64 << 10;
const SAMPLE_ROWS: usize = 200;

impl Grid {
    /// `None` for a file with nothing in it.
    pub fn of_text(path: &Path, file: &str, options: &Options) -> Result<Option<Self>> {
        let failed = |cause| FileError::unreadable(file, cause);
        let encoding = options.encoding.map_or_else(|| encoding(path), Ok).map_err(failed)?;
        let mut sample = Vec::new();
        (decoded(path, encoding)
            .and_then(|it| it.take(SAMPLE_BYTES as u64).read_to_end(&mut sample)))
        .map_err(failed)?;
        if let Some(cause) = not_a_table(&sample) {
            return Err(FileError::unreadable(file, cause));
        }
        let delimiter = options.delimiter.unwrap_or_else(|| delimiter(&sample));
        let first =
            Records::open(path, encoding, delimiter).and_then(|mut it| it.next().transpose());
        let Some(first) = first.map_err(failed)? else { return Ok(None) };
        let content = Content::Text { path: path.into(), encoding, delimiter };
        Self::new(file, None, content, &first, options)
    }
}

fn encoding(path: &Path) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut file, mut chunk) = (File::open(path)?, vec![0; SAMPLE_BYTES / 4]);
    // It passes over ASCII quickly, and needs only so much of the rest.
    let mut telling_chunks = 0;
    while telling_chunks < 2 {
        let length = file.read(&mut chunk)?;
        telling_chunks += usize::from(detector.feed(&chunk[..length], length == 0));
        if length == 0 {
            break;
        }
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

fn not_a_table(sample: &[u8]) -> Option<&'static str> {
    let start = sample.trim_ascii_start();
    let starts = |word: &str| {
        start.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    if start.iter().take(256).filter(|it| **it < b'\t').count() > start.len().min(256) / 8 {
        Some(
            "it is not text. If it is UTF-16 with no byte order mark, add `?encoding=utf-16le` to the path",
        )
    } else if ["<html", "<!doctype", "<?xml", "<table", "<meta"].into_iter().any(starts) {
        Some("it holds HTML or XML. Open it in a spreadsheet program, and save it as .xlsx or CSV")
    } else {
        ["{\"", "[{"].into_iter().any(starts).then_some("it holds JSON, and not CSV")
    }
}

/// The one that splits the most rows, and then the most into the same number of fields.
fn delimiter(sample: &[u8]) -> u8 {
    if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = sample
        && named.is_ascii()
    {
        return *named;
    }
    let score = |delimiter: u8| {
        let mut bytes = sample.to_vec();
        let has_quotes = Quotes::of(&mut bytes, delimiter).exist;
        let text = String::from_utf8_lossy(&bytes).into();
        let block =
            Block { text, delimiter, has_quotes, first_line: 1, is_first: true, is_last: true };
        let mut widths = Vec::new();
        block.each_row(|_, row| {
            widths.push(row.len());
            widths.len() < SAMPLE_ROWS
        });
        let mut split: Vec<_> = widths.iter().filter(|width| **width > 1).collect();
        split.sort();
        let agreeing = split.chunk_by(PartialEq::eq).map(<[_]>::len).max();
        (split.len() * 4 > widths.len()).then_some((split.len(), agreeing))
    };
    let scored = DELIMITERS.iter().filter_map(|&it| Some((score(it)?, it)));
    scored.max_by_key(|(score, _)| *score).map_or(b',', |(_, delimiter)| delimiter)
}
