//! Reads a question in English or Chinese. A word that no step takes stops it, and is never dropped.

mod clauses;
mod conditions;
mod items;
mod keys;
mod limits;
mod nouns;
mod pairs;
mod recognising;
mod refusals;
mod rows;
mod rules;
mod totals;
mod words;

use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, FieldRole, Project};
use askgraph_semantic::resolver::{Clarification, Decision, Hit, Stop};
use askgraph_semantic::say;
use jiff::civil::Date;

use crate::{Check, Noted, Request};
use items::{Item, Lexeme, Lexer};
pub(crate) use limits::opposite;
pub use recognising::is_asked;
use words::Word;

#[derive(Clone)]
pub struct Reader<'a> {
    project: &'a Project,
    describer: Describer<'a>,
    scope: &'a Scope<'a>,
    question: &'a str,
    today: Date,
    decisions: &'a [Decision],
    items: Vec<Item>,
    /// Each with the position of its first item.
    noted: Vec<(usize, Noted)>,
    /// The words that ask for the rows that agree.
    agreeing: Vec<usize>,
    request: Request,
}

/// `None` where the question is not of this kind.
type Attempt = Result<Option<Vec<Check>>, Stop>;

impl<'a> Reader<'a> {
    /// `hits` holds the stored values that the question's words were found to be.
    pub fn new(
        question: &'a str,
        today: Date,
        describer: Describer<'a>,
        scope: &'a Scope<'a>,
        decisions: &'a [Decision],
        hits: &[Hit],
    ) -> Self {
        let project = describer.project;
        let items = Lexer { project, today: Some(today), hits }.items(question);
        let (noted, agreeing, request) = Default::default();
        Self {
            project,
            describer,
            scope,
            question,
            today,
            decisions,
            items,
            noted,
            agreeing,
            request,
        }
    }

    pub fn read(mut self) -> Result<(Request, Vec<Noted>), Stop> {
        for item in &mut self.items {
            if let Lexeme::Noun(senses) = &mut item.lexeme {
                senses.retain(|sense| self.scope.may_know(sense));
                if senses.is_empty() {
                    return Err(self.scope.refusal(&self.question[item.span.clone()]).into());
                }
            }
        }
        let checks = self.checks();
        let left = self.left_over();
        let is_unknown = |at: &usize| matches!(self.items[*at].lexeme, Lexeme::Other(_));
        let unknown: Vec<_> = left.iter().copied().filter(is_unknown).collect();
        self.request.checks = match checks {
            Err(refusal @ Stop::Refuse(_)) if unknown.is_empty() => return Err(refusal),
            _ if !unknown.is_empty() => return Err(self.unknown(&unknown).into()),
            Ok(None) => return Err(self.shapeless().into()),
            Ok(Some(_)) if !left.is_empty() => return Err(self.misplaced(&left).into()),
            checks => checks?.unwrap_or_default(),
        };
        self.noted.sort_by_key(|(at, _)| *at);
        Ok((self.request, self.noted.into_iter().map(|(_, it)| it).collect()))
    }

    /// The fields whose values the question's other words may be.
    pub fn lookups(&self) -> Vec<FieldId> {
        let project = self.project;
        let senses = self.items.iter().flat_map(Item::senses);
        let mut named: Vec<_> = senses.flat_map(|it| it.homes(project)).collect();
        if named.is_empty() {
            let measures = project.rules.values().flat_map(|rule| rule.claim.measures());
            named.extend(measures.flat_map(|it| it.datasets(project)));
        } else if let Ok(Some(checks)) = self.clone().named_rules() {
            named.extend(checks.iter().flat_map(|it| it.subject.datasets(project)));
        }
        let follows_its_name = |id: &FieldId| {
            let is_other = |it: &&[Item]| matches!(it[1].lexeme, Lexeme::Other(_));
            (0..)
                .zip(self.items.windows(2))
                .any(|(at, pair)| is_other(&pair) && self.identified(at).contains(id))
        };
        let is_wanted = |id: &&FieldId| {
            let is_reached = named.iter().any(|it| project.belongs_to(it, &project[*id].dataset));
            let role = project[*id].role;
            is_reached
                && self.scope.may_use(id)
                && (role == FieldRole::Dimension || role == FieldRole::Id && follows_its_name(id))
        };
        project.fields.keys().filter(is_wanted).cloned().collect()
    }

