//! Advice for one user's prompts, drawn from their corrections and repeated failures.

use std::collections::BTreeMap;

use askgraph_policies::Caller;
use askgraph_runtime::RunId;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::text::cut;
use askgraph_store::{NewRule, RuleRecord};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Clearance, Episode, Learning, LearningError, Learnt, Lesson, Proposal, ReviewItem, Thumb,
};

const FAILURES_FOR_A_RULE: usize = 3;
const RECENT_RUNS: u32 = 100;
const HALF_LIFE_DAYS: f64 = 30.0;
/// Below these a rule is no longer given to a model, and no longer listed.
const LEAST_IN_USE: f64 = 0.4;
const LEAST_KEPT: f64 = 0.2;

#[derive(Clone, Debug, Serialize)]
pub struct Rule {
    pub id: i64,
    pub user: String,
    pub text: String,
    pub origin: RuleOrigin,
    pub status: RuleStatus,
    /// From 0 to 1, as it has decayed by now.
    pub confidence: f64,
    #[serde(skip)]
    topic: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleOrigin {
    Correction,
    Failures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleStatus {
    Active,
    /// Its confidence is too low for it to be used.
    Dormant,
    Refuted,
    RolledBack,
}

#[derive(Serialize, Deserialize)]
struct Body {
    text: String,
    origin: RuleOrigin,
    topic: String,
    /// The one that its text quotes.
    run: Option<RunId>,
}

impl RuleStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Dormant => "dormant",
            Self::Refuted => "refuted",
            Self::RolledBack => "rolled_back",
        }
    }
}

impl Rule {
    pub fn is_in_use(&self) -> bool {
        self.status == RuleStatus::Active
    }

    /// `None` once it has faded away.
    fn at(record: RuleRecord<Body>, now: Timestamp) -> Option<Self> {
        let days = now.duration_since(record.weighed_at).as_secs().max(0) as f64 / 86_400.0;
        let confidence = record.confidence * 0.5_f64.powf(days / HALF_LIFE_DAYS);
        let withdrawn = [RuleStatus::Refuted, RuleStatus::RolledBack];
        let status = match withdrawn.into_iter().find(|it| it.as_str() == record.status) {
            Some(status) => status,
            None if confidence >= LEAST_IN_USE => RuleStatus::Active,
            None if confidence >= LEAST_KEPT => RuleStatus::Dormant,
            None => return None,
        };
        let Body { text, origin, topic, .. } = record.body;
        Some(Self {
            id: record.id,
            user: record.principal,
            text,
            origin,
            status,
            confidence,
            topic,
        })
    }
}

impl Learning {
    /// One user's or everyone's, newest first. The latest runs are taken into account first.
    pub async fn rules(&self, user: Option<&Caller>, now: Timestamp) -> Learnt<Vec<Rule>> {
        let everyone = (self.project.users.keys().cloned().map(Caller::User))
            .chain(self.project.administrators.iter().cloned().map(Caller::Admin))
            .chain([Caller::Owner]);
        for user in user.map_or_else(|| everyone.collect(), |it| vec![it.clone()]) {
            self.draw_from_failures(&user).await?;
        }
        self.stored_rules(user, now).await
    }

    /// Gives a correction to its author's prompts at once, while it waits for review.
    pub async fn draw_from_correction(
        &self,
        author: &Caller,
        proposal: &Proposal,
        now: Timestamp,
    ) -> Learnt<()> {
        let text = match (&proposal.lesson, &proposal.asked) {
            // It reaches them as an example.
            (Lesson::Example(_), _) => return Ok(()),
            (Lesson::Rule { text }, Some(asked)) => format!("On “{}”: {text}", cut(asked, 200)),
            (lesson, _) => lesson.to_string(),
        };
        let (topic, run) = (proposal.lesson.topic(), proposal.run_id);
        let body = Body { text, origin: RuleOrigin::Correction, topic, run };
        self.put_rule(author, &body, 1.0, now).await
    }

    /// A user may refute their own, and the owner anyone's.
    pub async fn refute_rule(
        &self,
        user: Option<&Caller>,
        id: i64,
        now: Timestamp,
    ) -> Learnt<Vec<Rule>> {
        let refuted = self.withdraw(user, |rule| rule.id == id, RuleStatus::Refuted, now).await?;
        if refuted.is_empty() { Err(LearningError::NotFound("rule", id)) } else { Ok(refuted) }
    }

    /// Withdraws every rule that no person gave. They are not drawn again.
    pub async fn roll_back_rules(
        &self,
        user: Option<&Caller>,
        now: Timestamp,
    ) -> Learnt<Vec<Rule>> {
        self.rules(user, now).await?;
        let is_due = |rule: &Rule| rule.origin == RuleOrigin::Failures && rule.confidence > 0.0;
        self.withdraw(user, is_due, RuleStatus::RolledBack, now).await
    }

