//! What the API cannot do, in the question's language.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::say;
use serde::{Deserialize, Serialize};

use crate::SourceError;

/// Why there are no rows. It is plain data, so that it replays like a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Refused(Lack),
    Failed(SourceError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    Rows,
    Join,
    Balance,
    Expression,
    RowRule,
    /// It names no value, which may be one that the caller cannot see.
    Quoting(String),
    Dimension {
        metric: String,
        dimension: String,
    },
    /// The most rows that come back.
    Truncated(usize),
    /// The most time groups.
    Periods(usize),
    DateForm,
    Months,
    DefaultedShare(String),
}

impl From<Lack> for Stop {
    fn from(lack: Lack) -> Self {
        Self::Refused(lack)
    }
}

impl From<SourceError> for Stop {
    fn from(error: SourceError) -> Self {
        Self::Failed(error)
    }
}

impl Lack {
    pub fn issue(&self, language: Language) -> Issue {
        let cause = match self {
            Self::Rows => say!(
                language,
                "it gives only its own metrics, and no rows to list, count or aggregate",
                "它只提供自己的指标，没有可供列出、计数或汇总的明细"
            ),
            Self::Join => {
                say!(language, "askgraph cannot join its datasets", "askgraph无法关联它的数据集")
            }
            Self::Balance => say!(
                language,
                "it cannot take each period's last day",
                "它无法取每个时段的最后一天"
            ),
            Self::Expression => say!(
                language,
                "its filters only compare a dimension with given values",
                "它的筛选只能把维度和给定的值作比较"
            ),
            Self::RowRule => say!(
                language,
                "its filters cannot enforce the row rule of your role",
                "它的筛选无法执行你的角色的行级规则"
            ),
            Self::Quoting(dimension) => say!(
                language,
                "a value of `{dimension}` holds an apostrophe or a backslash, or is a number other than a whole one, which it would not put into its SQL as it stands",
                "`{dimension}`的取值含有单引号或反斜杠，或者不是非负整数，它无法原样写入SQL"
            ),
            Self::Dimension { metric, dimension } => say!(
                language,
                "its metric `{metric}` has no dimension `{dimension}`",
                "它的指标`{metric}`没有维度`{dimension}`"
            ),
            Self::Truncated(most) => say!(
                language,
                "it stops at {most} rows, in no order, and an answer from only some of them could be wrong. Narrow the question",
                "它最多返回{most}行且不排序，只用其中一部分可能算错。请缩小范围"
            ),
            Self::Periods(most) => say!(
                language,
                "each time group takes a request of its own, and there are over {most}, or the dates have no known end. Name a shorter period",
                "每个时间分组都要单独请求，而分组超过{most}个或起止日期未知。请指定更短的时段"
            ),
            Self::DateForm => say!(
                language,
                "its dates are in a form that a period cannot be applied to exactly",
                "它的日期格式无法精确地按时段筛选"
            ),
            Self::Months => {
                say!(language, "it has this metric only by whole months", "这个指标只有整月的数据")
            }
            Self::DefaultedShare(dimension) => say!(
                language,
                "`{dimension}` has a default value, so the total would not be that of its parts",
                "`{dimension}`有默认值，总数不是各部分的合计"
            ),
        };
        let gate = match self {
            Self::RowRule => Gate::Permission,
            Self::Truncated(_) => Gate::Complete,
            _ => Gate::Served,
        };
        let message = say!(
            language,
            "SuperSonic cannot answer this: {cause}.",
            "SuperSonic无法回答这个问题：{cause}。"
        );
        Issue::new(gate, "", message)
    }
}
