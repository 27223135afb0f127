//! Why a statement is refused, in words that say how to mend it.

use std::fmt::Display;

use askgraph_policies::Exploration;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::nearest;
use askgraph_semantic::say;
use askgraph_semantic::text::cut;

use super::parse::{DEEPEST_NESTING, LONGEST_SQL};

const LONGEST_QUOTATION: usize = 80;
const MOST_SUGGESTIONS: usize = 3;

/// Each text is from the statement itself, or is a name that the caller may know.
#[derive(Debug)]
pub enum Problem {
    Unreadable(String),
    NotOneSelect,
    NotAllowed(String),
    TooLarge(Limit),
    HugeValue(String),
    Forbidden(String),
    UnknownTable {
        name: String,
        known: Vec<String>,
    },
    UnknownColumn {
        name: String,
        is_quoted: bool,
        known: Vec<String>,
    },
    UnknownFunction {
        name: String,
        known: Vec<String>,
    },
    Ambiguous(String),
    DefinedTwice(String),
    TwoSources(String, String),
    /// With the advice in English and in Chinese.
    Misused(String, [&'static str; 2]),
}

#[derive(Debug)]
pub enum Limit {
    Characters,
    /// How many there may be, and of what, in English and in Chinese.
    Parts(usize, [&'static str; 2]),
    Nesting,
    Chain(usize),
}

impl Problem {
    pub fn not_allowed(part: impl Display) -> Self {
        Self::NotAllowed(quotation(part))
    }

    pub fn too_many(most: usize, english: &'static str, chinese: &'static str) -> Self {
        Self::TooLarge(Limit::Parts(most, [english, chinese]))
    }

    pub fn misused(part: impl Display, english: &'static str, chinese: &'static str) -> Self {
        Self::Misused(quotation(part), [english, chinese])
    }

    pub fn issue(self, rights: &Exploration) -> Issue {
        let (gate, words) = match &self {
            Self::Forbidden(words) => return rights.refusal(words),
            Self::Unreadable(_) | Self::NotOneSelect | Self::TooLarge(_) => (Gate::ReadOnly, ""),
            Self::NotAllowed(words)
            | Self::HugeValue(words)
            | Self::UnknownFunction { name: words, .. } => (Gate::ReadOnly, words.as_str()),
            Self::UnknownTable { name, .. }
            | Self::UnknownColumn { name, .. }
            | Self::Ambiguous(name)
            | Self::DefinedTwice(name)
            | Self::TwoSources(_, name) => (Gate::SqlNames, name.as_str()),
            Self::Misused(words, _) => (Gate::SqlMeaning, words.as_str()),
        };
        Issue::new(gate, words, self.message(rights.language()))
    }

    fn message(&self, language: Language) -> String {
        match self {
            Self::Forbidden(_) => String::new(),
            Self::Unreadable(cause) => {
                say!(language, "This is not valid SQL: {cause}.", "这不是有效的SQL：{cause}。")
            }
            Self::NotOneSelect => say!(
                language,
                "Only one read-only SELECT can run. Send exactly one, with or without WITH.",
                "只能运行一条只读的SELECT语句，可以带WITH。"
            ),
            Self::NotAllowed(part) => say!(
                language,
                "`{part}` is not allowed in exploratory SQL. Use a plain SELECT with joins, subqueries, CTEs, GROUP BY, window functions, ORDER BY and LIMIT.",
                "探索性SQL里不能使用`{part}`。请使用普通的SELECT，可以有连接、子查询、CTE、GROUP BY、窗口函数、ORDER BY和LIMIT。"
            ),
            Self::TooLarge(Limit::Characters) => say!(
                language,
                "The statement is longer than {LONGEST_SQL} characters. Shorten it.",
                "语句超过了{LONGEST_SQL}个字符，请缩短。"
            ),
            Self::TooLarge(Limit::Parts(most, [english, chinese])) => say!(
                language,
                "The statement has too many parts: over {most} {english}. Split it into simpler ones.",
                "语句的组成部分太多：{chinese}超过了{most}个。请拆成几条简单的语句。"
            ),
            Self::TooLarge(Limit::Chain(most)) => say!(
                language,
                "The statement nests too deeply: it chains over {most} operations. For many values use IN, or move parts into CTEs.",
                "语句嵌套太深：连续的运算超过了{most}个。多个值请用IN，或把一部分移到CTE里。"
            ),
            Self::TooLarge(Limit::Nesting) => say!(
                language,
                "The statement nests too deeply: brackets may be {DEEPEST_NESTING} deep. Move inner parts into CTEs.",
                "语句嵌套太深：括号最多{DEEPEST_NESTING}层。请把内层部分移到CTE里。"
            ),
            Self::HugeValue(part) => say!(
                language,
                "`{part}` could build a huge value. Join or replace less text.",
                "`{part}`可能生成极大的值。请减少拼接或替换的文本。"
            ),
            Self::UnknownTable { name, known } => {
                let near = near(name, known, language);
                say!(
                    language,
                    "There is no dataset or table `{name}` here.{near}",
                    "这里没有数据集或表`{name}`。{near}"
                )
            }
            Self::UnknownColumn { name, is_quoted, known } => {
                let near = near(name, known, language);
                let quotes = match is_quoted {
                    true => language.pick(" Text goes in single quotes.", "文本要用单引号。"),
                    false => "",
                };
                say!(
                    language,
                    "There is no column `{name}` here.{near}{quotes}",
                    "这里没有列`{name}`。{near}{quotes}"
                )
            }
            Self::UnknownFunction { name, known } => {
                let near = near(name, known, language);
                say!(
                    language,
                    "The function `{name}` is not available for this source.{near}",
                    "这个数据源不能使用函数`{name}`。{near}"
                )
            }
            Self::Ambiguous(name) => say!(
                language,
                "`{name}` fits several columns. Put its table's name or alias before it, and give the columns of a subquery different names.",
                "`{name}`对应多个列。请在前面加上表名或别名，并给子查询的各列起不同的名字。"
            ),
            Self::DefinedTwice(name) => say!(
                language,
                "The name `{name}` is used twice. Give each its own alias.",
                "名字`{name}`用了两次。请分别起不同的别名。"
            ),
            Self::TwoSources(first, second) => say!(
                language,
                "`{first}` and `{second}` are in different sources. Query each in a statement of its own.",
                "`{first}`和`{second}`在不同的数据源里。请分别用一条语句查询。"
            ),
            Self::Misused(part, [english, chinese]) => {
                say!(language, "`{part}`: {english}.", "`{part}`：{chinese}。")
            }
        }
    }
}

pub fn quotation(part: impl Display) -> String {
    cut(part.to_string().trim(), LONGEST_QUOTATION)
}

/// Names are compared without their table, so that a column of another table is found too.
fn near(name: &str, known: &[String], language: Language) -> String {
    let bare = |name: &str| quotation(name.rsplit('.').next().unwrap_or(name));
    let (mut rest, mut found) = (known.to_vec(), Vec::new());
    while found.len() < MOST_SUGGESTIONS
        && let Some(best) = nearest(&bare(name), rest.iter().map(|it| bare(it)))
        && let Some(at) = rest.iter().position(|it| bare(it) == best)
    {
        found.push(format!("`{}`", rest.remove(at)));
    }
    match language.any_of(&found) {
        none if none.is_empty() => none,
        names => say!(language, " Did you mean {names}?", "是不是{names}？"),
    }
}
