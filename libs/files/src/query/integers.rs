//! Makes arithmetic on integers fail where it overflows. DataFusion's own wraps around.

use datafusion::arrow::array::{ArrayRef, Datum};
use datafusion::arrow::compute::kernels::numeric::{add, mul, sub};
use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::error::ArrowError;
use datafusion::common::{DFSchema, Result};
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr};
use datafusion::logical_expr::{Expr, ExprSchemable};
use datafusion::sql::sqlparser::ast::BinaryOperator;

use super::functions::function;

type Kernel = fn(&dyn Datum, &dyn Datum) -> Result<ArrayRef, ArrowError>;

#[derive(Debug)]
pub struct Checked;

impl ExprPlanner for Checked {
    fn plan_binary_op(
        &self,
        written: RawBinaryExpr,
        schema: &DFSchema,
    ) -> Result<PlannerResult<RawBinaryExpr>> {
        let is_integer = |side: &Expr| side.get_type(schema).is_ok_and(|it| it == DataType::Int64);
        let (name, compute): (_, Kernel) = match written.op {
            BinaryOperator::Plus => ("plus", add),
            BinaryOperator::Minus => ("minus", sub),
            BinaryOperator::Multiply => ("times", mul),
            _ => return Ok(PlannerResult::Original(written)),
        };
        if !is_integer(&written.left) || !is_integer(&written.right) {
            return Ok(PlannerResult::Original(written));
        }
        let checked =
            function(name, 2, DataType::Int64, Box::new(move |it| Ok(compute(&it[0], &it[1])?)));
        Ok(PlannerResult::Planned(checked.call(vec![written.left, written.right])))
    }
}
