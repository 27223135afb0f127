//! What goes into the sandbox, and what is accepted from it.

use std::collections::HashSet;
use std::path::PathBuf;

use askgraph_semantic::table::{Row, as_plain_json};
use askgraph_semantic::text::cut;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// A table comes back with one row more where it had more.
pub const MOST_ROWS: usize = 10_000;
const MOST_COLUMNS: usize = 500;
const MOST_SAVED: usize = 20;
const LONGEST_NAME: usize = 200;
const LONGEST_TEXT: usize = 2_000;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A table, which the code finds in a variable.
#[derive(Serialize)]
pub struct Input<'a> {
    pub name: &'a str,
    pub columns: Vec<&'a str>,
    #[serde(serialize_with = "as_plain_json")]
    pub rows: &'a [Row],
}

#[derive(Serialize)]
pub(crate) struct Job<'a> {
    pub code: &'a str,
    pub inputs: &'a [Input<'a>],
    pub packages: &'a [PathBuf],
    /// By the names of `setrlimit`.
    pub limits: serde_json::Value,
    pub rows: usize,
}

/// What the code saved, in order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Made {
    pub tables: Vec<Frame>,
    pub charts: Vec<Chart>,
    /// The start of it.
    #[serde(default)]
    pub printed: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

/// A PNG, because an SVG could carry a script.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chart {
    pub title: String,
    pub base64: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Unavailable,
    Exception,
    Timeout,
    Memory,
    /// Too much of it, or of the wrong shape.
    Output,
    Crash,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl ToString) -> Self {
        Self { kind, message: cut(message.to_string().trim_end(), LONGEST_TEXT) }
    }
}

pub(crate) fn read_reply(reply: &[u8], printed: &str) -> Result<Made, Failure> {
    let printed = cut(printed.trim_end(), LONGEST_TEXT);
    let mut made = match serde_json::from_slice::<Result<Made, Failure>>(reply) {
        Ok(Ok(made)) => Made { printed, ..made },
        Ok(Err(Failure { kind: FailureKind::Memory, message })) => {
            return Err(Failure::new(
                FailureKind::Memory,
                format!("It ran out of memory.\n{message}"),
            ));
        }
        Ok(Err(Failure { message, .. })) => {
            return Err(Failure::new(FailureKind::Exception, message));
        }
        Err(_) => {
            let message = format!("It ended without a result that can be read. {printed}");
            return Err(Failure::new(FailureKind::Crash, message));
        }
    };
    made.check().map_err(|message| Failure::new(FailureKind::Output, message))?;
    let titles = made.tables.iter_mut().map(|it| &mut it.title);
    for title in titles.chain(made.charts.iter_mut().map(|it| &mut it.title)) {
        *title = cut(title, LONGEST_NAME).replace(char::is_control, " ");
    }
    Ok(made)
}

impl Made {
    fn check(&self) -> Result<(), String> {
        let is_png = |it: &Chart| STANDARD.decode(&it.base64).is_ok_and(|it| it.starts_with(PNG));
        if self.tables.len() + self.charts.len() > MOST_SAVED {
            return Err(format!("It saved more than {MOST_SAVED} tables and charts."));
        }
        if !self.charts.iter().all(is_png) {
            return Err("A chart is not a PNG.".into());
        }
        self.tables.iter().try_for_each(Frame::check)
    }
}

impl Frame {
    fn check(&self) -> Result<(), String> {
        let (columns, mut seen) = (&self.columns, HashSet::new());
        if columns.len() > MOST_COLUMNS {
            Err(format!("A table has more than {MOST_COLUMNS} columns."))
        } else if columns.iter().any(|name| name.chars().count() > LONGEST_NAME) {
            Err(format!("A column's name has more than {LONGEST_NAME} characters."))
        } else if let Some(name) = columns.iter().find(|name| !seen.insert(*name)) {
            Err(format!("A table has two columns named {name:?}."))
        } else if self.rows.iter().any(|row| row.len() != columns.len()) {
            Err("A table's rows do not fit its columns.".into())
        } else {
            Ok(())
        }
    }
}
