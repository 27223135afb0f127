//! A table as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use askgraph_analysis::{Column, Table};
use askgraph_semantic::project::{Format, FormatKind};
use askgraph_semantic::table::{Decimal, Row, Value};
use askgraph_state::Status;

use crate::Reply;

/// Without it, Excel reads UTF-8 as the machine's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet keeps this many digits of a number.
pub const MOST_DIGITS: usize = 15;

impl Reply {
    /// The column titles, then the raw values. `None` where the run gave no table.
    pub fn csv(&self) -> Option<Vec<u8>> {
        if self.status != Status::Answered {
            return None;
        }
        let titles = self.columns.iter().map(|column| column.title.clone());
        write(titles, &self.rows, |_, number| number.to_string()).ok()
    }
}

/// Units are in the titles, percentages have their sign, and no digit is rounded away.
pub fn formatted(table: &Table) -> csv::Result<Vec<u8>> {
    let title = |Column { title, format, .. }: &Column| match format {
        Some(Format { unit: Some(unit), scale: None, .. }) => format!("{title} ({unit})"),
        _ => title.clone(),
    };
    write(table.columns.iter().map(title), &table.rows, |at, number| {
        match table.columns[at].format.as_ref().map(|format| format.kind) {
            Some(FormatKind::Percent) => percent(number).unwrap_or_else(|| number.to_string()),
            Some(FormatKind::Amount) => {
                let digits = number.to_string();
                let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
                format!("{whole}.{fraction:0<2}")
            }
            _ => number.to_string(),
        }
    })
}

/// The point is moved in the digits, since multiplying a float would add noise.
fn percent(number: &Value) -> Option<String> {
    let digits = Decimal::from_str_exact(&number.to_string()).ok()?;
    Some(format!("{}%", digits.checked_mul(Decimal::ONE_HUNDRED)?.normalize()))
}

fn write(
    titles: impl Iterator<Item = String>,
    rows: &[Row],
    digits: impl Fn(usize, &Value) -> String,
) -> csv::Result<Vec<u8>> {
    let mut table = CsvTable::begin(Vec::new(), titles)?;
    rows.iter().try_for_each(|row| table.add(row, &digits))?;
    Ok(table.0.into_inner().map_err(|failure| failure.into_error())?)
}

/// One that is written row by row.
pub struct CsvTable<W: Write>(csv::Writer<W>);

impl<W: Write> CsvTable<W> {
    pub fn begin(mut to: W, titles: impl Iterator<Item = String>) -> io::Result<Self> {
        to.write_all(BYTE_ORDER_MARK.as_bytes())?;
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(to);
        writer.write_record(titles.map(|title| inert(&title).into_owned()))?;
        Ok(Self(writer))
    }

    /// `digits` writes the number in a column.
    pub fn add(
        &mut self,
        row: &[Value],
        digits: impl Fn(usize, &Value) -> String,
    ) -> io::Result<()> {
        Ok(self.0.write_record(row.iter().enumerate().map(|(at, cell)| match cell {
            Value::Null => String::new(),
            Value::Text(text) => inert(text).into_owned(),
            number => digits(at, number),
        }))?)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// An apostrophe keeps text from being run as a formula, or changed by being read as a number.
fn inert(text: &str) -> Cow<'_, str> {
    let bare = text.trim();
    let is_formula = text.starts_with(char::is_control)
        || bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let looks_numeric =
        bare.starts_with(|it: char| it.is_ascii_digit()) && bare.parse::<f64>().is_ok();
    let has_leading_zero = bare.starts_with('0') && bare.len() > 1 && !bare.starts_with("0.");
    let would_change = looks_numeric
        && (has_leading_zero || bare.contains(['e', 'E']) || bare.len() > MOST_DIGITS);
    if is_formula || would_change { format!("'{text}").into() } else { text.into() }
}
