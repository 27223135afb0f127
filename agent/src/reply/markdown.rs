//! A reply as Markdown, for chat UIs and assistants. Data in it stays text.

use askgraph_analysis::{Column, ColumnKind};
use askgraph_semantic::language::Language;
use askgraph_semantic::say;
use askgraph_semantic::table::Row;

use crate::Reply;

const MOST_ROWS: usize = 50;

impl Reply {
    /// Its sentence, its first rows as a table, its warnings and its options.
    pub fn markdown(&self) -> String {
        let language = self.language;
        let mut blocks = vec![as_text(&self.answer)];
        blocks.extend(self.commentary.as_deref().map(as_text));
        blocks.extend(table(&self.columns, &self.rows, language));
        for part in self.parts.iter().filter(|_| self.rows.is_empty()) {
            blocks.push(format!("**{}**", as_text(&part.question)));
            blocks.extend(table(&part.columns, &part.rows, language));
        }
        // Whoever explains a question or approves a statement is there to read the SQL.
        if self.contract.is_some() || self.columns.is_empty() {
            let readings = self
                .read_as
                .iter()
                .map(|it| format!("- {}: {}", as_text(&it.words), as_text(&it.meaning)));
            blocks.push(readings.collect::<Vec<_>>().join("\n"));
            blocks.extend(self.sql.iter().map(|sql| fenced(sql)));
        }
        blocks.extend(self.warnings.iter().map(|warning| format!("> {}", as_text(warning))));
        let options =
            (1..).zip(&self.options).map(|(n, it)| format!("{n}. {}", as_text(&it.label)));
        blocks.push(options.collect::<Vec<_>>().join("\n"));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }
}

fn table(columns: &[Column], rows: &[Row], language: Language) -> Option<String> {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |column: &Column| match column.kind {
        ColumnKind::Metric | ColumnKind::Derived => "---:".to_owned(),
        _ => "---".to_owned(),
    };
    let mut lines = vec![
        line(columns.iter().map(|column| as_text(&column.title)).collect()),
        line(columns.iter().map(rule).collect()),
    ];
    for row in rows.iter().take(MOST_ROWS) {
        let cells = columns.iter().zip(row.iter());
        lines.push(line(
            cells.map(|(column, cell)| as_text(&column.show(cell, language))).collect(),
        ));
    }
    let count = rows.len();
    if count > MOST_ROWS {
        lines.push(say!(
            language,
            "\nThese are the first {MOST_ROWS} of {count} rows.",
            "\n以上是{count}行中的前{MOST_ROWS}行。"
        ));
    }
    (count > 0).then(|| lines.join("\n"))
}

/// On one line, with nothing that Markdown or its usual extensions would read as markup.
fn as_text(text: &str) -> String {
    let (text, mut escaped) = (text.trim(), String::new());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let ends_a_marker = after.is_empty() || after.starts_with(char::is_whitespace);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '$' | '&' => true,
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            '#' => at == 0,
            '-' | '+' => at == 0 && (ends_a_marker || after.starts_with('-')),
            '.' | ')' => at > 0 && ends_a_marker && before.bytes().all(|it| it.is_ascii_digit()),
            _ => false,
        };
        // Renderers make links of bare addresses even when they are escaped. A joiner has no width.
        let is_address = character == '@'
            || character == ':' && after.starts_with("//")
            || character == '.'
                && before
                    .as_bytes()
                    .last_chunk()
                    .is_some_and(|it: &[u8; 3]| it.eq_ignore_ascii_case(b"www"));
        escaped.extend(is_markup.then_some('\\').or(is_address.then_some('\u{2060}')));
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

fn fenced(sql: &str) -> String {
    let longest = sql.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}sql\n{sql}\n{fence}")
}
