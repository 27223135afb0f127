//! What settles a file that can be read in two ways: `sales.csv?dates=day-first&decimal=comma`.

use encoding_rs::Encoding;

use crate::cells::{DateOrder, DecimalMark};
use crate::error::{FileError, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub(crate) dates: Option<DateOrder>,
    pub(crate) decimal: Option<DecimalMark>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) encoding: Option<&'static Encoding>,
    /// The line that names the columns, or 0 for none.
    pub(crate) header: Option<u64>,
    /// Whether all files of a folder are one table, or none are.
    pub(crate) combines: Option<bool>,
    /// Parts and blocks are added up though they seem not to belong together.
    pub(crate) combines_anyway: bool,
    pub(crate) keeps_totals: bool,
    /// Rows that may be totals are.
    pub(crate) drops_totals: bool,
}

const KNOWN: [(&str, &str); 7] = [
    ("dates", "day-first, month-first or year-first"),
    ("decimal", "point or comma"),
    ("delimiter", "tab, space or one character"),
    ("encoding", "the name of an encoding, such as gbk"),
    ("header", "a line's number, or none"),
    ("combine", "all, none or anyway"),
    ("totals", "keep or drop"),
];

impl Options {
    /// From what follows the `?`.
    pub fn parse(written: &str) -> Result<Self> {
        let mut options = Self::default();
        for pair in written.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let Some((_, values)) = KNOWN.iter().find(|(known, _)| *known == key) else {
                let known = KNOWN.map(|(key, _)| key).join(", ");
                let message = format!("A file has no option `{key}`. Its options are {known}.");
                return Err(FileError::Options(message));
            };
            options.set(key, value).ok_or_else(|| {
                FileError::Options(format!("The option `{key}` is {values}, and not `{value}`."))
            })?;
        }
        Ok(options)
    }

    pub fn keeps_totals(&self) -> bool {
        self.keeps_totals
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        match (key, value) {
            ("dates", "day-first") => self.dates = Some(DateOrder::Day),
            ("dates", "month-first") => self.dates = Some(DateOrder::Month),
            ("dates", "year-first") => self.dates = Some(DateOrder::Year),
            ("decimal", "point") => self.decimal = Some(DecimalMark::Point),
            ("decimal", "comma") => self.decimal = Some(DecimalMark::Comma),
            ("delimiter", "tab") => self.delimiter = Some(b'\t'),
            ("delimiter", "space") => self.delimiter = Some(b' '),
            ("delimiter", _) if value.len() == 1 => self.delimiter = value.bytes().next(),
            ("encoding", _) => {
                self.encoding = Some(Encoding::for_label_no_replacement(value.as_bytes())?);
            }
            ("header", "none") => self.header = Some(0),
            ("header", _) => self.header = Some(value.parse().ok()?),
            ("combine", "all") => (self.combines, self.combines_anyway) = (Some(true), true),
            ("combine", "none") => self.combines = Some(false),
            ("combine", "anyway") => self.combines_anyway = true,
            ("totals", "drop") => self.drops_totals = true,
            ("totals", "keep") => self.keeps_totals = true,
            _ => return None,
        }
        Some(())
    }
}
