//! The built-in proposer: one grammar for English and Chinese, with no model.
//!
//! ```text
//! tokens ─ lattice ─▶ lexemes ─ grammar ─▶ Sentence ─ bind ─▶ Proposal
//! ```
//!
//! A word that none of these stages accounts for stops the question. It is never dropped.

mod bind;
mod cues;
mod grammar;
mod intent;
mod lattice;
mod lookup;
mod periods;
mod search;
mod stop;
mod suggest;
mod tracing;
mod values;
mod view;
mod why;
mod words;

use std::ops::Range;

use jiff::civil::Date;

pub use bind::{like_with_like, trend_grain};
pub use cues::{Cue, CueKind};
pub use intent::{Intent, note_to_remember};
pub use lattice::Memo;
pub use lookup::{AgreementCheck, Candidate, Reading};
pub use stop::{Clarification, Decision, Offer, Stop, unsupported};
pub use tracing::{Side, Tracing};
pub use values::{Agreement, Discovered, Hit, Near, ValueIndex};
pub use words::Feature;

use crate::describe::Describer;
use crate::issue::Issue;
use crate::language::Language;
use crate::project::Project;
use crate::proposal::Proposal;
use crate::text::{Token, tokenize};
use crate::time::{Grain, PeriodError, Window};
use grammar::{Failure, Sentence};
use lattice::{Known, Lattice, Lexeme};
use words::Word;

/// One question, ready to be read against a project.
pub struct Resolver<'a> {
    project: &'a Project,
    question: &'a str,
    tokens: Vec<Token>,
    today: Date,
    language: Language,
    earlier: Option<&'a Proposal>,
    decisions: &'a [Decision],
    /// The words that ask for a cause. They are not among the tokens.
    why: Option<why::Asked>,
    /// So for those that ask for a summary or a pivot.
    view: Option<view::Asked>,
    known: Known,
}

/// What a question says about time, before anything else is understood.
#[derive(Debug, Default)]
pub struct TimeWords {
    pub periods: Vec<Window>,
    pub grains: Vec<Grain>,
    pub asks_for_trend: bool,
    /// A period or grain that cannot be used, whatever the data holds.
    pub issues: Vec<Issue>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project, question: &'a str, today: Date) -> Self {
        let (mut tokens, language) = (tokenize(question), Language::of(question));
        let why = why::read(question, &mut tokens, project, today);
        let view = why.is_none().then(|| view::read(question, &mut tokens, project)).flatten();
        Self {
            project,
            question,
            tokens,
            today,
            language,
            earlier: None,
            decisions: &[],
            why,
            view,
            known: Known::default(),
        }
    }

    /// Shares work with the other resolvers of this question that use `memo`.
    pub fn with_memo(self, memo: &Memo) -> Self {
        match self.earlier {
            Some(_) => self,
            None => Self { known: memo.of(self.question, self.today), ..self },
        }
    }

    /// Reads the question as a follow-up that changes `earlier`.
    pub fn following(self, earlier: Option<&'a Proposal>) -> Self {
        Self { earlier, known: Known::default(), ..self }
    }

    /// Applies what the user answered to earlier clarifications.
    pub fn with_decisions(self, decisions: &'a [Decision]) -> Self {
        Self { decisions, ..self }
    }

    /// Chooses one reading, given what the data says about the question's words.
    pub fn propose(&self, found: &Discovered) -> Result<Proposal, Stop> {
        let sentence =
            self.parse(&Lattice::new(self, &found.hits)).map_err(|failure| match failure {
                Failure::Unknown(spans) => self.unknown(&spans, &found.near),
                Failure::Misplaced(span) => self.misplaced(span),
                Failure::Unsupported(feature, span) => {
                    unsupported(feature, self.words(&span), self.language).into()
                }
                Failure::CountOrList(span) => self.count_or_list(span),
                Failure::Through(span) => self.during_or_until(span),
                Failure::Several(span) => self.several(span),
                Failure::Period(error, span) => self.bad_period(&error, span).into(),
            })?;
        bind::bind(self, sentence, found)
    }

    pub fn time_words(&self) -> TimeWords {
        let mut time = TimeWords::default();
        let items = Lattice::new(self, &[]).best();
        // Beside an unknown word or a name, "tomorrow" or 2099 may be part of a stored value.
        let may_be_value = |at: usize| {
            let around = &items[at.saturating_sub(2)..items.len().min(at + 2)];
            around.iter().any(|item| match &item.lexeme {
                Lexeme::Noun(noun) => !noun.fields.is_empty() || noun.metrics.is_empty(),
                lexeme => matches!(lexeme, Lexeme::Unknown),
            })
        };
        for (at, item) in items.iter().enumerate() {
            let words = self.words(&item.span);
            match &item.lexeme {
                Lexeme::Period(Ok(window)) => time.periods.push(*window),
                Lexeme::Word(Word::Grain(grain) | Word::Every(grain)) => time.grains.push(*grain),
                Lexeme::Word(Word::Trend) => time.asks_for_trend = true,
                _ if may_be_value(at) => {}
                Lexeme::Period(Err(error))
                    if !words.contains(char::is_numeric) || *error != PeriodError::Future =>
                {
                    time.issues.push(self.bad_period(error, item.span.clone()));
                }
                Lexeme::Word(Word::Unsupported(feature @ Feature::TimeOfDay)) => {
                    time.issues.push(unsupported(*feature, words, self.language));
                }
                _ => {}
            }
        }
        time
    }

    /// The words that carry meaning but that no entry of the ledger covers.
    pub fn uncovered(&self, proposal: &Proposal) -> Vec<&'a str> {
        let covered: Vec<_> =
            proposal.ledger.iter().flat_map(|entry| entry.spans.clone()).collect();
        let typed = (self.why.is_some() || self.view.is_some()).then(|| tokenize(self.question));
        let left = lattice::not_glue(typed.as_ref().unwrap_or(&self.tokens), &covered);
        left.iter().map(|span| self.words(span)).collect()
    }

    fn opens_with(&self, word: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.text == word)
    }

    /// Whether any of these spans is that word.
    fn says(&self, spans: &[Range<usize>], word: Word) -> bool {
        spans.iter().any(|span| words::meanings_of(self.words(span)).contains(&word))
    }

    /// The first segmentation that makes a whole sentence. Failing that, the best one's fate.
    fn parse(&self, lattice: &Lattice) -> Result<Sentence, Failure> {
        let mut readings = lattice.readings().map(|items| grammar::parse(self, items));
        let best = readings.next().unwrap_or(Err(Failure::Misplaced(0..self.question.len())));
        let whole = |sentence: &Sentence| self.earlier.is_some() || sentence.asks_something();
        match &best {
            Ok(sentence) if whole(sentence) => best,
            Err(
                Failure::Unknown(_)
                | Failure::CountOrList(_)
                | Failure::Through(_)
                | Failure::Several(_),
            ) => best,
            _ => readings.flatten().find(whole).map_or(best, Ok),
        }
    }

    fn words(&self, span: &Range<usize>) -> &'a str {
        self.question.get(span.clone()).unwrap_or_default()
    }

    fn span_of(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    fn describer(&self) -> Describer<'a> {
        Describer { project: self.project, language: self.language }
    }
}
