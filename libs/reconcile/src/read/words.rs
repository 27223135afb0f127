//! The grammar's words. Nouns come from the project.

use std::collections::HashMap;
use std::sync::LazyLock;

use askgraph_semantic::phrase_key::exact_key_of;
use askgraph_semantic::proposal::Comparison;
use askgraph_semantic::text::tokenize;
use askgraph_semantic::time::Grain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Reconcile,
    Mismatch,
    Differ,
    Match,
    Compare,
    /// The side that follows it lacks the rows.
    MissingFrom,
    Missing,
    OnlyIn,
    Null,
    Duplicate,
    /// Something is amiss, whatever it is.
    Anomaly,
    Rules,
    Late,
    Wrong,
    Excess,
    Not,
    Except,
    /// The same, after what it leaves out.
    ExceptAfter,
    Tolerance,
    Limit(Comparison),
    /// The same, after its number.
    LimitAfter(Comparison),
    /// A length of time, in seconds.
    Unit(u32),
    /// It says nothing after a number, and anywhere else may be a stored value.
    Currency,
    Grain(Grain),
    Total,
    Amount,
    /// The rest may go unused.
    By,
    AsKey,
    Equals,
    And,
    Or,
    Stop,
    Of,
    In,
    Which,
    Whether,
    Filler,
}

use Comparison::{Above, AtLeast, AtMost, Below};
use Word::*;

/// A question with none of these is no reconciliation, unless it names a rule.
const CUES: &[(Word, &str)] = &[
    (
        Reconcile,
        "reconcile|reconciles|reconciling|reconciliation|reconciliations|cross-check|crosscheck|tie out|diff|对账|对帐|核对|对一下|对一对|对下|比对|校对|勾稽|轧账|对平",
    ),
    (
        Mismatch,
        "mismatch|mismatches|mismatched|discrepancy|discrepancies|inconsistent|inconsistency|inconsistencies|disagree|disagrees|disagreed|out of sync|不一致|对不上|对不平|不符|不相符|不匹配|不吻合|不相等|不平|出入|对不齐",
    ),
    (
        Differ,
        "differ|differs|differed|differing|different|difference|differences|deviate|deviates|deviated|deviation|diverge|diverges|variance|gap|gaps|off|apart|unequal|差异|差别|差额|差距|相差|偏差|偏离|差|差了|不同|不一样|不等|不等于",
    ),
    (
        Match,
        "match|matches|matched|agree|agrees|agreed|consistent|tally|tallies|line up|lines up|add up|adds up|equal|equals|identical|in sync|一致|相符|吻合|相等|对得上|对上|一样|相同",
    ),
    (Compare, "compare|compared|comparing|comparison|对比|比较|相比"),
    (
        MissingFrom,
        "missing from|missing in|absent from|absent in|不在|不存在于|未出现在|没有出现在|没出现在",
    ),
    (
        Missing,
        "missing|absent|unmatched|unreconciled|lack|lacks|lacking|缺失|缺少|缺|遗漏|漏记|漏掉|漏了|漏|不存在|找不到|单边",
    ),
    (
        OnlyIn,
        "only in|only exist in|only exists in|only appear in|only appears in|exist only in|只在|仅在|只存在于|只出现在",
    ),
    (Null, "null|nulls|empty|blank|orphan|orphans|orphaned|为空|是空的|空值|空的|空|未填|没填"),
    (
        Duplicate,
        "duplicate|duplicates|duplicated|duplication|dupes|repeated|repeats|twice|more than once|multiple times|double booked|double counted|double entered|重复|重复的|两次|多次|多条",
    ),
    (
        Anomaly,
        "anomaly|anomalies|anomalous|abnormal|abnormally|irregular|irregularities|suspicious|exception|exceptions|problems|issues|violate|violates|violated|violating|violation|violations|breach|breaches|break|breaks|broken|fail|fails|failing|异常|问题|违反|违规|不合规|不符合|可疑",
    ),
    (Rules, "rule|rules|checks|规则"),
    (
        Not,
        "not|no|never|without|cannot|don't|doesn't|didn't|isn't|aren't|wasn't|weren't|hasn't|haven't|failed to|fail to|forgot to|不|没|没有|未|无|并未|尚未|还没|忘了",
    ),
];

