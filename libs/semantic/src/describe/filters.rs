//! Filters and thresholds in words.

use super::Describer;
use crate::language::Language;
use crate::project::{DatasetId, FieldId, Format};
use crate::proposal::{Bound, Comparison, Condition, Filter, Measure, Test, TextMatch, Threshold};
use crate::say;
use crate::table::Value;

impl Describer<'_> {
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

    pub fn threshold(self, Threshold { measure, bound }: &Threshold) -> String {
        let bound = self.bound(*bound, &self.format(measure));
        say!(self.language, "{} is {bound}", "{}{bound}", self.measure(measure))
    }

    pub fn without(self, dataset: &DatasetId) -> String {
        say!(self.language, "with no {}", "没有{}", self.dataset(dataset))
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
}
