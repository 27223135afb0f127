//! The figures of a group of cases, and the thresholds that they are held to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{name_of, total};
use crate::{CaseReport, Dimensions, Outcome, Report, Rule};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub cases: usize,
    pub right: usize,
    pub declined: usize,
    pub wrong: usize,
    pub failed: usize,
    pub unrecorded: usize,
    pub answerable: usize,
    /// The share of the answerable cases that are right.
    pub strict_accuracy: Option<f64>,
    pub lenient_accuracy: Option<f64>,
    /// How many cases each rule helped to pass.
    pub lenient_rules: BTreeMap<Rule, usize>,
    pub latency_ms: Option<Latency>,
    pub tokens: u64,
    pub cost: Option<f64>,
    pub judge_tokens: u64,
    pub judge_cost: Option<f64>,
    /// Means, over the cases that have them.
    pub dimensions: Dimensions,
    pub score: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub p50: f64,
    pub p90: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

/// A case that failed, or that a recording lacks, is never within them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Thresholds {
    /// The least strict accuracy.
    pub min_right: f64,
    /// The most wrong cases, as a share of all.
    pub max_wrong: f64,
    pub min_score: f64,
    /// No case may be worse than in the report that this one is compared with.
    pub no_worse: bool,
}

fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<_> = values.flatten().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn shown(value: Option<f64>, show: impl Fn(f64) -> String) -> String {
    value.map_or("--".into(), show)
}

fn percent(share: Option<f64>) -> String {
    // Rounded down, so that 100% is all of them.
    shown(share, |it| format!("{:.1}%", (it * 1e3 + 1e-9).floor() / 10.0))
}

impl Tally {
    pub const COUNTS: [&str; 11] = [
        "cases", "right", "declined", "wrong", "failed", "strict", "lenient", "p50 ms", "p95 ms",
        "tokens", "cost",
    ];

    pub(crate) fn of(cases: &[&CaseReport]) -> Self {
        let count = |outcome| cases.iter().filter(|it| it.outcome == outcome).count();
        let answerable = || cases.iter().filter(|it| it.answerable);
        let share = |passes: fn(&CaseReport) -> bool| {
            mean(answerable().map(|it| Some(f64::from(passes(it)))))
        };
        let mut times: Vec<_> = cases.iter().filter_map(|it| it.milliseconds).collect();
        times.sort_by(f64::total_cmp);
        let rank = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        let mut lenient_rules = BTreeMap::new();
        for rule in cases.iter().flat_map(|it| &it.lenient_rules) {
            *lenient_rules.entry(*rule).or_default() += 1;
        }
        Self {
            cases: cases.len(),
            right: count(Outcome::Right),
            declined: count(Outcome::Declined),
            wrong: count(Outcome::Wrong),
            failed: count(Outcome::Failed),
            unrecorded: count(Outcome::Unrecorded),
            answerable: answerable().count(),
            strict_accuracy: share(|it| it.outcome == Outcome::Right),
            lenient_accuracy: share(|it| {
                it.outcome == Outcome::Right || !it.lenient_rules.is_empty()
            }),
            lenient_rules,
            latency_ms: times.last().map(|max| Latency {
                p50: rank(50),
                p90: rank(90),
                p95: rank(95),
                p99: rank(99),
                max: *max,
            }),
            tokens: cases.iter().map(|it| it.tokens).sum(),
            cost: total(cases.iter().map(|it| it.cost)),
            judge_tokens: cases.iter().map(|it| it.judge_tokens).sum(),
            judge_cost: total(cases.iter().map(|it| it.judge_cost)),
            dimensions: Dimensions::of(std::array::from_fn(|at| {
                mean(cases.iter().map(|it| it.dimensions.each()[at]))
            })),
            score: mean(cases.iter().map(|it| it.score)),
        }
    }

