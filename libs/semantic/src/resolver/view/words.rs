//! The phrases that ask for work on a table, separated by `|`.

/// Each cue has one of these, which spares other questions the search.
pub const SIGNS: &str = "summar overview recap outlier anomal unusual abnormal spike pareto 80/20 % ％ \
    percent pivot transpos cross column across refresh query reload rerun re-run 总结 小结 概 摘要 \
    异常 离群 反常 帕累托 二八 百分之 八成 透视 转置 交叉 为列 作列 做列 当列 到列 在列 成列 转列 刷新 重新 重查";

pub const SUMMARY: &str = "summarize|summarise|summary|summary of|summary for|overview|overview of|\
    recap|recap of|总结|总结一下|总结下|小结|小结一下|做个总结|做个小结|的总结|概括|概括一下|概述|\
    概览|的概览|概况|的概况|摘要|的摘要";

/// In English they count only at the start of a clause, so "sales without outliers" is declined.
pub const OUTLIERS: &str = "outliers|outliers in|outliers for|outliers among|outliers of|outlier|\
    outlier in|anomalies|anomalies in|anomalies for|anomaly|anomaly in|detect outliers in|\
    detect anomalies in|spot outliers in|look for outliers in|look for anomalies in|\
    anything unusual|anything unusual in|anything unusual about|unusual days|unusual days in|\
    unusual days for|unusual values|unusual values in|spikes in|spikes or dips in|spikes or drops in|\
    异常值|的异常值|中的异常值|里的异常值|异常点|的异常点|离群值|的离群值|离群点|的离群点|异常波动|的异常波动";

/// These end the question.
pub const CLOSING_OUTLIERS: &str = "any outliers|any anomalies|for outliers|for anomalies|\
    have any outliers|have outliers|有异常吗|有异常么|有没有异常|有无异常|是否有异常|是否异常|\
    有什么异常|有什么异常吗|有没有什么异常|存在异常吗|是否存在异常|有反常吗";

/// These follow a word of [`WHICH`].
pub const ODD_ONES: &str = "are outliers|were outliers|is an outlier|are outliers in|were outliers in|\
    are outliers by|are outliers for|have unusual|had unusual|has unusual|have abnormal|had abnormal|\
    have anomalous|had anomalous|是异常值|有异常|反常";

/// What may stand before a Chinese word for outliers, and only asks whether there are any.
pub const ARE_THERE: &str = "有|有没有|有无|是否有|是否存在|有哪些|有什么|存在|检测|检查";

pub const WHICH: &str =
    "which|what|how many|which of the|哪些|哪几个|哪个|多少个|多少|有多少|是哪些|有哪些";

pub const PARETO: &str = "pareto|pareto of|pareto for|pareto analysis|pareto analysis of|\
    pareto analysis on|pareto analysis for|pareto chart|pareto chart of|80/20|80/20 of|\
    80/20 analysis of|帕累托|帕累托分析|的帕累托分析|做帕累托分析|做个帕累托分析|帕累托图|的帕累托图|\
    二八分析|的二八分析|做二八分析|二八分布|的二八分布";

pub const MAKE_UP: &str = "make up|makes up|made up|making up|account for|accounts for|accounted for|\
    accounting for|contribute|contributes|contributed|contributing|generate|generated|generating|\
    drive|drove|driving|bring in|brought in|represent|cover|\
    贡献|贡献了|占|占了|占到|占到了|占据|占据了|构成|构成了|带来|带来了|创造了";

pub const COMES_FROM: &str = "come from|comes from|came from|来自|来自于";

/// With one of these, a percentage is a bound on each row and no part of a total.
pub const BOUNDS: &str =
    "than|least|most|more|less|each|超|大于|高于|低于|小于|以上|以下|不足|不到|至少|占比|各";

pub const PIVOT: &str = "pivot|pivoted|pivot table|pivot table of|as a pivot|as a pivot table|\
    in a pivot table|crosstab|crosstab of|cross-tab|as a crosstab|transpose|\
    透视|透视一下|透视表|的透视表|做透视|做个透视表|做成透视表|转成透视表|数据透视表|交叉表|的交叉表|做成交叉表|转置|行转列";

pub const UNPIVOT: &str = "unpivot|un-pivot|undo the pivot|undo pivot|取消透视|逆透视|撤销透视";

/// They follow the name of the group that becomes columns.
pub const AS_COLUMNS: &str = "as columns|as the columns|as column|in columns|in the columns|\
    into columns|across the top|作为列|作列|做列|为列|当列|放到列|放到列上|放在列|放在列上|转成列|变成列";

/// And these may stand before that name.
pub const PUT: &str = "with|with the|put|put the|and put|turn|把|将|以|用";

pub const REFRESH: &str = "refresh|reload|requery|re-query|rerun|re-run|query again|query it again|\
    query that again|刷新|刷新一下|重新查询|重新查|重新查一下|重新查一遍|重新取数|重查";

/// What stands for the last table, where nothing else is said.
pub const THE_TABLE: &str = "that|this|it|them|those|these|here|in|of|for|are|is|were|now|\
    table|result|results|rows|ones|data|这个|这些|这|那个|那|它|它们|上面|以上|刚才|其中|里面|里|中|\
    结果|数据|表|表格|这张表|把|对|有|的|吗|一下";

/// What may surround a bare bound, as in "only those over 1000".
pub const KEEP: &str = "only|just|keep|filter|filter to|filter for|with|show|show me|the|those|\
    rows|ones|that are|which are|please|只|只看|只要|只留|只保留|保留|只显示|筛选|筛选出|其中|的|行";

pub const ABOVE: &str = "over|above|more than|greater than|higher than|>|超过|大于|高于|多于";
pub const AT_LEAST: &str = "at least|>=|≥|不低于|不少于|至少|大于等于";
pub const BELOW: &str = "under|below|less than|lower than|fewer than|<|低于|小于|少于|不到";
pub const AT_MOST: &str = "at most|<=|≤|不超过|不高于|小于等于";
