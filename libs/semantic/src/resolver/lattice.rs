//! Every way to cut a question into names, values, periods, numbers and grammar words.

use std::ops::Range;

use super::words::{Word, meanings};
use super::{Hit, Resolver};
use crate::number::number_at;
use crate::phrase_key::{exact_keys, loose_key_of, loose_keys, singular};
use crate::project::{DatasetId, FieldId, FieldRole, FilterId, MetricId, Project, Sense};
use crate::text::{Token, TokenKind};
use crate::time::{PeriodError, Window, periods_at};

const LONGEST_WORD: usize = 8;
const LONGEST_NAME: usize = 24;
const READINGS_KEPT: usize = 32;

// A reading costs the sum of its edges, so fewer and longer ones win. The rest breaks ties.
const STRONG: u32 = 90;
const NAME: u32 = 100;
const WORD: u32 = 110;
const FALLBACK: u32 = 130;
const UNKNOWN: u32 = 1_000_000;

#[derive(Clone, Debug)]
pub(super) enum Lexeme {
    Word(Word),
    Noun(Noun),
    /// A named filter, and the dataset that its name ends in, as in "large orders".
    Filter(Vec<FilterId>, Option<Noun>),
    /// The same words as a value of one or more fields.
    Value(Vec<Hit>),
    Period(Result<Window, PeriodError>),
    Number {
        value: f64,
        percent: bool,
    },
    Quoted,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Noun {
    pub metrics: Vec<MetricId>,
    pub datasets: Vec<DatasetId>,
    pub fields: Vec<FieldId>,
    /// `None` in Chinese, which does not mark it.
    pub plural: Option<bool>,
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub lexeme: Lexeme,
    /// In bytes.
    pub span: Range<usize>,
}

impl Item {
    pub fn word(&self) -> Option<Word> {
        if let Lexeme::Word(word) = self.lexeme { Some(word) } else { None }
    }
}

impl Noun {
    pub fn of(senses: &[Sense], project: &Project) -> Option<Self> {
        let mut noun = Self::default();
        for sense in senses {
            match sense {
                Sense::Metric(id) => noun.metrics.push(id.clone()),
                Sense::Dataset(id) => noun.datasets.push(id.clone()),
                Sense::Field(id) => noun.fields.push(id.clone()),
                Sense::Filter(_) => {}
            }
        }
        if !noun.datasets.is_empty() {
            noun.fields.retain(|field| project[field].role != FieldRole::Id);
        }
        (noun.metrics.len() + noun.datasets.len() + noun.fields.len() > 0).then_some(noun)
    }

    pub fn fields_in(&self, roles: &[FieldRole], project: &Project) -> Vec<FieldId> {
        self.fields.iter().filter(|id| roles.contains(&project[*id].role)).cloned().collect()
    }

    fn has_field(&self, role: FieldRole, project: &Project) -> bool {
        self.fields.iter().any(|id| project[id].role == role)
    }

    pub fn is_measure_field(&self, project: &Project) -> bool {
        self.has_field(FieldRole::Measure, project)
    }

    pub fn is_quantity(&self, project: &Project) -> bool {
        !self.metrics.is_empty() || self.is_measure_field(project)
    }

    pub fn is_groupable(&self, project: &Project) -> bool {
        !self.datasets.is_empty()
            || self.has_field(FieldRole::Dimension, project)
            || self.has_field(FieldRole::Id, project)
    }

    pub fn is_time(&self, project: &Project) -> bool {
        self.has_field(FieldRole::Time, project)
            && !self.is_groupable(project)
            && !self.is_quantity(project)
    }
}

struct Edge {
    len: usize,
    cost: u32,
    lexeme: Lexeme,
}

/// A reading from some token on: its first edge, and which reading continues it.
#[derive(Clone, Copy)]
struct Path {
    cost: u32,
    edge: usize,
    rest: usize,
}

pub(super) struct Lattice<'a> {
    resolver: &'a Resolver<'a>,
    edges: Vec<Vec<Edge>>,
    paths: Vec<Vec<Path>>,
}

impl<'a> Lattice<'a> {
    pub fn new(resolver: &'a Resolver<'a>, hits: &[Hit]) -> Self {
        let edges = (0..resolver.tokens.len()).map(|at| known_edges(resolver, at)).collect();
        let mut lattice = Self { resolver, edges, paths: Vec::new() };
        let mut ranges: Vec<_> = hits.iter().map(|hit| hit.tokens.clone()).collect();
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        let values: Vec<_> = (ranges.into_iter())
            .filter_map(|range| {
                let same_words = hits.iter().filter(|hit| hit.tokens == range);
                lattice.value_edge(&range, same_words.cloned().collect())
            })
            .collect();
        values.into_iter().for_each(|(at, edge)| lattice.edges[at].push(edge));
        lattice.find_paths();
        lattice
    }

