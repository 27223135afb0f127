//! What is measured: "how many orders", "average price", 订单数, "total revenue".

use super::{AcrossPhrase, Counting, Failure, Kind, Parser, Part, Quantity};
use crate::project::{FormatKind, Function};
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Scale, Superlative, Word};

impl Parser<'_> {
    /// Function words right beside their noun. These bind before any comparison does.
    pub(super) fn adjacent_quantities(&mut self) -> Result<(), Failure> {
        self.each(Self::coordinated_functions)?;
        for at in (0..self.parts.len()).rev() {
            if let Some(counting) = self.counting(at).filter(|_| !self.is(at, &[Word::Quantity])) {
                let noun = self.skip(at + 1, &[Word::Of, Word::Distinct]);
                let follows =
                    self.is(at, &[Word::Count]) && self.noun(at.saturating_sub(1)).is_some();
                if !follows && !self.starts_condition(noun) {
                    self.apply(counting, at, noun)?;
                }
            }
        }
        self.each(|parser, at| {
            let word = parser.skip(at + 1, &[Word::Possessive]);
            let Some(noun) = parser.noun(at) else { return Ok(()) };
            let is_amount =
                noun.metrics.iter().any(|id| parser.project[id].format.kind == FormatKind::Amount);
            match parser.counting(word) {
                None if is_amount && parser.is(word, &[Word::Amount]) => {
                    let noun = Noun { datasets: Vec::new(), ..noun.clone() };
                    parser.reduce(at, word, Kind::Noun(noun));
                }
                Some(Counting::HowMany) if parser.is(word, &[Word::Count]) => {
                    parser.apply(Counting::HowMany, word, at)?;
                }
                Some(counting)
                    if parser.is(word, &[Word::Total, Word::Average])
                        && noun.is_quantity(parser.project)
                        && noun.datasets.is_empty()
                        && parser.noun(parser.skip_modifiers(word + 1)).is_none() =>
                {
                    parser.apply(counting, word, at)?;
                }
                _ => {}
            }
            Ok(())
        })
    }

    /// Function words that conditions or a whole clause separate from their noun.
    pub(super) fn distant_quantities(&mut self) -> Result<(), Failure> {
        for at in (0..self.parts.len()).rev() {
            let Some(counting) = self.counting(at) else { continue };
            let opens = at == 1 && counting != Counting::HowMany;
            let between = |at: &usize| {
                self.is_modifier(*at)
                    || self.is(*at, &[Word::Of, Word::Distinct, Word::Be])
                    || opens
                        && (self.is(*at, &[Word::Comma, Word::Link])
                            || matches!(self.word(*at), Some(Word::Which { .. })))
                    || matches!(self.kind(*at), Some(Kind::Group(_)))
            };
            let next = (at + 1..).find(|at| !between(at)).unwrap_or(at);
            let is_measured = |at: &usize| match self.kind(*at) {
                Some(Kind::Noun(noun)) => !noun.is_time(self.project),
                kind => matches!(kind, Some(Kind::Quantity(_))),
            };
            let looks_back =
                self.is(at, &[Word::Quantity, Word::Count, Word::HowMany, Word::Average]);
            let earlier = (0..at).rfind(is_measured).filter(|_| looks_back);
            let how_much = self.is(at, &[Word::HowMuch]);
            let next = Some(next).filter(is_measured);
            if next.is_none() && self.stands_alone(at, counting) {
                continue;
            }
            match next.or(earlier) {
                // In "how much did customers spend", the customers are not what is measured.
                Some(noun)
                    if how_much && self.noun(noun).is_some_and(|it| !it.datasets.is_empty()) => {}
                Some(noun) => self.apply(counting, at, noun)?,
                None => {}
            }
            if self.counting(at) == Some(Counting::Sum) {
                self.sentence.asks_how_much |= how_much;
                self.take(at);
            }
        }
        Ok(())
    }

    /// Takes a function word that has no noun: "what is their total", "and how many".
    fn stands_alone(&mut self, at: usize, counting: Counting) -> bool {
        let function = match counting {
            Counting::HowMany => Function::Count,
            Counting::Sum if self.is(at, &[Word::Total]) => Function::Sum,
            Counting::Apply(function) => function,
            _ => return false,
        };
        let is_noun =
            |kind: &Kind| matches!(kind, Kind::Noun(_) | Kind::Quantity(_) | Kind::Group(_));
        let is_of_share = self.has(|it| matches!(it, Kind::Word(Word::Share | Word::Percent)));
        if self.resolver.earlier.is_some() && !self.has(is_noun) && !is_of_share {
            self.sentence.across =
                Some(AcrossPhrase { function, doubtful: false, spans: vec![self.span(at)] });
            self.take(at);
            return true;
        }
        // A ranking shows its figure anyway.
        let is_added = self.is(at - 1, &[Word::And, Word::Comma, Word::With]) && !self.chinese;
        let is_shown = is_added && self.is_ranked() && !matches!(counting, Counting::Apply(_));
        if is_shown {
            self.echo(at);
        }
        is_shown
    }

    fn counting(&self, at: usize) -> Option<Counting> {
        Some(match self.word(at)? {
            Word::HowMany | Word::Count => Counting::HowMany,
            Word::HowMuch | Word::Quantity | Word::Total => Counting::Sum,
            Word::Average => Counting::Apply(Function::Average),
            _ => return None,
        })
    }

    /// Whether the noun names the field of a value, as in "how many status paid orders".
    fn starts_condition(&self, at: usize) -> bool {
        let Some(noun) = self.noun(at) else { return false };
        let value = self.condition(self.skip(at + 1, &[Word::Be]));
        value
            .is_some_and(|it| it.choices().iter().any(|choice| noun.fields.contains(&choice.field)))
    }

    /// Makes the part at `noun` a quantity and removes the function word at `word`.
    fn apply(&mut self, counting: Counting, word: usize, noun: usize) -> Result<(), Failure> {
        let mut quantity = match self.kind(noun) {
            Some(Kind::Noun(found)) if !found.is_time(self.project) => {
                Quantity { counting, noun: found.clone(), spans: vec![self.span(noun)] }
            }
            // "The average number of seats" is the average of a field that holds a number.
            Some(Kind::Quantity(inner))
                if inner.counting == Counting::HowMany
                    && inner.noun.datasets.is_empty()
                    && inner.noun.is_measure_field(self.project) =>
            {
                Quantity { counting, ..inner.clone() }
            }
            // "The average number of orders" is taken over groups, which binding looks for.
            Some(Kind::Quantity(inner))
                if counting == Counting::Apply(Function::Average)
                    && inner.counting == Counting::HowMany =>
            {
                Quantity { counting: Counting::AverageCount, ..inner.clone() }
            }
            Some(Kind::Quantity(_)) if matches!(counting, Counting::Apply(_)) => {
                return self.unsupported(Feature::Nested, word, noun);
            }
            Some(Kind::Quantity(inner)) => inner.clone(),
            _ => return Ok(()),
        };
        let is_money = self.is(word, &[Word::HowMuch])
            && !self.resolver.words(&self.span(word)).ends_with("of")
            || self.resolver.words(&self.span(word)) == "总额";
        let counts_things =
            !quantity.noun.datasets.is_empty() || !quantity.noun.is_quantity(self.project);
        if is_money && counts_things {
            return Ok(());
        }
        // 各等级的购买人数 counts something for each level, and not the levels.
        let says = |span: &std::ops::Range<usize>, text| self.resolver.words(span) == text;
        let is_for_each = self.mark_before(noun, Word::Separately).is_some_and(|it| says(it, "各"));
        let are_no_people =
            says(&self.span(word), "人数") && word != noun + 1 && quantity.noun.datasets.is_empty();
        if counts_things && quantity.noun.metrics.is_empty() && (is_for_each || are_no_people) {
            return self.misplaced(word);
        }
        let between = word.min(noun) + 1..word.max(noun);
        if let Some(distinct) = between.clone().find(|at| self.is(*at, &[Word::Distinct])) {
            if !counts_things {
                return self.misplaced(distinct);
            }
            quantity.counting = Counting::Distinct;
            quantity.spans.push(self.span(distinct));
        }
        quantity.spans.push(self.span(word));
        let kind = Kind::Quantity(quantity);
        if between.clone().all(|at| self.is(at, &[Word::Of, Word::Distinct, Word::Possessive])) {
            self.reduce(word.min(noun), word.max(noun), kind);
        } else {
            self.parts[noun].kind = kind;
            self.parts[word].kind = Kind::Word(Word::Link);
            for at in between.filter(|at| self.is(*at, &[Word::Distinct])).collect::<Vec<_>>() {
                self.parts[at].kind = Kind::Word(Word::Link);
            }
        }
        Ok(())
    }

    /// "The minimum, average and maximum price" is three quantities.
    fn coordinated_functions(&mut self, first: usize) -> Result<(), Failure> {
        let mut functions = Vec::new();
        let mut at = first;
        while let Some(function) = self.function(at) {
            functions.push((function, self.span(at)));
            let next = self.skip(at + 1, &[Word::And, Word::Comma]);
            if next == at + 1 || self.function(next).is_none() {
                break;
            }
            at = next;
        }
        let last = self.skip(at + 1, &[Word::Of, Word::Possessive, Word::HowMany]);
        let Some(noun) = self.noun(last).filter(|_| functions.len() > 1).cloned() else {
            return Ok(());
        };
        if noun.fields.is_empty() {
            return self.misplaced(first);
        }
        let named = self.span(last);
        let parts = functions.into_iter().flat_map(|(function, span)| {
            let spans = vec![span.clone(), named.clone()];
            let quantity =
                Quantity { counting: Counting::Apply(function), noun: noun.clone(), spans };
            [Kind::Word(Word::And), Kind::Quantity(quantity)]
                .map(|kind| Part { kind, span: span.clone() })
        });
        self.parts.splice(first..=last, parts.skip(1).collect::<Vec<_>>());
        Ok(())
    }

    fn function(&self, at: usize) -> Option<Function> {
        match self.word(at)? {
            Word::Total => Some(Function::Sum),
            Word::Average => Some(Function::Average),
            Word::Most(Superlative {
                descending,
                scale: Scale::Level | Scale::Size | Scale::Recency,
            }) => Some(if descending { Function::Max } else { Function::Min }),
            _ => None,
        }
    }
}
