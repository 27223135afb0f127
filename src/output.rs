//! Writing to the terminal. Text from a question or a database never becomes a control sequence.

use std::io::{Write, stderr, stdout};

pub use askgraph_agent::cut;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

/// A closed pipe, as after `| head`, is not an error.
pub fn line(text: &str) {
    let _ = writeln!(stdout(), "{}", printable(text));
}

/// As they are, so never for text from a question or a database.
pub fn bytes(bytes: &[u8]) {
    let _ = stdout().write_all(bytes);
}

/// To standard error, which leaves standard output to the result.
pub fn aside(text: &str) {
    let _ = writeln!(stderr(), "{}", printable(text));
}

/// To standard error, unless there is nothing to list.
pub fn list(heading: &str, items: impl Iterator<Item = impl std::fmt::Display>) {
    let items: String = items.map(|item| format!("\n  {item}")).collect();
    if !items.is_empty() {
        aside(&format!("{heading}{items}"));
    }
}

/// Never replaces a file.
pub fn new_file(path: &std::path::Path, content: impl AsRef<[u8]>) -> Result<(), String> {
    (std::fs::File::create_new(path).and_then(|mut file| file.write_all(content.as_ref())))
        .map_err(|cause| format!("{} cannot be written: {cause}.", path.display()))
}

pub fn json(value: &impl Serialize) {
    let mut out = std::io::BufWriter::new(stdout().lock());
    let _ = serde_json::to_writer(&mut out, value).map(|()| writeln!(out));
}

pub fn pretty_json(value: &impl Serialize) {
    line(&serde_json::to_string_pretty(value).unwrap_or_default());
}

/// On one line for programs, and indented for people.
pub fn value(value: &impl Serialize, as_json: bool) {
    if as_json { json(value) } else { pretty_json(value) }
}

pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// For programs, one object with the items under `name`.
pub fn items<T: Serialize>(name: &str, items: &[T], as_json: bool, print: impl FnOnce(&[T])) {
    match items {
        _ if as_json => json(&serde_json::json!({name: items})),
        [] => line(&format!("There are no {name}.")),
        _ => print(items),
    }
}

/// Aligned columns, with those in `right` aligned to the right. `header` may be empty.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>, right: &[usize]) {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header.iter().map(|title| printable(title)));
    }
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if right.contains(&at) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(&table.trim_fmt());
}

pub fn duration(microseconds: u64) -> String {
    format!("{:.2} ms", microseconds as f64 / 1_000.0)
}
