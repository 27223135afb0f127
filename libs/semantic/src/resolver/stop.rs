//! The two ways in which the resolver declines: a question back, or a refusal that names words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Feature, Near, Resolver};
use crate::issue::{Gate, Issue};
use crate::language::Language;
use crate::say;
use crate::time::PeriodError;

#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Ask(Clarification),
    Refuse(Vec<Issue>),
}

impl From<Issue> for Stop {
    fn from(issue: Issue) -> Self {
        Self::Refuse(vec![issue])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clarification {
    /// Its message is the question to the user.
    pub issue: Issue,
    pub options: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: String,
    pub label: String,
    pub recommended: bool,
    pub decision: Decision,
}

/// What picking an option means. It is data, so the choice never passes through the grammar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Pick {
        topic: String,
        key: String,
    },
    /// The question with a known name or value in place of an unknown one.
    Reword(String),
}

impl Clarification {
    /// The first option is the recommended one.
    pub fn new(issue: Issue, options: impl IntoIterator<Item = (String, Decision)>) -> Self {
        let options = (1..).zip(options).map(|(id, (label, decision)): (usize, _)| Offer {
            id: id.to_string(),
            label,
            recommended: id == 1,
            decision,
        });
        Self { issue, options: options.collect() }
    }
}

impl Resolver<'_> {
    pub(super) fn unknown(&self, spans: &[Range<usize>], near: &[Near]) -> Stop {
        let language = self.language;
        let offers: Vec<_> = near.iter().filter(|near| overlap(&near.span, &spans[0])).collect();
        // Asking about one word is pointless while another has no way forward.
        let all_have_offers =
            spans.iter().all(|span| near.iter().any(|near| overlap(&near.span, span)));
        if all_have_offers {
            let words = self.words(&offers[0].span);
            let message = say!(
                language,
                "I do not know “{words}”. Did you mean one of these?",
                "我不认识“{words}”。你指的是下面哪一个？"
            );
            let options = offers.iter().map(|near| {
                let mut question = self.question.to_owned();
                question.replace_range(near.span.clone(), &near.replacement);
                (near.label.clone(), Decision::Reword(question))
            });
            return Stop::Ask(Clarification::new(
                Issue::new(Gate::KnownWords, words, message),
                options,
            ));
        }
        let quoted: Vec<_> = spans.iter().map(|span| format!("“{}”", self.words(span))).collect();
        let message = say!(
            language,
            "I do not know {}. No metric, field or value in the data is called that. Reword the question, or add the name to the project file.",
            "我不认识{}：没有叫这个名字的指标、字段或取值。请换一种说法，或把它加到项目文件里。",
            language.any_of(&quoted),
        );
        let words: Vec<_> = spans.iter().map(|span| self.words(span)).collect();
        Issue::new(Gate::KnownWords, words.join(", "), message).into()
    }

    pub(super) fn misplaced(&self, span: Range<usize>) -> Stop {
        let words = self.words(&span);
        let message = say!(
            self.language,
            "I cannot tell how “{words}” fits into this question, and will not answer without it. Reword that part, or ask it as a question of its own.",
            "我不确定“{words}”在问题中的作用，不能忽略它作答。请改写这一部分，或单独提问。",
        );
        Issue::new(Gate::Grammar, words, message).into()
    }

    pub(super) fn several(&self, span: Range<usize>) -> Stop {
        let words = self.words(&span);
        let message = say!(
            self.language,
            "This is more than one question, and “{words}” belongs to only one of them. Ask each on its own.",
            "这里不止一个问题，“{words}”只属于其中一个。请分开提问。"
        );
        Issue::new(Gate::Grammar, words, message).into()
    }

    pub(super) fn count_or_list(&self, span: Range<usize>) -> Stop {
        let (language, words) = (self.language, self.words(&span));
        let (before, after) = (&self.question[..span.start], &self.question[span.end..]);
        let message = say!(
            language,
            "Do you want to count “{words}”, or to list them?",
            "要“{words}”的数量，还是明细？"
        );
        let options = [
            (
                say!(language, "count them", "数量"),
                say!(language, "{before}{words} count{after}", "{before}{words}的个数{after}"),
            ),
            (
                say!(language, "list them", "明细"),
                say!(language, "list {}", "列出{}", self.question),
            ),
        ];
        let options = options.map(|(label, question)| (label, Decision::Reword(question)));
        Stop::Ask(Clarification::new(Issue::new(Gate::OneMeaning, words, message), options))
    }

    pub(super) fn during_or_until(&self, span: Range<usize>) -> Stop {
        let words = self.words(&span);
        let options = ["during", "until"].map(|word| {
            let (label, mut question) =
                (words.replacen("through", word, 1), self.question.to_owned());
            question.replace_range(span.clone(), &label);
            (label, Decision::Reword(question))
        });
        let message = format!("What do you mean by “{words}”?");
        Stop::Ask(Clarification::new(Issue::new(Gate::OneMeaning, words, message), options))
    }

    pub fn bad_period(&self, error: &PeriodError, span: Range<usize>) -> Issue {
        let (words, today) = (self.words(&span), self.today);
        let language = self.language;
        let message = match error {
            PeriodError::NoSuchDate => {
                say!(
                    language,
                    "“{words}” is not a date in the calendar.",
                    "“{words}”不是有效的日期。"
                )
            }
            PeriodError::Backwards => say!(
                language,
                "“{words}” ends before it starts. Put the earlier date first.",
                "“{words}”的结束早于开始。请把较早的日期放在前面。"
            ),
            PeriodError::Future => say!(
                language,
                "“{words}” is after today, {today}, and I do not forecast.",
                "“{words}”在今天（{today}）之后，我不做预测。"
            ),
            PeriodError::NotBegun => say!(
                language,
                "“{words}” has no complete day yet on {today}. Ask about today, or the period before.",
                "截至{today}，“{words}”还没有完整的一天。可以问今天，或上一个周期。"
            ),
            PeriodError::Fiscal => say!(
                language,
                "I know no fiscal calendar for “{words}”. Give its first and last day, or set `fiscal_year` in the project file.",
                "我不知道“{words}”对应的财务日历。请给出起止日期，或在项目文件里设置`fiscal_year`。"
            ),
            PeriodError::Vague => say!(
                language,
                "“{words}” does not say which days. Name them, such as “the last 30 days”.",
                "“{words}”没有说明是哪些天。请说具体些，例如“最近30天”。"
            ),
            PeriodError::TimeOfDay => return unsupported(Feature::TimeOfDay, words, language),
        };
        Issue::new(Gate::Time, words, message)
    }
}

fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

/// Says what the words ask for, that it cannot be done, and what to ask instead.
pub fn unsupported(feature: Feature, words: &str, language: Language) -> Issue {
    use Gate::{Calculation, Intent, Time};
    let (gate, english, chinese) = match feature {
        Feature::Write => {
            (Intent, "a change to the data, and I only read it", "修改数据，而我只读取数据")
        }
        Feature::Forecast => (
            Intent,
            "a forecast, and I only report what the data holds",
            "预测，而我只报告已有的数据",
        ),
        Feature::Attribution => (
            Intent,
            "a cause. Ask for it on its own, as in “why did … drop last week?”",
            "分析原因。请单独提问，例如“上周……为什么下降了”",
        ),
        Feature::Reconciliation => (
            Intent,
            "a reconciliation. Name both sides, as in “reconcile A with B by KEY”",
            "对账。请说明双方，例如“按某字段核对甲和乙”",
        ),
        Feature::Lineage => (
            Intent,
            "lineage, which I trace for one name at a time. Ask “lineage of NAME” or “what depends on NAME?”",
            "查看血缘，每次只能追溯一个名称。可以问“某指标的血缘”或“某张表的下游”",
        ),
        Feature::Periods => (
            Time,
            "several periods, or one that depends on another. Compare two, as in “2024 vs 2023”, or split one by month or year",
            "多个时段，或依赖其他时段的时段。可以对比两个时段，例如“2024年比2023年”，或把一个时段按月、按年拆分",
        ),
        Feature::MovingAverage => (
            Calculation,
            "a moving average, which I cannot compute. Ask for the trend or a running total",
            "计算移动平均，目前还不支持。可以问趋势或累计值",
        ),
        Feature::Median => (
            Calculation,
            "a statistic that I cannot compute. I know totals, counts, averages, minimums and maximums",
            "不支持的统计量。我可以算合计、计数、平均值、最小值和最大值",
        ),
        Feature::TimeOfDay => (
            Time,
            "hours or days of the week. I know days, weeks, months, quarters and years",
            "按小时或星期几统计。我支持日、周、月、季度和年",
        ),
        Feature::Nested => (
            Calculation,
            "one aggregate computed from another, which I cannot do yet. Ask for the inner one first",
            "在汇总结果上再做汇总，目前还不支持。可以先问里层的汇总",
        ),
    };
    let message = say!(
        language,
        "“{words}” asks for {}.",
        "“{words}”要求{}。",
        language.pick(english, chinese)
    );
    Issue::new(gate, words, message)
}
