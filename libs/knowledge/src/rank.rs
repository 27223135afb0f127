//! BM25, and the fusion of two rankings.

use crate::terms::Terms;

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.5;
/// The usual 60 suits long lists. Here the first few places are all that counts.
const FUSION_OFFSET: f32 = 5.0;

/// One thing to rank, as its parts and how much each counts.
pub type Parts<'a> = Vec<(&'a Terms, f32)>;

pub fn bm25(query: &Terms, things: &[Parts]) -> Vec<f32> {
    let sum = |parts: &Parts, of: &dyn Fn(&Terms) -> f32| -> f32 {
        parts.iter().map(|(terms, weight)| of(terms) * weight).sum()
    };
    let lengths: Vec<_> = things.iter().map(|parts| sum(parts, &|terms| terms.length)).collect();
    let count = things.len() as f32;
    let usual_length = (lengths.iter().sum::<f32>() / count).max(1.0);
    let mut scores = vec![0.0; things.len()];
    for (term, asked) in query.iter() {
        let found: Vec<_> = things.iter().map(|it| sum(it, &|it| it.weight_of(term))).collect();
        // A thing that has the term only in a minor part makes it less common.
        let holders: f32 = found.iter().map(|weight| weight.min(1.0)).sum();
        let rarity = (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
        for ((score, weight), length) in scores.iter_mut().zip(found).zip(&lengths) {
            let norm = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / usual_length;
            *score += asked.min(1.0) * rarity * weight / (weight + SATURATION * norm);
        }
    }
    scores
}

/// The positions of the scores above zero, best first. Equals keep their order.
pub fn order(scores: &[f32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..scores.len()).filter(|at| scores[*at] > 0.0).collect();
    order.sort_by(|left, right| scores[*right].total_cmp(&scores[*left]));
    order
}

/// Reciprocal-rank fusion.
pub fn fuse(by_words: &[f32], by_meaning: &[f32]) -> Vec<f32> {
    let mut fused = vec![0.0; by_words.len()];
    for scores in [by_words, by_meaning] {
        for (rank, at) in order(scores).into_iter().enumerate() {
            fused[at] += 1.0 / (FUSION_OFFSET + rank as f32 + 1.0);
        }
    }
    fused
}
