//! The words that people ask with and that nothing binds.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use askgraph_policies::Caller;
use askgraph_runtime::RunId;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::phrase_key::loose_key;
use jiff::Timestamp;
use serde::Serialize;

use crate::lesson::question_key;
use crate::{Learning, Learnt, Lesson, ReviewStatus};

const RECENT_RUNS: u32 = 10_000;

#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    pub words: String,
    /// How many questions stopped at them.
    pub count: usize,
    pub users: BTreeSet<String>,
    /// The latest of those.
    pub question: String,
    pub run_id: RunId,
    pub at: Timestamp,
}

impl Learning {
    /// One user's or everyone's, the most frequent first. A gap closes once the project file or an
    /// approved lesson covers it.
    pub async fn gaps(&self, user: Option<&Caller>) -> Learnt<Vec<Gap>> {
        let (mut phrases, mut questions) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for item in self.review_items(Some(ReviewStatus::Approved)).await? {
            match item.body.lesson {
                Lesson::Synonym(it) => {
                    let key = loose_key(&it.words);
                    key.split(' ').for_each(|word| {
                        phrases.entry(word.to_owned()).or_default().push(key.clone())
                    });
                }
                Lesson::Example(it) => drop(questions.insert(question_key(&it.question))),
                Lesson::Rule { .. } => {}
            }
        }
        let mut gaps: HashMap<String, Gap> = HashMap::new();
        for episode in self.unanswered(user, RECENT_RUNS).await? {
            let Some(issue) = episode.issue.filter(|it| it.gate == Gate::KnownWords) else {
                continue;
            };
            if questions.contains(&question_key(&episode.question)) {
                continue;
            }
            let asked = loose_key(&episode.question);
            for words in issue.words.split(", ") {
                let key = loose_key(words);
                // "Top line" is covered although only "line" was unknown.
                let mut around =
                    key.split(' ').take(1).filter_map(|word| phrases.get(word)).flatten();
                if self.project.is_a_name(&key)
                    || around.any(|it| it.contains(&key) && asked.contains(it))
                {
                    continue;
                }
                let gap = gaps.entry(key).or_insert_with(|| Gap {
                    words: words.to_owned(),
                    count: 0,
                    users: BTreeSet::new(),
                    question: episode.question.clone(),
                    run_id: episode.run_id,
                    at: episode.at,
                });
                gap.count += 1;
                gap.users.insert(episode.user.clone());
            }
        }
        let mut gaps: Vec<_> = gaps.into_values().collect();
        gaps.sort_by_cached_key(|gap| (Reverse((gap.count, gap.at)), gap.words.clone()));
        Ok(gaps)
    }
}
