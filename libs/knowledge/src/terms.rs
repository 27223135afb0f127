//! Text as weighted terms: English stems, and Chinese characters alone and in pairs.

use std::hash::{DefaultHasher, Hash, Hasher};

use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::text::{TokenKind, tokenize};
use rust_stemmers::{Algorithm, Stemmer};

/// One character says less than a pair, but finds a word that is put another way.
const LONE_CHARACTER: f32 = 0.4;

const STOP_WORDS: [&str; 62] = [
    "a", "an", "and", "any", "are", "as", "at", "be", "been", "by", "did", "do", "does", "each",
    "for", "from", "had", "has", "have", "how", "i", "in", "into", "is", "it", "its", "many", "me",
    "more", "most", "much", "my", "no", "not", "of", "on", "one", "or", "our", "per", "s", "show",
    "t", "than", "that", "the", "their", "there", "they", "this", "to", "us", "was", "we", "were",
    "what", "when", "which", "who", "whose", "why", "with",
];
const STOP_CHARACTERS: &str = "的了吗呢是哪些个么什我们你和有在最多少几谁怎都还把被每各";

/// Hashes of terms, in order, each with its weight.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    weights: Vec<(u64, f32)>,
    pub length: f32,
}

impl Terms {
    pub fn of(text: &str) -> Self {
        Self::weighted([(text, 1.0)])
    }

    pub fn weighted(texts: impl IntoIterator<Item = (impl AsRef<str>, f32)>) -> Self {
        let mut weights = Vec::new();
        for (text, weight) in texts {
            weights
                .extend(split(text.as_ref()).into_iter().map(|(term, own)| (term, own * weight)));
        }
        weights.sort_by_key(|(term, _)| *term);
        let sum = |same: &[(u64, f32)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum());
        let weights: Vec<(u64, f32)> = weights.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        Self { length: weights.iter().map(|(_, weight)| weight).sum(), weights }
    }

    pub fn weight_of(&self, term: u64) -> f32 {
        let found = self.weights.binary_search_by_key(&term, |(term, _)| *term);
        found.map_or(0.0, |at| self.weights[at].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, f32)> {
        self.weights.iter().copied()
    }
}

fn split(text: &str) -> Vec<(u64, f32)> {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut terms = Vec::new();
    let mut character_before: Option<&str> = None;
    let tokens = tokenize(&spaced(text));
    for token in &tokens {
        let (text, before) = (token.text.as_str(), character_before.take());
        match token.kind {
            TokenKind::Word if !STOP_WORDS.contains(&text) => {
                terms.push((hash(&stemmer.stem(text)), 1.0));
            }
            TokenKind::Digits => terms.push((hash(&text), LONE_CHARACTER)),
            TokenKind::Han => {
                terms.extend(before.filter(|_| token.glued).map(|it| (hash(&(it, text)), 1.0)));
                if !STOP_CHARACTERS.contains(text) {
                    terms.push((hash(&text), LONE_CHARACTER));
                }
                character_before = Some(text);
            }
            TokenKind::Word | TokenKind::Symbol => {}
        }
    }
    terms
}

fn hash(term: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    term.hash(&mut hasher);
    hasher.finish()
}
