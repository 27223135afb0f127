//! Questions about where something comes from and what depends on it. Each is a frame around one
//! name, so any further word makes it another question.

use serde::{Deserialize, Serialize};

use super::Resolver;
use crate::phrase_key::{loose_key, loose_key_of};
use crate::project::Sense;
use crate::text::{Token, TokenKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracing {
    /// As typed. It may be a table or a column that only the source knows. `None` for "that".
    pub name: Option<String>,
    /// What the project means by it.
    pub senses: Vec<Sense>,
    /// The question calls it a table or a column.
    pub is_stored: bool,
    pub side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Upstream,
    Downstream,
    Both,
}

/// What a frame may hold before it counts.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Anything,
    /// A name of the project, or what looks like a table's or a column's.
    Name,
    /// The same, but no plain dataset: "where do customers come from?" is about the customers.
    Definition,
}

/// The words before the name and the words after it. Spaces do not matter.
const FRAMES: &[(&str, &str, Side, Holds)] = &[
    ("upstream and downstream of|upstream and downstream lineage of", "", Side::Both, Holds::Name),
    (
        "",
        "的上下游|上下游|的上下游血缘|的上下游依赖|的上游和下游|upstream and downstream",
        Side::Both,
        Holds::Name,
    ),
    (
        "downstream of|downstream from|downstream lineage of|downstream lineage for|downstream dependencies of|\
         downstream tables of|dependents of|impact analysis for|impact analysis of|impact of dropping|impact of renaming",
        "",
        Side::Downstream,
        Holds::Name,
    ),
    (
        "",
        "downstream|downstream lineage|的下游|下游|的下游血缘|下游血缘|的下游依赖|下游依赖|的下游表|的影响范围|被谁依赖|被谁引用|被哪些表依赖|\
         被哪些表引用|被哪些指标引用|被哪些指标使用|被哪些表使用|在哪里被用到|在哪些地方被用到|用在哪里|用在哪些地方",
        Side::Downstream,
        Holds::Name,
    ),
    (
        "what breaks if|what would break if|what will break if|what is affected if|what would be affected if|what happens if",
        "|is dropped|is removed|is deleted|is renamed|changes|is changed|goes away",
        Side::Downstream,
        Holds::Name,
    ),
    (
        "what depends on|what relies on|what else depends on|which metrics depend on|what metrics depend on|which tables depend on|\
         what tables depend on|which columns depend on|which views depend on|which metrics use|what metrics use|which tables use|\
         which tables read|which scripts read|which views use|what is computed from|what is derived from|what is built on|\
         谁依赖|什么依赖|哪些指标依赖|哪些表依赖|哪些字段依赖|哪些指标用到|哪些表用到|哪些指标使用|哪些表使用|哪些表引用|哪些地方用到",
        "",
        Side::Downstream,
        Holds::Name,
    ),
    ("what uses|what reads", "", Side::Downstream, Holds::Definition),
    ("where is", "used", Side::Downstream, Holds::Definition),
    (
        "如果删除|如果删掉|如果去掉|如果修改|删除|删掉|去掉|修改|改动|下线",
        "会影响什么|会影响哪些|会影响哪些表|会影响哪些指标|影响哪些表|影响哪些指标|会有什么影响|有什么影响|的影响|会怎样",
        Side::Downstream,
        Holds::Name,
    ),
    (
        "upstream of|upstream from|upstream lineage of|upstream tables of|upstream dependencies of|dependencies of|source tables of",
        "",
        Side::Upstream,
        Holds::Name,
    ),
    (
        "",
        "upstream|upstream lineage|的上游|上游|的上游血缘|上游血缘|的上游依赖|上游依赖|的上游表|的来源表|的数据来源|上游依赖哪些表|的上游依赖哪些表|\
         依赖哪些表|依赖什么|依赖哪些字段|来自哪些表|来自哪张表|来自哪个表|来自哪些字段|来自哪个字段|取自哪张表|用到了哪些表|是怎么计算出来的,上游依赖哪些表",
        Side::Upstream,
        Holds::Name,
    ),
    (
        "lineage of|lineage for|data lineage of|data lineage for|column lineage of|column lineage for|full lineage of",
        "",
        Side::Upstream,
        Holds::Anything,
    ),
    (
        "",
        "的血缘|血缘|的血缘关系|血缘关系|的数据血缘|的字段血缘|的血缘图|血缘溯源",
        Side::Upstream,
        Holds::Anything,
    ),
    ("", "lineage|'s lineage", Side::Upstream, Holds::Name),
    (
        "what does|what do|which tables does|what tables does|which columns does|what columns does|which table does|which column does",
        "depend on|come from|read|read from|use",
        Side::Upstream,
        Holds::Definition,
    ),
    (
        "which tables feed|what tables feed|which columns feed|what feeds|what feeds into",
        "",
        Side::Upstream,
        Holds::Name,
    ),
    ("where does|where do|where did", "come from|originate", Side::Upstream, Holds::Definition),
    (
        "where is|where are",
        "coming from|sourced from|derived from|computed from",
        Side::Upstream,
        Holds::Definition,
    ),
    ("where", "comes from|come from", Side::Upstream, Holds::Definition),
    ("trace", "|back|to its source|back to its source|to its sources", Side::Upstream, Holds::Name),
    ("追溯|溯源", "|的来源", Side::Upstream, Holds::Name),
    (
        "",
        "来自哪里|从哪来|从哪里来|从哪来的|从哪里来的|是从哪来的|是从哪里来的|是哪来的|是怎么来的",
        Side::Upstream,
        Holds::Definition,
    ),
];
const OPENINGS: &str = "please|can you|could you|show me|show|tell me|give me|draw|list|get|what is|what's|what are|\
    i want to know|the|请问|请|帮我|查看|查询|查一下|看一下|看看|画出|显示|分析一下|分析";
