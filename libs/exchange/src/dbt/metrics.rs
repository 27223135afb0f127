//! Simple, ratio and derived metrics. A filter on a metric applies to each measure inside it.

use std::collections::{HashMap, HashSet};

use askgraph_semantic::phrase_key::{loose_key, spaced};
use indexmap::IndexMap;
use sqlparser::ast::Ident;

use super::file::{Input, Manifest, MetricEntry};
use super::filters::Filters;
use super::measures::Measure;
use crate::formula::{self, Scope};
use crate::model::{Carried, Metric, Model, id_of, unused};
use crate::sql;
use crate::sql::quoted;

/// The most filtered copies of other metrics that one metric may need.
const MOST_PARTS: usize = 64;

struct Reader<'a> {
    file: &'a Manifest,
    filters: Filters<'a>,
    metrics: IndexMap<String, &'a MetricEntry>,
    measures: HashMap<&'a String, Measure<'a>>,
    /// Those of the metric in hand. They join the model only if it does.
    parts: IndexMap<String, Metric>,
}

pub fn read(file: &Manifest, model: &mut Model) {
    let measures = file
        .semantic_models
        .iter()
        .flat_map(|entry| entry.measures.iter().map(move |it| (entry, it)));
    let mut reader = Reader {
        file,
        filters: Filters::of(file),
        metrics: file.metrics.iter().map(|it| (id_of(&it.common.name), it)).collect(),
        measures: (measures.clone())
            .map(|(entry, it)| {
                let (name, expr) = (&it.common.name, it.expr.as_deref());
                (name, Measure { entry, name, expr, aggregation: &it.aggregation })
            })
            .collect(),
        parts: IndexMap::new(),
    };
    let used: HashSet<_> =
        file.metrics.iter().filter_map(|it| Some(&it.type_params.measure.as_ref()?.name)).collect();
    let unused_measures: Vec<_> = (measures.map(|(_, it)| &it.common))
        .filter(|it| !used.contains(&it.name) && !reader.metrics.contains_key(&it.name))
        .collect();
    for common in file.metrics.iter().map(|it| &it.common).chain(unused_measures.iter().copied()) {
        let names = common.wording().names.into_iter().chain([spaced(&common.name)]);
        model.reserved.extend(names.map(|name| loose_key(&name)));
    }
    for (id, entry) in reader.metrics.clone() {
        reader.parts.clear();
        let metric = reader.metric(&id, entry, &[], model);
        if let Some(metric) = model.carry("metric", &id, metric) {
            remark(&id, entry, &metric, model);
            model.metrics.insert(id, Metric { wording: entry.common.wording(), ..metric });
            model.metrics.extend(reader.parts.drain(..));
        }
    }
    for common in unused_measures {
        let metric = reader.measures[&common.name].metric(&reader.filters, &[], model);
        if let Some(metric) = model.carry("measure", &common.name, metric) {
            let id = unused(&model.metrics, &common.name);
            remark_on_balance(&id, &metric, model);
            model.metrics.insert(id, Metric { wording: common.wording(), ..metric });
        }
    }
}

fn remark(id: &str, entry: &MetricEntry, metric: &Metric, model: &mut Model) {
    let parameters = &entry.type_params;
    if parameters.join_to_timespine
        || parameters.measure.as_ref().is_some_and(|it| it.join_to_timespine)
    {
        model.note("metric", id, "a period with no rows is a gap, and not a row of its own");
    }
    if parameters.is_private {
        model.note("metric", id, "it was private, and can now be asked for");
    }
    remark_on_balance(id, metric, model);
}

fn remark_on_balance(id: &str, metric: &Metric, model: &mut Model) {
    if metric.more.contains_key("balance") {
        let text =
            "a question's filter does not move its last day, so rows that have ended count as none";
        model.note("metric", id, text);
    }
}

