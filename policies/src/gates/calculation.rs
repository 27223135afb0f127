//! Shares, running totals, comparisons and figures across groups are taken only of what has them.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::project::{Function, Project};
use askgraph_semantic::proposal::{Baseline, Binding, Bound, Comparison, Group, Measure};
use askgraph_semantic::say;
use askgraph_semantic::time::Grain;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let language = case.describer.language;
    let problems = case.proposal.ledger.iter().filter_map(|entry| {
        let (english, chinese) = match &entry.binding {
            Binding::View(view) => super::view::fault(view, case.contract, case.describer)?,
            other => fault(other, case.contract, case.describer.project)?,
        };
        let words = entry.words.clone();
        let message = say!(
            language,
            "“{words}” cannot be computed here: {english}.",
            "这里无法计算“{words}”：{chinese}。"
        );
        Some((words, message))
    });
    problems.collect()
}

fn fault(
    binding: &Binding,
    contract: &Contract,
    project: &Project,
) -> Option<(&'static str, &'static str)> {
    let Contract { measures, groups, .. } = contract;
    let grain = contract.grains().next();
    let is_balance = |it: &Measure| matches!(it, Measure::Metric(id) if project.holds_balance(id));
    let is_served = |it: &Measure| matches!(it, Measure::Metric(id) if project.holds_served(id));
    let adds_up =
        measures.iter().all(|it| it.adds_up(project) && !(is_balance(it) && grain.is_some()));
    let derives =
        matches!(binding, Binding::Baseline(_) | Binding::Share(_) | Binding::RunningTotal);
    match binding {
        _ if derives
            && (measures.is_empty()
                || contract.rows_of.is_some()
                || contract.across.is_some()
                || contract.without.is_some()) =>
        {
            Some(("it needs a metric of its own to work on", "需要先指定一个指标"))
        }
        Binding::Why(_) => super::cause::fault(contract, project),
        Binding::Ranking(ranking)
            if ranking.by.is_some_and(|it| !contract.extras().contains(&it)) =>
        {
            Some(("there is no change to rank by", "没有可供排名的变化"))
        }
        Binding::Share(_) if !measures.iter().all(|it| it.has_parts(project)) => {
            Some(("a ratio or an average has no parts", "比率和平均值没有占比"))
        }
        Binding::Share(share) if share.part.is_empty() && share.within.len() >= groups.len() => {
            Some(("the question does not say which part of the total", "问题没有说明是哪一部分"))
        }
        Binding::Share(share) if !share.within.iter().all(|group| groups.contains(group)) => {
            Some(("its totals are for groups that the answer lacks", "总数所按的分组不在结果里"))
        }
        Binding::Share(share)
            if contract.holds_balance(project)
                && grain.is_some_and(|grain| !share.within.contains(&Group::Time(grain))) =>
        {
            Some(("balances of different days have no total", "不同日期的余额没有合计"))
        }
        Binding::RunningTotal if grain.is_none() || contract.ranking.is_some() => {
            Some(("it needs a table in time order, such as by month", "需要按时间排列，例如按月"))
        }
        Binding::RunningTotal | Binding::Across(Function::Sum)
            if measures.iter().any(is_served) =>
        {
            Some((
                "its server computes it, and those figures are never added up. Ask for the total itself",
                "这个指标由服务端计算，结果不能再相加。请直接问合计",
            ))
        }
        Binding::RunningTotal | Binding::Across(Function::Sum) if !adds_up => Some((
            "ratios, balances and distinct counts do not add up",
            "比率、余额和去重计数不能相加",
        )),
        Binding::Across(_) if groups.is_empty() => {
            Some(("there are no groups to take it over", "没有可供汇总的分组"))
        }
        Binding::Across(Function::Sum) if contract.groups_overlap(project) => Some((
            "a row can be in several of these groups, and would count twice",
            "同一条记录可能属于多个分组，会被重复计算",
        )),
        Binding::Threshold(threshold)
            if threshold.bound == Bound::Compare(Comparison::Below, 1.0)
                && counts(&threshold.measure, project) =>
        {
            Some((
                "those have no rows to be counted. Ask for those with none",
                "这些对象没有可计数的记录，请问“没有……的”",
            ))
        }
        Binding::Across(Function::Count)
            if contract.thresholds.iter().any(|it| it.bound.holds_for(0.0)) =>
        {
            Some((
                "it would miss those with no rows at all. Ask for those apart",
                "会漏掉完全没有记录的对象，请分开提问",
            ))
        }
        Binding::Baseline(_)
            if grain.is_none()
                && contract.period.is_none_or(|it| it.start.is_none() || it.end.is_none()) =>
        {
            Some((
                "it needs a period with a start and an end, such as last month",
                "需要一个有起止的时段，例如上个月",
            ))
        }
        Binding::Baseline(Baseline::Period(earlier))
            if grain.is_some()
                && earlier.start.and(contract.period.and_then(|it| it.start)).is_none() =>
        {
            Some(("both periods need a start", "两个时段都需要有起点"))
        }
        Binding::Baseline(Baseline::Back(unit, _))
            if grain.is_some_and(|grain| !lines_up(grain, *unit)) =>
        {
            Some(("the two periods' time groups would not line up", "两个时段的时间分组对不齐"))
        }
        Binding::Without(_) if grain.is_some() && contract.time_field.is_none() => Some((
            "what has no rows has no date to be split by",
            "没有记录的对象没有可供拆分的日期",
        )),
        _ => None,
    }
}

fn counts(measure: &Measure, project: &Project) -> bool {
    match measure {
        Measure::Metric(id) => project.is_made_of(id, &[Function::Count, Function::CountDistinct]),
        other => matches!(other, Measure::Count(_)),
    }
}

fn lines_up(grain: Grain, unit: Grain) -> bool {
    let (grain, unit) = (grain.length(), unit.length());
    grain == Grain::Day || grain == unit || grain != Grain::Week && grain < unit
}