    pub fn best(&self) -> Vec<Item> {
        self.readings().next().unwrap_or_default()
    }

    /// The cheapest readings first. None leaves more tokens unknown than the best does.
    pub fn readings(&self) -> impl Iterator<Item = Vec<Item>> {
        let unknown = |path: &Path| path.cost / UNKNOWN;
        let fewest = self.paths[0].first().map(unknown);
        let paths = self.paths[0].iter().take_while(move |path| Some(unknown(path)) == fewest);
        paths.map(|path| self.items(*path))
    }

    fn items(&self, mut path: Path) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut at = 0;
        while let Some(edges) = self.edges.get(at) {
            let Edge { len, lexeme, .. } = &edges[path.edge];
            let span = self.resolver.span_of(&(at..at + len));
            match (items.last_mut(), lexeme) {
                (Some(last @ Item { lexeme: Lexeme::Unknown, .. }), Lexeme::Unknown) => {
                    last.span.end = span.end;
                }
                _ => items.push(Item { lexeme: lexeme.clone(), span }),
            }
            at += len;
            path = self.paths[at][path.rest];
        }
        items
    }

    fn find_paths(&mut self) {
        let end = self.edges.len();
        self.paths = vec![Vec::new(); end + 1];
        self.paths[end].push(Path { cost: 0, edge: 0, rest: 0 });
        for at in (0..end).rev() {
            self.edges[at].push(Edge { len: 1, cost: UNKNOWN, lexeme: Lexeme::Unknown });
            let mut paths = Vec::new();
            for (edge, Edge { len, cost, .. }) in self.edges[at].iter().enumerate() {
                let onward = self.paths[at + len].iter().enumerate();
                paths.extend(onward.map(|(rest, path)| Path {
                    cost: path.cost.saturating_add(*cost),
                    edge,
                    rest,
                }));
            }
            paths.sort_by_key(|path| path.cost);
            paths.truncate(READINGS_KEPT);
            self.paths[at] = paths;
        }
    }

    /// Data holds titles such as "Show Me" and "Yesterday". Words that already mean something
    /// are a value only where the question shows that they are meant as one.
    fn value_edge(&self, range: &Range<usize>, mut hits: Vec<Hit>) -> Option<(usize, Edge)> {
        let Resolver { project, tokens, .. } = self.resolver;
        let edge =
            |at, len, cost, hits| Some((at, Edge { len, cost, lexeme: Lexeme::Value(hits) }));
        if let Some(quote) = range.start.checked_sub(1)
            && quoted_len(tokens, quote) == Some(range.len() + 2)
        {
            return edge(quote, range.len() + 2, STRONG, hits);
        }
        let is_number = tokens[range.clone()].iter().any(|token| token.kind == TokenKind::Digits)
            && self.is_spelled_by(range, |lexeme| {
                matches!(lexeme, Lexeme::Number { .. } | Lexeme::Period(_))
            });
        let is_known = self.is_spelled_by(range, |_| true);
        let cued = |hit: &Hit| self.is_cued(hit, is_number);
        if (is_known || hits.iter().any(|hit| project[&hit.field].role == FieldRole::Id))
            && hits.iter().any(cued)
        {
            hits.retain(cued);
            return edge(range.start, range.len(), STRONG, hits);
        }
        hits.retain(|hit| project[&hit.field].role != FieldRole::Id);
        let cost = match is_known {
            false => NAME,
            true if is_number => return None,
            true => {
                let has_name = !self.is_spelled_by(range, |it| !matches!(it, Lexeme::Noun(_)));
                // "Sales Manager" is made of names, but together they are something else.
                if !(has_name && range.len() > 1 && self.is_typed_as_stored(&hits)) {
                    hits.retain(Hit::is_category);
                }
                self.cost_among_known_words(range)?
            }
        };
        edge(range.start, range.len(), cost, hits)
            .filter(|(_, edge)| matches!(&edge.lexeme, Lexeme::Value(hits) if !hits.is_empty()))
    }

    fn cost_among_known_words(&self, range: &Range<usize>) -> Option<u32> {
        let same_words: Vec<_> =
            self.edges[range.start].iter().filter(|edge| edge.len == range.len()).collect();
        let before_noun = (self.edges.get(range.end).into_iter().flatten())
            .any(|edge| matches!(edge.lexeme, Lexeme::Noun(_)));
        let glue =
            |lexeme: &Lexeme| matches!(lexeme, Lexeme::Word(word) if !word.yields_to_values());
        Some(match same_words.first().map(|edge| &edge.lexeme) {
            Some(Lexeme::Word(_)) if self.resolver.is_shouted(range) => STRONG,
            Some(Lexeme::Word(word)) if word.yields_to_values() => NAME,
            Some(Lexeme::Noun(noun)) if before_noun && noun.is_time(self.resolver.project) => {
                STRONG
            }
            Some(Lexeme::Period(_)) => return None,
            Some(_) => FALLBACK,
            None if self.is_spelled_by(range, glue) => FALLBACK * range.len() as u32,
            None => NAME,
        })
    }

    fn is_typed_as_stored(&self, hits: &[Hit]) -> bool {
        hits.iter().any(|hit| self.resolver.is_typed_as_stored(hit))
    }

    /// Whether the name of the value's field or dataset stands just before it.
    fn is_cued(&self, hit: &Hit, is_number: bool) -> bool {
        let project = self.resolver.project;
        let ending_at = |end: usize| {
            (self.edges[..end].iter().enumerate()).flat_map(move |(at, edges)| {
                edges.iter().filter(move |edge| at + edge.len == end).map(move |edge| (at, edge))
            })
        };
        let links = ending_at(hit.tokens.start)
            .filter(|(_, edge)| matches!(edge.lexeme, Lexeme::Word(Word::Be | Word::Not)))
            .flat_map(|(at, _)| {
                let be =
                    ending_at(at).filter(|(_, it)| matches!(it.lexeme, Lexeme::Word(Word::Be)));
                be.map(|(at, _)| at).chain([at])
            });
        let dataset = &project[&hit.field].dataset;
        let names_a_row = if is_number {
            project[dataset].key == [hit.field.clone()]
                && !self.is_spelled_by(&hit.tokens, |it| matches!(it, Lexeme::Period(_)))
        } else {
            project[&hit.field].role == FieldRole::Id && project[dataset].key.contains(&hit.field)
                || project[dataset].label.as_ref() == Some(&hit.field)
                    && self.resolver.is_typed_as_stored(hit)
        };
        let is_glue = self.is_spelled_by(
            &hit.tokens,
            |it| matches!(it, Lexeme::Word(word) if !word.yields_to_values()),
        );
        let directly = ending_at(hit.tokens.start)
            .map(|(_, edge)| (edge, !is_glue || self.resolver.is_shouted(&hit.tokens)));
        let linked = links.flat_map(ending_at).map(|(_, edge)| (edge, true));
        let field_follows = (self.edges.get(hit.tokens.end).into_iter().flatten()).any(
            |edge| matches!(&edge.lexeme, Lexeme::Noun(noun) if noun.fields.contains(&hit.field)),
        );
        let is_han = self.resolver.tokens[hit.tokens.start].kind == TokenKind::Han;
        field_follows && is_han || directly.chain(linked).any(|(edge, stands_out)| {
            matches!(&edge.lexeme, Lexeme::Noun(noun) if stands_out && noun.fields.contains(&hit.field)
                || names_a_row && noun.plural != Some(true) && noun.datasets.contains(dataset))
        })
    }

    /// Whether edges of that kind, end to end, cover exactly these tokens.
    fn is_spelled_by(&self, range: &Range<usize>, kind: impl Fn(&Lexeme) -> bool) -> bool {
        let mut reached = vec![false; range.len() + 1];
        reached[0] = true;
        for offset in 0..range.len() {
            for edge in self.edges[range.start + offset].iter().filter(|edge| kind(&edge.lexeme)) {
                if reached[offset] && offset + edge.len <= range.len() {
                    reached[offset + edge.len] = true;
                }
            }
        }
        reached[range.len()]
    }
}

