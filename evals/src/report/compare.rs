//! What got better and worse between two reports.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::name_of;
use crate::{CaseReport, Outcome, Report, Tally};

/// A judge's grades waver, so a score that moves by less has not changed.
const LEAST_STEP: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// When the earlier evaluation began.
    pub since: Timestamp,
    /// Both are over the cases that the two reports share.
    pub before: Tally,
    pub after: Tally,
    pub better: Vec<Change>,
    pub worse: Vec<Change>,
    /// As bad as before, but for another node.
    pub moved: Vec<Change>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    pub question: String,
    pub before: String,
    pub after: String,
}

impl Report {
    pub fn compare_with(&mut self, earlier: &Self) {
        let known: HashMap<_, _> = earlier.cases.iter().map(|it| (&it.id, it)).collect();
        let own: HashSet<_> = self.cases.iter().map(|it| &it.id).collect();
        let pairs = self.cases.iter().filter_map(|now| Some((*known.get(&now.id)?, now)));
        let (then, now): (Vec<_>, Vec<_>) = pairs.clone().unzip();
        let [mut better, mut worse, mut moved] = Default::default();
        for (then, now) in pairs {
            let rank = |it: &CaseReport| (it.outcome, it.is_bad());
            let gain = now.score.zip(then.score).map_or(0.0, |(now, then)| now - then);
            let list: &mut Vec<_> = match rank(now).cmp(&rank(then)) {
                std::cmp::Ordering::Less => &mut better,
                std::cmp::Ordering::Greater => &mut worse,
                _ if now.blamed_node != then.blamed_node => &mut moved,
                _ if gain >= LEAST_STEP => &mut better,
                _ if gain <= -LEAST_STEP => &mut worse,
                _ => continue,
            };
            let (id, question) = (now.id.clone(), now.question.clone());
            list.push(Change { id, question, before: standing(then), after: standing(now) });
        }
        let ids = |of: &Self, is_kept: &dyn Fn(&String) -> bool| {
            of.cases.iter().map(|it| it.id.clone()).filter(is_kept).collect()
        };
        self.comparison = Some(Comparison {
            since: earlier.started_at,
            before: Tally::of(&then),
            after: Tally::of(&now),
            added: ids(self, &|id| !known.contains_key(id)),
            removed: ids(earlier, &|id| !own.contains(id)),
            better,
            worse,
            moved,
        });
    }
}

impl Comparison {
    pub fn sentence(&self) -> String {
        let [better, worse, moved] = self.lists().map(|(_, it)| it.len());
        format!(
            "Since {}: {better} better, {worse} worse, {moved} moved to another node, {} added, {} removed.",
            self.since.strftime("%Y-%m-%d %H:%M UTC"),
            self.added.len(),
            self.removed.len(),
        )
    }

    pub fn lists(&self) -> [(&'static str, &[Change]); 3] {
        [("better", &self.better), ("worse", &self.worse), ("moved", &self.moved)]
    }
}

fn standing(case: &CaseReport) -> String {
    let node = case.blamed_node.as_ref().map(|it| format!(" at {it}"));
    let score = case.score.filter(|it| case.outcome != Outcome::Right || *it < 100.0);
    let score = score.map(|it| format!(" ({it:.0})"));
    name_of(&case.outcome) + &node.unwrap_or_default() + &score.unwrap_or_default()
}
