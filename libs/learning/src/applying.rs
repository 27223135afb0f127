//! Brings what was learned to a question: a new text for the resolver, or material for a prompt.

use askgraph_knowledge::Learned;
use askgraph_policies::{Caller, Scope};
use askgraph_sql::guard::admit;
use askgraph_state::{Rewriting, Taught};
use askgraph_store::ItemFilter;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::lesson::{cues, question_key};
use crate::synonyms::substitute;
use crate::{Example, Learning, Learnt, Lesson, ReviewItem, ReviewStatus, Synonym, values};

/// Who asks what, and when.
#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub text: &'a str,
    pub caller: &'a Caller,
    pub scope: &'a Scope<'a>,
    pub today: Date,
}

impl Learning {
    /// The question as the caller's notes and the approved lessons put it, if they change it.
    pub async fn rewrite(&self, asking: Asking<'_>) -> Learnt<Option<Rewriting>> {
        let approved = ReviewStatus::Approved.as_str();
        let mut items = self.records.items_cued(&cues(asking.text), approved).await?;
        self.retire_stale(&mut items).await?;
        for item in &items {
            if let Lesson::Example(example) = &item.body.lesson
                && question_key(&example.question) == question_key(asking.text)
                && let Some(question) = self.solution(example, &item.author, asking)
            {
                let taught = vec![Taught::Example { item: item.id }];
                return Ok(Some(Rewriting { question, is_sql: example.is_sql, taught }));
            }
        }
        // The caller's own come first, so that they win.
        let notes = self.memory(asking.caller).await?.body.notes;
        let own = notes.iter().rev().filter_map(|note| Some((self.synonym_in(&note.text)?, None)));
        let shared = items.iter().filter_map(|item| match &item.body.lesson {
            Lesson::Synonym(synonym) => Some((synonym.clone(), Some(item))),
            _ => None,
        });
        let (synonyms, sources): (Vec<_>, Vec<_>) = own.chain(shared).unzip();
        if synonyms.is_empty() {
            return Ok(None);
        }
        let is_allowed = |at: usize| {
            sources[at].is_none_or(|it| self.may_show(&synonyms[at].meant, &it.author, asking))
        };
        let (question, used) = substitute(asking.text, &synonyms, &self.project, is_allowed);
        let taught = used.iter().map(|at| {
            let Synonym { words, meant } = synonyms[*at].clone();
            Taught::Synonym { words, meant, item: sources[*at].map(|item| item.id) }
        });
        Ok(used.first().map(|_| Rewriting { question, is_sql: false, taught: taught.collect() }))
    }

    /// The approved lessons, and what the caller alone has proposed, noted or run into.
    pub async fn for_prompt(&self, asking: Asking<'_>, now: Timestamp) -> Learnt<Learned> {
        let principal = asking.caller.principal();
        let own =
            ItemFilter { status: Some(ReviewStatus::Pending.as_str()), author: Some(&principal) };
        let shared = ItemFilter { status: Some(ReviewStatus::Approved.as_str()), author: None };
        let mut items: Vec<ReviewItem> = self.records.items(shared).await?;
        self.retire_stale(&mut items).await?;
        items.extend(self.records.items(own).await?);
        let notes = self.memory(asking.caller).await?.body.notes;
        let rules =
            self.rules(Some(asking.caller), now).await?.into_iter().filter(|it| it.is_in_use());
        let mut learned = Learned {
            examples: Vec::new(),
            rules: rules.map(|rule| rule.text).collect(),
            memory: notes.into_iter().rev().map(|note| note.text).collect(),
        };
        for ReviewItem { author, body, status, .. } in items {
            match body.lesson {
                Lesson::Example(example) => {
                    learned.examples.extend(self.shown(example, &author, asking))
                }
                Lesson::Rule { text } if status == ReviewStatus::Approved.as_str() => {
                    learned.rules.push(text)
                }
                // An approved synonym is in the question by now, and the others are their author's rules.
                Lesson::Synonym(_) | Lesson::Rule { .. } => {}
            }
        }
        Ok(learned)
    }

    /// A note is a synonym only if it leads to a name, since it may just explain something.
    pub fn synonym_in(&self, note: &str) -> Option<Synonym> {
        Synonym::parse(note).filter(|it| it.is_for_a_name(&self.project))
    }

    fn solution(&self, example: &Example, author: &str, asking: Asking) -> Option<String> {
        let solution = example.solution_on(asking.today, &self.project)?;
        self.may_use(&solution, example.is_sql, author, asking).then_some(solution)
    }

    /// An example whose dates cannot be moved still shows a model the way, under its own day.
    fn shown(
        &self,
        example: Example,
        author: &str,
        asking: Asking,
    ) -> Option<askgraph_knowledge::Example> {
        let (question, solution) = match example.solution_on(asking.today, &self.project) {
            Some(solution) => (example.question, solution),
            None => (format!("{} (asked on {})", example.question, example.day), example.solution),
        };
        let may_use = self.may_use(&solution, example.is_sql, author, asking);
        may_use.then_some(askgraph_knowledge::Example { question, solution })
    }

    fn may_use(&self, solution: &str, is_sql: bool, author: &str, asking: Asking) -> bool {
        match is_sql {
            true => {
                admit(solution, asking.scope, asking.today).is_ok()
                    && self.keeps_values(solution, true, author, asking)
            }
            false => self.may_show(solution, author, asking),
        }
    }

    fn may_show(&self, words: &str, author: &str, asking: Asking) -> bool {
        self.library.may_read(words, asking.scope)
            && self.keeps_values(words, false, author, asking)
    }

    fn keeps_values(&self, text: &str, is_sql: bool, author: &str, asking: Asking) -> bool {
        author == asking.caller.principal()
            || values::are_known(
                text,
                is_sql,
                asking.text,
                asking.scope,
                &self.project,
                asking.today,
            )
    }
}
