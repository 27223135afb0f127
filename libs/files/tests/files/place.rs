//! A temporary folder of files, and what is read from it as readable text.

use std::path::PathBuf;
use std::sync::Arc;

use askgraph_files::{FileError, Files, Options};
use askgraph_semantic::table::Value;
use jiff::tz::TimeZone;
use tempfile::TempDir;

pub struct Place(TempDir);

impl Place {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("shop").join(name)
    }

    pub fn copies(&self) -> PathBuf {
        self.0.path().join("copies")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn files(&self, address: &str) -> Result<Arc<Files>, FileError> {
        let (name, options) = address.split_once('?').unwrap_or((address, ""));
        Files::list(&self.path(name), &Options::parse(options)?, Some(&self.copies()))
    }

    /// Rows between ` / `, with text in quotes; or the error.
    pub async fn select(&self, address: &str, sql: &str) -> String {
        let zone = TimeZone::get("Asia/Shanghai").unwrap();
        let rows = async { self.files(address)?.prepare(sql, &zone).await?.rows().await };
        let cell = |value: &Value| match value {
            Value::Text(text) => format!("'{text}'"),
            Value::Null => "NULL".into(),
            Value::Real(float) => format!("{float}f"),
            exact => exact.to_string(),
        };
        let row = |row: &Vec<Value>| row.iter().map(cell).collect::<Vec<_>>().join(", ");
        rows.await.map_or_else(
            |it| it.to_string(),
            |rows| rows.iter().map(row).collect::<Vec<_>>().join(" / "),
        )
    }

    /// `name(column, column): rows` for each table, a line each; or the error.
    pub async fn read(&self, address: &str) -> String {
        let files = match self.files(address) {
            Ok(files) => files,
            Err(error) => return error.to_string(),
        };
        let mut lines = Vec::new();
        for table in files.tables().await.unwrap() {
            lines.push(match table {
                Ok(table) => {
                    let names: Vec<_> =
                        table.schema().fields().iter().map(|it| it.name().clone()).collect();
                    let rows =
                        self.select(address, &format!("SELECT * FROM \"{}\"", table.name())).await;
                    format!("{}({}): {rows}", table.name(), names.join(", "))
                }
                Err((_, error)) => error.to_string(),
            });
        }
        lines.join("\n")
    }
}

/// What a file `t.csv` with this content is read as.
pub async fn csv(content: impl AsRef<[u8]>) -> String {
    Place::new().write("t.csv", content).read("t.csv").await
}

/// The sum of `amount` and the count of rows in a file with this content.
pub async fn total(content: &str, options: &str) -> String {
    let sql = "SELECT SUM(amount), COUNT(*) FROM t";
    Place::new().write("t.csv", content).select(&format!("t.csv{options}"), sql).await
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
