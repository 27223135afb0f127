//! A table as DataFusion sees it.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DFSchema, Result, Statistics};
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::{EquivalenceProperties, Partitioning, PhysicalExpr};
use datafusion::physical_optimizer::pruning::PruningPredicateBuilder;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan};

use super::statistics::Footers;
use super::{Need, Piece, Table};
use crate::FileError;

/// The number of a row, counted from 1, where the table has no column of this name.
pub const ROW_ID: &str = "rowid";

#[derive(Clone, Debug)]
pub struct Provider {
    table: Arc<Table>,
    schema: SchemaRef,
    pub need: Need,
}

#[derive(Clone, Debug)]
struct Scan {
    table: Arc<Table>,
    schema: SchemaRef,
    need: Need,
    partitions: Vec<Vec<Piece>>,
    is_pruned: bool,
}

impl Provider {
    /// Instants are shown in `zone`.
    pub fn new(table: Arc<Table>, has_row_id: bool, zone: &str) -> Self {
        let in_zone = |field: &Arc<Field>| match field.data_type() {
            DataType::Timestamp(unit, Some(_)) => {
                Field::new(field.name(), DataType::Timestamp(*unit, Some(zone.into())), true)
            }
            _ => Field::clone(field),
        };
        let row_id = (has_row_id && table.row_id().is_some())
            .then(|| Field::new(ROW_ID, DataType::Int64, true));
        let schema = Schema::new(
            table.schema.fields().iter().map(in_zone).chain(row_id).collect::<Vec<_>>(),
        );
        Self { table, schema: Arc::new(schema), need: Need::Rows }
    }

    /// For each piece, whether its footer allows a row that passes the filters.
    fn may_pass(
        &self,
        state: &dyn Session,
        pieces: &[Piece],
        filters: &[Expr],
    ) -> Option<Vec<bool>> {
        let filter = conjunction(filters.iter().cloned()).filter(|_| pieces.len() > 1)?;
        let filter =
            state.create_physical_expr(filter, &DFSchema::try_from(self.schema.clone()).ok()?);
        let predicate = PruningPredicateBuilder::new()
            .with_file_schema(self.schema.clone())
            .build(filter.ok()?)?;
        predicate.prune(&Footers { table: &self.table, pieces }).ok()
    }
}

#[async_trait]
impl TableProvider for Provider {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let schema = projection
            .map_or(Ok(self.schema.clone()), |it| self.schema.project(it).map(Arc::new))?;
        let remarks = &self.table.remarks;
        let of_columns = schema.fields().iter().find_map(|it| remarks.doubts.get(it.name()));
        if let Some(doubt) = remarks.row_doubt.as_ref().or(of_columns) {
            return Err(FileError::Unreadable(doubt.clone()).into());
        }
        let mut pieces = self.table.pieces();
        let all = pieces.len();
        if let Some(may_pass) = self.may_pass(state, &pieces, filters) {
            pieces = pieces.into_iter().zip(may_pass).filter(|it| it.1).map(|it| it.0).collect();
        }
        let share = pieces.len().div_ceil(state.config().target_partitions()).max(1);
        let mut partitions: Vec<_> = pieces.chunks(share).map(<[_]>::to_vec).collect();
        partitions.resize(partitions.len().max(1), Vec::new());
        let (table, is_pruned) = (self.table.clone(), pieces.len() < all);
        Ok(DataSourceExec::from_data_source(Scan {
            table,
            schema,
            need: self.need,
            partitions,
            is_pruned,
        }))
    }
}

impl DataSource for Scan {
    fn open(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (table, schema, need) = (self.table.clone(), self.schema.clone(), self.need);
        let batches = self.partitions[partition].clone().into_iter().flat_map(move |piece| {
            table
                .read(piece, &schema, need)
                .unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
        });
        let stream = futures_util::stream::iter(batches.map(|batch| batch.map_err(Into::into)));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), stream)))
    }

    /// By these a join chooses the side that it holds in memory, and a count reads nothing.
    fn partition_statistics(&self, partition: Option<usize>) -> Result<Arc<Statistics>> {
        let partitions = partition.map_or(&self.partitions[..], |at| &self.partitions[at..=at]);
        let rows: usize = partitions.iter().flatten().map(|piece| piece.rows).sum();
        let is_exact = self.need == Need::Rows && !self.is_pruned;
        let statistics = Statistics::new_unknown(&self.schema)
            .with_num_rows(if is_exact { Precision::Exact(rows) } else { Precision::Inexact(rows) })
            .with_total_byte_size(Precision::Inexact(
                rows.saturating_mul(16 * self.schema.fields().len()),
            ));
        Ok(Arc::new(statistics))
    }

    fn fmt_as(&self, _: DisplayFormatType, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} of {}", self.need, self.table.name())
    }

    fn output_partitioning(&self) -> Partitioning {
        Partitioning::UnknownPartitioning(self.partitions.len())
    }

    fn eq_properties(&self) -> EquivalenceProperties {
        EquivalenceProperties::new(self.schema.clone())
    }

    fn with_fetch(&self, _: Option<usize>) -> Option<Arc<dyn DataSource>> {
        None
    }

    fn fetch(&self) -> Option<usize> {
        None
    }

    fn try_swapping_with_projection(
        &self,
        _: &ProjectionExprs,
    ) -> Result<Option<Arc<dyn DataSource>>> {
        Ok(None)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