/// These are cues where a name follows, and not a number.
const BEYOND: [&str; 10] = [
    "exceeds ",
    "exceed ",
    "exceeded ",
    "er than ",
    "less than ",
    "超过",
    "大于",
    "高于",
    "小于",
    "低于",
];

/// Those that only a rule's name gives a meaning, and the rest.
const OTHERS: &[(Word, &str)] = &[
    (
        Late,
        "late|overdue|delayed|delay|delays|past due|too late|超期|逾期|延迟|延期|超时|过期|晚了|晚|迟到|延误|拖延",
    ),
    (
        Wrong,
        "wrong|wrongly|incorrect|incorrectly|miscalculated|miscalculation|miscalculations|miscomputed|error|errors|erroneous|calculation error|calculation errors|calculated wrongly|calculated wrong|calculated incorrectly|wrongly calculated|incorrectly calculated|computed incorrectly|错误|计算错误|计算有误|计算异常|算错|算错了|有误|不对|不正确|出错|错",
    ),
    (
        Excess,
        "excessive|excess|too high|too large|too much|over the cap|above the cap|over the limit|above the limit|exceeds the cap|exceed the cap|过高|太高|超标|超限|偏高|超过上限|超出上限|超额",
    ),
    (
        Except,
        "except|except for|excluding|exclude|other than|apart from|ignoring|ignore|排除|除了|不含|不包括|忽略|不看",
    ),
    (
        Tolerance,
        "tolerance|tolerating|tolerate|allowing|allow|threshold|give or take|to within|±|容差|误差|允许|阈值|容忍",
    ),
    (
        Limit(Above),
        "more than|over|above|greater than|larger than|bigger than|higher than|exceed|exceeds|exceeded|exceeding|beyond|in excess of|>|超过|超过了|大于|高于|超出|多于",
    ),
    (Limit(AtLeast), "at least|no less than|>=|≥|至少|不低于|不少于|不小于|达到|大于等于"),
    (Limit(Below), "less than|under|below|smaller than|lower than|<|小于|低于|少于|不到"),
    (Limit(AtMost), "within|up to|at most|no more than|<=|≤|不超过|不大于|最多|小于等于"),
    (ExceptAfter, "以外|之外"),
    (LimitAfter(AtLeast), "or more|or above|以上|及以上"),
    (LimitAfter(AtMost), "or less|以内|之内|以下"),
    (Unit(86_400), "day|days|天|日"),
    (Unit(3_600), "hour|hours|小时|个小时"),
    (Unit(60), "minute|minutes|分钟"),
    (Unit(604_800), "week|weeks|周"),
    (Currency, "yuan|dollar|dollars|euro|euros|rmb|usd|cny|eur|元|块|元钱|块钱|美元"),
    (Grain(Grain::Day), "daily|day by day|每天|每日|逐日|哪天|哪几天"),
    (Grain(Grain::Week), "weekly|week by week|每周|逐周"),
    (Grain(Grain::Month), "monthly|month|months|month by month|每月|逐月|月|月份"),
    (Grain(Grain::Quarter), "quarterly|quarter|quarters|季度|每季度"),
    (Grain(Grain::Year), "yearly|year|years|年|每年"),
    (Total, "total|totals|sum|sums|合计|汇总|总额|总计|总"),
    (Amount, "amount|amounts|figure|figures|numbers|金额|数额"),
    (
        By,
        "by|on|per|using|each|every|same|keyed on|keyed by|match on|matching on|matched on|match by|matching by|matched by|joined on|join on|based on|按|按照|以|根据|通过|用|每个|每|各|同一|同一个|逐",
    ),
    (
        AsKey,
        "as key|as the key|as keys|as the keys|为键|为主键|做键|作为键|作为主键|为准|关联|匹配",
    ),
    (Equals, "=|对应|等于"),
    (
        And,
        "and|&|+|but|yet|with|against|vs|versus|to|from|和|与|跟|同|及|以及|且|并且|并|但|但是|而|却|、",
    ),
    (Or, "or|/|或|或者|还是"),
    (Stop, ",|;|?|!|:"),
    (Of, "of|'s|.|的"),
    (In, "in|中|里|里面|内|表里|表中|当中"),
    (Which, "which|list|show|find|哪些|哪个|哪几个|列出|找出|查出|找到|筛选出|筛出|显示"),
    (Whether, "whether|if|是否|有没有|有无|是不是|吗|能否|么"),
    (
        Filler,
        "the|a|an|do|does|did|is|are|was|were|be|been|being|has|have|had|having|there|that|what|what's|who|whose|where|when|while|though|although|any|anything|all|everything|me|us|i|we|you|our|my|can|could|would|want|need|like|let's|please|help|give|get|got|tell|see|look|identify|detect|flag|spot|check|verify|validate|confirm|audit|run|perform|out|up|for|at|during|their|its|it|them|they|each other|one another|both|two|either|one side|either side|on either side|on one side|on each side|on both sides|both sides|vice versa|row|rows|record|records|entry|entries|line|lines|key|keys|value|values|column|columns|field|fields|data|table|tables|dataset|datasets|file|files|.csv|.tsv|.xlsx|.xls|.parquet|sheet|upload|uploaded|this|cases|ones|those|these|between|across|than|how many|number of|also|still|just|only|exist|exists|appear|appears|present|found|recorded|entered|matching|corresponding|counterpart|counterparts|(|)|\"|'|请|请问|帮我|帮忙|帮|给我|我|我们|想|要|看|看看|看下|看一下|查|查一下|查询|查看|查找|找|检查|校验|验证|排查|核查|一下|下|做|进行|执行|跑|运行|有|存在|出现|是|为|了|被|把|将|在|从|对|其|其中|所有|全部|都|还|也|又|呢|啊|吧|什么|哪里|多少|几|条|笔|个|些|之间|两|两个|两边|双方|两张|记录|数据|表|文件|上传|这个|这份|这张|字段|列|行|主键|键|值|情况|地方|相应|来|去|分别",
    ),
];

