//! Takes the words that ask for work on a table out of a question, and leaves the table's own.
//!
//! "Which products make up 80% of sales" goes on as "by products, sales". Where nothing is left, as
//! of "pivot that", it goes on as "again".

mod words;

use std::ops::Range;

use super::lattice::not_glue;
use super::why::Words;
use crate::number::{Number, number_at};
use crate::project::Project;
use crate::proposal::Comparison;
use crate::text::{Token, TokenKind};
use crate::view::{PARETO, View};

/// "Which product makes up 5%" is about one product's share.
const LEAST_PARETO: f64 = 0.5;
const LONGEST_BOUND: usize = 20;

#[derive(Clone, Debug)]
pub(super) struct Asked {
    /// In bytes, all the words that the grammar does not get as they were typed.
    pub spans: Vec<Range<usize>>,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Work {
    View(View),
    /// With the byte before which the group for the columns is named, where the words say.
    Pivot(Option<usize>),
    Unpivot,
    Refresh,
    /// On the last question's measure, which it does not name.
    Bound(Comparison, Number),
}

type Place = Range<usize>;

struct Reader<'a> {
    words: Words<'a>,
    /// The words of the grammar that go in these places. An empty place takes no token away.
    stand_ins: Vec<(Option<Place>, &'static str)>,
}

/// Rewrites `tokens` where they ask for such work.
pub(super) fn read(question: &str, tokens: &mut Vec<Token>, project: &Project) -> Option<Asked> {
    let typed = question.to_lowercase();
    let is_cued = words::SIGNS.split(' ').any(|sign| typed.contains(sign));
    if !is_cued && !may_be_a_bound(tokens) {
        return None;
    }
    let readings = [Reader::bound, Reader::pareto, Reader::outliers, Reader::pivot, Reader::plain];
    let fresh = Words::new(question, tokens, project);
    let (mut reader, work) = readings.iter().find_map(|reading| {
        let mut reader = Reader { words: fresh.clone(), stand_ins: Vec::new() };
        reading(&mut reader).map(|work| (reader, work))
    })?;
    if reader.take_the_rest() {
        reader.stand_ins = vec![(Some(0..tokens.len()), "again")];
    } else if matches!(work, Work::Refresh | Work::Unpivot) {
        return None;
    }
    let spans = reader.words.taken_spans();
    *tokens = reader.words.rest(&reader.stand_ins);
    Some(Asked { spans, work })
}

fn may_be_a_bound(tokens: &[Token]) -> bool {
    const COMPARING: &str = "over above than least most under below > < ≥ ≤ 于 过 少 到";
    tokens.len() <= LONGEST_BOUND
        && COMPARING.split(' ').any(|sign| tokens.iter().any(|token| token.text == sign))
}

impl<'a> Reader<'a> {
    /// Takes the first of these phrases that `fits`.
    fn take(&mut self, phrases: &str, fits: impl Fn(&Words<'a>, &Place) -> bool) -> Option<Place> {
        let is_a_title = |it: &Place| it.start > 0 && self.words.is_capitalised(it);
        let mut found = self.words.find(phrases).into_iter();
        let place = found.find(|it| !is_a_title(it) && fits(&self.words, it))?;
        self.words.take(&place);
        Some(place)
    }

    /// Takes all that is left, if it only points at the last table.
    fn take_the_rest(&mut self) -> bool {
        let mut words = self.words.clone();
        words.find(words::THE_TABLE).iter().for_each(|place| words.take(place));
        let is_bare =
            not_glue(words.tokens, &words.taken_spans()).is_empty() && !words.has_a_name_left();
        if is_bare {
            self.words.take(&(0..words.tokens.len()));
        }
        is_bare
    }

    fn plain(&mut self) -> Option<Work> {
        let summary = self.take(words::SUMMARY, Words::opens_a_clause);
        let summary = summary.map(|_| Work::View(View::Summary));
        summary.or_else(|| self.take(words::REFRESH, |_, _| true).map(|_| Work::Refresh))
    }

    fn bound(&mut self) -> Option<Work> {
        let comparisons = [
            (words::AT_LEAST, Comparison::AtLeast),
            (words::AT_MOST, Comparison::AtMost),
            (words::ABOVE, Comparison::Above),
            (words::BELOW, Comparison::Below),
        ];
        let (place, comparison) = (comparisons.into_iter())
            .find_map(|(phrases, it)| Some((self.take(phrases, |_, _| true)?, it)))?;
        let tokens = self.words.tokens;
        let number = tokens.get(place.end).and_then(|_| number_at(tokens, place.end))?;
        self.words.take(&(place.end..place.end + number.len));
        self.words.find(words::KEEP).iter().for_each(|place| self.words.take(place));
        self.words.rest(&[]).is_empty().then_some(Work::Bound(comparison, number))
    }

    fn outliers(&mut self) -> Option<Work> {
        let which = self.words.find(words::WHICH).into_iter().next();
        let tokens = self.words.tokens;
        // 哪些设备有异常 asks about a state, and 哪些天的销量有异常 about figures.
        let follows_which = |cue: &Place| {
            let between = which
                .as_ref()
                .and_then(|which| tokens.get(which.end..cue.start))
                .unwrap_or_default();
            between.iter().any(|it| it.text == "的" || tokens[cue.start].kind != TokenKind::Han)
        };
        if let Some(cue) = self.take(words::ODD_ONES, |_, it| follows_which(it)) {
            self.words.take(which.as_ref()?);
            self.stand_ins = vec![(which, "by"), (Some(cue), ",")];
            return Some(Work::View(View::Outliers));
        }
        let closes = |words: &Words, it: &Place| {
            words.tokens[it.end..].iter().all(|token| token.kind == TokenKind::Symbol)
        };
        let cue = (self.take(words::CLOSING_OUTLIERS, closes))
            .or_else(|| self.take(words::OUTLIERS, Words::opens_a_clause))?;
        self.take(words::ARE_THERE, |_, it| it.end == cue.start || it.start == cue.end);
        self.take("are there|were there|is there|was there|do we have", |_, it| {
            it.end <= cue.start
        });
        Some(Work::View(View::Outliers))
    }

    fn pareto(&mut self) -> Option<Work> {
        if self.take(words::PARETO, |_, _| true).is_some() {
            return Some(Work::View(View::Pareto(PARETO)));
        }
        let tokens = self.words.tokens;
        let (place, share) = (0..tokens.len()).find_map(|at| {
            number_at(tokens, at).filter(|it| it.percent).map(|it| (at..at + it.len, it.value))
        })?;
        if !(LEAST_PARETO..=1.0).contains(&share) || !self.words.find(words::BOUNDS).is_empty() {
            return None;
        }
        self.words.take(&place);
        let lead = self.take("the top|the first|top|前|的", |_, it| it.end == place.start);
        let start = lead.map_or(place.start, |it| it.start);
        let leads_to_it = |words: &Words, it: &Place| {
            it.end == start || it.end < start && words.tokens[it.start].kind == TokenKind::Han
        };
        let verb = (self.take(words::MAKE_UP, leads_to_it))
            .or_else(|| self.take(words::COMES_FROM, |_, it| it.start > place.end))?;
        self.take("of|of the|of our|of all|of total|of the total|的", |_, it| {
            it.start == place.end
        });
        self.take("that|who|which|together|合计|累计|一共", |_, it| it.end == verb.start);
        let which = self.take(words::WHICH, |_, _| true);
        let named = match which {
            Some(which)
                if which.end < verb.start
                    || which.start >= verb.end
                        && tokens[which.end..].iter().any(|it| it.kind != TokenKind::Symbol) =>
            {
                which
            }
            // 贡献80%销售额的商品有哪些.
            _ if tokens[verb.start].kind == TokenKind::Han => {
                let last = self.words.find("的").pop().filter(|it| it.start > place.end)?;
                self.words.take(&last);
                last
            }
            _ => self
                .take("the|list|list the|show the|show me the", |_, it| it.start == 0)
                .unwrap_or(0..0),
        };
        self.stand_ins = vec![(Some(named), "by"), (Some(verb), ",")];
        Some(Work::View(View::Pareto(share)))
    }

    fn pivot(&mut self) -> Option<Work> {
        if self.take(words::UNPIVOT, |_, _| true).is_some() {
            return Some(Work::Unpivot);
        }
        let cue = self.take(words::PIVOT, |_, _| true);
        let Some(columns) = self.take(words::AS_COLUMNS, |_, it| it.start > 0) else {
            let cue = cue?;
            if let Some(on) = self.take("on|that on|it on", |_, it| it.start == cue.end) {
                self.stand_ins.push((Some(on), "by"));
            }
            self.take("that|it|this", |_, it| it.start == cue.end);
            return Some(Work::Pivot(None));
        };
        if let Some(cue) = cue {
            self.take("that|it|this", |_, it| it.start == cue.end);
        }
        let tokens = self.words.tokens;
        let name = columns.start.checked_sub(self.words.named[columns.start - 1].max(1))?;
        let put = self.take(words::PUT, |_, it| (name.saturating_sub(1)..=name).contains(&it.end));
        self.stand_ins.push((Some(put.unwrap_or(name..name)), "by"));
        Some(Work::Pivot(Some(tokens[columns.start].span.start)))
    }
}