impl Resolver<'_> {
    /// Capitals inside an ordinary sentence mark a code, such as the state "IN".
    pub(super) fn is_shouted(&self, tokens: &Range<usize>) -> bool {
        let words = self.words(&self.span_of(tokens));
        words.bytes().all(|byte| byte.is_ascii_uppercase())
            && (words.len() > 1 || tokens.start > 0 && words != "I")
            && self.question.chars().any(|it| it.is_lowercase() || crate::text::is_han(it))
    }

    pub(super) fn is_typed_as_stored(&self, hit: &Hit) -> bool {
        let words = self.words(&self.span_of(&hit.tokens));
        hit.values.iter().any(|value| value.to_string() == words)
    }
}

fn known_edges(resolver: &Resolver, at: usize) -> Vec<Edge> {
    let Resolver { project, tokens, today, .. } = resolver;
    let ahead = |most: usize| &tokens[at..tokens.len().min(at + most)];
    let mut edges = Vec::new();
    let mut add = |len, cost, lexeme| edges.push(Edge { len, cost, lexeme });
    for (len, key) in loose_keys(ahead(LONGEST_NAME)) {
        let senses = project.senses_of(&key);
        if let Some(noun) = Noun::of(senses, project) {
            add(len, NAME, Lexeme::Noun(Noun { plural: plural(&tokens[at + len - 1]), ..noun }));
        }
        if let Some(filter) = filter(senses, ahead(len), project) {
            add(len, NAME + 1, filter);
        }
    }
    let follows_comparison = follows_comparison(&tokens[..at]);
    for period in periods_at(tokens, at, *today) {
        let cost = if period.bare_number && follows_comparison { FALLBACK } else { NAME + 2 };
        add(period.len, cost, Lexeme::Period(period.window));
    }
    for (len, key) in exact_keys(ahead(LONGEST_WORD)) {
        for (cost, word) in (WORD..).zip(meanings(&key)) {
            add(len, cost, Lexeme::Word(*word));
        }
    }
    if let Some(number) = number_at(tokens, at) {
        add(number.len, WORD + 5, Lexeme::Number { value: number.value, percent: number.percent });
    }
    if let Some(len) = quoted_len(tokens, at) {
        add(len, NAME, Lexeme::Quoted);
    }
    edges
}

