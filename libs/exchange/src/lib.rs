//! Turns other tools' semantic models into project files, and a project into Apache Ossie.
//!
//! ```text
//! Ossie, MDL or dbt ─▶ Model ─▶ SQL for the database ─▶ hints ─▶ YAML ─▶ what loads
//! ```
//!
//! This crate does no I/O and approximates nothing: what cannot keep its meaning is left out and
//! listed. An access rule is never left out, so one that cannot be carried stops the import.

mod dbt;
mod document;
mod formula;
mod hints;
mod links;
mod model;
mod ossie;
mod portable;
mod settle;
mod spellings;
mod sql;
mod sqlite;
mod wren;
mod write;

use std::fmt;

use askgraph_semantic::project::Project;

use model::Model;
pub use ossie::{Export, export};
pub use portable::Target;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("It is not valid {language}: {cause}.")]
    Syntax { language: &'static str, cause: String },
    #[error(
        "It is not an Apache Ossie model, a WrenAI mdl.json or a dbt semantic_manifest.json.{0}"
    )]
    Unknown(&'static str),
    #[error("It does not fit the {format} format: {cause}.")]
    Shape { format: Format, cause: String },
    #[error(
        "An access rule of {subject} cannot be carried over: {cause}. Remove it from a copy of \
         the file, import that, and write the rule under `roles`."
    )]
    Access { subject: String, cause: String },
    #[error("No dataset can be carried over.{}", .0.iter().map(|it| format!("\n  {it}")).collect::<String>())]
    Empty(Vec<Remark>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ossie,
    Wren,
    Dbt,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Ossie => "Apache Ossie",
            Self::Wren => "WrenAI MDL",
            Self::Dbt => "dbt semantic manifest",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    /// Such as "metric revenue".
    pub subject: String,
    pub text: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}.", self.subject, self.text.trim_end_matches('.'))
    }
}

/// A part of the imported project, by its id there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Dataset(String),
    /// `dataset.field`.
    Field(String),
    Join(String),
    Metric(String),
    Filter(String),
    Role(String),
    /// Whatever else the file holds.
    Settings,
}

/// A project file that loads, and what it lacks.
pub struct Import {
    model: Model,
    text: String,
    project: Project,
}

impl Import {
    /// `address` is written into the file as it stands.
    pub fn of(text: &str, address: Option<&str>, target: Target) -> Result<Self, ImportError> {
        let (format, document) = document::read(text)?;
        let mut model = Model::new(format, address);
        match format {
            Format::Ossie => ossie::read(document, &mut model),
            Format::Wren => wren::read(document, &mut model),
            Format::Dbt => dbt::read(document, &mut model),
        }?;
        hints::apply(&mut model);
        let faults = portable::apply(&mut model, target);
        settle::without(model, faults)
    }

    /// Leaves out these parts, each for its reason, and all that rests on them.
    pub fn without(self, faults: Vec<(Part, String)>) -> Result<Self, ImportError> {
        settle::without(self.model, faults)
    }

    pub fn format(&self) -> Format {
        self.model.format
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn left_out(&self) -> impl Iterator<Item = &Remark> {
        self.model.left_out.iter()
    }

    /// About what was carried over.
    pub fn notes(&self) -> impl Iterator<Item = &Remark> {
        self.model.notes.iter()
    }
}
