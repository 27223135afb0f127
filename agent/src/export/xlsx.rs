//! A table as a workbook, with real numbers and dates under their formats. No cell is a formula.

use askgraph_analysis::{Column, ColumnKind, Table};
use askgraph_semantic::project::FormatKind;
use askgraph_semantic::table::Value;
use askgraph_state::About;
use jiff::civil::{DateTime, date};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::csv::MOST_DIGITS;

const ROWS_MEASURED: usize = 200;
/// How dates may be written, what makes one a whole date, and the format that shows it so.
const DATES: [(&str, &str, &str); 4] = [
    ("%Y-%m-%d", "", "yyyy-mm-dd"),
    ("%Y-%m", "-01", "yyyy-mm"),
    ("%Y-%m-%d %H:%M:%S", "", "yyyy-mm-dd hh:mm:ss"),
    ("%Y-%m-%dT%H:%M:%S", "", "yyyy-mm-dd hh:mm:ss"),
];

pub fn workbook(table: &Table, about: &About) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Result")?;
    for (at, column) in table.columns.iter().enumerate() {
        let cells: Vec<_> = table.rows.iter().map(|row| &row[at]).collect();
        write_column(sheet, at.try_into().unwrap_or(u16::MAX), column, &cells)?;
    }
    sheet.set_freeze_panes(1, 0)?;
    let sheet = workbook.add_worksheet().set_name("About")?;
    let facts = [
        ("question", askgraph_semantic::text::cut(&about.title, 2_000)),
        ("artifact", about.id.to_string()),
        ("version", about.version.to_string()),
        ("created at", format!("{:.0}", about.created_at)),
        (
            "data as of",
            about.snapshot_at.clone().unwrap_or_else(|| format!("{:.0}", about.created_at)),
        ),
        ("data hash", table.data_hash.clone()),
        ("cut off by the row limit", if table.truncated { "yes" } else { "no" }.into()),
    ];
    for (row, (name, fact)) in (0..).zip(facts) {
        sheet.write_string(row, 0, name)?.write_string(row, 1, fact)?;
    }
    sheet.autofit();
    workbook.save_to_buffer()
}

fn write_column(
    sheet: &mut Worksheet,
    at: u16,
    column: &Column,
    cells: &[&Value],
) -> Result<(), XlsxError> {
    // Under the format for text, a cell stays text even when somebody edits it.
    let [text, number] =
        ["@", &number_format(column, cells)].map(|it| Format::new().set_num_format(it));
    sheet.write_string_with_format(0, at, &column.title, &text.clone().set_bold())?;
    let shown = cells.iter().take(ROWS_MEASURED).map(|it| column.show(it, Default::default()));
    let widest = shown.map(|it| it.len()).fold(column.title.len(), usize::max);
    sheet.set_column_width(at, widest.clamp(8, 60) as f64 + 2.0)?;
    let dates =
        dates(column, cells).map(|(days, shown)| (days, Format::new().set_num_format(shown)));
    for ((index, cell), row) in cells.iter().enumerate().zip(1..) {
        match (&dates, without_loss(cell)) {
            _ if cell.is_null() => continue,
            (Some((days, shown)), _) => sheet.write_number_with_format(row, at, days[index], shown),
            (None, Some(figure)) => sheet.write_number_with_format(row, at, figure, &number),
            (None, None) => sheet.write_string_with_format(row, at, cell.to_string(), &text),
        }?;
    }
    Ok(())
}

/// `None` for text, and for an exact number with more digits than a spreadsheet keeps.
fn without_loss(cell: &Value) -> Option<f64> {
    let limit = 10_i128.pow(MOST_DIGITS as u32);
    cell.number().filter(|_| cell.exact().is_none_or(|it| it.mantissa().abs() < limit))
}

fn number_format(column: &Column, cells: &[&Value]) -> String {
    let is_whole = || cells.iter().filter_map(|it| it.number()).all(|it| it.fract() == 0.0);
    // A year or a key takes no separator, and a long one no exponent.
    let Some(format) = &column.format else {
        return if is_whole() { "0" } else { "General" }.into();
    };
    // The cells hold the unscaled values, of which the unit would not be true.
    let is_plain = format.scale.is_none();
    let fraction = match (format.decimals.filter(|_| is_plain), format.kind) {
        (Some(0), _) => String::new(),
        (None, FormatKind::Integer | FormatKind::Number) if is_whole() => String::new(),
        (decimals, _) => format!(".{}", "0".repeat(decimals.unwrap_or(2).into())),
    };
    let suffix = match format.unit.as_ref().filter(|_| is_plain) {
        _ if format.kind == FormatKind::Percent => "%".into(),
        Some(unit) => format!("\" {}\"", unit.replace('"', "")),
        None => String::new(),
    };
    format!("#,##0{fraction}{suffix}")
}

/// The cells as a spreadsheet's days, and their format, if all are dates in one spelling.
fn dates(column: &Column, cells: &[&Value]) -> Option<(Vec<f64>, &'static str)> {
    let spellings = DATES.iter().filter(|it| it.1.is_empty() || column.kind == ColumnKind::Time);
    spellings.into_iter().find_map(|(spelling, rest, shown)| {
        let days = |cell: &&Value| {
            let Value::Text(text) = cell else { return cell.is_null().then_some(0.0) };
            let moment: DateTime = format!("{text}{rest}").parse().ok()?;
            // Before March 1900, spreadsheets count a leap day that there was not.
            let is_kept = moment.year() > 1900 && moment.strftime(spelling).to_string() == *text;
            let since = moment.duration_since(date(1899, 12, 30).into());
            is_kept.then(|| since.as_secs_f64() / 86_400.0)
        };
        Some((cells.iter().map(days).collect::<Option<_>>()?, *shown))
    })
}
