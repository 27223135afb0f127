//! A table: Parquet files, or the typed copy of other files, under one schema.

mod bytes;
mod need;
mod part;
mod provider;
mod statistics;
mod survey;
mod types;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use serde::{Deserialize, Serialize};

pub use self::bytes::Stored;
pub use need::Need;
pub use part::BATCH_ROWS;
use part::{Origin, Part};
pub use provider::{Provider, ROW_ID};

use crate::copies::Copy;
use crate::error::{FileError, Result};
use crate::folder::{Entry, Labels};

#[derive(Clone)]
pub struct Table {
    /// Its name, and then the others that it answers to.
    names: Vec<String>,
    schema: SchemaRef,
    parts: Vec<Part>,
    remarks: Remarks,
}

/// What whoever uses the table should know about how it was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub notes: Vec<String>,
    /// By column: why it can be read in two ways. Reading it fails with this message.
    pub doubts: BTreeMap<String, String>,
    /// By column: what keeps it from being numbers, where most of it is.
    pub strays: BTreeMap<String, String>,
}

/// A part, and a row group of it.
#[derive(Clone, Copy, Debug)]
struct Piece {
    part: usize,
    group: usize,
    rows: usize,
    rows_before: usize,
}

impl Table {
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    /// Integers have 64 bits, floats are finite or NULL, text is `Utf8View`, and a time is a
    /// `Date32` or has microseconds, in UTC if it has a zone.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    pub fn row_count(&self) -> usize {
        self.pieces().iter().map(|piece| piece.rows).sum()
    }

    /// The name under which a statement finds the number of each row, unless a column has it.
    pub fn row_id(&self) -> Option<&'static str> {
        let is_taken = self.schema.fields().iter().any(|it| it.name().eq_ignore_ascii_case(ROW_ID));
        (!is_taken).then_some(ROW_ID)
    }

    /// For any DataFusion session. It needs no object store.
    pub fn provider(self: &Arc<Self>) -> Arc<dyn datafusion::catalog::TableProvider> {
        Arc::new(Provider::new(self.clone(), false, "UTC"))
    }

    /// The same table, whose columns in doubt can be read in one of their ways.
    pub(crate) fn despite_doubts(&self) -> Self {
        Self { remarks: Remarks::default(), ..self.clone() }
    }

    /// Its own name ranks first.
    pub(crate) fn rank_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own.to_lowercase() == name.to_lowercase())
    }

    pub(crate) fn of_copy(Copy { names, remarks, data }: Copy) -> Result<Self> {
        let part = Part::open(Origin::copy(&names[0], data)?)?;
        Ok(Self {
            names,
            schema: Arc::new(Schema::new(part.fields.clone())),
            parts: vec![part],
            remarks,
        })
    }

    /// `None` unless each file has most of the widest one's columns, and no others.
    pub(crate) fn of_parquet(name: &str, entries: &[Entry]) -> Result<Option<Self>> {
        let parts = entries.iter().map(|entry| Part::open(Origin::File(entry.clone())));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        let widest = parts.iter().map(|part| &part.fields).rev().max_by_key(|it| it.len());
        let mut fields = widest.cloned().unwrap_or_default();
        for (part, entry) in parts.iter().zip(entries) {
            let shared: Vec<_> = fields.iter().map(|it| part.column(it.name())).collect();
            let count = shared.iter().flatten().count();
            if count < part.fields.len() || count * 2 <= fields.len() {
                return Ok(None);
            }
            for (field, at) in fields.iter_mut().zip(shared) {
                let (known, own) = (
                    field.data_type(),
                    at.map_or(&DataType::Null, |at| part.fields[at].data_type()),
                );
                let common = types::common(known, own).ok_or_else(|| {
                    let cause = format!(
                        "its column `{}` is {own}, and is {known} in other files of the table",
                        field.name()
                    );
                    FileError::unreadable(&entry.name, cause)
                })?;
                field.set_data_type(common);
            }
        }
        let names: Vec<_> = fields.iter().map(|it| it.name().clone()).collect();
        let labels =
            Labels::of(&entries.iter().map(|it| &*it.name).collect::<Vec<_>>()).apart_from(&names);
        for (at, part) in parts.iter_mut().enumerate() {
            part.labels =
                labels.fields().map(|it| it.name().clone()).zip(labels.row(at)?).collect();
        }
        let shown = |it: Field| Field::new(it.name(), types::shown(it.data_type()), true);
        let schema = Arc::new(Schema::new(
            fields.into_iter().chain(labels.fields()).map(shown).collect::<Vec<_>>(),
        ));
        Ok(Some(Self { names: vec![name.into()], schema, parts, remarks: Remarks::default() }))
    }

    /// Those that hold rows, in order.
    fn pieces(&self) -> Vec<Piece> {
        let (mut pieces, mut rows_before) = (Vec::new(), 0);
        for (part, it) in self.parts.iter().enumerate() {
            for (group, rows) in it.group_sizes().enumerate().filter(|(_, rows)| *rows > 0) {
                pieces.push(Piece { part, group, rows, rows_before });
                rows_before += rows;
            }
        }
        pieces
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// With `column_3` for a blank, and `Amount_2` for a repeat in any letter case.
pub fn distinct_names(written: &[String]) -> Vec<String> {
    let mut taken: HashSet<_> = written.iter().map(|name| name.to_lowercase()).collect();
    let mut used = HashSet::new();
    let name = |(at, name): (usize, &String)| {
        if !name.is_empty() && used.insert(name.to_lowercase()) {
            return name.clone();
        }
        let (stem, first) = if name.is_empty() { ("column", at + 1) } else { (&**name, 2) };
        let mut numbered = (first..).map(|number| format!("{stem}_{number}"));
        numbered.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default()
    };
    written.iter().enumerate().map(name).collect()
}
