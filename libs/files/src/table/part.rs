//! One Parquet file of a table, and the reading of its row groups.

use std::sync::Arc;

use datafusion::arrow::array::{
    ArrayRef, Int64Array, RecordBatch, RecordBatchOptions, new_null_array,
};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};
use datafusion::common::ScalarValue;
use datafusion::parquet::arrow::ProjectionMask;
use datafusion::parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use datafusion::parquet::basic::Type;
use datafusion::parquet::errors::ParquetError;
use datafusion::parquet::file::metadata::ColumnChunkMetaData;

use super::bytes::{Shared, Stored};
use super::{Piece, ROW_ID, distinct_names, types};
use crate::error::{FileError, Result};
use crate::folder::Entry;

pub const BATCH_ROWS: usize = 16 << 10;
/// Past this, unpacking one column of one row group is no honest file's work.
const LARGEST_CHUNK: i64 = 16 << 30;

#[derive(Clone)]
pub enum Origin {
    /// Opened for each reading, since a table may have thousands.
    File(Entry),
    Copy(String, Shared),
}

#[derive(Clone)]
pub struct Part {
    origin: Origin,
    pub metadata: ArrowReaderMetadata,
    /// One for each of its columns, under the table's names and types.
    pub fields: Vec<Field>,
    /// The columns that have one value in all its rows.
    pub labels: Vec<(String, ScalarValue)>,
}

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// Where a wanted column comes from.
enum Source {
    Stored(usize),
    Label(ScalarValue),
    RowNumber,
    Absent,
}

impl Origin {
    pub fn copy(name: &str, data: Box<dyn Stored>) -> Result<Self> {
        let shared = Shared::new(data).map_err(|it| FileError::unreadable(name, it))?;
        Ok(Self::Copy(format!("The typed copy of {name}"), shared))
    }

    fn name(&self) -> &str {
        match self {
            Self::File(entry) => &entry.name,
            Self::Copy(name, _) => name,
        }
    }

    fn open(&self) -> Result<Shared> {
        match self {
            Self::File(entry) => Shared::new(Box::new(entry.open()?))
                .map_err(|it| FileError::unreadable(&entry.name, it)),
            Self::Copy(_, shared) => Ok(shared.clone()),
        }
    }
}

