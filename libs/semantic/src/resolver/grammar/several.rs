//! Declines two questions in one, which would otherwise share their groups and filters.

use super::{Failure, Kind, Parser, Spans};

impl Parser<'_> {
    /// A further sentence may add a measure or a split. With both it is a question of its own.
    pub(super) fn check_further_sentences(&self) -> Result<(), Failure> {
        let split = |places: Vec<usize>| -> (Vec<_>, Vec<_>) {
            places.into_iter().partition(|at| !self.is_afterthought(*at))
        };
        let is_new = |at: &&usize| self.twin(**at).is_none();
        let (measures, further) = split(self.places(|it| matches!(it, Kind::Quantity(_))));
        let (groups, further_groups) = split(self.places(|it| matches!(it, Kind::Group(_))));
        let (_, things) = split(self.places(|it| matches!(it, Kind::Noun(_))));
        let has_a_subject = match groups.is_empty() {
            true => further.iter().any(|at| is_new(&at)),
            false => !further.is_empty() || !things.is_empty(),
        };
        match further_groups.iter().find(is_new) {
            Some(at) if has_a_subject && !measures.is_empty() => {
                Err(Failure::Several(self.span(*at)))
            }
            _ => Ok(()),
        }
    }

    /// Measures and groups that take turns are pairs, and not one list of each.
    pub(super) fn check_pairs(&self) -> Result<(), Failure> {
        let sentence = &self.sentence;
        if sentence.ranking.is_some() || sentence.may_repeat {
            return Ok(());
        }
        let first = |spans: &Spans| spans.iter().min_by_key(|span| span.start).cloned();
        let measures: Spans =
            sentence.quantities.iter().filter_map(|it| first(&it.spans)).collect();
        let groups: Spans = sentence.groups.iter().filter_map(|it| first(&it.spans)).collect();
        let between = |inner: &Spans, outer: &Spans| {
            let is_inside = |at: usize| {
                outer.iter().any(|it| it.start < at) && outer.iter().any(|it| it.start > at)
            };
            inner.iter().find(|it| is_inside(it.start)).cloned()
        };
        match between(&groups, &measures) {
            Some(group) if between(&measures, &groups).is_some() => Err(Failure::Several(group)),
            _ => Ok(()),
        }
    }
}
