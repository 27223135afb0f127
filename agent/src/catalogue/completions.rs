//! Names and values that would finish the last words of a half-typed question.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use askgraph_policies::Scope;
use askgraph_semantic::phrase_key::loose_keys;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Sense};
use askgraph_semantic::text::{Token, TokenKind, is_han, tokenize};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;

use super::value_list::{ValueList, begins_a_word, folded};
use super::{Catalogue, NameKind};
use crate::{AgentError, LONGEST_QUESTION};

/// In words, or in Chinese characters.
const LONGEST_NAME: usize = 10;
/// A person who is typing does not wait for a source.
const PATIENCE: Duration = Duration::from_millis(150);

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Completions {
    /// Best first.
    pub completions: Vec<Completion>,
    /// Some values are still being read, so asking again may give more.
    pub pending: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Completion {
    pub kind: NameKind,
    /// What takes the place of the span.
    pub text: String,
    /// Where the span begins, in UTF-16 code units, as JavaScript counts.
    pub start: usize,
    pub end: usize,
    /// The span itself, which ends the text that was sent.
    pub replaces: String,
    /// Of the metric, dataset, field or filter. For a value, its field's.
    pub id: String,
    /// What that is called.
    pub detail: String,
}

/// The end of the question, from one of its words on.
struct Ending<'a> {
    typed: &'a str,
    key: String,
}

/// Lower is better, in the order of the fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The more of the question it explains, the better.
    ending: usize,
    is_inside: bool,
    is_unrelated: bool,
    kind: NameKind,
    /// How many values its field has.
    among: usize,
    length: usize,
}

impl Catalogue<'_> {
    pub async fn completions(&self, text: &str, limit: usize) -> Result<Completions, AgentError> {
        let (found, most) = (text.chars().count(), LONGEST_QUESTION);
        if found > most {
            return Err(AgentError::LongQuestion { found, most });
        }
        let (project, scope, tokens) = (self.project(), &self.scope()?, tokenize(text));
        let endings = endings(text, &tokens);
        if endings.is_empty() {
            return Ok(Completions::default());
        }
        let homes = self.homes_of_metrics(&tokens, scope);
        let is_unrelated = |to: &DatasetId| homes.iter().any(|it| !project.belongs_to(it, to));
        let mut offers = Vec::new();
        let mut offer = |name: &str, sense: &Sense, kind, among| {
            let Some((ending, is_inside)) = fit(&folded(name), &endings) else { return };
            let is_unrelated =
                matches!(sense, Sense::Field(id) if is_unrelated(&project[id].dataset));
            let rank = Rank { ending, is_inside, is_unrelated, kind, among, length: name.len() };
            offers.push((rank, name.to_owned(), sense.clone()));
        };
        let (lists, pending) = self.lists_at_hand(scope).await;
        for sense in self.known(scope) {
            let (kind, _, naming) = self.naming(&sense);
            // The id comes last, so that a name's own capitals win.
            let names = naming.names.iter().cloned().chain(naming.all().take(1));
            names
                .chain(self.agents_words_for(&sense))
                .for_each(|name| offer(&name, &sense, kind, 0));
        }
        for (field, list) in &lists {
            let aliased = project[*field].aliases.iter().filter(|(stored, _)| list.holds(stored));
            let aliases = aliased.flat_map(|(_, names)| names).map(String::as_str);
            let sense = Sense::Field((*field).clone());
            for value in aliases.chain(values_for(list, &endings, limit)) {
                offer(value, &sense, NameKind::Value, list.count());
            }
        }
        offers.sort_by(|left, right| left.0.cmp(&right.0));
        let (mut seen, end) = (HashSet::new(), text.encode_utf16().count());
        let describer = self.describer();
        let offers = offers.into_iter().filter(|(_, name, _)| seen.insert(folded(name)));
        let completions = offers.take(limit).map(|(rank, name, sense)| {
            let ((_, id, naming), typed) = (self.naming(&sense), endings[rank.ending].typed);
            Completion {
                kind: rank.kind,
                start: end - typed.encode_utf16().count(),
                end,
                replaces: typed.to_owned(),
                id: id.to_owned(),
                detail: match &sense {
                    Sense::Field(id) if rank.kind == NameKind::Value => describer.field(id),
                    Sense::Field(id) => describer.dataset(&project[id].dataset),
                    _ => naming.title(self.language),
                },
                text: name,
            }
        });
        Ok(Completions { completions: completions.collect(), pending })
    }

    /// The values of each dimension that come in time, and whether others are on their way.
    /// A source that fails gives none, and the question itself will say why.
    pub(super) async fn lists_at_hand(
        &self,
        scope: &Scope<'_>,
    ) -> (Vec<(&FieldId, Arc<ValueList>)>, bool) {
        let fields = (self.project().fields.iter())
            .filter(|(id, field)| field.role == FieldRole::Dimension && scope.may_use(id));
        let fields: Vec<_> = fields.map(|(id, _)| id).collect();
        let reads: Vec<_> =
            fields.iter().map(|id| tokio::time::timeout(PATIENCE, self.list(id, scope))).collect();
        let lists = join_all(reads).await;
        let is_pending = lists.iter().any(Result::is_err);
        let lists =
            fields.into_iter().zip(lists).filter_map(|(id, list)| Some((id, list.ok()?.ok()?)));
        (lists.collect(), is_pending)
    }

    /// The datasets of the metrics that the question has named so far.
    fn homes_of_metrics(&self, tokens: &[Token], scope: &Scope) -> Vec<DatasetId> {
        let project = self.project();
        let keys = (0..tokens.len())
            .flat_map(|at| loose_keys(&tokens[at..tokens.len().min(at + LONGEST_NAME)]));
        let senses = keys.flat_map(|(_, key)| project.senses_of(&key));
        let metrics = senses.filter(|it| matches!(it, Sense::Metric(_)) && scope.may_know(it));
        metrics.flat_map(|metric| metric.homes(project)).collect()
    }
}

