//! What could not be followed, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::step::Name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub file: String,
    /// From 1. It is 0 for a file as a whole.
    pub line: usize,
    pub message: String,
    pub cause: Cause,
    /// What the statement writes, where it was read that far.
    #[serde(skip)]
    pub(crate) target: Option<Name>,
    #[serde(skip)]
    pub(crate) reads: Vec<Name>,
}

impl Problem {
    pub fn new(file: &str, line: usize, cause: Cause) -> Self {
        let message = cause.words().0;
        Self { file: file.to_owned(), line, message, cause, target: None, reads: Vec::new() }
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        if self.line == 0 { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.place(), self.message)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    File(String),
    Encoding,
    Syntax(String),
    TooLarge { most: usize, of: String },
    NotFollowed(String),
    NoSuchColumn(String),
    Ambiguous { column: String, tables: String },
    UnknownColumns(String),
    UnknownTarget(String),
    ColumnCount { wanted: usize, given: usize },
    MaybeSameTable { written: String, known: String },
}

impl Cause {
    pub(crate) fn too_large(most: usize, of: &str) -> Self {
        Self::TooLarge { most, of: of.to_owned() }
    }

    /// Whether a whole statement or file was left out.
    pub fn is_unread(&self) -> bool {
        matches!(self, Self::File(_) | Self::Encoding | Self::Syntax(_) | Self::TooLarge { .. })
    }

    /// In English and in Chinese.
    pub fn words(&self) -> (String, String) {
        macro_rules! both {
            ($english:literal, $chinese:literal) => {
                (format!($english), format!($chinese))
            };
        }
        match self {
            Self::File(why) => both!("it cannot be read: {why}", "无法读取：{why}"),
            Self::Encoding => {
                both!("this is not UTF-8 text; save it as UTF-8", "不是 UTF-8 文本，请另存为 UTF-8")
            }
            Self::Syntax(why) => {
                both!("the statement cannot be parsed: {why}", "语句无法解析：{why}")
            }
            Self::TooLarge { most, of } => {
                both!(
                    "it is left out, having more than {most} {of}",
                    "超出上限（{most} {of}），已略过"
                )
            }
            Self::NotFollowed(what) => both!("{what} is not followed", "不追踪 {what}"),
            Self::NoSuchColumn(column) => {
                both!("there is no column {column}", "没有 {column} 这一列")
            }
            Self::Ambiguous { column, tables } => both!(
                "{column} may be from any of {tables}; qualify it or give their columns",
                "{column} 可能来自 {tables} 中的任何一个，请加上表名或提供表结构"
            ),
            Self::UnknownColumns(table) => both!(
                "* cannot be spelled out, since the columns of {table} are not known",
                "不知道 {table} 有哪些列，无法展开 *"
            ),
            Self::UnknownTarget(table) => both!(
                "the columns of {table} are not known, so they go by the names in the SELECT",
                "不知道 {table} 有哪些列，列名取自 SELECT"
            ),
            Self::ColumnCount { wanted, given } => both!(
                "{given} columns are given where {wanted} are wanted",
                "需要 {wanted} 列，却给出了 {given} 列"
            ),
            Self::MaybeSameTable { written, known } => both!(
                "{written} is taken as another table than {known}; if they are one, name the default schema",
                "{written} 与 {known} 被视为两张表；如果是同一张，请指定默认 schema"
            ),
        }
    }
}
