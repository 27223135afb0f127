//! What kind of request a question is, judged from its grammar words and project names alone.

use serde::{Deserialize, Serialize};

use super::lattice::{Item, Lattice, Lexeme};
use super::words::Word;
use super::{Feature, Resolver, Tracing};
use crate::phrase_key::loose_key;
use crate::project::Sense;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Intent {
    /// It names its own metric or dataset and does not refer back.
    Query,
    /// It changes the session's last question.
    Fragment {
        /// It says so itself, as "add units too" does, and means nothing without one.
        refers_back: bool,
    },
    /// About these things of the project, or with none about all of it.
    Catalogue {
        about: Vec<Sense>,
    },
    /// "Remember that …".
    Remember {
        note: String,
    },
    Lineage(Tracing),
    /// Whether two things agree, or a rule is kept. It has a reader of its own.
    Reconciliation,
    SmallTalk,
    Unsupported {
        feature: Feature,
        words: String,
    },
}

impl Resolver<'_> {
    pub fn intent(&self) -> Intent {
        if let Some(note) = note_to_remember(self.question) {
            return Intent::Remember { note: note.to_owned() };
        }
        if let Some(tracing) = self.tracing() {
            return Intent::Lineage(tracing);
        }
        let mut items = Lattice::new(self, &[]).best();
        items.retain(|item| item.word() != Some(Word::Stop));
        let has_loose_pronoun = self.has_loose_pronoun(&items);
        items.retain(|item| {
            !matches!(
                item.word(),
                Some(
                    Word::Filler
                        | Word::Request
                        | Word::Greeting
                        | Word::Comma
                        | Word::Classifier
                        | Word::Stop
                        | Word::Among
                )
            )
        });
        let Some(first) = items.first() else { return Intent::SmallTalk };
        if let Some(about) = self.catalogue_subject(&items) {
            return Intent::Catalogue { about };
        }
        // Further on, the same words may be part of a stored value, which is not known yet.
        if let Some(Word::Unsupported(feature)) = first.word()
            && feature.is_another_job()
        {
            return Intent::Unsupported { feature, words: self.words(&first.span).to_owned() };
        }
        let moves_object = self.question.contains(['把', '将']);
        if moves_object && self.question.contains(['改', '删', '设', '清', '调']) {
            return Intent::Unsupported {
                feature: Feature::Write,
                words: self.question.to_owned(),
            };
        }
        let has = |word| items.iter().any(|item| item.word() == Some(word));
        let ends_by_asking_back = self.question.trim_end_matches(['?', '？', ' ']).ends_with('呢')
            && !has(Word::Quantity)
            && !items.iter().any(|item| matches!(item.word(), Some(Word::Which { .. })));
        let refers_back = has(Word::ReferBack)
            || has_loose_pronoun
            || first.word() == Some(Word::And)
            || has(Word::Also) && !has(Word::And) && !self.goes_on()
            || ends_by_asking_back;
        let is_only_why = self.why.is_some()
            && !items.iter().any(|it| it.noun().is_some() || matches!(it.lexeme, Lexeme::Unknown));
        match !refers_back && self.names_its_own_subject(&items) {
            true => Intent::Query,
            false => Intent::Fragment { refers_back: refers_back || is_only_why },
        }
    }

    /// Whether a pronoun has nothing before it in this question to stand for.
    pub(super) fn has_loose_pronoun(&self, items: &[Item]) -> bool {
        let is_loose = |(at, item): (usize, &Item)| {
            let is_thing = |it: &&Item| {
                it.noun().is_some() || matches!(it.lexeme, Lexeme::Unknown | Lexeme::Value(_))
            };
            let nouns = items[..at].iter().filter(is_thing).count();
            let has_clause = items[..at].iter().any(|it| {
                matches!(it.word(), Some(Word::And | Word::Each | Word::By | Word::Most(_)))
            }) || self.words(&(0..item.span.start)).contains([',', '?', '.', ';']);
            match &*self.words(&item.span).to_lowercase() {
                // In "how many orders did they place", the orders are not "they".
                "they" | "he" | "she" | "them" | "those" | "these" => {
                    nouns == 0 || nouns == 1 && !has_clause
                }
                "that" => at + 1 == items.len(),
                "其中" => at == 0,
                _ => item.word() == Some(Word::Pronoun) && nouns == 0,
            }
        };
        items.iter().enumerate().any(is_loose)
    }

    /// Whether a further sentence or clause follows the first.
    fn goes_on(&self) -> bool {
        self.question
            .trim_end_matches(['?', '？', '.', '。', ' '])
            .contains(['?', '？', '.', '。', ';', ',', '，'])
    }

    /// Only where the question holds nothing but the request and one name.
    fn catalogue_subject(&self, items: &[Item]) -> Option<Vec<Sense>> {
        let asks =
            |item: &Item| matches!(item.word(), Some(Word::Help | Word::Define | Word::Average));
        let is_glue = |item: &Item| item.word().is_some_and(Word::is_glue);
        let content: Vec<_> = items.iter().filter(|item| asks(item) || !is_glue(item)).collect();
        let meanings =
            |item: &Item| self.project.senses_of(&loose_key(self.words(&item.span))).to_vec();
        // "What does it mean" ends in the word that elsewhere is an average.
        let is_define = |item: &Item, last: bool| {
            item.word() == Some(Word::Define)
                || last && self.words(&item.span).eq_ignore_ascii_case("mean")
        };
        match content[..] {
            [only] if only.word() == Some(Word::Help) => Some(Vec::new()),
            [first, second] if is_define(first, false) => {
                Some(meanings(second)).filter(|it| !it.is_empty())
            }
            [first, second] if is_define(second, true) => {
                Some(meanings(first)).filter(|it| !it.is_empty())
            }
            _ => None,
        }
    }

    /// "By store", "top 3 by units" and "for web orders" name things, but ask nothing of their own.
    fn names_its_own_subject(&self, items: &[Item]) -> bool {
        let asks = items.iter().any(|item| {
            matches!(
                item.word(),
                Some(
                    Word::HowMany
                        | Word::Quantity
                        | Word::Count
                        | Word::List
                        | Word::Which { .. }
                        | Word::Top { .. }
                        | Word::Most(_)
                        | Word::Sorted
                )
            )
        });
        // "In units" changes what the last question measured.
        if matches!(items, [first, _] if first.word() == Some(Word::In)) {
            return false;
        }
        // "Only amount under 20" narrows it.
        if let [first, _, comparison, number] = items
            && first.word() == Some(Word::Only)
            && matches!(comparison.word(), Some(Word::Compare(_) | Word::Over | Word::Than(..)))
            && matches!(number.lexeme, Lexeme::Number { .. })
        {
            return false;
        }
        let mut governed = false;
        let narrows = items[0]
            .word()
            .is_some_and(|word| word.is_preposition() || word == Word::Not || word == Word::Except)
            || items.iter().any(|item| item.word() == Some(Word::Only));
        let owned = items
            .windows(2)
            .any(|pair| pair[0].noun().is_some() && pair[1].word() == Some(Word::Of));
        items.iter().any(|item| {
            let grouped = std::mem::replace(
                &mut governed,
                matches!(item.word(), Some(Word::By | Word::Each | Word::Per | Word::SortBy)),
            );
            let Lexeme::Noun(noun) = &item.lexeme else { return false };
            let is_dataset = !noun.datasets.is_empty();
            !grouped
                && (noun.is_quantity(self.project) && !is_dataset
                    || !narrows && (is_dataset || asks || owned))
        })
    }
}

/// What follows "remember that", unless it goes on to ask something.
pub fn note_to_remember(question: &str) -> Option<&str> {
    const OPENINGS: [&str; 8] = [
        "remember that ",
        "remember:",
        "remember,",
        "remember this:",
        "keep in mind that ",
        "记住",
        "记一下",
        "记下",
    ];
    fn after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
        let (start, rest) = text.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then_some(rest)
    }
    let text =
        ["please ", "请", "帮我"].iter().fold(question, |text, it| after(text, it).unwrap_or(text));
    let note = OPENINGS.iter().find_map(|opening| after(text, opening))?;
    let note = note.trim_start_matches([':', '：', ',', '，']).trim();
    (!note.is_empty() && !note.ends_with(['?', '？', '吗'])).then_some(note)
}

impl Feature {
    /// Whether it is no question about totals at all.
    fn is_another_job(self) -> bool {
        use Feature::{Attribution, Forecast, Lineage, Reconciliation, Write};
        matches!(self, Write | Forecast | Attribution | Reconciliation | Lineage)
    }
}
