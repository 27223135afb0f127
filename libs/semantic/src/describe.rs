//! Puts the parts of a contract back into words, so that people can check how they were read.

use crate::contract::Extra;
use crate::language::Language;
use crate::phrase_key::{loose_key, spaced};
use crate::project::{DatasetId, FieldId, Format, Function, Project};
use crate::proposal::{
    Baseline, Binding, Bound, Comparison, Condition, Entry, Filter, Group, Measure, Ranking, Share,
    Test, TextMatch, Threshold,
};
use crate::say;
use crate::table::Value;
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

    pub fn filter(self, filter: &Filter) -> String {
        let language = self.language;
        let either = |plain: (&'static str, &'static str),
                      negated: (&'static str, &'static str)| {
            let (english, chinese) = if filter.negated { negated } else { plain };
            language.pick(english, chinese)
        };
        let is = either(("is", "为"), ("is not", "不是"));
        let (field, test) = match &filter.condition {
            Condition::Field(field, test) => (field, test),
            Condition::Named(id) => {
                let name = self.project[id].naming.title(language);
                return format!("{}{name}", either(("", ""), ("not ", "非")));
            }
            Condition::Counted(id) => {
                let name = self.project[id].naming.title(language);
                return format!(
                    "{}{name}",
                    either(
                        ("it counts towards ", "计入"),
                        ("it does not count towards ", "不计入")
                    )
                );
            }
            Condition::Any(filters) => {
                let any =
                    language.any_of(&filters.iter().map(|it| self.filter(it)).collect::<Vec<_>>());
                return format!("{}{any}", either(("", ""), ("none of: ", "都不满足：")));
            }
            Condition::Related(id) => {
                let there_is = either(("there is some ", "有"), ("there is no ", "没有"));
                return format!("{there_is}{}", self.dataset(id));
            }
        };
        let (verb, object) = match test {
            Test::OneOf(values) => {
                let values: Vec<_> = values.iter().map(|value| self.value(field, value)).collect();
                (is, language.any_of(&values))
            }
            Test::Number(bound) => {
                let format = self.format(&Measure::Own(field.clone()));
                (either(("is", ""), ("is not", "不")), self.bound(*bound, &format))
            }
            Test::Mean(comparison) => {
                let dataset = self.dataset(&self.project[field].dataset);
                let mean =
                    say!(language, "the average over every {dataset}", "全部{dataset}的平均值");
                (
                    either(("is", ""), ("is not", "不")),
                    format!("{}{mean}", self.comparison(*comparison)),
                )
            }
            Test::Text(kind, text) => {
                let verb = match kind {
                    TextMatch::Contains => {
                        either(("contains", "包含"), ("does not contain", "不包含"))
                    }
                    TextMatch::StartsWith => {
                        either(("starts with", "开头是"), ("does not start with", "开头不是"))
                    }
                    TextMatch::EndsWith => {
                        either(("ends with", "结尾是"), ("does not end with", "结尾不是"))
                    }
                };
                (verb, format!("“{text}”"))
            }
            Test::Present => {
                (either(("is not", "不为"), ("is", "为")), say!(language, "empty", "空"))
            }
        };
        say!(language, "{} {verb} {object}", "{}{verb}{object}", self.field(field))
    }

    /// A stored value, under its Chinese name in a Chinese answer.
    pub fn value(self, field: &FieldId, value: &Value) -> String {
        let stored = value.to_string();
        let aliases = self.project[field].aliases.get(&stored).into_iter().flatten();
        let mut translated = aliases.filter(|alias| Language::of(alias) == self.language);
        let foreign = Language::of(&stored) != self.language;
        translated.next().filter(|_| foreign).cloned().unwrap_or(stored)
    }

    fn bound(self, bound: Bound, format: &Format) -> String {
        // A limit is shown with all its digits, since a rounded one would misstate the filter.
        let show = |number: f64| {
            let decimals = number.to_string().split('.').nth(1).map_or(0, str::len).min(15);
            let decimals = (decimals > 2).then_some(decimals as u8);
            Format { decimals, ..format.clone() }.show(&Value::Real(number))
        };
        match bound {
            Bound::Compare(comparison, limit) => {
                format!("{}{}", self.comparison(comparison), show(limit))
            }
            Bound::Between(low, high) => {
                say!(self.language, "from {} to {}", "在{}至{}之间", show(low), show(high))
            }
        }
    }

    fn comparison(self, comparison: Comparison) -> &'static str {
        let (english, chinese) = match comparison {
            Comparison::Above => ("above ", "大于"),
            Comparison::AtLeast => ("at least ", "大于等于"),
            Comparison::Below => ("below ", "小于"),
            Comparison::AtMost => ("at most ", "小于等于"),
            Comparison::Equal => ("", "等于"),
        };
        self.language.pick(english, chinese)
    }

    pub fn threshold(self, Threshold { measure, bound }: &Threshold) -> String {
        let bound = self.bound(*bound, &self.format(measure));
        say!(self.language, "{} is {bound}", "{}{bound}", self.measure(measure))
    }

    pub fn ranking(self, ranking: &Ranking) -> String {
        let language = self.language;
        let measure = self.measure(&ranking.measure);
        let measure = match ranking.by {
            Some(Extra::Growth) => say!(language, "{measure} growth", "{measure}增长率"),
            Some(_) => say!(language, "{measure} change", "{measure}变化"),
            None => measure,
        };
        let order = match (ranking.limit, ranking.descending) {
            (Some(n), true) => say!(language, "top {n} by {measure}", "{measure}最高的{n}个"),
            (Some(n), false) => say!(language, "bottom {n} by {measure}", "{measure}最低的{n}个"),
            (None, true) => say!(language, "highest {measure} first", "按{measure}从高到低"),
            (None, false) => say!(language, "lowest {measure} first", "按{measure}从低到高"),
        };
        let within: Vec<_> = ranking.within.iter().map(|group| self.group(group)).collect();
        match language.all_of(&within) {
            within if within.is_empty() => order,
            within => say!(language, "{order} in each {within}", "每个{within}中{order}"),
        }
    }

    /// Whether the entry's words hold the own name of what it is bound to, if that has one.
    pub fn is_named_exactly(self, entry: &Entry) -> Option<bool> {
        let own_name = |id: &FieldId| self.project[id].naming.id.clone();
        let names = match &entry.binding {
            Binding::Filter(Filter {
                condition: Condition::Field(_, Test::OneOf(values)), ..
            }) => values.iter().map(Value::to_string).collect(),
            Binding::Filter(Filter { condition: Condition::Field(id, _), .. })
            | Binding::Measure(Measure::Aggregate(_, id) | Measure::Own(id))
            | Binding::Group(Group::Field(id))
            | Binding::TimeField(id) => vec![own_name(id)],
            Binding::Filter(Filter { condition: Condition::Related(id), .. })
            | Binding::Measure(Measure::Count(id))
            | Binding::Group(Group::Dataset(id))
            | Binding::Subject(id)
            | Binding::Rows(id)
            | Binding::Without(id) => vec![id.to_string()],
            _ => return None,
        };
        let words = loose_key(&entry.words);
        Some(names.iter().all(|name| {
            words.contains(&loose_key(name)) || words.contains(&loose_key(&spaced(name)))
        }))
    }

    pub fn without(self, dataset: &DatasetId) -> String {
        say!(self.language, "with no {}", "没有{}", self.dataset(dataset))
    }

    pub fn baseline(self, baseline: &Baseline) -> String {
        match *baseline {
            Baseline::Period(window) => self.period(&window),
            Baseline::Back(grain, 1) => {
                say!(self.language, "a {} earlier", "前一{}", self.grain(grain))
            }
            Baseline::Back(grain, units) => {
                say!(self.language, "{units} {}s earlier", "{units}{}之前", self.grain(grain))
            }
        }
    }

    pub fn share(self, share: &Share) -> String {
        let language = self.language;
        let within: Vec<_> = share.within.iter().map(|group| self.group(group)).collect();
        let part: Vec<_> = share.part.iter().map(|filter| self.filter(filter)).collect();
        let total = match language.all_of(&within) {
            none if none.is_empty() => say!(language, "of the total", "占总数"),
            within => say!(language, "of the total in each {within}", "占每个{within}的总数"),
        };
        match language.all_of(&part) {
            none if none.is_empty() => total,
            part => say!(language, "the part where {part}, {total}", "{part}的部分{total}"),
        }
    }

    /// The kind of a ledger entry and its meaning, with the names that the project file uses.
    pub fn binding(self, binding: &Binding) -> (&'static str, String) {
        let (english, chinese, meaning) = match binding {
            Binding::Measure(measure) => (
                "metric",
                "指标",
                format!("{} = {}", self.measure(measure), self.definition(measure)),
            ),
            Binding::Group(group) => {
                let meaning = match group {
                    Group::Field(field) => format!("{} ({field})", self.group(group)),
                    _ => self.group(group),
                };
                ("group", "分组", meaning)
            }
            Binding::Filter(filter) => {
                let source = match &filter.condition {
                    Condition::Field(field, _) => field.to_string(),
                    Condition::Named(id) => self.project[id].condition.to_string(),
                    Condition::Related(dataset) => dataset.to_string(),
                    other => other
                        .fields(self.project)
                        .iter()
                        .map(|id| id.as_str())
                        .collect::<Vec<_>>()
                        .join(", "),
                };
                ("filter", "筛选", format!("{} ({source})", self.filter(filter)))
            }
            Binding::Period(window) => ("period", "时间", self.period(window)),
            Binding::AllTime => ("period", "时间", say!(self.language, "all time", "全部时间")),
            Binding::TimeField(field) => ("date", "日期", field.to_string()),
            Binding::Threshold(threshold) => ("threshold", "阈值", self.threshold(threshold)),
            Binding::Ranking(ranking) => ("ranking", "排名", self.ranking(ranking)),
            Binding::Order(order) => {
                let name = self.group(&order.group);
                let order = match order.descending {
                    true => say!(self.language, "by {name}, descending", "按{name}降序"),
                    false => say!(self.language, "by {name}, ascending", "按{name}升序"),
                };
                ("order", "排序", order)
            }
            Binding::Rows(dataset) => ("list", "明细", self.dataset(dataset)),
            Binding::Without(dataset) => ("filter", "筛选", self.without(dataset)),
            Binding::Baseline(baseline) => ("comparison", "对比", self.baseline(baseline)),
            Binding::Share(share) => ("share", "占比", self.share(share)),
            Binding::RunningTotal => (
                "running total",
                "累计",
                say!(self.language, "from the start of the period", "从时段开始累计"),
            ),
            Binding::Across(function) => {
                let (english, chinese) = match function {
                    Function::Sum => ("their total", "它们的合计"),
                    Function::Average => ("their average", "它们的平均值"),
                    Function::Min => ("their lowest", "它们的最小值"),
                    Function::Max => ("their highest", "它们的最大值"),
                    _ => ("how many there are", "它们的个数"),
                };
                ("summary", "汇总", self.language.pick(english, chinese).to_owned())
            }
            Binding::Why(why) => ("why", "归因", self.why(why)),
            Binding::View(view) => ("view", "呈现", self.view(view)),
            Binding::Subject(dataset) => ("subject", "对象", spaced(dataset.as_str())),
        };
        (self.language.pick(english, chinese), meaning)
    }
}
