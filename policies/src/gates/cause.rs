//! A "why" is about one metric and two periods that are apart.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::project::Project;
use askgraph_semantic::proposal::{Group, Measure};

/// What keeps the cause from being sought, in English and Chinese.
pub fn fault(contract: &Contract, project: &Project) -> Option<(&'static str, &'static str)> {
    let why = contract.why.as_ref()?;
    let Contract { measures, period, .. } = contract;
    let overlap = contract
        .earlier_period()
        .zip(*period)
        .is_some_and(|(earlier, own)| earlier.end > own.start);
    if !matches!(measures[..], [Measure::Metric(_) | Measure::Aggregate(..) | Measure::Count(_)]) {
        Some(("ask why for one metric at a time", "请每次只问一个指标的原因"))
    } else if measures[0].datasets(project).iter().any(|dataset| project.is_served(dataset)) {
        Some((
            "its server computes it, so its change cannot be shared out. Compare the periods by a dimension",
            "这个指标由服务端计算，变化无法分摊。可以按某个维度对比两个时段",
        ))
    } else if why.among.iter().any(|group| matches!(group, Group::Time(_))) {
        Some((
            "name the one period that changed, as in “why did it drop in March?”",
            "请指明发生变化的那个时段，例如“为什么3月下降了”",
        ))
    } else if contract.ranking.is_some()
        || contract.share.is_some()
        || contract.running_total
        || !contract.thresholds.is_empty()
    {
        Some((
            "I explain a metric's own change, and not a ranking, a share or a threshold",
            "我只能解释指标本身的变化，不能解释排名、占比或阈值",
        ))
    } else if overlap && why.moments.is_none() {
        Some(("the two periods overlap", "两个时段有重叠"))
    } else {
        None
    }
}
