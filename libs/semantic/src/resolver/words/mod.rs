//! The closed vocabulary of both languages, mapped onto one set of meanings.

mod chinese;
mod english;
mod english_verbs;
mod verbs;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::phrase_key::exact_key_of;
use crate::proposal::{Comparison, TextMatch};
use crate::text::tokenize;
use crate::time::Grain;
pub(crate) use verbs::{Derived, derived_nouns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Word {
    /// Politeness, articles and punctuation.
    Filler,
    /// "Display" or "data", which ask for nothing unless the data holds them as values.
    Request,
    Only,
    /// "Currently", which says nothing about things that have no history.
    Now,
    /// A Chinese measure word, as in 三个.
    Classifier,
    Be,
    /// "Name", which is any dataset's label.
    Name,
    /// "The company", whose data it all is.
    Us,
    /// "Region" or "type" after a value, where no field goes by that name.
    Kind,
    /// Waits for a "than".
    More,
    /// A small word that no rule takes. Knowing it keeps "so" from being read as the code SO.
    Loose,
    /// Joins a clause to a noun: "that", "did".
    Link,
    Verb(Verb),
    Of,
    Possessive,
    In,
    From,
    To,
    /// Picks one of a table's roles, as "departing" does.
    Role,
    With,
    By,
    Each,
    /// "Per", which before a noun such as "visit" may ask for an average.
    Per,
    And,
    Or,
    Comma,
    /// Ends a sentence. What follows it says how to show the answer.
    Stop,
    /// 里 and 中, which follow the whole that a share is of.
    Among,
    Both,
    Not,
    /// "Other than", which leaves rows out and never says that there are none.
    Except,
    /// Negates what stands before it: "excluded", 以外.
    NotAfter,
    No,
    /// "The other countries", after an exclusion.
    Other,
    Which {
        several: bool,
    },
    List,
    /// "All the details".
    Details,
    /// "Times", which counts what the verb names.
    Times,
    HowMany,
    HowMuch,
    /// 多少, which is both "how many" and "how much".
    Quantity,
    /// "Count", before or after its noun.
    Count,
    /// "Amount", beside a metric that is one.
    Amount,
    Total,
    Average,
    /// 日均, an average over units of time.
    AveragePer(Grain),
    Distinct,
    /// "In total", which asks for one number.
    Combined,
    /// "Respectively", which asks for a row for each listed value.
    Separately,
    Versus,
    Top {
        descending: bool,
    },
    Most(Superlative),
    Sorted,
    SortBy,
    /// "Alphabetically", "chronologically".
    InOrder {
        of_time: bool,
    },
    Direction {
        descending: bool,
    },
    Compare(Comparison),
    /// "Older than", which names its own measure, if a field is called one of these.
    Than(Comparison, &'static [&'static str]),
    /// "Years old" or "costs", which stand for a field that is called one of these.
    Attribute(&'static [&'static str]),
    /// Follows its number: "or more", 以上.
    CompareAfter(Comparison),
    /// A comparison before a number, and "in" before a period.
    Over,
    Between,
    Match(TextMatch),
    Empty,
    Unit(Unit),
    Grain(Grain),
    Every(Grain),
    Trend,
    /// "Changed", which is a trend only beside a grain.
    Changed,
    Growth(Growth),
    /// "Year on year", "the month before". With no unit, the period before.
    Earlier(Option<Grain>),
    Share,
    /// A share, unless it is said of a change.
    Percent,
    Running,
    /// A running total beside a grain, and otherwise a plain one.
    Cumulative,
    AllTime,
    /// Points back at the last question.
    ReferBack,
    /// Adds to the last question.
    Also,
    /// "Break down", which adds a group to the last question.
    Split,
    /// The "down" of "break it down".
    Particle,
    /// Follows what it groups by, as in "region-wise".
    EachAfter,
    /// "Their", "those".
    Pronoun,
    Greeting,
    /// "What can I ask".
    Help,
    /// "Defined", "calculated".
    Define,
    Unsupported(Feature),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verb {
    /// Says nothing about which rows count: "got", "made".
    Light,
    /// Says how two things are joined, as "written" does, and needs both.
    Relation,
    /// Says that something was traded, which a bare count of things would leave out.
    Trade {
        /// As it would follow a noun in a metric's name.
        participle: &'static str,
        /// The nouns of the same root, which "how much" may be asking for.
        nouns: &'static [&'static str],
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Growth {
    pub falls: bool,
    /// Whether it is a rate rather than an amount, where the word says.
    pub rate: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Superlative {
    pub descending: bool,
    pub scale: Scale,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// "Most" counts the noun beside it.
    Amount,
    /// "Highest" needs a number to look at.
    Level,
    /// "Biggest" describes the noun beside it.
    Size,
    /// "Most common" counts the rows that hold each value.
    Frequency,
    /// "Best" depends on the metric.
    Merit,
    /// "Longest" names its own measure, if the project has a field called one of these.
    Attribute(&'static [&'static str]),
    /// "Oldest" goes by an age, else against a date of birth.
    Age,
    /// "Latest" goes by a date.
    Recency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Seconds(f64),
    Money(&'static str),
    /// One that is not converted, and must be the field's own.
    Other(&'static str),
}

/// What people ask for that askgraph recognises but does not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Write,
    Forecast,
    Attribution,
    Reconciliation,
    Lineage,
    /// Periods that are not one pair to compare.
    Periods,
    MovingAverage,
    Median,
    TimeOfDay,
    /// An aggregate of aggregates, or a condition on one that feeds another.
    Nested,
}

// The nouns that go with an adjective or a unit. They count only where a field's name ends in one.
pub(crate) const DURATION: &[&str] = &["length", "duration", "时长", "长度"];
pub(crate) const PRICE: &[&str] = &["price", "价格", "单价"];
pub(crate) const AGE: &[&str] = &["age", "年龄"];
pub(crate) const BIRTH: &[&str] =
    &["birth date", "date of birth", "birthday", "birth year", "出生日期", "生日"];
const HEIGHT: &[&str] = &["height", "身高", "高度"];
pub(crate) const WEIGHT: &[&str] = &["weight", "重量", "体重"];
const PAY: &[&str] = &["salary", "wage", "工资", "薪资"];
pub(crate) const MONEY: &[&str] = &["amount", "total", "price", "金额", "价格"];
/// The total of these is a sum, however they are stored.
pub(crate) const QUANTITIES: &str = "amount|price|cost|fee|charge|sale|revenue|income|profit|\
    payment|expense|spend|refund|donation|salary|wage|budget|value|quantity|weight|volume|distance|\
    duration|time|hour|minute|second|金额|价格|费|费用|成本|收入|支出|预算|销售|工资|数量|重量|时长|工时|用时|耗时";

/// Those of them that are just as often counted.
pub(crate) const TRANSACTIONS: &str = "payment|refund|donation|charge|time";

/// Words in a measure's name that say whether more of it is better.
pub(crate) const GOOD: &str = "rating|satisfaction|success|on time|completion|conversion|retention|renewal|\
    attendance|occupancy|utilization|utilisation|margin|yield|attainment|pass rate|win rate|\
    评分|满意|成功|准时|准点|完成|完课|转化|留存|续费|出勤|入住率|利用率|利润率|毛利率|合格|达成";
pub(crate) const BAD: &str = "late|delay|cancel|refund|return rate|churn|loss|lost|defect|error|fail|\
    complaint|damage|no show|overdue|bounce|wait|cost|downtime|scrap|default|risk|\
    延迟|延误|逾期|取消|退款|退货|流失|损|缺陷|不良|错误|失败|投诉|爽约|等待|成本|停机|违约|风险";

type Vocabulary = &'static [(Word, &'static str)];

