//! Puts the parts of a contract back into words, so that people can check how they were read.

mod calculations;
mod filters;
mod ledger;

use crate::language::Language;
use crate::phrase_key::loose_key;
use crate::project::{DatasetId, FieldId, Format, Function, Project};
use crate::proposal::{Group, Measure};
use crate::say;
use crate::time::{Grain, Window};

#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub project: &'a Project,
    pub language: Language,
}

impl Describer<'_> {
    /// What one row of the dataset is called.
    pub fn dataset(self, id: &DatasetId) -> String {
        let naming = &self.project[id].naming;
        let name = naming.names.iter().find(|name| Language::of(name) == self.language);
        name.cloned().unwrap_or_else(|| naming.title(self.language))
    }

    /// A field's name, with its dataset where the name alone would fit several fields.
    pub fn field(self, id: &FieldId) -> String {
        let field = &self.project[id];
        let title = field.naming.title(self.language);
        if self.project.is_label(id) {
            return self.dataset(&field.dataset);
        }
        if self.project.senses_of(&loose_key(&title)).len() == 1 {
            return title;
        }
        let dataset = self.dataset(&field.dataset);
        if title.contains(&dataset) {
            return title;
        }
        say!(self.language, "{dataset} {title}", "{dataset}{title}")
    }

    pub fn measure(self, measure: &Measure) -> String {
        let language = self.language;
        match measure {
            Measure::Metric(id) => self.project[id].naming.title(language),
            Measure::Own(field) => self.field(field),
            Measure::Count(id) => say!(language, "{} count", "{}数", self.dataset(id)),
            Measure::Aggregate(function, field) => {
                let field = self.field(field);
                match function {
                    Function::Sum if field.split(' ').next() == Some("total") => field,
                    Function::Sum => say!(language, "total {field}", "{field}合计"),
                    Function::Average => say!(language, "average {field}", "平均{field}"),
                    Function::Min => say!(language, "lowest {field}", "{field}最小值"),
                    Function::Max => say!(language, "highest {field}", "{field}最大值"),
                    Function::Count => say!(language, "{field} count", "{field}个数"),
                    Function::CountDistinct => {
                        say!(language, "distinct {field} count", "不同{field}的个数")
                    }
                }
            }
        }
    }

    /// How a measure is computed, in the project's own names.
    pub fn definition(self, measure: &Measure) -> String {
        match measure {
            Measure::Metric(id) => match &self.project[id].condition {
                Some(condition) => format!("{} WHERE {condition}", self.project[id].definition),
                None => self.project[id].definition.clone(),
            },
            Measure::Own(field) => field.to_string(),
            Measure::Count(dataset) => format!("COUNT({dataset})"),
            Measure::Aggregate(function, field) => function.call(field.as_str()),
        }
    }

    pub fn format(self, measure: &Measure) -> Format {
        match measure {
            Measure::Metric(id) => self.project[id].format.clone(),
            Measure::Aggregate(function, _) if function.counts() => Format::default(),
            Measure::Aggregate(_, field) | Measure::Own(field) => {
                let field = &self.project[field];
                Format { unit: field.unit.clone(), ..field.format.unwrap_or_default().into() }
            }
            Measure::Count(_) => Format::default(),
        }
    }

    pub fn group(self, group: &Group) -> String {
        match group {
            Group::Field(field) => self.field(field),
            Group::Dataset(dataset) => self.dataset(dataset),
            Group::Time(grain) => {
                let chinese = self.language == Language::Chinese;
                self.with_aside(self.grain(*grain), grain.fiscal().map(|it| it.convention(chinese)))
            }
        }
    }

    pub fn grain(self, grain: Grain) -> &'static str {
        let (english, chinese) = match grain {
            Grain::Day => ("day", "日"),
            Grain::Week => ("week", "周"),
            Grain::Month => ("month", "月"),
            Grain::Quarter => ("quarter", "季度"),
            Grain::Year => ("year", "年"),
            Grain::FiscalQuarter(_) => ("fiscal quarter", "财季"),
            Grain::FiscalYear(_) => ("fiscal year", "财年"),
        };
        self.language.pick(english, chinese)
    }

    pub fn period(self, window: &Window) -> String {
        let chinese = self.language == Language::Chinese;
        let fiscal = self.project.fiscal_year.and_then(|it| it.name_of(window, chinese));
        self.with_aside(&window.describe(chinese), fiscal)
    }

    fn with_aside(self, text: &str, aside: Option<String>) -> String {
        aside.map_or(text.to_owned(), |it| say!(self.language, "{text} ({it})", "{text}（{it}）"))
    }
}
