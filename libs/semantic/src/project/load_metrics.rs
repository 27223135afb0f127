//! Loads the `metrics` of a project file.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_saphyr::Spanned;
use sqlparser::ast::Expr;

use super::error::unknown;
use super::expression::{self, Names};
use super::file::{Best, List, MetricEntry, ShortOrFull, Text};
use super::formula::{self, Terms};
use super::load::Loader;
use super::{
    Aggregate, DatasetId, Expression, Factors, Format, Function, Metric, MetricId, Naming, Project,
    Term,
};
use crate::sql_size::DEEPEST;

/// Metrics made of metrics can double at every level, so their whole size is bounded.
const MOST_AGGREGATES: usize = 1_000;

impl Loader {
    pub(super) fn metrics(&mut self, entries: IndexMap<Text, MetricEntry>) {
        let lines: IndexMap<MetricId, u64> =
            entries.iter().map(|(id, entry)| (MetricId::new(&id.text), entry.expr.line)).collect();
        let mut factors = Vec::new();
        for (id, mut entry) in entries {
            factors.extend(entry.factors.take().map(|list| (MetricId::new(&id.text), list)));
            if let Some(metric) = self.metric(&id, entry, &lines) {
                self.project.metrics.insert(MetricId::new(&id.text), metric);
            }
        }
        if self.has_mistakes() {
            return;
        }
        let mut sizes = HashMap::new();
        for (id, line) in &lines {
            if let Err(message) = size_of(&self.project, id, 0, &mut sizes) {
                return self.mistake(*line, message);
            }
        }
        factors.iter().for_each(|(id, list)| self.factors(id, list));
    }

    fn factors(&mut self, whole: &MetricId, list: &Spanned<List>) {
        let project = &self.project;
        let find = |name: &String| {
            let id = Some(MetricId::new(name)).filter(|id| project.metrics.contains_key(id));
            id.ok_or_else(|| unknown("metric", name, project.metrics.keys()))
        };
        let metrics = list.value.0.iter().map(find).collect::<Result<_, _>>();
        match metrics.and_then(|metrics| Factors::of(project, whole, metrics)) {
            Ok(factors) => self.project.metrics[whole].factors = Some(factors),
            Err(message) => self.mistake(list.referenced.line(), message),
        }
    }

    fn metric(
        &mut self,
        id: &Text,
        entry: MetricEntry,
        all: &IndexMap<MetricId, u64>,
    ) -> Option<Metric> {
        let condition = entry.condition.and_then(|condition| self.condition(&condition, None));
        let time = (entry.time)
            .and_then(|time| self.read(&time, |project, name| project.find_time_field(name, None)));
        let format = match entry.format {
            Some(ShortOrFull::Short(kind)) => kind.into(),
            Some(ShortOrFull::Full(format)) => format,
            None => Format::default(),
        };
        if format.scale.is_some_and(|scale| !scale.is_normal() || scale < 0.0) {
            self.mistake(id.line, format!("the `scale` of `{}` must be above zero", id.text));
        }
        if entry.range.is_some_and(|(low, high)| low > high) {
            self.mistake(
                id.line,
                format!("the `range` of `{}` must have its low end first", id.text),
            );
        }
        let (formula, aggregates) = self.read(&entry.expr, |project, sql| {
            let mut terms = MetricTerms { project, all, aggregates: Vec::new() };
            let formula = formula::read(&expression::parse(sql)?, &mut terms)?;
            if formula.terms().is_empty() {
                return Err(format!("`{sql}` holds no aggregate and no metric"));
            }
            Ok((formula, terms.aggregates))
        })?;
        Some(Metric {
            naming: Naming::new(&id.text, entry.names.0, entry.description),
            definition: entry.expr.text,
            formula,
            aggregates,
            condition,
            time,
            balance: entry.balance,
            range: entry.range,
            factors: None,
            format,
            lower_is_better: entry.best.map(|best| best == Best::Low),
        })
    }
}

/// A metric's aggregates and its depth, where it lies under `above` operations. A metric that is
/// being counted has no size yet.
fn size_of<'a>(
    project: &'a Project,
    id: &'a MetricId,
    above: usize,
    sizes: &mut HashMap<&'a MetricId, Option<(usize, usize)>>,
) -> Result<(usize, usize), String> {
    let too_deep = || format!("this metric and those inside it chain over {DEEPEST} operations");
    if let Some(known) = sizes.get(id) {
        return known.ok_or_else(|| format!("the metric `{id}` is defined in terms of itself"));
    } else if above > DEEPEST {
        return Err(too_deep());
    }
    sizes.insert(id, None);
    let own = project[id].formula.depth().max(1);
    let (mut size, mut depth) = (0, own);
    for term in project[id].formula.terms() {
        let (aggregates, below) = match term {
            Term::Aggregate(_) => (1, 0),
            Term::Metric(inner) => size_of(project, inner, above + own, sizes)?,
        };
        (size, depth) = (size + aggregates, depth.max(own + below));
    }
    if size > MOST_AGGREGATES {
        return Err(format!("the metric `{id}` is made of over {MOST_AGGREGATES} aggregates"));
    } else if depth > DEEPEST {
        return Err(too_deep());
    }
    sizes.insert(id, Some((size, depth)));
    Ok((size, depth))
}

struct MetricTerms<'a> {
    project: &'a Project,
    all: &'a IndexMap<MetricId, u64>,
    aggregates: Vec<Aggregate>,
}

impl Terms for MetricTerms<'_> {
    fn metric(&mut self, name: &str) -> Result<Term, String> {
        let id = MetricId::new(name);
        match self.all.contains_key(&id) {
            true => Ok(Term::Metric(id)),
            false => Err(unknown("metric", name, self.all.keys())),
        }
    }

    fn served(&mut self, arguments: &[&Expr]) -> Result<Term, String> {
        let misshapen = || "a served metric is like MEASURE(dataset.metric), on a served source";
        let [Expr::CompoundIdentifier(parts), kind @ ..] = arguments else {
            return Err(misshapen().into());
        };
        let function = match kind.first().map(ToString::to_string).as_deref() {
            Some("'sum'") => Function::Sum,
            Some("'count'") => Function::Count,
            Some("'count_distinct'") => Function::CountDistinct,
            // Like a maximum, it has no parts and no value where there are no rows.
            _ => Function::Max,
        };
        let dataset = DatasetId::new(&parts[0].value);
        let is_served =
            self.project.datasets.contains_key(&dataset) && self.project.is_served(&dataset);
        let name = parts.get(1).filter(|_| is_served).ok_or_else(misshapen)?;
        self.aggregates.push(Aggregate {
            function,
            argument: Expression::column(&name.value),
            dataset,
        });
        Ok(Term::Aggregate(self.aggregates.len() - 1))
    }

    fn aggregate(&mut self, function: Function, tree: &Expr) -> Result<Term, String> {
        let project = self.project;
        let find = |name: &str| project.find_field(name, None);
        let argument = Expression::resolve(tree.clone(), &Names::Fields(&find))?;
        let datasets: Vec<_> = argument.fields.iter().map(|id| &project[id].dataset).collect();
        let dataset = project.finest_of(&datasets).cloned().ok_or_else(|| match datasets[..] {
            [] => format!("`{tree}` names no field, so it belongs to no dataset"),
            _ => format!("no dataset in `{tree}` reaches the others by many-to-one joins"),
        })?;
        self.aggregates.push(Aggregate { function, argument, dataset });
        Ok(Term::Aggregate(self.aggregates.len() - 1))
    }
}
