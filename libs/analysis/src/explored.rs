//! The table and the sentence for exploratory SQL, which has no contract to say what they mean.

use askgraph_semantic::language::Language;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value, data_hash};

use crate::{Column, ColumnKind, Table};

impl Table {
    /// One of the platform's own, with each column's English and Chinese title.
    pub fn plain(titles: &[(&str, &str)], rows: Vec<Row>, language: Language) -> Self {
        let columns = titles.iter().map(|(english, _)| (english.replace(' ', "_"), false));
        let mut table = Self::explored(columns, rows, usize::MAX);
        for (column, (english, chinese)) in table.columns.iter_mut().zip(titles) {
            column.title = language.pick(*english, *chinese).into();
        }
        table
    }

    /// Each column comes with whether it holds a time. Rows past the limit are cut off.
    pub fn explored(
        columns: impl Iterator<Item = (String, bool)>,
        mut rows: Vec<Row>,
        limit: usize,
    ) -> Self {
        let truncated = rows.len() > limit;
        rows.truncate(limit);
        for cell in rows.iter_mut().flatten() {
            *cell = std::mem::replace(cell, Value::Null).settled();
        }
        let columns = columns.enumerate().map(|(at, (name, is_time))| {
            let mut cells = rows.iter().map(|row| &row[at]).filter(|it| !it.is_null()).peekable();
            let kind = if is_time {
                ColumnKind::Time
            } else if cells.peek().is_some() && cells.all(|cell| cell.number().is_some()) {
                ColumnKind::Metric
            } else {
                ColumnKind::Dimension
            };
            // A number may as well be a year or a key, so it is shown as it is.
            Column { title: name.clone(), name, kind, format: None }
        });
        Self { columns: columns.collect(), data_hash: data_hash(&rows), rows, truncated }
    }
}

pub fn exploratory_answer(table: &Table, language: Language) -> String {
    let outcome = rows_returned(table, language);
    say!(
        language,
        "This result is exploratory: the SQL computed it, not the project's metrics. {outcome}",
        "这是探索性结果：由SQL直接算出，没有使用项目定义的指标。{outcome}"
    )
}

pub fn rows_returned(table: &Table, language: Language) -> String {
    match table.rows.len() {
        rows if table.truncated => {
            say!(language, "Only the first {rows} rows are given.", "只给出了前{rows}行。")
        }
        0 => say!(language, "The query returned no rows.", "查询没有返回任何行。"),
        1 => say!(language, "The query returned 1 row.", "查询返回了1行。"),
        rows => say!(language, "The query returned {rows} rows.", "查询返回了{rows}行。"),
    }
}