impl<'a> Reader<'a> {
    fn metric(
        &mut self,
        id: &str,
        entry: &'a MetricEntry,
        inherited: &[&'a String],
        model: &mut Model,
    ) -> Carried<Metric> {
        let filters: Vec<_> = inherited.iter().copied().chain(entry.filter.templates()).collect();
        let parameters = &entry.type_params;
        let expression = match entry.kind.to_lowercase().as_str() {
            "simple" => return self.simple(entry, filters, model),
            "ratio" => {
                let sides = [
                    (&parameters.numerator, "numerator"),
                    (&parameters.denominator, "denominator"),
                ];
                let sides = sides.into_iter().map(|(input, side)| {
                    self.input(id, side, input.as_ref().ok_or("it lacks a side")?, &filters, model)
                });
                sides.collect::<Carried<Vec<_>>>()?.join(" / ")
            }
            "derived" => {
                let mut inputs = Inputs::default();
                for input in &parameters.metrics {
                    let alias = input.alias.as_ref().unwrap_or(&input.name);
                    inputs.0.insert(
                        alias.to_lowercase(),
                        self.input(id, alias, input, &filters, model)?,
                    );
                }
                let tree = sql::parse(parameters.expr.as_deref().ok_or("it has no `expr`")?)?;
                formula::read(&tree, &mut inputs)?
            }
            "cumulative" => {
                return Err(
                    "it adds up days from before the period. Ask for a running total".into()
                );
            }
            other => return Err(format!("askgraph has no {other} metrics")),
        };
        Ok(Metric { expression, ..Metric::default() })
    }

    fn simple(
        &self,
        entry: &'a MetricEntry,
        mut filters: Vec<&'a String>,
        model: &mut Model,
    ) -> Carried<Metric> {
        let (parameters, input) = (&entry.type_params, entry.type_params.measure.as_ref());
        for template in input.iter().flat_map(|it| it.filter.templates()) {
            filters.extend(Some(template).filter(|it| !filters.contains(it)));
        }
        let own = parameters.metric_aggregation_params.as_ref().and_then(|aggregation| {
            let mut models = self.file.semantic_models.iter();
            let owner =
                models.find(|it| Some(&it.common.name) == aggregation.semantic_model.as_ref())?;
            Some(Measure {
                entry: owner,
                name: &entry.common.name,
                expr: parameters.expr.as_deref(),
                aggregation,
            })
        });
        let measure = own.as_ref().or_else(|| self.measures.get(&input?.name));
        let mut metric =
            measure.ok_or("its measure is missing")?.metric(&self.filters, &filters, model)?;
        let filling = parameters
            .fill_nulls_with
            .as_ref()
            .or(input.and_then(|it| it.fill_nulls_with.as_ref()));
        match filling.map(|it| (it.as_str(), metric.expression.starts_with("COUNT"))) {
            None | Some(("0", true)) => {}
            Some((_, true)) => return Err("a count over no rows is 0, and cannot be filled".into()),
            Some((value, false)) => {
                metric.expression = format!("COALESCE({}, {value})", metric.expression)
            }
        }
        Ok(metric)
    }

    /// The metric itself, or a copy of it with the filters that it is given here.
    fn input(
        &mut self,
        owner: &str,
        alias: &str,
        input: &'a Input,
        inherited: &[&'a String],
        model: &mut Model,
    ) -> Carried<String> {
        if input.offset_window.is_some() || input.offset_to_grain.is_some() {
            return Err("it reads an earlier period. Ask for a comparison".into());
        }
        let filters: Vec<_> = inherited.iter().copied().chain(input.filter.templates()).collect();
        let name = id_of(&input.name);
        if filters.is_empty() {
            return Ok(quoted(&name));
        }
        let entry =
            *self.metrics.get(&name).ok_or_else(|| format!("there is no metric `{name}`"))?;
        if self.parts.len() >= MOST_PARTS {
            return Err(format!("it is made of itself, or of over {MOST_PARTS} filtered metrics"));
        }
        let mut id = id_of(&format!("{owner}_{alias}"));
        while self.metrics.contains_key(&id)
            || self.parts.contains_key(&id)
            || model.metrics.contains_key(&id)
        {
            id += "_part";
        }
        self.parts.insert(id.clone(), Metric::default());
        self.parts[&id] = self.metric(&id, entry, &filters, model)?;
        Ok(quoted(&id))
    }
}

/// A derived metric's inputs, by their aliases in lower case.
#[derive(Default)]
struct Inputs(HashMap<String, String>);

impl Scope for Inputs {
    fn metric(&mut self, name: &[Ident]) -> Carried<String> {
        let found = self.0.get(&name[0].value.to_lowercase()).filter(|_| name.len() == 1);
        found.cloned().ok_or_else(|| format!("`{}` is not one of its inputs", sql::dotted(name)))
    }

    fn field(&mut self, _: &[Ident], _: bool) -> Carried<String> {
        self.row()
    }

    fn row(&mut self) -> Carried<String> {
        Err("it aggregates other metrics again".into())
    }
}