fn plural(last: &Token) -> Option<bool> {
    let word = &last.text;
    (last.kind == TokenKind::Word).then(|| {
        singular(word) != *word && (word.ends_with('s') || !word.ends_with(['e', 'y']))
            || word.ends_with("people")
    })
}

fn filter(senses: &[Sense], name: &[Token], project: &Project) -> Option<Lexeme> {
    let filters: Vec<_> = (senses.iter())
        .filter_map(|sense| if let Sense::Filter(id) = sense { Some(id.clone()) } else { None })
        .collect();
    let fields = &project[filters.first()?].condition.fields;
    let head = (1..name.len())
        .filter_map(|from| Noun::of(project.senses_of(&loose_key_of(&name[from..])), project))
        .find(|noun| {
            noun.datasets.iter().any(|dataset| {
                fields.iter().all(|field| project.belongs_to(dataset, &project[field].dataset))
            })
        });
    let plural = name.last().and_then(plural);
    Some(Lexeme::Filter(filters, head.map(|noun| Noun { plural, ..noun })))
}

/// After "top" or "over", 2000 is a quantity before it is a year.
fn follows_comparison(before: &[Token]) -> bool {
    (before.len().saturating_sub(4)..before.len()).any(|from| {
        exact_keys(&before[from..]).last().is_some_and(|(_, key)| {
            matches!(meanings(&key).first(), Some(Word::Top { .. } | Word::Compare(_) | Word::Over))
        })
    })
}

/// The tokens of a quotation that opens here, with both marks.
fn quoted_len(tokens: &[Token], at: usize) -> Option<usize> {
    let mark = &tokens[at].text;
    let inside_word = |at: usize| {
        tokens
            .get(at)
            .is_some_and(|token| matches!(token.kind, TokenKind::Word | TokenKind::Digits))
    };
    let is_apostrophe = mark == "'" && tokens[at].glued && inside_word(at.wrapping_sub(1));
    if !matches!(mark.as_str(), "\"" | "'") || is_apostrophe {
        return None;
    }
    let closes = |end: &usize| {
        tokens[*end].text == *mark
            && !(mark == "'" && inside_word(end + 1) && tokens[end + 1].glued)
    };
    (at + 2..tokens.len()).find(closes).map(|end| end + 1 - at)
}

/// The spans of the tokens that are neither `covered` nor mere grammar.
pub(super) fn not_glue(tokens: &[Token], covered: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut explained: Vec<bool> = (tokens.iter())
        .map(|token| {
            covered.iter().any(|it| it.start <= token.span.start && token.span.end <= it.end)
        })
        .collect();
    for at in 0..tokens.len() {
        for (len, key) in exact_keys(&tokens[at..tokens.len().min(at + LONGEST_WORD)]) {
            if meanings(&key).iter().any(|word| word.is_glue()) {
                explained[at..at + len].fill(true);
            }
        }
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| !explained[*at]) {
        match spans.last_mut() {
            Some(last) if !explained[at - 1] => last.end = token.span.end,
            _ => spans.push(token.span.clone()),
        }
    }
    spans
}
