//! Turns a check into the queries whose rows are matched, under the caller's rights.

use askgraph_matching::{Holds, Judge, Matching};
use askgraph_policies::{Scope, Sight, authorize};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::plan::{Lessons, Plan, Slot, Unique};
use askgraph_semantic::project::{
    Claim, DatasetId, Field, FieldId, FieldRole, FilterId, Formula, Function, Input,
};
use askgraph_semantic::proposal::{Condition, Filter, Group, Measure};
use askgraph_semantic::query::{Aggregated, Aggregation, Key, Purpose, Query};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::Grain;
use jiff::civil::Date;

use crate::{Check, Labels, Request, Subject, unlike_units};

pub struct Planner<'a> {
    pub request: &'a Request,
    pub lessons: &'a Lessons,
    pub describer: Describer<'a>,
    pub scope: &'a Scope<'a>,
    pub today: Date,
}

pub struct Job {
    /// One for each of the matching's streams, the narrowed ones too.
    pub queries: Vec<Query>,
    pub matching: Matching,
    pub labels: Labels,
}

/// What one stream reads, before any period or filter.
pub(crate) struct Stream {
    pub query: Aggregation,
    pub key: Vec<FieldId>,
    /// The metric that it serves, and its position among that one's queries.
    pub origin: Option<(Measure, usize)>,
}

/// These fields of every row.
pub fn listing(dataset: &DatasetId, fields: Vec<FieldId>) -> Aggregation {
    Aggregation {
        dataset: dataset.clone(),
        joins: Vec::new(),
        keys: fields.into_iter().map(Key::Field).collect(),
        aggregates: Vec::new(),
        filters: Vec::new(),
        conditions_of: Vec::new(),
        time: None,
        without: None,
        closing: false,
        listing: true,
        purpose: Purpose::Answer,
        order: Vec::new(),
        limit: usize::MAX,
    }
}

pub fn holds(field: &Field) -> Holds {
    match field.role {
        FieldRole::Time => Holds::Time,
        FieldRole::Measure => Holds::Number,
        FieldRole::Dimension | FieldRole::Id => Holds::Anything,
    }
}

/// For each, whether it may hide a key that another shows.
pub fn partial_sides(sights: &[Sight]) -> Vec<bool> {
    let is_shared = sights.iter().all(|it| matches!(it, Sight::KeysOf(_)) && *it == sights[0]);
    sights.iter().map(|it| *it != Sight::All && !is_shared).collect()
}

impl Job {
    pub fn aggregations(&self) -> impl Iterator<Item = &Aggregation> {
        self.queries
            .iter()
            .filter_map(|it| if let Query::Aggregation(it) = it { Some(it) } else { None })
    }

    /// A repeat in one of these would multiply the rows of a join.
    pub fn relies_on(&self, describer: Describer) -> Vec<Unique> {
        let hops = self.aggregations().flat_map(|it| &it.joins).filter(|hop| !hop.to_many);
        hops.map(|hop| Unique::of_join(describer.project, hop.join)).collect()
    }
}

