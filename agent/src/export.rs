//! An answer's table as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

use askgraph_semantic::table::Value;
use askgraph_state::Status;

use crate::Reply;

/// Without it, Excel reads UTF-8 as the machine's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet keeps this many digits of a number.
const MOST_DIGITS: usize = 15;

impl Reply {
    /// The column titles, then the raw values. `None` where the run gave no table.
    pub fn csv(&self) -> Option<Vec<u8>> {
        if self.status != Status::Answered {
            return None;
        }
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::from(BYTE_ORDER_MARK));
        writer.write_record(self.columns.iter().map(|it| inert(&it.title).into_owned())).ok()?;
        for row in &self.rows {
            let cells = row.iter().map(|cell| match cell {
                Value::Null => String::new(),
                Value::Text(text) => inert(text).into_owned(),
                number => number.to_string(),
            });
            writer.write_record(cells).ok()?;
        }
        writer.into_inner().ok()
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