impl Part {
    pub fn open(origin: Origin) -> Result<Self> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let metadata = ArrowReaderMetadata::load(&origin.open()?, options);
        let metadata = metadata.map_err(|it| FileError::unreadable(origin.name(), it))?;
        let chunks = metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
        if chunks.map(ColumnChunkMetaData::uncompressed_size).any(|size| size > LARGEST_CHUNK) {
            let cause = format!("a column of it would unpack to over {} GiB", LARGEST_CHUNK >> 30);
            return Err(FileError::unreadable(origin.name(), cause));
        }
        let stored = metadata.schema().fields();
        let names = distinct_names(
            &stored.iter().map(|it| it.name().trim().to_owned()).collect::<Vec<_>>(),
        );
        let fields = names
            .into_iter()
            .zip(stored)
            .map(|(name, it)| Field::new(name, types::of(it.data_type()), true));
        Ok(Self { fields: fields.collect(), origin, metadata, labels: Vec::new() })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        let in_any_case =
            || self.fields.iter().position(|it| it.name().to_lowercase() == name.to_lowercase());
        self.fields.iter().position(|it| it.name() == name).or_else(in_any_case)
    }

    pub fn label(&self, name: &str) -> Option<&ScalarValue> {
        self.labels.iter().find(|(label, _)| label == name).map(|(_, value)| value)
    }

    pub fn group_sizes(&self) -> impl Iterator<Item = usize> {
        self.metadata
            .metadata()
            .row_groups()
            .iter()
            .map(|it| it.num_rows().try_into().unwrap_or_default())
    }

    /// The one stored column behind a field that is not nested.
    pub fn chunk(&self, group: usize, column: usize) -> Option<&ColumnChunkMetaData> {
        let schema = self.metadata.parquet_schema();
        let leaf =
            (0..schema.num_columns()).find(|leaf| schema.get_column_root_idx(*leaf) == column)?;
        let chunk = self.metadata.metadata().row_groups().get(group)?.columns().get(leaf);
        chunk.filter(|_| !self.fields[column].data_type().is_nested())
    }

    /// Whether the column is text, stored as keys into a dictionary that is small beside it.
    pub fn has_dictionary(&self, group: usize, name: &str) -> bool {
        let is_text = |at: &usize| *self.metadata.schema().field(*at).data_type() == DataType::Utf8;
        let chunk = self.column(name).filter(is_text).and_then(|at| self.chunk(group, at));
        chunk.is_some_and(|it| {
            it.dictionary_page_offset().is_some() && it.uncompressed_size() < 4 * it.num_values()
        })
    }

    /// The piece's rows, or those selected, in the columns and types of `wanted`.
    pub fn read(
        &self,
        piece: Piece,
        wanted: &SchemaRef,
        selection: Option<RowSelection>,
    ) -> Result<Batches> {
        let source = |field: &FieldRef| match (self.column(field.name()), self.label(field.name()))
        {
            (Some(at), _) => Source::Stored(at),
            (_, Some(value)) => Source::Label(value.clone()),
            _ if field.name() == ROW_ID => Source::RowNumber,
            _ => Source::Absent,
        };
        let sources: Vec<_> = wanted.fields().iter().map(source).collect();
        let stored = sources
            .iter()
            .filter_map(|it| if let Source::Stored(at) = it { Some(*at) } else { None });
        let mut columns: Vec<_> = stored.collect();
        columns.sort_unstable();
        let name = self.origin.name().to_owned();
        let failed = |cause: ParquetError| FileError::unreadable(&name, cause);
        let metadata = self.as_wanted(piece.group, wanted).map_err(failed)?;
        let mask = ProjectionMask::roots(metadata.parquet_schema(), columns.iter().copied());
        let mut builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.origin.open()?, metadata)
                .with_row_groups(vec![piece.group])
                .with_projection(mask)
                .with_batch_size(BATCH_ROWS);
        if let Some(selection) = selection {
            builder = builder.with_row_selection(selection);
        }
        let (reader, wanted, mut next_row) =
            (builder.build().map_err(failed)?, wanted.clone(), piece.rows_before as i64 + 1);
        Ok(Box::new(reader.map(move |batch| {
            let batch = batch.map_err(|it| FileError::unreadable(&name, it))?;
            let (rows, first_row) = (batch.num_rows(), next_row);
            next_row += rows as i64;
            let array = |(source, field): (&Source, &FieldRef)| -> Result<ArrayRef> {
                let converted = |array: &ArrayRef| {
                    types::convert(array, field.data_type())
                        .map_err(|it| FileError::unreadable(&name, it))
                };
                match source {
                    Source::Stored(at) => {
                        converted(batch.column(columns.partition_point(|it| it < at)))
                    }
                    Source::Label(value) => {
                        Ok(value.cast_to(field.data_type())?.to_array_of_size(rows)?)
                    }
                    Source::RowNumber => {
                        Ok(Arc::new(Int64Array::from_iter_values(first_row..next_row)))
                    }
                    Source::Absent => Ok(new_null_array(field.data_type(), rows)),
                }
            };
            let arrays = sources.iter().zip(wanted.fields()).map(array).collect::<Result<_>>()?;
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            Ok(RecordBatch::try_new_with_options(wanted.clone(), arrays, &options)?)
        })))
    }

    /// Has the reader make the wanted types itself, where that saves a conversion.
    fn as_wanted(
        &self,
        group: usize,
        wanted: &Schema,
    ) -> Result<ArrowReaderMetadata, ParquetError> {
        let mut fields: Vec<_> =
            self.metadata.schema().fields().iter().map(|it| Field::clone(it)).collect();
        for (at, wanted) in
            wanted.fields().iter().filter_map(|it| Some((self.column(it.name())?, it)))
        {
            let is_legacy = self.chunk(group, at).is_some_and(|it| it.column_type() == Type::INT96);
            match fields[at].data_type() {
                DataType::Utf8 => fields[at].set_data_type(wanted.data_type().clone()),
                // Nanoseconds do not reach the year 9999, which stands for "never".
                DataType::Timestamp(_, None) if is_legacy => {
                    fields[at].set_data_type(DataType::Timestamp(TimeUnit::Microsecond, None));
                }
                _ => {}
            }
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        ArrowReaderMetadata::try_new(self.metadata.metadata().clone(), options)
    }
}