/// Longest first. After a space, only a name of several words can go on.
fn endings<'a>(text: &'a str, tokens: &[Token]) -> Vec<Ending<'a>> {
    let space = if text.ends_with(char::is_whitespace) { " " } else { "" };
    let firsts = tokens.iter().skip(tokens.len().saturating_sub(LONGEST_NAME));
    let firsts =
        firsts.filter(|it| it.kind != TokenKind::Symbol && begins_a_word(text, it.span.start));
    let typed = firsts.map(|first| &text[first.span.start..]);
    typed.map(|typed| Ending { typed, key: folded(typed) + space }).collect()
}

/// The longest ending that the name goes on from, and whether that is at a later word of it.
fn fit(key: &str, endings: &[Ending]) -> Option<(usize, bool)> {
    // A name that has been typed in full is not offered again for its last word.
    if endings.iter().any(|ending| ending.key.trim_end() == key) {
        return None;
    }
    endings.iter().enumerate().find_map(|(place, ending)| {
        let mut offsets = key.match_indices(&ending.key).map(|(offset, _)| offset);
        let offset =
            offsets.find(|at| *at == 0 || is_telling(ending) && begins_a_word(key, *at))?;
        Some((place, offset > 0))
    })
}

/// Whether it is long enough to look for inside names.
fn is_telling(ending: &Ending) -> bool {
    let least = if ending.key.starts_with(is_han) { 2 } else { 3 };
    !ending.key.ends_with(' ') && ending.key.chars().count() >= least
}

/// Beginnings are found by halving. Only where they are too few is the whole list read, once.
fn values_for<'a>(list: &'a ValueList, endings: &'a [Ending], limit: usize) -> Vec<&'a str> {
    let beginning = endings.iter().flat_map(|it| list.beginning_with(&it.key).take(limit + 1));
    let mut values: Vec<_> = beginning.collect();
    if let Some(last) = endings.iter().rfind(|it| is_telling(it)).filter(|_| values.len() < limit) {
        let words = list.holding(&last.key).filter(|(_, is_word)| *is_word);
        values.extend(words.map(|(value, _)| value).take(limit));
    }
    values
}
