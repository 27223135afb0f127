//! Binds quantities to metrics, counts and plain aggregates.

use std::ops::Range;

use super::{Binder, Meaning, measures};
use crate::issue::{Gate, Issue};
use crate::language::Language;
use crate::phrase_key::loose_key;
use crate::project::{FieldId, FieldRole, FormatKind, Function, MetricId};
use crate::proposal::{Binding, Measure, Threshold};
use crate::resolver::grammar::{Counting, Quantity};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Scale, Superlative, Word};
use crate::resolver::{Feature, Stop};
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
            let is_ranked = ranked.is_some_and(|it| it.spans == quantity.spans);
            let measure = match self.averaged_over_groups(quantity)? {
                Some(inner) => {
                    self.enter(&quantity.spans, Binding::Across(Function::Average));
                    self.measure(&inner, is_ranked)?
                }
                None => self.measure(quantity, is_ranked)?,
            };
            // "Web sales and total sales" would come out as one number.
            let is_repeated = self.bindings().any(|it| *it == Binding::Measure(measure.clone()));
            if is_repeated && ranked.is_none() && !sentence.may_repeat {
                return Err(self.misplaced(&quantity.spans));
            }
            ranked_by = is_ranked.then(|| measure.clone()).or(ranked_by);
            self.enter_measure(&quantity.spans, measure);
        }
        for (quantity, limit) in &sentence.thresholds {
            let measure = self.measure(quantity, false)?;
            let bound =
                self.bound(limit, &measure).ok_or_else(|| self.misplaced(&quantity.spans))?;
            self.bases.extend(measure.datasets(self.project));
            self.enter(&quantity.spans, Binding::Threshold(Threshold { measure, bound }));
        }
        self.count_the_listed();
        let mut all = measures(self.bindings());
        let named_none = all.is_empty();
        if named_none || sentence.adds || sentence.refers || self.only_sorts() {
            let inherited = self.earlier_measures();
            self.bases.extend(inherited.iter().flat_map(|it| it.datasets(self.project)));
            all.extend(inherited);
        }
        let cuts = sentence.ranking.as_ref().is_some_and(|it| it.limit.is_some());
        let stands_alone = self.resolver.earlier.is_none();
        let shows = sentence.lists
            || !sentence.shown.is_empty()
            || !stands_alone
            || sentence.ranking.is_some() && sentence.list.is_some();
        if named_none && cuts && stands_alone || self.bases.is_empty() && !shows {
            let (spans, measure) = self.unnamed_measure()?;
            all.push(measure.clone());
            ranked_by = Some(measure.clone());
            self.enter_measure(&spans, measure);
        }
        let filters_groups =
            self.bindings().chain(self.earlier()).any(|it| matches!(it, Binding::Threshold(_)));
        self.lists = all.iter().all(|it| matches!(it, Measure::Own(_))) && !filters_groups;
        if sentence.wants_rows && !self.lists {
            return Err(self.misplaced(&sentence.echoes));
        }
        if self.bases.is_empty() && !self.lists {
            return Err(self.misplaced(&[]));
        }
        Ok(ranked_by)
    }

    /// "How many are there?" after a list counts its dataset, under the same conditions.
    fn count_the_listed(&mut self) {
        let Some(across) =
            self.sentence.across.as_ref().filter(|it| it.function == Function::Count)
        else {
            return;
        };
        let is_cut = self
            .earlier()
            .any(|it| matches!(it, Binding::Ranking(ranking) if ranking.limit.is_some()));
        if let Some(dataset) = self.listed_before().filter(|_| !is_cut) {
            self.enter_measure(&across.spans, Measure::Count(dataset));
        }
    }

    fn enter_measure(&mut self, spans: &[Range<usize>], measure: Measure) {
        self.bases.extend(measure.datasets(self.project));
        self.enter(spans, Binding::Measure(measure));
    }

    fn measure(&self, quantity: &Quantity, is_ranked: bool) -> Result<Measure, Stop> {
        let (project, Quantity { counting, noun, spans }) = (self.project, quantity);
        let mut numbers = noun.fields_in(&[FieldRole::Measure], project);
        // Dates and numbers that do not add up still have an order, and numbers have a mean.
        let has_order =
            matches!(counting, Counting::Apply(_)) || is_ranked && *counting == Counting::AsNamed;
        if numbers.is_empty() && noun.metrics.is_empty() && has_order {
            let adds = matches!(counting, Counting::Apply(Function::Sum | Function::Average));
            let is_ordered = |id: &&FieldId| {
                self.found.numeric.contains(id) || !adds && project[*id].role == FieldRole::Time
            };
            numbers.extend(noun.fields.iter().filter(is_ordered).cloned());
            if numbers.is_empty() && noun.datasets.is_empty() {
                return Err(self.misplaced(spans));
            }
        }
        let own = self.own_fields(&numbers, self.says_total(spans));
        let numbers = self.in_context(numbers);
        let aggregates =
            |function| numbers.iter().map(move |field| Measure::Aggregate(function, field.clone()));
        // The first is recommended, and percentages seldom add up.
        let either = || {
            let mut functions = [Function::Sum, Function::Average];
            if aggregates(Function::Sum).all(|it| self.describer.format(&it).is_percent()) {
                functions.reverse();
            }
            functions.into_iter().flat_map(aggregates).collect::<Vec<_>>()
        };
        let mut metrics = self.traded(noun, *counting).unwrap_or_else(|| noun.metrics.clone());
        self.prefer_datasets(&mut metrics);
        if *counting == Counting::Distinct {
            metrics.retain(|id| {
                project.sole_aggregate(id).is_some_and(|(function, _)| function.counts())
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
            Counting::Apply(Function::Average) if metrics.iter().any(|id| self.is_average(id)) => {
                metrics.into_iter().map(Measure::Metric).collect()
            }
            Counting::Apply(_) | Counting::AverageCount => {
                return Err(self.unsupported(Feature::Nested, spans));
            }
            _ if !metrics.is_empty() => metrics.into_iter().map(Measure::Metric).collect(),
            _ if !noun.datasets.is_empty() && !self.adds_up_text(quantity) => {
                let counts = noun.datasets.iter().cloned().map(Measure::Count);
                self.sums_meant(quantity).into_iter().chain(counts).collect()
            }
            _ if !own.is_empty() => own.into_iter().map(Measure::Own).collect(),
            // The store "with the latest opening" is ranked by the latest of its own.
            Counting::AsNamed
                if is_ranked && numbers.iter().any(|id| project[id].role != FieldRole::Measure) =>
            {
                let descending = self.sentence.ranking.as_ref().is_some_and(|it| it.descending);
                aggregates(if descending { Function::Max } else { Function::Min }).collect()
            }
            Counting::AsNamed if !numbers.is_empty() => match self.sum_metric(&numbers) {
                Some(metric) => vec![metric],
                None if self.says_total(spans) || self.is_counted(noun, spans) => {
                    aggregates(Function::Sum).collect()
                }
                None => either(),
            },
            // 单价是多少 does not say to add prices up.
            Counting::Sum
                if !numbers.is_empty()
                    && !self.says_total(spans)
                    && !self.is_counted(noun, spans)
                    && self.sum_metric(&numbers).is_none() =>
            {
                either()
            }
            _ if !numbers.is_empty() => aggregates(Function::Sum).collect(),
            _ if !noun.metrics.is_empty() => Vec::new(),
            _ => self.counts_of_values(quantity)?,
        };
        self.one_of(spans, measures.into_iter().map(|measure| self.meaning(measure)).collect())
    }

    fn says_total(&self, spans: &[Range<usize>]) -> bool {
        let sentence = self.sentence;
        let is_a_part = sentence.share.is_some() || sentence.running.is_some();
        let is_averaged = sentence.groups.iter().any(|group| group.averaged);
        let says = |word| self.resolver.says(spans, word);
        sentence.combined.is_some()
            || is_a_part
            || is_averaged
            || says(Word::Total)
            || says(Word::Combined)
    }

    /// "How much" and "the most" are about amounts that add up, which "the highest" need not be.
    fn is_counted(&self, noun: &Noun, spans: &[Range<usize>]) -> bool {
        let most = [true, false]
            .map(|descending| Word::Most(Superlative { descending, scale: Scale::Amount }));
        let by_most = self
            .sentence
            .ranking
            .as_ref()
            .is_some_and(|it| most.iter().any(|word| self.resolver.says(&it.spans, *word)));
        by_most && noun.plural == Some(true)
            || self.resolver.says(spans, Word::HowMuch)
                && self.describer.language == Language::English
    }

    fn meaning(&self, measure: Measure) -> Meaning<Measure> {
        let label = format!(
            "{} = {}",
            self.describer.measure(&measure),
            self.describer.definition(&measure)
        );
        Meaning { value: measure, label }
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

    pub(super) fn metrics_called(&self, name: &str) -> Vec<MetricId> {
        Noun::of(self.project.senses_of(&loose_key(name)), self.project)
            .map(|noun| noun.metrics)
            .unwrap_or_default()
    }

    fn sum_metric(&self, fields: &[FieldId]) -> Option<Measure> {
        let [field] = fields else { return None };
        self.project.sum_of(field).cloned().map(Measure::Metric)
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
        let own = own.filter(|id| project[*id].role == FieldRole::Measure);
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
