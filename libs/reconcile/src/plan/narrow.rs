//! Applies the question's period and filters.
//!
//! An order of 31 March that is booked on 1 April is missing from neither side. So where the key
//! names a row or an event, the conditions pick keys, and a key's rows are then sought everywhere.
//! Where it names a customer or a day, they pick the rows that go into its totals.
//! A filter that tells a key's rows apart, as the method of an invoice's payments does, picks rows too.

use askgraph_matching::{Judge, Kind};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{DatasetId, FieldId};
use askgraph_semantic::proposal::{Condition, Filter, Group};
use askgraph_semantic::query::{Aggregation, Key};
use askgraph_semantic::say;

use super::{Planner, Stream};
use crate::Labels;
use crate::request::described;

impl Planner<'_> {
    /// The queries, and the streams that the last of them narrow.
    pub(super) fn conditioned(
        &self,
        judge: &Judge,
        streams: &[Stream],
        labels: &mut Labels,
    ) -> Result<(Vec<Aggregation>, Vec<usize>), Issue> {
        let (whole, language) =
            (streams.iter().map(|it| it.query.clone()), self.describer.language);
        if self.request.period.is_none() && self.request.filters.is_empty() {
            return Ok((whole.collect(), Vec::new()));
        }
        let picks_keys = match judge {
            Judge::Rows { .. } | Judge::Keys => true,
            Judge::Rule { each_row: Some(_), .. } => false,
            _ => streams.iter().any(|it| self.is_by_event(it)),
        };
        let (mut whole, mut picking): (Vec<_>, Vec<_>) = (whole.collect(), Vec::new());
        // "Missing from the card payments" is about the keys that have none.
        let asks_what_lacks = matches!(labels.listed[..], [Kind::OnlyLeft | Kind::OnlyRight]);
        for filter in &self.request.filters {
            let picks_rows =
                picks_keys && self.pick_rows(filter, judge, streams, &mut whole, labels);
            picking.extend((!picks_rows || !asks_what_lacks).then_some(filter));
        }
        if self.request.period.is_none() && picking.is_empty() {
            return Ok((whole, Vec::new()));
        }
        let narrowed: Vec<_> = streams
            .iter()
            .zip(&whole)
            .map(|(it, query)| self.narrowed(it, query, &picking))
            .collect();
        let times = narrowed
            .iter()
            .flatten()
            .filter_map(|it| it.time.as_ref().filter(|it| it.window.is_some()));
        let mut times: Vec<_> = times.map(|it| self.describer.field(&it.field)).collect();
        times.dedup();
        if !times.is_empty() {
            labels.notes.push(say!(
                language,
                "The period goes by {}.",
                "时间按{}计。",
                language.any_of(&times)
            ));
        }
        if !picks_keys || narrowed.iter().all(Result::is_err) {
            return Ok((narrowed.into_iter().collect::<Result<_, _>>()?, Vec::new()));
        }
        let is_a_pair = matches!(judge, Judge::Rows { .. } | Judge::Totals { .. });
        for (stream, _) in streams.iter().zip(&narrowed).filter(|(_, it)| it.is_err() && is_a_pair)
        {
            let dataset = self.describer.dataset(&stream.query.dataset);
            labels.notes.push(say!(
                language,
                "The conditions cannot be applied to {dataset}, so keys that only it has are left out.",
                "这些条件无法用于{dataset}，因此不含只在其中出现的键。"
            ));
        }
        let (origins, narrowed): (Vec<_>, Vec<_>) =
            (0..).zip(narrowed).filter_map(|(at, it)| Some((at, it.ok()?))).unzip();
        Ok(([whole, narrowed].concat(), origins))
    }

    /// Puts a filter that tells a key's rows apart on the queries that can take it, or says that
    /// it only picks keys. Whether it did the first.
    fn pick_rows(
        &self,
        filter: &Filter,
        judge: &Judge,
        streams: &[Stream],
        whole: &mut [Aggregation],
        labels: &mut Labels,
    ) -> bool {
        let Describer { project, language } = self.describer;
        let filtered = whole.iter().map(|it| self.filtered(it.clone(), &[filter]).ok());
        let filtered: Vec<_> =
            filtered.enumerate().filter_map(|(at, it)| Some((at, it?))).collect();
        let is_of_the_key = |(at, query): &(usize, Aggregation)| {
            let mut tested =
                query.filters.last().into_iter().flat_map(|it| it.condition.fields(project));
            tested.all(|field| self.follows_from_key(&streams[*at], field))
        };
        if filtered.is_empty() || filtered.iter().any(is_of_the_key) {
            return false;
        }
        let condition = described(filter, self.describer);
        // A rule is about all of a key's rows, and a row must find a counterpart that differs from it.
        if matches!(judge, Judge::Rule { .. })
            || matches!(judge, Judge::Rows { .. }) && filtered.len() > 1
        {
            labels.notes.push(say!(
                language,
                "A key is checked, with all its rows, if for any of them {condition}.",
                "只要某个键有一条记录满足“{condition}”，就检查它的全部记录。"
            ));
            return false;
        }
        for (at, query) in filtered {
            let dataset = self.describer.dataset(&query.dataset);
            labels.notes.push(say!(
                language,
                "Of {dataset}, only the rows count where {condition}.",
                "{dataset}只计满足“{condition}”的记录。"
            ));
            whole[at] = query;
        }
        true
    }

    /// Whether all the rows with one key have the same value in it.
    fn follows_from_key(&self, stream: &Stream, field: &FieldId) -> bool {
        let project = self.describer.project;
        let decides = |id: &DatasetId| {
            project.belongs_to(&stream.query.dataset, id)
                && project.belongs_to(id, &project[field].dataset)
                && self.is_keyed_by(stream, id)
        };
        stream.key.contains(field) || project.datasets.keys().any(decides)
    }

    fn is_keyed_by(&self, stream: &Stream, id: &DatasetId) -> bool {
        let project = self.describer.project;
        let mut key =
            project[id].key.iter().map(|it| project.counterpart(&stream.query.dataset, it));
        key.len() > 0 && key.all(|it| it.is_some_and(|it| stream.key.contains(it)))
    }

    fn is_by_event(&self, stream: &Stream) -> bool {
        let project = self.describer.project;
        let has_no_grain = stream.query.keys.iter().all(|it| matches!(it, Key::Field(_)));
        let mut owners = project
            .routes(&stream.query.dataset)
            .iter()
            .filter(|(_, it)| !it.to_many())
            .map(|(id, _)| id);
        has_no_grain
            && owners.any(|id| {
                self.is_keyed_by(stream, id)
                    && !project.has_names(id)
                    && (project[id].time.is_some() || *id == stream.query.dataset)
            })
    }

    fn narrowed(
        &self,
        stream: &Stream,
        whole: &Aggregation,
        filters: &[&Filter],
    ) -> Result<Aggregation, Issue> {
        let (project, mut query) = (self.describer.project, whole.clone());
        let dataset = &stream.query.dataset;
        if self.request.period.is_some() {
            let named = self.request.time_field.as_ref();
            let time_field = named.map(|it| project.counterpart(dataset, it).unwrap_or(it).clone());
            let (measures, at) =
                stream.origin.clone().map_or((Vec::new(), 0), |(it, at)| (vec![it], at));
            let groups = stream
                .key
                .first()
                .filter(|_| measures.is_empty())
                .cloned()
                .map(Group::Field)
                .into_iter()
                .collect();
            let rows_of = measures.is_empty().then(|| dataset.clone());
            let dated = Contract {
                measures,
                groups,
                rows_of,
                period: self.request.period,
                time_field,
                ..Contract::default()
            };
            query.time = self.plan(&dated)?.aggregations.get(at).and_then(|it| it.time.clone());
        }
        self.filtered(query, filters)
    }

    /// With the joins that its conditions need.
    fn filtered(&self, mut query: Aggregation, filters: &[&Filter]) -> Result<Aggregation, Issue> {
        let (Describer { project, language }, dataset) = (self.describer, &query.dataset.clone());
        for filter in filters {
            let condition = match &filter.condition {
                Condition::Field(id, test) => {
                    let is_reached = project.belongs_to(dataset, &project[id].dataset);
                    let own = project
                        .counterpart(dataset, id)
                        .filter(|it| !is_reached || project[*it].dataset == *dataset);
                    Condition::Field(own.unwrap_or(id).clone(), test.clone())
                }
                other => other.clone(),
            };
            query.filters.push(Filter { condition, negated: filter.negated });
        }
        let tested = query.filters.iter().flat_map(|it| it.condition.fields(project));
        for field in
            tested.chain(query.time.iter().map(|it| &it.field)).cloned().collect::<Vec<_>>()
        {
            if project
                .route(dataset, &project[&field].dataset)
                .is_none_or(|it| it.to_many() || it.tied)
            {
                let (dataset, field) =
                    (self.describer.dataset(dataset), self.describer.field(&field));
                let message = say!(
                    language,
                    "A row of {dataset} has no one {field}, so a condition on it cannot be applied to every side.",
                    "{dataset}的记录没有唯一的{field}，这个条件无法同样地用于各方。"
                );
                return Err(Issue::new(Gate::Joins, field, message));
            }
            self.join(&mut query, &project[&field].dataset);
        }
        Ok(query)
    }
}
