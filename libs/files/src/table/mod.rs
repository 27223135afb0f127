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
use datafusion::parquet::arrow::arrow_reader::RowSelection;
use serde::{Deserialize, Serialize};

pub use self::bytes::Stored;
pub use need::Need;
pub use part::BATCH_ROWS;
use part::{Origin, Part};
pub use provider::{Provider, ROW_ID};

use crate::Options;
use crate::copies::Copy;
use crate::error::{FileError, Result};
use crate::folder::overlap::{self, Sample};
use crate::folder::{Columns, Entry, Labels, is_dated};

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
    /// For each file with rows that are no data, where they are.
    pub left_out: Vec<String>,
    /// Why some rows may not belong with the others. Reading any fails with this message.
    pub row_doubt: Option<String>,
    /// By column: why it can be read in two ways. Reading it fails with this message.
    pub doubts: BTreeMap<String, String>,
    /// By column: what keeps it from being numbers, where most of it is.
    pub strays: BTreeMap<String, String>,
    /// By column: the currency or `%` that its numbers are written with.
    pub signs: BTreeMap<String, String>,
    /// The columns that were written as `12%`, and hold 0.12.
    pub fractions: Vec<String>,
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

    pub(crate) fn doubting(mut self, doubt: Option<String>) -> Self {
        self.remarks.row_doubt = self.remarks.row_doubt.or(doubt);
        self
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

    /// `None` where the files' columns are those of different tables.
    pub(crate) fn of_parquet(
        name: &str,
        entries: &[Entry],
        options: &Options,
    ) -> Result<Option<Self>> {
        let parts = entries.iter().map(|entry| Part::open(Origin::File(entry.clone())));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = entries.iter().map(|it| &*it.name).collect();
        let header = |part: &Part| part.fields.iter().map(|it| it.name().clone()).collect();
        let headers: Vec<Vec<_>> = parts.iter().map(header).collect();
        let headers: Vec<_> =
            files.iter().zip(&headers).map(|(file, it)| (*file, &it[..])).collect();
        let Some(Columns { names, positions, remarks }) = Columns::of(&headers, options) else {
            return Ok(None);
        };
        let mut fields: Vec<_> =
            names.iter().map(|it| Field::new(it, DataType::Null, true)).collect();
        for ((part, entry), positions) in parts.iter().zip(entries).zip(positions) {
            for (own, at) in part.fields.iter().zip(positions) {
                let field = &mut fields[at];
                let (known, own) = (field.data_type(), own.data_type());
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
        let labels = Labels::of(&files).apart_from(&names);
        for (at, part) in parts.iter_mut().enumerate() {
            part.labels =
                labels.fields().map(|it| it.name().clone()).zip(labels.row(at)?).collect();
        }
        let shown = |it: Field| Field::new(it.name(), types::shown(it.data_type()), true);
        let schema = Arc::new(Schema::new(
            fields.into_iter().chain(labels.fields()).map(shown).collect::<Vec<_>>(),
        ));
        let table = Self { names: vec![name.into()], schema, parts, remarks };
        let doubt = overlap::doubt(&files, &table.samples(&files, names.len())?, options);
        Ok(Some(table.doubting(doubt)))
    }

    /// One for each Parquet file, in so many columns. Every command pays for these, so only the
    /// last two files are read, and only if they are named for a period.
    fn samples(&self, files: &[&str], columns: usize) -> Result<Vec<Sample>> {
        let mut samples = vec![Sample::default(); files.len()];
        if files.len() < 2 || !is_dated(files[0]) {
            return Ok(samples);
        }
        let is_flat = |it: &&Arc<Field>| !it.data_type().is_nested();
        let stored = self.schema.fields()[..columns].iter().filter(is_flat).cloned();
        let (stored, pieces) = (Arc::new(Schema::new(stored.collect::<Vec<_>>())), self.pieces());
        for piece in
            pieces.chunk_by(|one, next| one.part == next.part).rev().take(2).map(|it| it[0])
        {
            let head = std::iter::once(0..piece.rows.min(overlap::MOST_ROWS));
            let head = RowSelection::from_consecutive_ranges(head, piece.rows);
            for batch in self.parts[piece.part].read(piece, &stored, Some(head))? {
                samples[piece.part].extend(Sample::of(&batch?, 2, true, false)?);
            }
        }
        Ok(samples)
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
