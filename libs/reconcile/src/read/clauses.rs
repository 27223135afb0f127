//! Refuses what the checks, which share their conditions and list only faults, would answer wrongly.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::{Condition, Filter, Test};
use askgraph_semantic::resolver::Stop;
use askgraph_semantic::say;

use super::Reader;
use super::items::Lexeme;
use super::words::Word;
use crate::{Check, Subject};

/// The words that say what is amiss.
const FAULTS: [Word; 10] = [
    Word::Late,
    Word::Wrong,
    Word::Excess,
    Word::Null,
    Word::Duplicate,
    Word::Missing,
    Word::MissingFrom,
    Word::OnlyIn,
    Word::Mismatch,
    Word::Differ,
];
/// What follows one of these describes the name before it.
const RELATIVES: [&str; 11] =
    ["that", "with", "whose", "where", "have", "has", "had", "is", "are", "was", "were"];

impl Reader<'_> {
    pub(super) fn check_clauses(&self, checks: &[Check]) -> Result<(), Stop> {
        let language = self.describer.language;
        if !self.agreeing.is_empty() {
            let words = self.words(&self.agreeing);
            let message = say!(
                language,
                "“{words}” asks for those that agree, and a reconciliation lists only those that do not. Ask whether the two agree: the answer counts both.",
                "“{words}”问的是一致的记录，而对账只列出不一致的。可以问二者是否一致，回答中有两者的数量。"
            );
            return Err(Issue::new(Gate::Grammar, words, message).into());
        }
        let conditions = self.noted.iter().filter(|(_, it)| matches!(it.kind, "filter" | "period"));
        let is_a_pair = matches!(
            checks,
            [Check { subject: Subject::Rows { .. } | Subject::Totals { .. }, .. }, ..]
        );
        let inner = conditions.clone().find(|(at, _)| self.is_within_a_clause(*at, is_a_pair));
        let clashing = conditions.rev().find(|(_, it)| it.kind == "filter" && self.filters_clash());
        let Some((_, noted)) = inner.or(clashing) else { return Ok(()) };
        let words = &noted.words;
        let message = say!(
            language,
            "“{words}” seems to be about only a part of the question, and a reconciliation applies each condition to all of it. Ask each part on its own, or put the conditions together at the end.",
            "“{words}”似乎只针对问题的一部分，而对账会把每个条件用于整个问题。请分开提问，或把条件一起放在开头。"
        );
        Err(Issue::new(Gate::Grammar, words.clone(), message).into())
    }

    /// Whether it stands between two faults that a conjunction parts.
    fn is_within_a_clause(&self, at: usize, is_a_pair: bool) -> bool {
        let is_a_fault = |at: &usize| {
            let item = &self.items[*at];
            item.word().is_some_and(|it| FAULTS.contains(&it))
                || item.is_used
                    && matches!(item.lexeme, Lexeme::Other(_))
                    && !self.is_typed(*at, &["除"])
        };
        let (before, after) = ((0..at).rfind(is_a_fault), (at..self.items.len()).find(is_a_fault));
        before.zip(after).is_some_and(|(before, after)| {
            (before..after).any(|it| match self.items[it].word() {
                // Between two sides, "and" joins the sides.
                Some(Word::And | Word::Stop) => !is_a_pair,
                word => word == Some(Word::Or),
            })
        })
    }

    /// Whether two of them want different values of one field.
    fn filters_clash(&self) -> bool {
        let wanted = self.request.filters.iter().filter_map(|it| match it {
            Filter { condition: Condition::Field(field, Test::OneOf(values)), negated: false } => {
                Some((field, values))
            }
            _ => None,
        });
        wanted.clone().any(|one| wanted.clone().any(|other| one.0 == other.0 && one.1 != other.1))
    }

    /// Each rule's breaches are listed apart, which answers "or" and not "both". `rules` holds the
    /// positions of each one's words.
    pub(super) fn are_alternatives(&self, rules: &[Vec<usize>]) -> Result<(), Stop> {
        let span = |own: &Vec<usize>| {
            let is_own = |at: &&usize| rules.iter().filter(|it| it.contains(at)).count() == 1;
            let (nouns, others): (Vec<usize>, Vec<usize>) =
                own.iter().filter(is_own).partition(|at| self.items[**at].is_noun());
            let marks = if others.is_empty() { nouns } else { others };
            Some((*marks.iter().min()?, *marks.iter().max()?))
        };
        let mut spans: Vec<_> = rules.iter().filter_map(span).collect();
        spans.sort_unstable();
        let Some(both) = spans.windows(2).find(|it| !self.is_a_list(spans[0].0, it[0].1, it[1].0))
        else {
            return Ok(());
        };
        let words = self.words(&Vec::from_iter(both[0].0..=both[1].1.max(both[0].1)));
        let message = say!(
            self.describer.language,
            "“{words}” may ask for those that break both rules, and I can only list the breaches of each. Write “or” to get those.",
            "“{words}”问的是同时违反两条规则的记录，而我只能分别列出违反每条规则的。要分别列出，请用“或”。"
        );
        Err(Issue::new(Gate::Grammar, words, message).into())
    }

    /// Whether the words from `from` to `to` only put one thing after another.
    fn is_a_list(&self, first: usize, from: usize, to: usize) -> bool {
        let is_noun = |at: usize| self.items[at].is_noun();
        let is_between = |words: &[&str]| (from..to).any(|at| self.is_typed(at, words));
        let has_between = |word| (from..to).any(|at| self.items[at].word() == Some(word));
        let says_both = is_between(&["且", "并且", "并", "但", "但是", "而", "却", "but", "yet"])
            || (0..self.items.len()).any(|at| self.is_typed(at, &["both", "都", "又"]));
        let has_one_subject =
            (0..first).skip_while(|at| !is_noun(*at)).any(|at| self.is_typed(at, &RELATIVES));
        let are_two_subjects =
            has_between(Word::Which) || !has_one_subject && (from..to).any(is_noun);
        has_between(Word::Or)
            || !says_both
                && match is_between(&["and", "&"]) {
                    true => are_two_subjects,
                    false => {
                        has_between(Word::Stop)
                            || is_between(&["和", "与", "跟", "及", "以及", "、"])
                    }
                }
    }
}
