//! A result as a model sees it.

use askgraph_analysis::Table;
use askgraph_semantic::table::Value;
use askgraph_semantic::text::cut;

const MOST_ROWS_SENT: usize = 30;
const MOST_COLUMNS_SENT: usize = 24;
const LONGEST_CELL: usize = 120;
const LONGEST_PASSAGE: usize = 1_200;

#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    Sent,
    /// Documents and definitions, which are no rows of the data.
    Passages,
    KeptBack,
}

pub fn table(table: &Table, rows: Rows) -> String {
    let names = table.columns.iter().take(MOST_COLUMNS_SENT).map(|column| column.name.as_str());
    let mut text = format!("columns: {}\n", names.collect::<Vec<_>>().join(", "));
    if rows == Rows::KeptBack {
        return text + "Its rows are kept back from you. The user will see them.";
    }
    let longest = if rows == Rows::Passages { LONGEST_PASSAGE } else { LONGEST_CELL };
    let cell = |value: &Value| match value {
        // As a JSON string, text cannot pass for another row or for a line of the prompt.
        Value::Text(text) => serde_json::Value::from(clipped(text, longest)).to_string(),
        Value::Null => "null".into(),
        number => number.to_string(),
    };
    for row in table.rows.iter().take(MOST_ROWS_SENT) {
        text +=
            &(row.iter().take(MOST_COLUMNS_SENT).map(cell).collect::<Vec<_>>().join(", ") + "\n");
    }
    let more = if table.truncated { "more than " } else { "" };
    text + &format!("({more}{} rows in all)", table.rows.len())
}

/// On one line, and at most so many characters.
pub fn clipped(text: &str, most: usize) -> String {
    cut(text, most).replace(char::is_control, " ")
}
