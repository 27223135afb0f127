//! What a skill demands of a question or of its result.

use askgraph_analysis::{ColumnKind, Table};
use askgraph_policies::Scope;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{FieldId, FilterId, MetricId, Project, Sense};
use askgraph_semantic::proposal::{Condition, Filter, Group, Measure};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillCheck {
    pub skill: String,
    /// It applies to questions about one of these. `None` stands for all questions.
    pub metrics: Option<Vec<MetricId>>,
    pub demand: Demand,
    /// Otherwise it warns.
    pub refuses: bool,
    pub(super) message: Option<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Demand {
    Period,
    /// In days.
    LongestPeriod(u32),
    /// A filter on this field, or a row for each of its values.
    FilterOn(FieldId),
    Filter(FilterId),
    /// A filter that the caller's role may not use, and so cannot meet.
    Withheld,
    NonEmpty,
    Range {
        min: Option<f64>,
        max: Option<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a text, or `en` and `zh` with one each")]
pub(super) enum Message {
    One(String),
    Both { en: String, zh: String },
}

/// A check that was not met.
#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    pub refuses: bool,
    pub message: String,
}

impl Demand {
    /// Whether it can be settled before any query runs.
    pub fn is_about_the_question(&self) -> bool {
        !matches!(self, Self::NonEmpty | Self::Range { .. })
    }
}

impl SkillCheck {
    /// The check as it applies to a role, if it does.
    pub(super) fn within(&self, scope: &Scope, may_read: impl Fn(&str) -> bool) -> Option<Self> {
        let mut check = self.clone();
        if let Some(metrics) = &mut check.metrics {
            metrics.retain(|id| scope.may_know(&Sense::Metric(id.clone())));
            metrics.first()?;
        }
        match &check.demand {
            Demand::FilterOn(field) if !scope.may_use(field) => check.demand = Demand::Withheld,
            Demand::Filter(id) if !scope.may_know(&Sense::Filter(id.clone())) => {
                check.demand = Demand::Withheld;
            }
            _ => {}
        }
        check.message.take_if(|message| match message {
            Message::One(text) => !may_read(text),
            Message::Both { en, zh } => !may_read(en) || !may_read(zh),
        });
        if !may_read(&check.skill) {
            check.skill = "…".into();
        }
        Some(check)
    }

    /// Holds the question's meaning against the demand.
    pub fn audit(&self, contract: &Contract, describer: Describer) -> Option<Breach> {
        let Describer { project, language } = describer;
        let subject = self.subject(&contract.measures, describer)?;
        let has = |test: &dyn Fn(&Filter) -> bool| contract.filters.iter().any(test);
        let days =
            contract.period.and_then(|it| Some((it.end? - it.start?).get_days().unsigned_abs()));
        let reason = match &self.demand {
            Demand::Period if contract.period.is_none() => say!(
                language,
                "{subject} needs a period, such as “last month”.",
                "{subject}需要指定时间范围，例如“上个月”。"
            ),
            Demand::LongestPeriod(most) if days.is_none_or(|days| days > *most) => say!(
                language,
                "{subject} needs a period of {most} days at most.",
                "{subject}需要指定不超过{most}天的时间范围。"
            ),
            Demand::FilterOn(field)
                if !has(&|filter| narrows(filter, field, project))
                    && !is_split_by(contract, field, project) =>
            {
                let field = describer.field(field);
                say!(
                    language,
                    "{subject} needs a filter on {field}, or a row for each.",
                    "{subject}需要按{field}筛选或分组。"
                )
            }
            Demand::Filter(id)
                if !has(&|it| !it.negated && it.condition == Condition::Named(id.clone())) =>
            {
                let filter = project[id].naming.title(language);
                say!(
                    language,
                    "{subject} needs the filter “{filter}”.",
                    "{subject}需要加上条件“{filter}”。"
                )
            }
            Demand::Withheld => say!(
                language,
                "{subject} needs a filter that your role may not use.",
                "{subject}需要一个你的角色无权使用的筛选条件。"
            ),
            _ => return None,
        };
        Some(self.breach(&reason, describer))
    }

    /// Holds the locked result against the demand.
    pub fn validate(
        &self,
        table: &Table,
        contract: &Contract,
        describer: Describer,
    ) -> Option<Breach> {
        let language = describer.language;
        self.subject(&contract.measures, describer)?;
        let reason = match self.demand {
            Demand::NonEmpty if is_empty(table, contract) => {
                say!(
                    language,
                    "No rows were found, and some were expected.",
                    "没有查到数据，而这里本应有数据。"
                )
            }
            // A sum or a count over the groups is not a value of the metric.
            Demand::Range { min, max } if contract.across.is_none() => {
                let is_outside = |number: f64| {
                    min.is_some_and(|it| number < it) || max.is_some_and(|it| number > it)
                };
                let own = contract.measures.iter().zip(table.positions(ColumnKind::Metric));
                let mut cells =
                    (own.filter(|(measure, _)| self.is_about(measure))).flat_map(|(_, at)| {
                        table.rows.iter().map(move |row| (&table.columns[at], &row[at]))
                    });
                let (column, odd) =
                    cells.find(|(_, cell)| cell.number().is_some_and(is_outside))?;
                let title = &column.title;
                // A refusal does not give away the figure that it holds back.
                match self.refuses {
                    true => say!(
                        language,
                        "A value of {title} is outside its expected range.",
                        "{title}有数值超出了预期范围。"
                    ),
                    false => say!(
                        language,
                        "{} is outside the expected range of {title}.",
                        "{title}为{}，超出了预期范围。",
                        column.show(odd, language)
                    ),
                }
            }
            _ => return None,
        };
        Some(self.breach(&reason, describer))
    }

    fn is_about(&self, measure: &Measure) -> bool {
        matches!(measure, Measure::Metric(id) if self.metrics.iter().flatten().any(|it| it == id))
    }

    /// What a message calls the question. `None` where the check does not apply to it.
    fn subject(&self, measures: &[Measure], describer: Describer) -> Option<String> {
        if self.metrics.is_none() {
            return Some(say!(describer.language, "This question", "这个问题"));
        }
        let name = describer.measure(measures.iter().find(|measure| self.is_about(measure))?);
        Some(say!(describer.language, "A question about {name}", "查询{name}"))
    }

    fn breach(&self, reason: &str, Describer { language, .. }: Describer) -> Breach {
        let own = self.message.as_ref().map(|message| match message {
            Message::One(text) => text,
            Message::Both { en, zh } => language.pick(en, zh),
        });
        let source = say!(language, "(Skill “{}”)", "（技能“{}”）", self.skill);
        let parts: Vec<_> =
            [reason].into_iter().chain(own.map(|it| it.trim())).chain([&*source]).collect();
        Breach { refuses: self.refuses, message: parts.join(language.pick(" ", "")) }
    }
}

fn narrows(filter: &Filter, field: &FieldId, project: &Project) -> bool {
    match &filter.condition {
        Condition::Any(filters) => filters.iter().all(|it| narrows(it, field, project)),
        condition => condition.fields(project).contains(&field),
    }
}

fn is_split_by(contract: &Contract, field: &FieldId, project: &Project) -> bool {
    let splits = |group: &Group| match group {
        Group::Field(own) => own == field,
        Group::Dataset(dataset) => project[field].dataset == *dataset,
        Group::Time(_) => false,
    };
    contract.across.is_none() && contract.groups.iter().any(splits)
}

/// A total over no rows is still one row, of NULL or a count of zero.
fn is_empty(table: &Table, contract: &Contract) -> bool {
    let is_nothing = |cell: &Value| cell.is_null() || *cell == Value::Integer(0);
    table.rows.is_empty()
        || contract.groups.is_empty() && table.rows.iter().flatten().all(is_nothing)
}