static WORDS: LazyLock<HashMap<String, Word>> = LazyLock::new(|| {
    let all =
        CUES.iter().chain(OTHERS).flat_map(|(word, all)| all.split('|').map(|it| (it, *word)));
    all.map(|(phrase, word)| (exact_key_of(&tokenize(phrase)), word)).collect()
});

pub fn word(exact_key: &str) -> Option<Word> {
    WORDS.get(exact_key).copied()
}

/// A quick look that most questions fail.
pub fn may_hold_a_cue(lower: &str) -> bool {
    let is_whole = |phrase: &str, at: usize| {
        let is_letter = |it: char| it.is_ascii_alphabetic();
        !phrase.is_ascii()
            || !(lower[..at].ends_with(is_letter)
                || lower[at + phrase.len()..].starts_with(is_letter))
    };
    static PHRASES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        CUES.iter().chain(&OTHERS[..3]).flat_map(|(_, all)| all.split('|')).collect()
    });
    let mut phrases = PHRASES.iter().filter(|it| lower.contains(**it));
    let precedes_a_name = |(at, cue): (usize, &str)| {
        lower[at + cue.len()..].trim_start().starts_with(char::is_alphabetic)
    };
    lower.contains('’')
        || BEYOND.iter().any(|it| lower.match_indices(it).any(precedes_a_name))
        || phrases.any(|it| lower.match_indices(it).any(|(at, _)| is_whole(it, at)))
}

impl Word {
    /// It only holds other words together.
    pub fn is_glue(self) -> bool {
        matches!(self, By | AsKey | Equals | And | Or | Stop | Of | In | Which | Whether | Filler)
    }

    pub fn parts_clauses(self) -> bool {
        matches!(self, Or | Stop)
    }
}
