//! Reads less than every row, where a statement only asks which values a column has.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, AsArray, Int32Array, PrimitiveArray, RecordBatch,
};
use datafusion::arrow::compute::{cast, take};
use datafusion::arrow::datatypes::{
    ArrowNativeType, DataType, Date32Type, Field, Int32Type, Int64Type, Schema, SchemaRef,
};
use datafusion::common::ScalarValue;

use super::part::Batches;
use super::statistics::{End, Footers};
use super::{Piece, Table};
use crate::error::Result;

const RECENT: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Rows,
    /// Each value of the one column, at least once.
    Values,
    /// The least and the greatest value of the one column.
    Ends,
}

impl Table {
    pub(super) fn read(&self, piece: Piece, wanted: &SchemaRef, need: Need) -> Result<Batches> {
        let part = &self.parts[piece.part];
        let ([field], Need::Values | Need::Ends) = (&wanted.fields()[..], need) else {
            return part.read(piece, wanted, None);
        };
        let (schema, kind) = (wanted.clone(), field.data_type().clone());
        let batch = move |values: ArrayRef| {
            Ok(RecordBatch::try_new(schema.clone(), vec![cast(&values, &kind)?])?)
        };
        let footers = Footers { table: self, pieces: &[] };
        if need == Need::Ends || part.label(field.name()).is_some() {
            let ends =
                [End::Least, End::Greatest].map(|end| footers.end(&piece, field.name(), end));
            if let [Some(least), Some(greatest)] = ends {
                return Ok(Box::new(
                    [batch(ScalarValue::iter_to_array([least, greatest])?)].into_iter(),
                ));
            }
        }
        let as_stored = match part.has_dictionary(piece.group, field.name()) {
            true => DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()),
            false => field.data_type().clone(),
        };
        let as_stored = Arc::new(Schema::new(vec![Field::new(field.name(), as_stored, true)]));
        let mut seen = Seen::default();
        Ok(Box::new(
            part.read(piece, &as_stored, None)?
                .map(move |read| batch(seen.fewer(read?.column(0))?)),
        ))
    }
}

#[derive(Default)]
struct Seen {
    /// A dictionary may list values that no row has, so its keys are read.
    dictionary: Option<(ArrayRef, Vec<bool>)>,
    recent: Vec<Option<usize>>,
}

impl Seen {
    /// The values, without many that were given before.
    fn fewer(&mut self, values: &ArrayRef) -> Result<ArrayRef> {
        let Some(coded) = values.as_dictionary_opt::<Int32Type>() else {
            return Ok(match values.data_type() {
                DataType::Int64 => self.not_recent(values.as_primitive::<Int64Type>()),
                DataType::Date32 => self.not_recent(values.as_primitive::<Date32Type>()),
                _ => values.clone(),
            });
        };
        let is_same =
            |(known, _): &(ArrayRef, _)| known.to_data().ptr_eq(&coded.values().to_data());
        let fresh = || (coded.values().clone(), vec![false; coded.values().len()]);
        let known = self.dictionary.take().filter(is_same).unwrap_or_else(fresh);
        let (dictionary, used) = self.dictionary.insert(known);
        let is_new = |key: &i32| !std::mem::replace(&mut used[*key as usize], true);
        let keys: Vec<_> = match coded.keys().null_count() {
            0 => coded.keys().values().iter().copied().filter(is_new).map(Some).collect(),
            _ => coded.keys().iter().flatten().filter(is_new).map(Some).chain([None]).collect(),
        };
        Ok(take(dictionary, &Int32Array::from(keys), None)?)
    }

    fn not_recent<T: ArrowPrimitiveType>(&mut self, values: &PrimitiveArray<T>) -> ArrayRef {
        self.recent.resize(RECENT, None);
        let is_new = |value: &T::Native| {
            let bits = value.as_usize();
            self.recent[bits % RECENT].replace(bits) != Some(bits)
        };
        let null = (values.null_count() > 0).then_some(None);
        Arc::new(
            values
                .iter()
                .flatten()
                .filter(is_new)
                .map(Some)
                .chain(null)
                .collect::<PrimitiveArray<T>>(),
        )
    }
}
