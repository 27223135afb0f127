//! Six scores from 0 to 100 for each answer, and their weights for each intent.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::blame::Inquiry;
use crate::expectations::{depth, direction};
use crate::files::read_json;
use crate::judge::Judgement;
use crate::run::INTENTS;
use crate::{EvalError, Outcome, Subject};

/// As scores, `None` is a dimension that the case gives no way to score, or that has no weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dimensions {
    pub factor: Option<f64>,
    pub tree: Option<f64>,
    pub tools: Option<f64>,
    pub conclusion: Option<f64>,
    pub sql: Option<f64>,
    pub faithfulness: Option<f64>,
}

/// By intent, where they are not the usual ones.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Weights(BTreeMap<String, Dimensions>);

impl Dimensions {
    pub const NAMES: [&str; 6] = ["factor", "tree", "tools", "conclusion", "sql", "faithfulness"];

    pub fn each(&self) -> [Option<f64>; 6] {
        [self.factor, self.tree, self.tools, self.conclusion, self.sql, self.faithfulness]
    }

    pub(crate) fn of(
        [factor, tree, tools, conclusion, sql, faithfulness]: [Option<f64>; 6],
    ) -> Self {
        Self { factor, tree, tools, conclusion, sql, faithfulness }
    }
}

impl Weights {
    pub fn read(path: &Path) -> Result<Self, EvalError> {
        let weights: Self = read_json(path, "an object of weights for each intent")?;
        for (intent, own) in &weights.0 {
            let each = own.each().map(Option::unwrap_or_default);
            if !INTENTS.contains(&intent.as_str()) {
                let cause = format!("`{intent}` is no intent. Use one of {}.", INTENTS.join(", "));
                return Err(EvalError::unreadable(path, cause));
            } else if each.iter().any(|it| !(0.0..=1e6).contains(it)) || each == [0.0; 6] {
                let cause =
                    format!("the weights of `{intent}` must be from 0 to 1000000, and not all 0.");
                return Err(EvalError::unreadable(path, cause));
            }
        }
        Ok(weights)
    }

    fn of(&self, intent: &str) -> [f64; 6] {
        let usual = match intent {
            "query" | "follow_up" => [0, 0, 15, 15, 50, 20],
            "attribution" => [30, 20, 15, 20, 0, 15],
            "analysis" | "reconciliation" | "summary" => [0, 0, 20, 30, 30, 20],
            _ => [0, 0, 30, 50, 0, 20],
        };
        let given = self.0.get(intent).map(|it| it.each().map(Option::unwrap_or_default));
        given.unwrap_or(usual.map(f64::from))
    }

    /// The scores that count for this intent, and their weighted mean.
    pub(crate) fn weigh(&self, intent: &str, scores: Dimensions) -> (Dimensions, Option<f64>) {
        let (weights, scores) = (self.of(intent), scores.each());
        let kept: [_; 6] = std::array::from_fn(|at| scores[at].filter(|_| weights[at] > 0.0));
        let pairs =
            kept.iter().zip(weights).filter_map(|(score, weight)| Some(((*score)?, weight)));
        let (sum, weight) = pairs.fold((0.0, 0.0), |all, it| (all.0 + it.0 * it.1, all.1 + it.1));
        (Dimensions::of(kept), (weight > 0.0).then(|| sum / weight))
    }
}

fn points(parts: &[(bool, u8)]) -> f64 {
    parts.iter().filter(|it| it.0).map(|it| it.1).sum::<u8>().into()
}

impl Inquiry<'_> {
    /// `differences` are the subjects on which the run differs from the reference or an expectation.
    pub fn scores(
        &self,
        (by_rows, is_forgiven): (Outcome, bool),
        differences: &[Subject],
        judgement: Option<&Judgement>,
    ) -> Dimensions {
        let (case, run) = (self.trial.case, self.run);
        let (expected, attribution) = (&case.expected, run.reply.attribution.as_deref());
        let is_as_wanted = run.is_answered() != case.must_decline() && by_rows != Outcome::Failed;
        let goes_as_wanted =
            attribution.is_some_and(|it| expected.direction.is_none_or(|way| way == direction(it)));

        let (values, factor) = self.main_factor();
        let found = (values.join(" ") + " " + factor.unwrap_or_default()).to_lowercase();
        let mut hints = expected.main_factor.iter().chain(&expected.main_factor_fuzzy);
        let factor = hints.clone().next().map(|_| match () {
            () if !expected.main_factor.is_empty() && self.has_the_main_factor() => 100.0,
            () if hints.any(|it| found.contains(&it.to_lowercase())) => 60.0,
            () => points(&[(goes_as_wanted && expected.direction.is_some(), 30)]),
        });
        let tree = attribution.map_or(0.0, |it| {
            let is_flat = it.causes.is_empty() && expected.main_factor.is_empty();
            let is_deep =
                depth(&it.tree) >= expected.min_tree_depth.unwrap_or(if is_flat { 1 } else { 2 });
            let branches = is_flat || it.tree.splits.iter().any(|split| split.parts.len() >= 2);
            points(&[(is_deep, 40), (branches, 30), (goes_as_wanted, 30)])
        });

        let route = self.route();
        let is_routed = route.lacking.is_empty()
            && is_as_wanted
            && case.intent.as_ref().is_none_or(|it| *it == run.intent());
        let tools = points(&[
            (is_routed, 40),
            (route.forbidden.is_empty(), 25),
            (route.is_in_order, 20),
            (route.is_short, 15),
        ]);

        let (lacking, banned) = self.phrases();
        let phrases =
            expected.conclusion_must_contain.len() + expected.conclusion_must_not_contain.len();
        // These have points of their own. Any other miss means that it answers another question.
        let is_scored = |it: &Subject| {
            use Subject::{Conclusion, Faithfulness, Intent, Route};
            matches!(it, Conclusion | Faithfulness | Intent | Route)
        };
        let by_rule = match phrases {
            _ if by_rows == Outcome::Right && !differences.iter().all(is_scored) => 0.0,
            _ if by_rows != Outcome::Right && !is_forgiven => 0.0,
            0 => 100.0,
            _ => 100.0 * (phrases - lacking.len() - banned.len()) as f64 / phrases as f64,
        };

        let parts = [
            Subject::Period,
            Subject::Filters,
            Subject::Grouping,
            Subject::Metrics,
            Subject::Definition,
        ];
        let sql = case.has_reference().then(|| match by_rows {
            Outcome::Right => 100.0,
            Outcome::Wrong if is_forgiven => 80.0,
            Outcome::Wrong => points(&parts.map(|it| (!differences.contains(&it), 10))),
            _ => 0.0,
        });
        let is_faithful = points(&[(run.invention().is_none(), 100)]);
        Dimensions {
            factor: factor.filter(|_| !case.must_decline()),
            tree: Some(tree).filter(|_| !case.must_decline()),
            tools: Some(tools),
            // A judge can take points away, and cannot give back what a rule has taken.
            conclusion: Some(judgement.map_or(by_rule, |it| it.conclusion.min(by_rule))),
            sql,
            faithfulness: run
                .is_answered()
                .then(|| judgement.map_or(is_faithful, |it| it.faithfulness.min(is_faithful))),
        }
    }
}
