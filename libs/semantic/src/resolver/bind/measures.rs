//! Binds quantities to metrics, counts and plain aggregates.

use std::ops::Range;

use super::{Binder, Meaning};
use crate::issue::{Gate, Issue};
use crate::phrase_key::loose_key;
use crate::project::{
    DatasetId, FieldId, FieldRole, FormatKind, Formula, Function, MetricId, Term,
};
use crate::proposal::{Binding, Measure, Threshold};
use crate::resolver::grammar::{Counting, Grouped, Quantity};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Word, meanings_of};
use crate::resolver::{Feature, Stop, unsupported};
use crate::say;

impl Binder<'_> {
    /// Enters every measure, and returns the one that a ranking goes by.
    pub(super) fn measures(&mut self) -> Result<Option<Measure>, Stop> {
        let sentence = self.sentence;
        let ranked = sentence.ranking.as_ref().and_then(|ranking| ranking.measure.as_ref());
        let mut ranked_by = None;
        let implied =
            ranked.filter(|it| sentence.quantities.iter().all(|other| other.spans != it.spans));
        for quantity in sentence.quantities.iter().chain(implied) {
            let measure = self.measure(quantity)?;
            // "Web sales and total sales" would come out as one number.
            if self.bindings().any(|binding| *binding == Binding::Measure(measure.clone()))
                && ranked.is_none()
            {
                return Err(self.misplaced(&quantity.spans));
            }
            if ranked.is_some_and(|it| it.spans == quantity.spans) {
                ranked_by = Some(measure.clone());
            }
            self.enter_measure(&quantity.spans, measure);
        }
        for (quantity, limit) in &sentence.thresholds {
            let measure = self.measure(quantity)?;
            let bound =
                self.bound(limit, &measure).ok_or_else(|| self.misplaced(&quantity.spans))?;
            self.bases.extend(measure.datasets(self.project));
            self.enter(&quantity.spans, Binding::Threshold(Threshold { measure, bound }));
        }
        let named_none = sentence.quantities.is_empty() && implied.is_none();
        if named_none || sentence.adds {
            let inherited = self
                .earlier()
                .filter_map(|it| if let Binding::Measure(it) = it { Some(it) } else { None });
            self.bases
                .extend(inherited.flat_map(|it| it.datasets(self.project)).collect::<Vec<_>>());
        }
        if self.bases.is_empty()
            || named_none && sentence.ranking.is_some() && self.resolver.earlier.is_none()
        {
            let (spans, measure) = self.unnamed_measure()?;
            self.enter_measure(&spans, measure);
        }
        Ok(ranked_by)
    }

    fn enter_measure(&mut self, spans: &[Range<usize>], measure: Measure) {
        self.bases.extend(measure.datasets(self.project));
        self.enter(spans, Binding::Measure(measure));
    }

    fn measure(&self, Quantity { counting, noun, spans }: &Quantity) -> Result<Measure, Stop> {
        let project = self.project;
        let numbers = self.in_context(noun.fields_in(&[FieldRole::Measure], project));
        let aggregates =
            |function| numbers.iter().map(move |field| Measure::Aggregate(function, field.clone()));
        let mut metrics = self.traded(noun, *counting).unwrap_or_else(|| noun.metrics.clone());
        if *counting == Counting::Distinct {
            metrics.retain(|id| {
                self.sole_aggregate(id).is_some_and(|(function, _)| function.counts())
            });
        }
        if *counting == Counting::HowMany {
            // "How many sales" does not ask for money.
            metrics.retain(|id| {
                !matches!(project[id].format.kind, FormatKind::Amount | FormatKind::Percent)
            });
        }
        let measures: Vec<_> = match counting {
            Counting::Apply(function) if !numbers.is_empty() => aggregates(*function).collect(),
            Counting::Apply(function)
                if metrics.iter().any(|id| self.is_average(id, *function)) =>
            {
                metrics.into_iter().map(Measure::Metric).collect()
            }
            Counting::Apply(_) => {
                return Err(unsupported(
                    Feature::Nested,
                    &self.words(spans),
                    self.describer.language,
                )
                .into());
            }
            _ if !metrics.is_empty() => metrics.into_iter().map(Measure::Metric).collect(),
            _ if !noun.datasets.is_empty() => {
                noun.datasets.iter().cloned().map(Measure::Count).collect()
            }
            Counting::AsNamed | Counting::Sum
                if numbers.iter().any(|field| self.is_grouped_by_row(field)) =>
            {
                let own = numbers.iter().filter(|field| self.is_grouped_by_row(field));
                own.cloned().map(Measure::Own).collect()
            }
            Counting::AsNamed if !numbers.is_empty() => match self.sum_metric(&numbers) {
                Some(metric) => vec![metric],
                None if self.sentence.combined.is_some() => aggregates(Function::Sum).collect(),
                None => aggregates(Function::Sum).chain(aggregates(Function::Average)).collect(),
            },
            // 单价是多少 does not say to add prices up.
            Counting::Sum
                if !numbers.is_empty()
                    && !self.says_total(spans)
                    && self.sum_metric(&numbers).is_none() =>
            {
                aggregates(Function::Sum).chain(aggregates(Function::Average)).collect()
            }
            _ if !numbers.is_empty() => aggregates(Function::Sum).collect(),
            _ if !noun.metrics.is_empty() => Vec::new(),
            _ => (self
                .in_context(noun.fields_in(&[FieldRole::Dimension, FieldRole::Id], project))
                .into_iter())
            .map(|field| Measure::Aggregate(Function::CountDistinct, field))
            .collect(),
        };
        self.one_of(spans, measures.into_iter().map(|measure| self.meaning(measure)).collect())
    }

    fn says_total(&self, spans: &[Range<usize>]) -> bool {
        let is_total = |span| meanings_of(self.resolver.words(span)).contains(&Word::Total);
        self.sentence.combined.is_some() || spans.iter().any(is_total)
    }

    fn meaning(&self, measure: Measure) -> Meaning<Measure> {
        let label = format!(
            "{} = {}",
            self.describer.measure(&measure),
            self.describer.definition(&measure)
        );
        Meaning { value: measure, label }
    }

    /// Prefers the fields of the datasets that the question names.
    fn in_context(&self, mut fields: Vec<FieldId>) -> Vec<FieldId> {
        let named = |id: &FieldId| {
            self.named_datasets().any(|dataset| *dataset == self.project[id].dataset)
        };
        if fields.iter().any(named) {
            fields.retain(named);
        }
        fields
    }

    fn grouped_datasets(&self) -> impl Iterator<Item = &DatasetId> {
        let nouns = self.sentence.groups.iter().filter_map(|group| match &group.by {
            Grouped::Noun(noun) => Some(noun),
            Grouped::Time(_) => None,
        });
        nouns.flat_map(|noun| &noun.datasets)
    }

    fn named_datasets(&self) -> impl Iterator<Item = &DatasetId> {
        self.sentence
            .mentions
            .iter()
            .flat_map(|mention| &mention.noun.datasets)
            .chain(self.grouped_datasets())
    }

    fn is_grouped_by_row(&self, field: &FieldId) -> bool {
        let dataset = &self.project[field].dataset;
        !self.project[dataset].key.is_empty()
            && self.grouped_datasets().any(|grouped| grouped == dataset)
    }

    /// "How many tickets did we sell" asks for the metric "tickets sold", if there is one.
    fn traded(&self, noun: &Noun, counting: Counting) -> Option<Vec<MetricId>> {
        let participle = self.sentence.trade.as_ref()?.participle;
        let qualifiers: &[&str] = match counting {
            Counting::Distinct => &["distinct", "unique", "different"],
            _ => &[""],
        };
        let names = noun.datasets.iter().flat_map(|id| self.project[id].naming.all());
        names
            .flat_map(|name| {
                qualifiers.iter().map(move |qualifier| format!("{qualifier} {name} {participle}"))
            })
            .map(|name| self.metrics_called(&name))
            .find(|metrics| !metrics.is_empty())
    }

    fn metrics_called(&self, name: &str) -> Vec<MetricId> {
        Noun::of(self.project.senses_of(&loose_key(name)), self.project)
            .map(|noun| noun.metrics)
            .unwrap_or_default()
    }

    /// The function and field of a metric that is one unfiltered aggregate of one field.
    fn sole_aggregate(&self, id: &MetricId) -> Option<(Function, &FieldId)> {
        let metric = &self.project[id];
        let Formula::Term(Term::Aggregate(index)) = metric.formula else { return None };
        let aggregate = &metric.aggregates[index];
        let field = aggregate
            .argument
            .sole_field()
            .filter(|_| metric.condition.is_none() && metric.time.is_none())?;
        Some((aggregate.function, field))
    }

    /// "Average" says nothing new about a metric that is itself an average of rows.
    fn is_average(&self, id: &MetricId, function: Function) -> bool {
        let timed =
            self.sentence.groups.iter().any(|group| {
                matches!(group.by, Grouped::Time(_)) && group.marker == Some(Word::Per)
            });
        !timed && self.sole_aggregate(id).is_some_and(|(own, _)| own == function)
    }

    /// The project says that a field adds up by defining a metric that adds it up.
    fn sum_metric(&self, fields: &[FieldId]) -> Option<Measure> {
        let [field] = fields else { return None };
        let adds_it_up = |id: &&MetricId| self.sole_aggregate(id) == Some((Function::Sum, field));
        self.project.metrics.keys().find(adds_it_up).cloned().map(Measure::Metric)
    }

    /// The measure of "how much did they spend" or "the best store", which name none.
    fn unnamed_measure(&self) -> Result<(Vec<Range<usize>>, Measure), Stop> {
        let (project, language) = (self.project, self.describer.language);
        if let Some(trade) = &self.sentence.trade {
            // "Sold the most" may be about money or about units. "Spent the most" is about money.
            let about_money = self.sentence.asks_how_much || trade.nouns.len() > 1;
            let named =
                trade.nouns.iter().map(|noun| self.metrics_called(noun)).find(|it| !it.is_empty());
            if let Some(metrics) = named.filter(|_| about_money) {
                let spans = vec![trade.span.clone()];
                let meanings =
                    metrics.into_iter().map(|id| self.meaning(Measure::Metric(id))).collect();
                return self.one_of(&spans, meanings).map(|measure| (spans, measure));
            }
        }
        let fits = |id: &&MetricId| {
            let bases = project.datasets_of(id);
            self.named_datasets()
                .all(|to| bases.iter().all(|base| project.route(base, to).is_some()))
        };
        let metrics = project.metrics.keys().filter(fits).cloned().map(Measure::Metric);
        let own = self.grouped_datasets().flat_map(|id| &project[id].fields);
        let own =
            own.filter(|id| project[*id].role == FieldRole::Measure && self.is_grouped_by_row(id));
        let own: Vec<_> = own.take(3).cloned().map(Measure::Own).collect();
        let meanings: Vec<_> = metrics
            .take(super::MOST_OPTIONS - own.len())
            .chain(own)
            .map(|it| self.meaning(it))
            .collect();
        let message = say!(
            language,
            "The question names nothing to measure. Which metric do you mean?",
            "问题里没有提到指标。你想看哪一个？"
        );
        let issue = Issue::new(Gate::OneMeaning, "", message);
        if meanings.is_empty() {
            return Err(self.misplaced(&[]));
        }
        self.ask(issue, meanings).map(|measure| (Vec::new(), measure))
    }
}
