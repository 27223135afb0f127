//! An artifact as a file to take away.

mod csv;
mod xlsx;

use std::str::FromStr;

use askgraph_state::{Artifact, Content};

pub(crate) use self::csv::CsvTable;
use crate::{AgentError, ArtifactView};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExportFormat {
    #[default]
    Csv,
    Json,
    Xlsx,
}

pub struct Download {
    /// The artifact's id and an extension, so that nobody's text reaches a path or a header.
    pub file_name: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A file of any other type is given as plain bytes.
const TYPES: [(&str, &str); 6] = [
    ("csv", "text/csv; charset=utf-8"),
    ("json", "application/json"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("pdf", "application/pdf"),
];

impl FromStr for ExportFormat {
    type Err = AgentError;

    fn from_str(text: &str) -> Result<Self, AgentError> {
        match &*text.to_lowercase() {
            "csv" => Ok(Self::Csv),
            "json" => Ok(Self::Json),
            "xlsx" => Ok(Self::Xlsx),
            _ => Err(AgentError::Export(format!("`{text}` is not csv, json or xlsx"))),
        }
    }
}

impl Download {
    /// A table is written in `format`. A file, such as a chart, is given as it is.
    pub fn of(artifact: &Artifact, format: ExportFormat) -> Result<Self, AgentError> {
        let failed = |cause: &dyn std::fmt::Display| AgentError::Export(cause.to_string());
        let (kind, bytes) = match (&artifact.content, format) {
            (Content::File { media_type, .. }, _) => {
                let known = TYPES.iter().find(|it| it.1.split(';').next() == Some(media_type));
                let bytes = artifact.content.bytes().ok_or_else(|| failed(&"it is damaged"))?;
                (*known.unwrap_or(&("bin", "application/octet-stream")), bytes)
            }
            (Content::Table(table), ExportFormat::Csv) => {
                (TYPES[0], csv::formatted(table).map_err(|it| failed(&it))?)
            }
            (Content::Table(_), ExportFormat::Json) => {
                let json = serde_json::to_vec(&ArtifactView::from(artifact));
                (TYPES[1], json.map_err(|it| failed(&it))?)
            }
            (Content::Table(table), ExportFormat::Xlsx) => {
                (TYPES[2], xlsx::workbook(table, &artifact.about).map_err(|it| failed(&it))?)
            }
        };
        Ok(Self {
            file_name: format!("{}.{}", artifact.about.id, kind.0),
            media_type: kind.1,
            bytes,
        })
    }
}