const CLOSINGS: &str = "?|.|!|。|,|please|是什么|有哪些|是哪些|是怎样的|呢";
const BEFORE_A_NAME: &str = "i|we|drop|remove|delete|rename|change|the|our|my|of|了|于|`|\"|'";
const AFTER_A_NAME: &str = ",|`|\"|'|的|后|这个|这张";
const PRONOUNS: &str = "that|this|it|that number|this number|that figure|this figure|those numbers|these numbers|\
    它|这个|这个数|这个数字|这个指标|该指标|这个结果";

#[derive(Clone, Copy, PartialEq)]
enum Called {
    Metric,
    Field,
    Column,
    Dataset,
    Table,
    Data,
}

const KINDS: [(&str, Called); 6] = [
    ("metric|指标", Called::Metric),
    ("field", Called::Field),
    ("column|字段|列", Called::Column),
    ("dataset|数据集", Called::Dataset),
    ("table|view|表|视图", Called::Table),
    ("data|number|numbers|figure|数据", Called::Data),
];

/// How many of these tokens spell the phrase. Any mark stands for a comma.
fn spelling<'a>(
    phrase: &str,
    tokens: impl Iterator<Item = &'a Token>,
    backwards: bool,
) -> Option<usize> {
    let (mut rest, mut count) = (phrase, 0);
    for token in tokens {
        if rest.is_empty() {
            break;
        }
        let strip =
            |text: &str| if backwards { rest.strip_suffix(text) } else { rest.strip_prefix(text) };
        rest = strip(&token.text).or_else(|| strip(",").filter(|_| token.text == "?"))?.trim();
        count += 1;
    }
    rest.is_empty().then_some(count)
}

fn after<'a>(phrases: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
    phrases.split('|').filter_map(|it| Some(&tokens[spelling(it, tokens.iter(), false)?..]))
}

fn before<'a>(phrases: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
    let left = |phrase| Some(tokens.len() - spelling(phrase, tokens.iter().rev(), true)?);
    phrases.split('|').filter_map(move |it| Some(&tokens[..left(it)?]))
}