const fn most(descending: bool, scale: Scale) -> Word {
    Word::Most(Superlative { descending, scale })
}

const fn growth(falls: bool, rate: Option<bool>) -> Word {
    Word::Growth(Growth { falls, rate })
}

const fn trade(participle: &'static str, nouns: &'static [&'static str]) -> Word {
    Word::Verb(Verb::Trade { participle, nouns })
}

const SYMBOLS: Vocabulary = &[
    (Word::Filler, "(|)|-|~"),
    (Word::Stop, "?|.|!|;"),
    (Word::Comma, ",|、"),
    (Word::And, "&|+|/"),
    (Word::Be, "=|==|:"),
    (Word::Not, "!=|<>|≠"),
    (Word::Compare(Comparison::Above), ">"),
    (Word::Compare(Comparison::AtLeast), ">=|≥"),
    (Word::Compare(Comparison::Below), "<"),
    (Word::Compare(Comparison::AtMost), "<=|≤"),
    (Word::HowMany, "# of|#"),
    (Word::Percent, "%"),
];

/// A phrase's meanings, the likeliest first.
pub(crate) fn meanings(exact_key: &str) -> &'static [Word] {
    static WORDS: LazyLock<HashMap<String, Vec<Word>>> = LazyLock::new(|| {
        let mut words: HashMap<String, Vec<Word>> = HashMap::new();
        let mut add = |phrase: &str, word: Word| {
            // Every command builds this table, and most phrases are their own key.
            let is_key = phrase
                .split(' ')
                .all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()));
            let key = if is_key { phrase.to_owned() } else { exact_key_of(&tokenize(phrase)) };
            let meanings = words.entry(key).or_default();
            meanings.extend(Some(word).filter(|word| !meanings.contains(word)));
        };
        let listed = [SYMBOLS, english::WORDS, english_verbs::OTHER_FORMS, chinese::WORDS];
        for (word, phrases) in listed.into_iter().flatten() {
            phrases.split('|').for_each(|phrase| add(phrase, *word));
        }
        for period in english::SAME_PERIOD.split('|') {
            for back in english::A_YEAR_BACK.split('|') {
                for joint in ["", "of", "in"] {
                    add(&format!("same {period} {joint} {back}"), Word::Earlier(Some(Grain::Year)));
                }
            }
        }
        for (word, verbs) in english_verbs::REGULAR {
            verbs
                .split('|')
                .flat_map(english_verbs::inflected)
                .for_each(|phrase| add(&phrase, *word));
        }
        words
    });
    WORDS.get(exact_key).map_or(&[], Vec::as_slice)
}

