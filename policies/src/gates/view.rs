//! Outliers, a Pareto and a pivot are made only of a table that has them.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::view::View;

pub fn fault(
    view: &View,
    contract: &Contract,
    describer: Describer,
) -> Option<(&'static str, &'static str)> {
    let Contract { measures, groups, .. } = contract;
    Some(match view {
        View::Summary | View::Trend => return None,
        _ if measures.is_empty() => ("it needs a metric to work on", "需要先指定一个指标"),
        _ if groups.is_empty() || contract.across.is_some() || contract.why.is_some() => {
            ("it needs a table of groups, such as by month", "需要一张分组的表，例如按月")
        }
        View::Pivot(group) if !groups.contains(group) || contract.rows_of.is_some() => {
            ("it needs a table of groups, such as by month", "需要一张分组的表，例如按月")
        }
        View::Pivot(_) => return None,
        _ if contract.ranking.is_some()
            || contract.leaves_groups_out()
            || !contract.extras().is_empty() =>
        {
            (
                "it needs the plain figures of all the groups, with no ranking, threshold or comparison",
                "需要全部分组的原始数值，不能同时排名、设阈值或做对比",
            )
        }
        View::Pareto(_) if !contract.has_a_total(&measures[0], describer) => (
            "ratios, balances, distinct counts and groups that overlap do not add up to a total",
            "比率、余额、去重计数和相互重叠的分组不能相加",
        ),
        View::Pareto(_) | View::Outliers => return None,
    })
}