impl Resolver<'_> {
    pub(super) fn tracing(&self) -> Option<Tracing> {
        const MOST_TOKENS: usize = 60;
        let mut asked = Some(&self.tokens[..]).filter(|it| it.len() <= MOST_TOKENS)?;
        while let Some(less) = before(CLOSINGS, asked).next() {
            asked = less;
        }
        // A name may begin like an opening, so the question is also tried with each one left on.
        let openings: Vec<_> =
            std::iter::successors(Some(asked), |it| after(OPENINGS, it).next()).collect();
        let mut found = openings.into_iter().flat_map(|asked| {
            FRAMES.iter().flat_map(move |(first, last, side, holds)| {
                let names = after(first, asked).flat_map(|it| before(last, it));
                names.filter_map(|name| self.traced(name, *side, *holds))
            })
        });
        let first = found.next().filter(|_| !self.names_a_frame())?;
        let doubt = |it: &Tracing| {
            (
                it.senses.is_empty(),
                it.name.as_ref().map_or(0, String::len) * usize::from(it.senses.is_empty()),
            )
        };
        [first].into_iter().chain(found).min_by_key(doubt)
    }

    /// In a project about rivers or family trees, the frames' words are its own.
    fn names_a_frame(&self) -> bool {
        let question = self.question.to_lowercase();
        let words = ["lineage", "upstream", "downstream", "血缘", "上游", "下游"].into_iter();
        words
            .filter(|it| question.contains(it))
            .any(|it| !self.project.senses_of(&loose_key(it)).is_empty())
    }

    fn traced(&self, mut name: &[Token], side: Side, holds: Holds) -> Option<Tracing> {
        let mut called = None;
        let mut senses = loop {
            let senses = self.senses_called(name);
            if !senses.is_empty() {
                break senses;
            } else if after(PRONOUNS, name).any(<[_]>::is_empty) {
                return Some(Tracing { name: None, senses, is_stored: false, side });
            }
            let stands_apart = |rest: &&[Token]| {
                let edge = if std::ptr::eq(rest.as_ptr(), name.as_ptr()) {
                    rest.len()
                } else {
                    name.len() - rest.len()
                };
                !rest.is_empty() && !is_one_identifier(&name[edge - 1..=edge])
            };
            let without =
                |first, last| after(first, name).chain(before(last, name)).find(stands_apart);
            let kind = KINDS.iter().find_map(|(words, kind)| Some((without(words, words)?, *kind)));
            (name, called) = match (without(BEFORE_A_NAME, AFTER_A_NAME), kind) {
                (Some(less), _) => (less, called),
                (None, Some((less, kind))) => (less, called.or(Some(kind))),
                (None, None) => break senses,
            };
        };
        let span = name.first()?.span.start..name.last()?.span.end;
        let is_code =
            is_one_identifier(name) && (name.len() > 1 || called.is_some() || holds == Holds::Name);
        let is_plain_dataset = called.is_none()
            && name.iter().all(|it| it.kind != TokenKind::Symbol)
            && senses.iter().any(|it| matches!(it, Sense::Dataset(_) | Sense::Filter(_)));
        let counts = match holds {
            Holds::Anything => true,
            Holds::Name => is_code || !senses.is_empty(),
            Holds::Definition => (is_code || !senses.is_empty()) && !is_plain_dataset,
        };
        senses.retain(|sense| match called {
            Some(Called::Metric) => matches!(sense, Sense::Metric(_)),
            Some(Called::Field | Called::Column) => {
                matches!(sense, Sense::Field(_) | Sense::Metric(_))
            }
            Some(Called::Dataset | Called::Table) => matches!(sense, Sense::Dataset(_)),
            Some(Called::Data) | None => true,
        });
        if matches!(called, Some(Called::Field | Called::Column))
            && senses.iter().any(|it| matches!(it, Sense::Field(_)))
        {
            senses.retain(|it| matches!(it, Sense::Field(_)));
        }
        let is_stored = matches!(called, Some(Called::Column | Called::Table));
        counts.then(|| Tracing {
            name: Some(self.words(&span).to_owned()),
            senses,
            is_stored,
            side,
        })
    }

    /// Also takes a field after its dataset: `orders.amount`, "order's amount", "订单的金额".
    fn senses_called(&self, name: &[Token]) -> Vec<Sense> {
        let senses = |tokens| self.project.senses_of(&loose_key_of(tokens));
        let owned = (1..name.len()).flat_map(|at| {
            after(".|'s|的|表的|", &name[at..]).map(move |field| (&name[..at], field))
        });
        let fields = owned.flat_map(|(dataset, field)| {
            senses(field).iter().filter(move |sense| match sense {
                Sense::Field(id) => {
                    senses(dataset).contains(&Sense::Dataset(self.project[id].dataset.clone()))
                }
                _ => false,
            })
        });
        let is_dotted = name.iter().any(|it| it.text == ".");
        match senses(name) {
            whole @ [_, ..] if !is_dotted => whole.to_vec(),
            _ => fields.cloned().collect(),
        }
    }
}

/// Such as `dw.order_items2`.
fn is_one_identifier(tokens: &[Token]) -> bool {
    let fits =
        |it: &Token| it.text.chars().all(|it| it.is_ascii_alphanumeric() || "_.:$".contains(it));
    tokens.iter().all(fits) && tokens.iter().skip(1).all(|it| it.glued)
}
