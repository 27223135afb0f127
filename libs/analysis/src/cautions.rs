//! What a reader must know to take an answer the right way.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{FieldId, FieldRole, FormatKind, Function};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::say;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::sentence::Writer;
use crate::{ColumnKind, Table};

/// The days that a time field spans.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataEnd {
    pub field: FieldId,
    pub first: Date,
    pub day: Date,
}

/// A warning for each metric with a value outside its range: the declared one, else zero and up
/// for an amount, and 0 to 100% for a rate.
pub fn out_of_range(table: &Table, contract: &Contract, describer: Describer) -> Vec<String> {
    let columns = table.positions(ColumnKind::Metric).filter(|_| contract.across.is_none());
    let warning = |(measure, column): (&Measure, usize)| {
        let Measure::Metric(id) = measure else { return None };
        let metric = &describer.project[id];
        let (low, high) = metric.range.or(match metric.format.kind {
            FormatKind::Amount => Some((0.0, f64::INFINITY)),
            FormatKind::Percent => Some((0.0, 1.0)),
            FormatKind::Integer | FormatKind::Number => None,
        })?;
        let mut cells = table.rows.iter().map(|row| &row[column]);
        let odd = cells
            .find(|cell| cell.number().is_some_and(|number| !(low..=high).contains(&number)))?;
        let (title, odd) = (&table.columns[column].title, metric.format.show(odd));
        Some(say!(
            describer.language,
            "{odd} is an unusual {title}. Check the data and the definition, or set the metric's `range`.",
            "{title}为{odd}，超出了通常的范围。请核对数据和定义，或设置这个指标的`range`。"
        ))
    };
    contract.measures.iter().zip(columns).filter_map(warning).collect()
}

impl Writer<'_> {
    pub(crate) fn cautions(&self, data_ends: &[DataEnd]) -> Vec<String> {
        let (language, contract) = (self.language, self.contract);
        let mut cautions = Vec::new();
        let project = self.describer.project;
        // "Cancelled in May" or "members in May" might be taken to go by another date.
        for DataEnd { field, .. } in
            data_ends.iter().filter(|_| contract.time_field.is_none() && contract.needs_time())
        {
            let dataset = &project[field].dataset;
            let dates =
                project[dataset].fields.iter().filter(|id| project[*id].role == FieldRole::Time);
            let is_narrowed =
                contract.filters.iter().any(|it| it.condition.datasets(project).contains(&dataset));
            if dates.count() > 1 && is_narrowed || project.has_names(dataset) {
                let field = self.describer.field(field);
                cautions.push(say!(language, "The date used is {field}.", "日期按{field}。"));
            }
        }
        let last_day = contract.period.and_then(|window| window.end?.yesterday().ok());
        for DataEnd { field, day, .. } in
            data_ends.iter().filter(|end| last_day.is_some_and(|last| end.day < last))
        {
            let field = self.describer.field(field);
            cautions.push(say!(
                language,
                "The data ends before the period does: its last {field} is {day}.",
                "数据在这个时段结束前就已截止：最后的{field}是{day}。"
            ));
        }
        let earlier_start = contract.earlier_period().and_then(|window| window.start);
        for DataEnd { first, .. } in
            data_ends.iter().filter(|it| earlier_start.is_some_and(|start| start < it.first))
        {
            cautions.push(say!(
                language,
                "The data begins on {first}, after the earlier period does.",
                "数据从{first}才开始，晚于对比期的起点。"
            ));
        }
        if contract.holds_balance(project) {
            cautions.push(say!(
                language,
                "A balance is taken on the last day with data in each period.",
                "余额取每个时段里最后一个有数据的日期。"
            ));
        }
        cautions.extend(self.incomplete_period(data_ends));
        if self.findings.cuts.tie_at_cut {
            cautions.push(say!(
                language,
                "There is a tie at the cut, broken by label.",
                "末位有并列，已按名称排序取舍。"
            ));
        }
        let looks_at_the_low_end = contract.across == Some(Function::Average)
            || contract.rows_of.is_none()
                && contract.ranking.as_ref().is_some_and(|it| !it.descending)
            || contract.thresholds.iter().any(|threshold| threshold.bound.holds_for(0.0));
        if looks_at_the_low_end {
            cautions.push(say!(
                language,
                "Groups with no rows at all are left out.",
                "完全没有记录的分组不在其中。"
            ));
        }
        if self.table.truncated {
            let rows = self.table.rows.len();
            cautions.push(say!(
                language,
                "Only the first {rows} rows are given.",
                "只给出了前{rows}行。"
            ));
        }
        cautions
    }

    /// A first or last time group that covers only part of its unit would look like a drop.
    fn incomplete_period(&self, data_ends: &[DataEnd]) -> Option<String> {
        let grain = self.contract.grains().next()?;
        let column = self.table.positions(ColumnKind::Time).next()?;
        let window = self.contract.period;
        let end_of_data = data_ends.iter().filter_map(|end| end.day.tomorrow().ok()).min();
        let edges = [window.and_then(|it| it.start), window.and_then(|it| it.end).or(end_of_data)];
        let mut labels: Vec<_> = (edges.into_iter().flatten())
            .filter(|edge| grain.start_of(*edge) != *edge)
            .map(|edge| grain.label(edge))
            .filter(|label| self.table.rows.iter().any(|row| row[column].to_string() == *label))
            .collect();
        labels.dedup();
        let (unit, listed) = (self.describer.grain(grain), self.language.all_of(&labels));
        (!labels.is_empty()).then(|| {
            say!(
                self.language,
                "Only part of the {unit} is covered for {listed}.",
                "{listed}不是完整的一{unit}。"
            )
        })
    }
}