    /// The cells under [`COUNTS`](Self::COUNTS).
    pub fn counts(&self) -> Vec<String> {
        let counts =
            [self.cases, self.right, self.declined, self.wrong, self.failed + self.unrecorded];
        let time =
            |pick: fn(Latency) -> f64| shown(self.latency_ms.map(pick), |it| format!("{it:.1}"));
        let rest = [
            percent(self.strict_accuracy),
            percent(self.lenient_accuracy),
            time(|it| it.p50),
            time(|it| it.p95),
            self.tokens.to_string(),
            shown(self.cost, |it| format!("{it:.4}")),
        ];
        counts.iter().map(usize::to_string).chain(rest).collect()
    }

    /// The cells under the dimensions' names, and then the score.
    pub fn scores(&self) -> Vec<String> {
        let all = self.dimensions.each().into_iter().chain([self.score]);
        all.map(|it| shown(it, |it| format!("{it:.0}"))).collect()
    }
}

impl Report {
    pub fn hold_to(&mut self, thresholds: Thresholds) {
        let Thresholds { min_right, max_wrong, min_score, no_worse } = thresholds;
        let Tally { cases, wrong, failed, unrecorded, strict_accuracy, score, .. } = self.summary;
        let worse = self.comparison.as_ref().map_or(0, |it| it.worse.len());
        let rules = [
            (
                strict_accuracy.is_some_and(|it| it + 1e-12 < min_right),
                format!(
                    "{} are right, and {} must be",
                    percent(strict_accuracy),
                    percent(Some(min_right))
                ),
            ),
            (
                wrong as f64 > max_wrong * cases as f64 + 1e-9,
                format!("{wrong} of {cases} wrong, and {} may be", percent(Some(max_wrong))),
            ),
            (failed > 0, format!("{failed} failed")),
            (unrecorded > 0, format!("{unrecorded} could not be judged from the recording")),
            (
                score.unwrap_or_default() < min_score,
                format!("the score is {:.1}, and must be {min_score}", score.unwrap_or_default()),
            ),
            (no_worse && worse > 0, format!("{worse} got worse")),
            (
                no_worse && self.comparison.iter().all(|it| it.after.cases == 0),
                "the two reports share no case, so nothing was compared".into(),
            ),
        ];
        self.breaches = rules.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    }

    /// The whole in a few sentences.
    pub fn sentences(&self) -> Vec<String> {
        let all = &self.summary;
        let Tally { cases, right, declined, wrong, failed, unrecorded, answerable, .. } = all;
        let unrecorded =
            if self.offline { format!(", {unrecorded} unrecorded") } else { String::new() };
        let rules =
            all.lenient_rules.iter().map(|(rule, count)| format!("{} {count}", name_of(rule)));
        let rules = rules.reduce(|all, it| format!("{all}, {it}")).map(|it| format!(" ({it})"));
        let mut nodes: Vec<_> = self.by_node.iter().collect();
        nodes.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let nodes = nodes.iter().map(|(node, count)| format!("{node} {count}"));
        let ungraded = self.cases.iter().filter(|it| it.judge_error.is_some()).count();
        let sentences = [
            Some(format!("Of {cases}: {right} right, {declined} declined, {wrong} wrong, {failed} failed{unrecorded}, in {:.1} s.", self.seconds)),
            all.strict_accuracy.map(|_| {
                let [strict, lenient] = [all.strict_accuracy, all.lenient_accuracy].map(percent);
                format!("Accuracy over {answerable} answerable: {strict} strict, {lenient} lenient{}.", rules.unwrap_or_default())
            }),
            all.latency_ms.map(|Latency { p50, p90, p95, p99, max }| format!("Latency in ms: p50 {p50:.1}, p90 {p90:.1}, p95 {p95:.1}, p99 {p99:.1}, max {max:.1}.")),
            nodes.reduce(|all, it| format!("{all}, {it}")).map(|it| format!("Blamed: {it}.")),
            (all.judge_tokens > 0 || ungraded > 0).then(|| format!("The judge used {} tokens, and left {ungraded} without a grade.", all.judge_tokens)),
            (!self.breaches.is_empty()).then(|| format!("Not passed: {}.", self.breaches.join("; "))),
        ];
        sentences.into_iter().flatten().collect()
    }
}