    /// The first reading that takes every word, else the one that leaves out the fewest.
    fn checks(&mut self) -> Attempt {
        let values = self.conditions()?;
        let readings: [fn(&mut Self) -> Attempt; 6] =
            [Self::named_rules, Self::rows, Self::totals, Self::keys, Self::limit, Self::all_rules];
        let mut best: Option<(usize, Self, Attempt)> = None;
        for reading in readings {
            let mut reader = self.clone();
            let checks = reading(&mut reader).and_then(|checks| {
                let Some(checks) = checks else { return Ok(None) };
                reader.filters(&values, &checks)?;
                reader.check_clauses(&checks).map(|()| Some(checks))
            });
            let left = reader.left_over().len();
            if !matches!(checks, Ok(None))
                && best.as_ref().is_none_or(|(fewest, ..)| left < *fewest)
            {
                best = Some((left, reader, checks));
            }
        }
        let Some((_, reader, checks)) = best else { return Ok(None) };
        *self = reader;
        checks
    }

    /// As in 已对账, which may well be a status.
    fn may_be_in_a_value(&self) -> bool {
        self.items.windows(2).any(|pair| {
            let is_joined = pair[0].span.end == pair[1].span.start;
            let is_a_prefix = matches!(pair[0].lexeme, Lexeme::Other(_) | Lexeme::Word(Word::Not));
            is_joined && is_a_prefix && pair[1].word() == Some(Word::Reconcile)
        })
    }

    fn left_over(&self) -> Vec<usize> {
        (0..self.items.len())
            .filter(|at| !self.items[*at].is_used && !self.items[*at].is_glue())
            .collect()
    }

    /// The positions of these words, where they are not yet taken.
    fn find(&self, words: &[Word]) -> Vec<usize> {
        let is_one = |it: &Item| !it.is_used && it.word().is_some_and(|it| words.contains(&it));
        (0..self.items.len()).filter(|at| is_one(&self.items[*at])).collect()
    }

    fn has(&self, words: &[Word]) -> bool {
        !self.find(words).is_empty()
    }

    /// Whether any was there.
    fn take_all(&mut self, words: &[Word]) -> bool {
        let found = self.find(words);
        self.take(&found);
        !found.is_empty()
    }

    fn take(&mut self, positions: &[usize]) {
        positions.iter().for_each(|at| self.items[*at].is_used = true);
    }

    fn note(&mut self, positions: &[usize], kind: &'static str, meaning: String) {
        self.take(positions);
        let first = positions.iter().copied().min().unwrap_or(usize::MAX);
        self.noted.push((first, Noted { words: self.words(positions), kind, meaning }));
    }

    /// The nearest item on either side that is none of these words.
    fn before(&self, at: usize, skipped: &[Word]) -> Option<usize> {
        (0..at).rfind(|at| self.items[*at].word().is_none_or(|it| !skipped.contains(&it)))
    }

    fn after(&self, at: usize, skipped: &[Word]) -> Option<usize> {
        (at + 1..self.items.len())
            .find(|at| self.items[*at].word().is_none_or(|it| !skipped.contains(&it)))
    }

    /// Whether the item was typed as one of these.
    fn is_typed(&self, at: usize, words: &[&str]) -> bool {
        let typed = self.items.get(at).map(|it| &self.question[it.span.clone()]);
        typed.is_some_and(|typed| words.iter().any(|it| it.eq_ignore_ascii_case(typed)))
    }

    fn word_at(&self, at: Option<usize>) -> Option<Word> {
        self.items.get(at?)?.word()
    }

    /// As they were typed, with a mark where others stand between them.
    fn words(&self, positions: &[usize]) -> String {
        let mut positions = positions.to_vec();
        positions.sort_unstable();
        positions.dedup();
        let runs = positions.chunk_by(|one, next| one + 1 == *next);
        let text = |run: &[usize]| {
            &self.question[self.items[run[0]].span.start..self.items[run[run.len() - 1]].span.end]
        };
        runs.map(text).collect::<Vec<_>>().join(" … ")
    }

    /// The one option, or that which the user has picked. With none, `None`.
    fn choose<T>(
        &self,
        topic: &str,
        message: String,
        mut options: Vec<(String, T)>,
    ) -> Result<Option<T>, Stop> {
        let pick = |label: &str| Decision::Pick { topic: topic.into(), key: label.into() };
        match options.iter().position(|(label, _)| self.decisions.contains(&pick(label))) {
            Some(at) => Ok(Some(options.swap_remove(at).1)),
            None if options.len() < 2 => Ok(options.pop().map(|(_, it)| it)),
            None => {
                let options = options.into_iter().map(|(label, _)| (label.clone(), pick(&label)));
                Err(Stop::Ask(Clarification::new(
                    Issue::new(Gate::OneMeaning, topic, message),
                    options,
                )))
            }
        }
    }

    fn choose_meaning<T>(&self, at: usize, options: Vec<(String, T)>) -> Result<Option<T>, Stop> {
        let words = self.words(&[at]);
        let message = say!(
            self.describer.language,
            "What do you mean by “{words}”?",
            "“{words}”指的是哪一个？"
        );
        self.choose(&words, message, options)
    }
}
