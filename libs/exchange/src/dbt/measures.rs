//! One aggregation over one semantic model.

use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::{FieldRole, Function};
use sqlparser::ast::Expr;

use super::file::{Aggregation, NonAdditive, SemanticModel};
use super::filters::Filters;
use super::over_columns;
use crate::model::{Carried, Metric, Model, reference};
use crate::sql;

pub struct Measure<'a> {
    pub entry: &'a SemanticModel,
    pub name: &'a str,
    pub expr: Option<&'a str>,
    pub aggregation: &'a Aggregation,
}

impl Measure<'_> {
    pub fn metric(
        &self,
        filters: &Filters,
        templates: &[&String],
        model: &mut Model,
    ) -> Carried<Metric> {
        let dataset = model.dataset(&self.entry.common.name)?;
        let time = self.aggregation.agg_time_dimension.as_ref();
        let time = time.or(self.entry.defaults.agg_time_dimension.as_ref());
        let field = time.map(|it| model.field(&dataset, it)).transpose()?;
        let mut metric =
            Metric { time: field.map(|it| (dataset.clone(), it)), ..Metric::default() };
        if let Some(level) = &self.aggregation.non_additive_dimension {
            self.is_balance(level, time, templates)?;
            metric.more.insert("balance".into(), true.into());
        }
        filters.apply(self.entry, time.map(String::as_str), templates, model, &mut metric)?;
        let (function, argument) = self.aggregate()?;
        let argument = match argument {
            Some(argument) => self.field(&dataset, function, argument, model),
            None => model.row_counter(&dataset),
        };
        Ok(Metric { expression: function.call(&argument), ..metric })
    }

    /// A balance takes the last day on which its dataset has rows, and nothing else.
    fn is_balance(
        &self,
        level: &NonAdditive,
        time: Option<&String>,
        templates: &[&String],
    ) -> Carried<()> {
        let is_daily = self.entry.dimension(&level.name).is_some_and(|it| {
            ["day", "week", "month", "quarter", "year"].contains(&it.granularity().as_str())
        });
        let taken = match () {
            () if !level.window_choice.eq_ignore_ascii_case("max") => "the first day",
            () if !level.window_groupings.is_empty() => "each entity's own last day",
            () if Some(&level.name) != time => "the last of another date than that of its periods",
            () if !is_daily => "the last moment",
            () if !templates.is_empty() => "the last day that passes its filter",
            () => return Ok(()),
        };
        Err(format!("it takes {taken}, and a balance takes the table's last day"))
    }

    /// No argument counts the rows. dbt has already turned a count into a sum of ones.
    fn aggregate(&self) -> Carried<(Function, Option<Expr>)> {
        let tree = over_columns(self.entry, self.expr, self.name)?;
        let text = tree.to_string();
        let counted = text
            .strip_prefix("CASE WHEN ")
            .and_then(|it| it.strip_suffix(" IS NOT NULL THEN 1 ELSE 0 END"));
        let counted =
            counted.and_then(|it| sql::parse(it).ok()).filter(|it| sql::column(it).is_some());
        let function = match self.aggregation.agg.to_lowercase().as_str() {
            "sum" | "count" if text == "1" => return Ok((Function::Count, None)),
            "sum" if counted.is_some() => return Ok((Function::Count, counted)),
            "sum_boolean" => {
                let ones = sql::parse(&format!("CASE WHEN {text} THEN 1 ELSE 0 END"))?;
                return Ok((Function::Sum, Some(ones)));
            }
            "sum" => Function::Sum,
            "count" => Function::Count,
            "count_distinct" => Function::CountDistinct,
            "average" => Function::Average,
            "min" => Function::Min,
            "max" => Function::Max,
            other => return Err(format!("askgraph has no {other} in a metric")),
        };
        Ok((function, Some(tree)))
    }

    /// Its name must not answer for a metric, which may have a filter or be left out.
    fn field(&self, id: &str, function: Function, argument: Expr, model: &mut Model) -> String {
        let is_free = |name: &&String| !model.reserved.contains(&loose_key(&spaced(name)));
        let name = match sql::column(&argument).map(|it| &it.value) {
            Some(column) if is_free(&column) => column.clone(),
            column => format!("{}_value", column.map_or(self.name, |it| it)),
        };
        let role = if function.counts() { FieldRole::Id } else { FieldRole::Measure };
        reference(id, &model.datasets[id].field_for(&name, argument, Some(role)))
    }
}
