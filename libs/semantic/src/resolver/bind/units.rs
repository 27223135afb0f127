//! Brings a typed number into the unit of what it is compared with.

use super::Binder;
use crate::project::{FormatKind, Naming};
use crate::proposal::{Bound, Measure};
use crate::resolver::grammar::Limit;
use crate::resolver::words::{Unit, Word, meanings_of};
use crate::text::{TokenKind, tokenize};
use crate::time::Grain;

impl Binder<'_> {
    /// The bound in the measure's own unit, or `None` where the units do not go together.
    pub(super) fn bound(&self, limit: &Limit, measure: &Measure) -> Option<Bound> {
        let format = self.describer.format(measure);
        let naming = match measure {
            Measure::Metric(id) => Some(&self.project[id].naming),
            Measure::Aggregate(function, _) if function.counts() => None,
            Measure::Aggregate(_, id) | Measure::Own(id) => Some(&self.project[id].naming),
            Measure::Count(_) => None,
        };
        let words: Vec<_> =
            format.unit.iter().cloned().chain(naming.into_iter().flat_map(unit_words)).collect();
        let is_fraction = format.kind == FormatKind::Percent;
        let holds_points = matches!(measure, Measure::Own(id) | Measure::Aggregate(_, id) if self.found.in_points.contains(id));
        let in_points = !is_fraction
            && (holds_points
                || words.iter().any(|it| matches!(&**it, "%" | "pct" | "percent" | "percentage")));
        let factor = match (limit.unit, words.iter().find_map(|word| unit_called(word))) {
            (None, _) if limit.percent && in_points => 100.0,
            // "A rate above 5" could be 5% or 500%.
            (None, _) if !limit.percent && is_fraction && !limit.bound.holds_within(1.0) => {
                return None;
            }
            (None, _) => 1.0,
            (Some(Unit::Seconds(typed)), Some(Unit::Seconds(own))) => typed / own,
            (Some(typed @ Unit::Other(_)), Some(own)) if typed == own => 1.0,
            // A scaled unit such as 万元 is for display, and the stored amount is not in it.
            (Some(typed @ Unit::Money(_)), own)
                if own.is_none_or(|own| own == typed) && !is_fraction =>
            {
                1.0
            }
            _ => return None,
        };
        Some(limit.bound.times(factor))
    }
}

/// The words that may name a unit: those of the id, and one after "in" in the description.
fn unit_words(naming: &Naming) -> Vec<String> {
    let id = naming.all().take(1).flat_map(|id| tokenize(&id));
    let description = tokenize(naming.description.as_deref().unwrap_or_default());
    let stated =
        description.windows(2).filter(|pair| pair[0].text == "in").map(|pair| pair[1].clone());
    // In an id, "min" is more often a minimum than minutes.
    let bracketed = description
        .windows(2)
        .filter(|pair| matches!(&*pair[0].text, "(" | ","))
        .map(|pair| pair[1].clone());
    let last_words = naming
        .names
        .iter()
        .filter_map(|name| tokenize(name).pop())
        .filter(|it| it.kind == TokenKind::Word);
    id.chain(last_words)
        .chain(description.first().cloned())
        .chain(stated)
        .chain(bracketed)
        .map(|token| token.text)
        .filter(|word| word != "min")
        .collect()
}

fn unit_called(word: &str) -> Option<Unit> {
    meanings_of(word).iter().find_map(|meaning| match meaning {
        Word::Unit(unit) => Some(*unit),
        Word::Grain(Grain::Day) if word != "date" => Some(Unit::Seconds(86_400.0)),
        _ => None,
    })
}
