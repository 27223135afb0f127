//! Binds quantities to metrics, counts and plain aggregates.

use super::super::grammar::{Counting, Grouped, Limit, Quantity};
use super::super::lattice::Noun;
use super::super::words::{Unit, Word, meanings, meanings_of};
use super::super::{Feature, Stop, unsupported};
use super::{Binder, Meaning};
use crate::issue::{Gate, Issue};
use crate::phrase_key::{exact_key_of, loose_key};
use crate::project::{
    DatasetId, FieldId, FieldRole, FormatKind, Formula, Function, MetricId, Term,
};
use crate::proposal::{Binding, Bound, Condition, Measure, Threshold};
use crate::say;
use crate::text::tokenize;
use crate::time::PeriodError;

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

    fn enter_measure(&mut self, spans: &[std::ops::Range<usize>], measure: Measure) {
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
                noun.datasets.iter().map(|id| self.count_of(id)).collect()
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

    fn says_total(&self, spans: &[std::ops::Range<usize>]) -> bool {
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

    /// "How many tracks did we sell" asks for the metric "tracks sold", if there is one.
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

    fn metric_that_is(&self, functions: &[Function], field: &FieldId) -> Option<Measure> {
        let is_it = |id: &&MetricId| {
            self.sole_aggregate(id)
                .is_some_and(|(function, of)| functions.contains(&function) && of == field)
        };
        self.project.metrics.keys().find(is_it).cloned().map(Measure::Metric)
    }

    /// The project says that a field adds up by defining a metric that adds it up.
    fn sum_metric(&self, fields: &[FieldId]) -> Option<Measure> {
        let [field] = fields else { return None };
        self.metric_that_is(&[Function::Sum], field)
    }

    fn count_of(&self, dataset: &DatasetId) -> Measure {
        let metric = match &self.project[dataset].key[..] {
            [key] => self.metric_that_is(&[Function::Count, Function::CountDistinct], key),
            _ => None,
        };
        metric.unwrap_or_else(|| Measure::Count(dataset.clone()))
    }

    /// The measure of "how much did they spend" or "the best store", which name none.
    fn unnamed_measure(&self) -> Result<(Vec<std::ops::Range<usize>>, Measure), Stop> {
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

    /// The bound in the measure's own unit, or `None` where the units do not go together.
    pub(super) fn bound(&self, limit: &Limit, measure: &Measure) -> Option<Bound> {
        let format = self.describer.format(measure);
        let naming = match measure {
            Measure::Metric(id) => Some(&self.project[id].naming),
            Measure::Aggregate(function, _) if function.counts() => None,
            Measure::Aggregate(_, id) | Measure::Own(id) => Some(&self.project[id].naming),
            Measure::Count(_) => None,
        };
        let declared = format.unit.iter().flat_map(|unit| {
            [unit.to_lowercase()].into_iter().map(|unit| exact_key_of(&tokenize(&unit)))
        });
        let in_id = naming
            .into_iter()
            .flat_map(|it| it.all().take(1))
            .flat_map(|id| tokenize(&id))
            .map(|token| token.text);
        let unit_words: Vec<String> = declared.chain(in_id).collect();
        let own_unit =
            unit_words.iter().flat_map(|word| meanings(word)).find_map(|word| match word {
                Word::Unit(unit) => Some(*unit),
                Word::Grain(crate::time::Grain::Day) => Some(Unit::Seconds(86_400.0)),
                _ => None,
            });
        let is_fraction = format.kind == FormatKind::Percent;
        let in_points = !is_fraction
            && unit_words
                .iter()
                .any(|word| matches!(&**word, "%" | "pct" | "percent" | "percentage"));
        let factor = match (limit.unit, own_unit) {
            (None, _) if limit.percent => {
                if in_points {
                    100.0
                } else {
                    1.0
                }
            }
            // "A rate above 5" could be 5% or 500%.
            (None, _) if is_fraction && !limit.bound.holds_within(1.0) => return None,
            (None, _) => 1.0,
            (Some(Unit::Seconds(typed)), Some(Unit::Seconds(own))) => typed / own,
            (Some(typed @ Unit::Money(_)), own)
                if own.is_none_or(|own| own == typed) && !is_fraction =>
            {
                1.0
            }
            _ => return None,
        };
        Some(limit.bound.times(factor))
    }

    /// Rows that have a date but no name record events, such as a sale.
    fn is_event(&self, dataset: &DatasetId) -> bool {
        self.project[dataset].label.is_none() && !self.project.default_times(dataset).is_empty()
    }

    /// "Now" is not all of history, unless a condition such as "open" picks out the present.
    pub(super) fn check_now(&self) -> Result<(), Stop> {
        let narrowed = self.bindings().any(|binding| match binding {
            Binding::Measure(Measure::Metric(id)) => self.project[id].condition.is_some(),
            Binding::Filter(filter) => {
                filter.condition.datasets(self.project).iter().any(|id| self.bases.contains(id))
            }
            other => matches!(other, Binding::Period(_)),
        });
        match &self.sentence.now {
            Some(now) if !narrowed && self.bases.iter().any(|base| self.is_event(base)) => {
                Err(self.resolver.bad_period(&PeriodError::Vague, now.clone()).into())
            }
            _ => Ok(()),
        }
    }

    /// "How many products were sold" must not be answered with how many products there are.
    pub(super) fn check_trade_verb(&self) -> Result<(), Stop> {
        let Some(trade) = &self.sentence.trade else { return Ok(()) };
        let project = self.project;
        let dated = self.bindings().any(|it| {
            matches!(it, Binding::Period(_) | Binding::Group(crate::proposal::Group::Time(_)))
        });
        let through_children = |base: &DatasetId| {
            self.bindings().any(|binding| match binding {
                Binding::Filter(filter) if !filter.negated && !dated => {
                    let through_events = |to: &&DatasetId| {
                        project.route(base, to).is_some_and(|route| {
                            route.hops.iter().any(|hop| {
                                hop.to_many && !project.default_times(&hop.to).is_empty()
                            })
                        })
                    };
                    filter.condition.datasets(project).iter().any(through_events)
                        && !matches!(filter.condition, Condition::Named(_))
                }
                Binding::TimeField(field) => !project.belongs_to(base, &project[field].dataset),
                _ => false,
            })
        };
        let named_by_verb = self.ledger.iter().any(|entry| entry.spans.contains(&trade.span));
        match named_by_verb
            || self.bases.iter().all(|base| self.is_event(base) || through_children(base))
        {
            true => Ok(()),
            false => Err(self.misplaced(std::slice::from_ref(&trade.span))),
        }
    }
}
