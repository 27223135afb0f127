//! Every way to cut a question into names, values, periods, numbers and grammar words.

mod grains;
mod known;
mod lexeme;
mod memo;
mod stored;

pub(super) use known::{not_glue, quoted_len};
pub(super) use lexeme::{Item, Lexeme, Noun};
pub(super) use memo::Known;
pub use memo::Memo;

use super::words::Word;
use super::{Hit, Resolver};
use known::known_edges;

const READINGS_KEPT: usize = 32;

// A reading costs the sum of its edges, so fewer and longer ones win. The rest breaks ties.
const STRONG: u32 = 90;
const NAME: u32 = 100;
const GUESS: u32 = 109;
const WORD: u32 = 110;
const FALLBACK: u32 = 130;
const UNKNOWN: u32 = 1_000_000;

#[derive(Clone)]
struct Edge {
    len: usize,
    cost: u32,
    lexeme: Lexeme,
}

impl Edge {
    /// Whether reading the words this way would bind them to nothing.
    fn is_passed_over(&self) -> bool {
        use Word::{Filler, Kind, Request, Us, Verb};
        matches!(self.lexeme, Lexeme::Word(Filler | Request | Us | Kind | Verb(_)))
    }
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
        let known = resolver.known.0.get_or_init(|| {
            let mut edges: Vec<_> =
                (0..resolver.tokens.len()).map(|at| known_edges(resolver, at)).collect();
            grains::free_from_unrelated_fields(resolver, &mut edges);
            edges
        });
        let mut lattice = Self { resolver, edges: known.clone(), paths: Vec::new() };
        let mut ranges: Vec<_> = hits.iter().map(|hit| hit.tokens.clone()).collect();
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        let values: Vec<_> = (ranges.into_iter())
            .filter_map(|range| {
                let same_words = hits.iter().filter(|hit| hit.tokens == range);
                lattice.value_edge(&range, same_words.cloned().collect())
            })
            .collect();
        for (at, value) in values {
            // Binding asks whether "paid" is a status. A second reading must not just drop it.
            let is_preferred = value.cost <= NAME;
            lattice.edges[at]
                .retain(|edge| !(is_preferred && edge.len == value.len && edge.is_passed_over()));
            lattice.edges[at].push(value);
        }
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
}