impl Planner<'_> {
    pub fn job(&self, check: &Check) -> Result<Job, Issue> {
        self.check_units(&check.subject)?;
        let mut streams = Vec::new();
        let judge = match &check.subject {
            Subject::Rows { datasets, key, columns, tolerance } => {
                for (side, dataset) in datasets.iter().enumerate() {
                    let [key, columns] =
                        [key, columns].map(|it| it.iter().map(|it| it[side].clone()).collect());
                    streams.push(self.listing(dataset, key, columns)?);
                }
                Judge::Rows { compared: columns.len(), tolerance: *tolerance }
            }
            Subject::Keys { dataset, key } => {
                streams.push(self.listing(dataset, key.clone(), Vec::new())?);
                Judge::Keys
            }
            Subject::Totals { measures, key, grain, tolerance } => {
                let mut side = |side: usize| {
                    let key: Vec<_> = key.iter().map(|it| it[side].clone()).collect();
                    let formula = self.figure(&measures[side], &key, *grain, &mut streams)?;
                    let rows = self.row_count(&formula, &mut streams);
                    Ok::<_, Issue>((formula, rows))
                };
                let (left, right) = (side(0)?, side(1)?);
                Judge::Totals {
                    sides: [left.0, right.0],
                    rows: [left.1, right.1],
                    tolerance: *tolerance,
                }
            }
            Subject::Rule { claim, by, rows_of, filter, .. } => {
                let judge = self.rule(claim, by, rows_of.as_ref(), &mut streams)?;
                filter.iter().try_for_each(|it| self.keep_to(it, &mut streams))?;
                judge
            }
        };
        let is_partial =
            self.partial_sides(&judge, &streams).map_err(|it| self.naming(check, it))?;
        let mut labels = Labels::of(check, &streams, is_partial, self.describer);
        let (aggregations, narrowed) = self.conditioned(&judge, &streams, &mut labels)?;
        let matching = Matching {
            key: labels.key.len(),
            streams: streams.iter().map(|it| self.holds(&it.query)).collect(),
            narrowed,
            judge,
            is_partial,
            listed: check.listed.clone(),
            most_listed: self.describer.project.limits.rows,
        };
        let queries =
            aggregations.into_iter().map(|it| self.permitted(it)).collect::<Result<_, _>>()?;
        Ok(Job { queries, matching, labels })
    }

    /// A hundred dollars are not a hundred euros.
    fn check_units(&self, subject: &Subject) -> Result<(), Issue> {
        let Describer { project, language } = self.describer;
        let summed = |measure: &Measure| match measure {
            Measure::Own(id) | Measure::Aggregate(_, id) => Some(id.clone()),
            Measure::Metric(id) => {
                let mut inputs = project[id].aggregates.iter().flat_map(|it| &it.argument.fields);
                inputs.find(|it| project.sum_of(it) == Some(id)).cloned()
            }
            Measure::Count(_) => None,
        };
        let pairs = match subject {
            Subject::Rows { columns, .. } => columns.clone(),
            Subject::Totals { measures: [left, right], .. } => {
                Vec::from_iter(summed(left).zip(summed(right)).map(<[_; 2]>::from))
            }
            _ => Vec::new(),
        };
        for pair in pairs.iter().filter(|pair| pair.iter().all(|it| self.scope.may_use(it))) {
            let units = pair.each_ref().map(|it| project[it].unit.as_deref());
            if let (Some([one, other]), [left, right]) = (unlike_units(units), pair) {
                let message = say!(
                    language,
                    "{left} is in {one} and {right} is in {other}, so their numbers cannot be compared.",
                    "{left}的单位是{one}，{right}的单位是{other}，二者的数值无法比较。"
                );
                return Err(Issue::new(Gate::Names, "", message));
            }
        }
        Ok(())
    }

    /// Says which rule the issue is about.
    fn naming(&self, check: &Check, mut issue: Issue) -> Issue {
        let Describer { project, language } = self.describer;
        if let Subject::Rule { id: Some(id), .. } = &check.subject
            && let Some(rule) = project.rules.get(id)
        {
            let name = crate::labels::title(rule, language);
            issue.message = say!(
                language,
                "I cannot check “{name}”. {}",
                "无法检查“{name}”。{}",
                issue.message
            );
        }
        issue
    }

    /// A mask would differ from everything, and the place of a row among the findings would tell
    /// what it covers.
    fn permitted(&self, query: Aggregation) -> Result<Query, Issue> {
        let Describer { project, language } = self.describer;
        let shown = query
            .keys
            .iter()
            .filter_map(|it| if let Key::Field(it) = it { Some(it) } else { None });
        if !shown
            .chain(query.aggregates.iter().flat_map(|it| it.fields(project)))
            .all(|it| self.scope.may_use(it))
        {
            return Err(self.scope.refusal(""));
        } else if project.is_served(&query.dataset) {
            let message = say!(
                language,
                "A server of metrics gives no rows to reconcile.",
                "指标服务不提供明细，无法对账。"
            );
            return Err(Issue::new(Gate::Served, "", message));
        }
        let query =
            Query::Aggregation(Aggregation { limit: usize::MAX, order: Vec::new(), ..query });
        authorize(&query, self.scope)?;
        Ok(query)
    }

    pub(crate) fn plan(&self, contract: &Contract) -> Result<Plan, Issue> {
        Plan::new(contract, self.lessons, self.describer, &|it| self.scope.may_use(it))
    }

    /// The key, the columns, and then what else identifies a row.
    fn listing(
        &self,
        dataset: &DatasetId,
        key: Vec<FieldId>,
        columns: Vec<FieldId>,
    ) -> Result<Stream, Issue> {
        let mut fields = [key.clone(), columns].concat();
        let own = self.describer.project[dataset]
            .key
            .iter()
            .filter(|it| !fields.contains(it) && self.scope.may_use(it));
        fields.extend(own.cloned().collect::<Vec<_>>());
        let (mut query, project) = (listing(dataset, fields.clone()), self.describer.project);
        for field in &fields {
            if !project.belongs_to(dataset, &project[field].dataset) {
                return Err(self.unrelated(dataset, field));
            }
            self.join(&mut query, &project[field].dataset);
        }
        Ok(Stream { query, key, origin: None })
    }

    /// Adds the measure's queries, each grouped by its own fields for the key.
    fn figure(
        &self,
        measure: &Measure,
        key: &[FieldId],
        grain: Option<Grain>,
        streams: &mut Vec<Stream>,
    ) -> Result<Formula<Slot>, Issue> {
        let (project, first) = (self.describer.project, streams.len());
        let groups = grain.map(Group::Time).into_iter().collect();
        let mut plan = self.plan(&Contract {
            measures: vec![measure.clone()],
            groups,
            ..Contract::default()
        })?;
        for (at, mut query) in plan.aggregations.into_iter().enumerate() {
            let own = |part| {
                project
                    .counterpart(&query.dataset, part)
                    .cloned()
                    .ok_or_else(|| self.unrelated(&query.dataset, part))
            };
            let key: Vec<_> = key.iter().map(own).collect::<Result<_, _>>()?;
            key.iter().for_each(|it| self.join(&mut query, &project[it].dataset));
            query.keys.extend(key.iter().cloned().map(Key::Field));
            streams.push(Stream { query, key, origin: Some((measure.clone(), at)) });
        }
        plan.formulas
            .remove(0)
            .expand(&mut |slot| Ok(Formula::Term(Slot { query: first + slot.query, ..*slot })))
    }

    pub(crate) fn join(&self, query: &mut Aggregation, to: &DatasetId) {
        for hop in self.describer.project.route(&query.dataset, to).iter().flat_map(|it| &it.hops) {
            query.joins.extend(Some(hop.clone()).filter(|it| !query.joins.contains(it)));
        }
    }

    fn unrelated(&self, dataset: &DatasetId, field: &FieldId) -> Issue {
        let (dataset, field) = (self.describer.dataset(dataset), self.describer.field(field));
        let message = say!(
            self.describer.language,
            "No join relates {dataset} to {field}.",
            "{dataset}与{field}之间没有关联。"
        );
        Issue::new(Gate::Joins, field, message)
    }

    /// Where a plain sum's rows are counted, if the caller may count them.
    fn row_count(&self, formula: &Formula<Slot>, streams: &mut [Stream]) -> Option<Slot> {
        let Formula::Term(slot) = formula else { return None };
        let (query, project) = (&mut streams[slot.query].query, self.describer.project);
        let is_a_sum = query.aggregates[slot.aggregate].function(project) == Function::Sum;
        (is_a_sum && self.scope.may_measure(&Measure::Count(query.dataset.clone()))).then(|| {
            query.aggregates.push(Aggregated::Rows);
            Slot { aggregate: query.aggregates.len() - 1, ..*slot }
        })
    }

    fn rule(
        &self,
        claim: &Claim,
        by: &[FieldId],
        rows_of: Option<&DatasetId>,
        streams: &mut Vec<Stream>,
    ) -> Result<Judge, Issue> {
        let project = self.describer.project;
        let mut columns: Vec<FieldId> = Vec::new();
        let mut planned: Vec<(Measure, Formula<Slot>)> = Vec::new();
        let mut term = |input: &Input| match input {
            Input::Today if claim.are_times => {
                Ok(Formula::Constant(Value::Text(self.today.to_string())))
            }
            Input::Today => Ok(Formula::Constant(Value::Integer(
                self.today.duration_since(Date::constant(1970, 1, 1)).as_secs(),
            ))),
            Input::Measure(Measure::Own(field)) if rows_of.is_some() => {
                let aggregate = columns.iter().position(|it| it == field).unwrap_or(columns.len());
                columns.extend((aggregate == columns.len()).then(|| field.clone()));
                Ok(Formula::Term(Slot { query: 0, aggregate }))
            }
            Input::Measure(measure) => match planned.iter().find(|(it, _)| it == measure) {
                Some((_, formula)) => Ok(formula.clone()),
                None => self
                    .figure(measure, by, None, streams)
                    .inspect(|it| planned.push((measure.clone(), it.clone()))),
            },
        };
        let sides = [claim.sides[0].expand(&mut term)?, claim.sides[1].expand(&mut term)?];
        let each_row = rows_of.map(|_| columns.len());
        if let Some(dataset) = rows_of {
            let own = |part| {
                project
                    .counterpart(dataset, part)
                    .cloned()
                    .ok_or_else(|| self.unrelated(dataset, part))
            };
            streams.push(self.listing(
                dataset,
                by.iter().map(own).collect::<Result<_, _>>()?,
                columns,
            )?);
        }
        let Claim { comparison, tolerance, are_times, .. } = *claim;
        Ok(Judge::Rule { sides, comparison, tolerance, are_times, each_row })
    }

    /// A rule's `where` holds for each stream whose rows it is about.
    fn keep_to(&self, filter: &FilterId, streams: &mut [Stream]) -> Result<(), Issue> {
        let project = self.describer.project;
        let fields = &project[filter].condition.fields;
        let is_about = |it: &Stream| {
            fields
                .iter()
                .all(|field| project.belongs_to(&it.query.dataset, &project[field].dataset))
        };
        if !streams.iter().any(is_about) {
            return Err(self.unrelated(&streams[0].query.dataset, &fields[0]));
        }
        for Stream { query, .. } in streams.iter_mut().filter(|it| is_about(it)) {
            fields.iter().for_each(|it| self.join(query, &project[it].dataset));
            query
                .filters
                .push(Filter { condition: Condition::Named(filter.clone()), negated: false });
        }
        Ok(())
    }

    /// For each side, whether a key that it lacks may only be hidden from the caller.
    fn partial_sides(&self, judge: &Judge, streams: &[Stream]) -> Result<[bool; 2], Issue> {
        let sights: Vec<_> =
            streams.iter().map(|it| self.scope.sight(&it.query.dataset, &it.key)).collect();
        let partial = partial_sides(&sights);
        let is_partial = |stream: usize| partial[stream];
        let datasets: Vec<_> = streams.iter().map(|it| &it.query.dataset).collect();
        match judge {
            Judge::Rows { .. } => Ok([0, 1].map(is_partial)),
            Judge::Keys | Judge::Rule { each_row: Some(_), .. } => Ok([false; 2]),
            _ if self.scope.sees_alike(&datasets) => Ok([false; 2]),
            Judge::Totals { sides, .. } if !sights.contains(&Sight::SomeRows) => {
                Ok(sides.each_ref().map(|it| it.terms().iter().any(|it| is_partial(it.query))))
            }
            _ => {
                let message = say!(
                    self.describer.language,
                    "Your role sees only some of the rows behind these totals, and not the same ones in each, so they cannot be held against each other.",
                    "你的角色只能看到这些合计背后的部分记录，且各方范围不同，无法相互核对。"
                );
                Err(Issue::new(Gate::Permission, "", message))
            }
        }
    }

    fn holds(&self, query: &Aggregation) -> Vec<Holds> {
        let project = self.describer.project;
        let of_field = |field: &FieldId| holds(&project[field]);
        let keys = query
            .keys
            .iter()
            .map(|it| if let Key::Field(it) = it { of_field(it) } else { Holds::Anything });
        let figures =
            query.aggregates.iter().map(|it| match (it.function(project), it.fields(project)) {
                (Function::Sum, _) => Holds::Sum,
                (Function::Count | Function::CountDistinct, _) => Holds::Count,
                (Function::Min | Function::Max, [field]) => of_field(field),
                _ => Holds::Number,
            });
        keys.chain(figures).collect()
    }
}