    pub(crate) async fn refute_lesson(&self, item: &ReviewItem, now: Timestamp) -> Learnt<()> {
        let topic = item.body.lesson.topic();
        self.withdraw(None, |rule| rule.topic == topic, RuleStatus::Refuted, now).await.map(drop)
    }

    pub(crate) async fn weigh_rules(
        &self,
        user: &Caller,
        texts: &[String],
        thumb: Thumb,
        now: Timestamp,
    ) -> Learnt<()> {
        for rule in self.stored_rules(Some(user), now).await? {
            if rule.is_in_use() && texts.contains(&rule.text) {
                let confidence = match thumb {
                    Thumb::Up => rule.confidence.midpoint(1.0),
                    Thumb::Down => rule.confidence * 0.6,
                };
                self.records.weigh_rule(rule.id, rule.status.as_str(), confidence, now).await?;
            }
        }
        Ok(())
    }

    async fn withdraw(
        &self,
        user: Option<&Caller>,
        is_due: impl Fn(&Rule) -> bool,
        status: RuleStatus,
        now: Timestamp,
    ) -> Learnt<Vec<Rule>> {
        let mut rules = self.stored_rules(user, now).await?;
        rules.retain(is_due);
        for rule in &mut rules {
            (rule.status, rule.confidence) = (status, 0.0);
            self.records.weigh_rule(rule.id, status.as_str(), 0.0, now).await?;
        }
        Ok(rules)
    }

    async fn stored_rules(&self, user: Option<&Caller>, now: Timestamp) -> Learnt<Vec<Rule>> {
        let principal = user.map(Caller::principal);
        let mut clearance = user.map(|user| Clearance::new(user, &self.project, None));
        let mut rules = Vec::new();
        for record in self.records.rules::<Body>(principal.as_deref()).await? {
            if let Some((clearance, run)) = clearance.as_mut().zip(record.body.run)
                && !clearance.allows(&self.archive.runs, run).await?
            {
                continue;
            }
            rules.extend(Rule::at(record, now));
        }
        Ok(rules)
    }

    /// Only a person's own word brings a withdrawn rule back.
    async fn put_rule(
        &self,
        user: &Caller,
        body: &Body,
        confidence: f64,
        weighed_at: Timestamp,
    ) -> Learnt<()> {
        let (principal, status) = (&user.principal(), RuleStatus::Active.as_str());
        let rule = NewRule { principal, topic: &body.topic, status, confidence, weighed_at, body };
        Ok(self.records.put_rule(rule, body.origin == RuleOrigin::Correction).await?)
    }

    async fn draw_from_failures(&self, user: &Caller) -> Learnt<()> {
        let episodes = self.unanswered(Some(user), RECENT_RUNS).await?;
        let mut alike: BTreeMap<_, Vec<&Episode>> = BTreeMap::new();
        for episode in &episodes {
            // No rule may help a model around a right, and none can mend a source.
            let teaches = |gate| {
                !matches!(gate, Gate::Permission | Gate::Source | Gate::Intent | Gate::Context)
            };
            if let Some(issue) = episode.issue.as_ref().filter(|it| teaches(it.gate)) {
                let about = if issue.words.is_empty() { &issue.message } else { &issue.words };
                alike
                    .entry(format!("{}\n{}", issue.gate, loose_key(about)))
                    .or_default()
                    .push(episode);
            }
        }
        for (topic, episodes) in alike.into_iter().filter(|(_, it)| it.len() >= FAILURES_FOR_A_RULE)
        {
            let Episode { run_id, question, issue: Some(issue), at, .. } = episodes[0] else {
                continue;
            };
            let text = format!(
                "Questions like “{}” have repeatedly stopped at {}: {}",
                cut(question, 200),
                issue.gate,
                cut(&issue.message, 400)
            );
            let confidence = (0.4 + 0.1 * episodes.len() as f64).min(1.0);
            self.put_rule(
                user,
                &Body { text, origin: RuleOrigin::Failures, topic, run: Some(*run_id) },
                confidence,
                *at,
            )
            .await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn confidence_halves_every_thirty_days() {
        let after = |days: i64| {
            let body = Body {
                text: String::new(),
                origin: RuleOrigin::Correction,
                topic: String::new(),
                run: None,
            };
            let (principal, status, weighed_at) =
                (String::new(), "active".into(), Timestamp::UNIX_EPOCH);
            let record = RuleRecord { id: 1, principal, status, confidence: 1.0, weighed_at, body };
            Rule::at(record, weighed_at + (24 * days).hours()).map(|it| (it.status, it.confidence))
        };
        assert_eq!(after(30), Some((RuleStatus::Active, 0.5)));
        assert_eq!(after(60), Some((RuleStatus::Dormant, 0.25)));
        assert_eq!(after(70), None);
    }
}