/// The meanings of a phrase as it was typed.
pub(crate) fn meanings_of(text: &str) -> &'static [Word] {
    meanings(&exact_key_of(&tokenize(text)))
}

impl Word {
    /// Whether the word only holds a sentence together, so that no ledger entry need cover it.
    pub fn is_glue(self) -> bool {
        use Word::*;
        matches!(
            self,
            Filler
                | Request
                | Only
                | Now
                | Classifier
                | Be
                | Link
                | Verb(_)
                | Of
                | Possessive
                | In
                | From
                | To
                | With
                | By
                | And
                | Or
                | Comma
                | Stop
                | Among
                | Us
                | Both
                | Which { .. }
                | List
                | HowMany
                | HowMuch
                | Quantity
                | Amount
                | Total
                | Combined
                | Separately
                | Over
                | Trend
                | Changed
                | ReferBack
                | Also
                | Split
                | Particle
                | Per
                | Pronoun
                | Greeting
                | Other
                | Match(TextMatch::Contains)
        )
    }

    /// Whether the data may well hold the same word as a value, such as a status "sold".
    pub fn yields_to_values(self) -> bool {
        use Word::*;
        matches!(
            self,
            Verb(_)
                | Request
                | Unsupported(_)
                | Unit(_)
                | Growth(_)
                | Share
                | Running
                | Attribute(_)
        )
    }

    pub fn is_preposition(self) -> bool {
        matches!(self, Self::Of | Self::In | Self::From | Self::To | Self::Over)
    }
}
