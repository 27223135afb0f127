//! What the platform itself sees in a question, even where its grammar cannot make a sentence of it.
//! A ledger that a model proposes is held against this.

use std::ops::Range;

use super::lattice::{Item, Lattice, Lexeme};
use super::words::{Scale, Unit, Verb, Word};
use super::{Discovered, Feature, Hit, Resolver};
use crate::number::number_at;
use crate::project::Sense;
use crate::proposal::{Comparison, TextMatch};
use crate::text::{Token, tokenize};
use crate::time::{Grain, Window};

#[derive(Clone, Debug)]
pub struct Cue {
    /// In bytes.
    pub span: Range<usize>,
    pub kind: CueKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CueKind {
    /// `None` where the words are no usable period. A bare year is a `number` too.
    Period {
        window: Option<Window>,
        number: Option<f64>,
    },
    Number {
        value: f64,
        percent: bool,
    },
    Value(Vec<Hit>),
    Quoted,
    Name(Vec<Sense>),
    /// It negates what follows it, or with `after` what stands before it.
    Not {
        after: bool,
    },
    Empty,
    /// With `names_measure`, as in "older than", it says what is compared too.
    Compare {
        comparison: Comparison,
        names_measure: bool,
    },
    Between,
    Match(TextMatch),
    /// A superlative. With `of_merit`, as in "best", the direction depends on the measure.
    Extreme {
        descending: bool,
        of_merit: bool,
    },
    Sorted(Option<bool>),
    Average,
    Count,
    Distinct,
    Grain(Option<Grain>),
    /// A comparison with this unit before, where the words name one.
    Earlier(Option<Grain>),
    Growth {
        falls: bool,
        /// Whether it is a rate rather than an amount, where the word says.
        rate: Option<bool>,
    },
    Versus,
    /// As a `percent`, it may be said of a change instead.
    Share {
        percent: bool,
    },
    Running,
    AllTime,
    Separately,
    Or,
    /// A verb of trade, which a bare list or count of things would leave out.
    Traded,
    /// No ledger can express it.
    Beyond(Option<Feature>),
    Unknown,
    /// It asks for nothing, but may be taken for a name, as "how much" or "made" may.
    Hint,
    Total,
    /// "By" or "each", and with `after` "-wise".
    By {
        after: bool,
        each: bool,
    },
    /// "And" or a comma.
    Pause,
}

impl Resolver<'_> {
    /// A run of unknown words is one cue, except where one of the `quoted` spans cuts it.
    pub fn cues(&self, found: &Discovered, quoted: &[Range<usize>]) -> Vec<Cue> {
        // A value that a model supplied stands nowhere in the question.
        let hits: Vec<_> = found.hits.iter().filter(|it| !it.tokens.is_empty()).cloned().collect();
        let items = Lattice::new(self, &hits).best();
        let cue = |(at, item): (usize, &Item)| {
            let kind = self.cue(item, items.get(at + 1))?;
            Some(Cue { span: item.span.clone(), kind })
        };
        let cues = items.iter().enumerate().filter_map(cue);
        let cues = cues.flat_map(|cue| match cue.kind {
            CueKind::Unknown => self.cut(&cue.span, quoted),
            _ => vec![cue],
        });
        let why = self.why.iter().flat_map(|asked| &asked.spans).map(|span| Cue {
            span: span.clone(),
            kind: CueKind::Beyond(Some(Feature::Attribution)),
        });
        // A model's ledger would give the plain table, as if that had been asked for.
        let view = self
            .view
            .iter()
            .filter(|it| it.work != super::view::Work::View(crate::view::View::Summary));
        let view = view
            .flat_map(|it| &it.spans)
            .map(|span| Cue { span: span.clone(), kind: CueKind::Beyond(None) });
        why.chain(view).chain(cues).collect()
    }

    fn cut(&self, span: &Range<usize>, quoted: &[Range<usize>]) -> Vec<Cue> {
        let inside = |token: &&Token| span.start <= token.span.start && token.span.end <= span.end;
        let tokens: Vec<_> = self.tokens.iter().filter(inside).map(|it| &it.span).collect();
        let pieces = tokens.chunk_by(|last, next| {
            !quoted.iter().any(|it| it.end == last.end || it.start == next.start)
        });
        let cue = |piece: &[&Range<usize>]| Cue {
            span: piece[0].start..piece[piece.len() - 1].end,
            kind: CueKind::Unknown,
        };
        pieces.map(cue).collect()
    }

    /// Each place where the question holds these words, whatever their case and spacing.
    pub fn places_of(&self, words: &str) -> Vec<Range<usize>> {
        let wanted = tokenize(words);
        let places = self
            .tokens
            .windows(wanted.len().max(1))
            .filter(|tokens| tokens.iter().map(|it| &it.text).eq(wanted.iter().map(|it| &it.text)));
        places.map(|tokens| tokens[0].span.start..tokens[tokens.len() - 1].span.end).collect()
    }

    fn cue(&self, item: &Item, next: Option<&Item>) -> Option<CueKind> {
        Some(match &item.lexeme {
            Lexeme::Noun(noun) => CueKind::Name(
                (noun.metrics.iter().cloned().map(Sense::Metric))
                    .chain(noun.datasets.iter().cloned().map(Sense::Dataset))
                    .chain(noun.fields.iter().cloned().map(Sense::Field))
                    .collect(),
            ),
            Lexeme::Filter(filters, _) => {
                CueKind::Name(filters.iter().cloned().map(Sense::Filter).collect())
            }
            Lexeme::Verb { datasets, .. } => {
                CueKind::Name(datasets.iter().cloned().map(Sense::Dataset).collect())
            }
            Lexeme::Value(hits) => CueKind::Value(hits.clone()),
            Lexeme::Period(window) => {
                let tokens = tokenize(self.words(&item.span));
                let number = number_at(&tokens, 0).filter(|number| number.len == tokens.len());
                CueKind::Period { window: window.clone().ok(), number: number.map(|it| it.value) }
            }
            Lexeme::Number { value, percent } => {
                CueKind::Number { value: *value, percent: *percent }
            }
            Lexeme::Quoted => CueKind::Quoted,
            Lexeme::Unknown => CueKind::Unknown,
            Lexeme::Word(word) => return of_word(*word, next.map(|it| &it.lexeme)),
        })
    }
}

fn of_word(word: Word, next: Option<&Lexeme>) -> Option<CueKind> {
    let compare = |comparison, names_measure| CueKind::Compare { comparison, names_measure };
    Some(match word {
        Word::Not | Word::Except | Word::No => CueKind::Not { after: false },
        Word::NotAfter => CueKind::Not { after: true },
        Word::Empty => CueKind::Empty,
        Word::Compare(comparison) | Word::CompareAfter(comparison) => compare(comparison, false),
        Word::Than(comparison, _) => compare(comparison, true),
        Word::Over if matches!(next, Some(Lexeme::Number { .. })) => {
            compare(Comparison::Above, false)
        }
        Word::Between => CueKind::Between,
        Word::Match(kind) => CueKind::Match(kind),
        Word::Top { descending } => CueKind::Extreme { descending, of_merit: false },
        // The oldest has the highest age or the lowest date, so the word gives no direction.
        Word::Most(most) if matches!(most.scale, Scale::Age | Scale::Recency) => CueKind::Unknown,
        Word::Most(most) => {
            CueKind::Extreme { descending: most.descending, of_merit: most.scale == Scale::Merit }
        }
        Word::Sorted | Word::SortBy | Word::InOrder { .. } => CueKind::Sorted(None),
        Word::Direction { descending } => CueKind::Sorted(Some(descending)),
        Word::Average => CueKind::Average,
        Word::HowMany | Word::Count | Word::Times => CueKind::Count,
        Word::Distinct => CueKind::Distinct,
        Word::Grain(grain) | Word::Every(grain) => CueKind::Grain(Some(grain)),
        Word::Trend => CueKind::Grain(None),
        Word::Earlier(unit) => CueKind::Earlier(unit),
        Word::Growth(growth) => CueKind::Growth { falls: growth.falls, rate: growth.rate },
        Word::Changed => CueKind::Growth { falls: false, rate: None },
        Word::Versus => CueKind::Versus,
        Word::Share | Word::Percent => CueKind::Share { percent: word == Word::Percent },
        Word::Running | Word::Cumulative => CueKind::Running,
        Word::AllTime => CueKind::AllTime,
        Word::Separately => CueKind::Separately,
        Word::Or => CueKind::Or,
        Word::Verb(Verb::Trade { .. }) => CueKind::Traded,
        Word::Unsupported(feature) => CueKind::Beyond(Some(feature)),
        Word::Both | Word::AveragePer(_) | Word::Unit(Unit::Seconds(_) | Unit::Other(_)) => {
            CueKind::Beyond(None)
        }
        Word::Verb(_) | Word::HowMuch | Word::Quantity | Word::Amount | Word::Which { .. } => {
            CueKind::Hint
        }
        Word::List | Word::Name | Word::Kind | Word::Details | Word::Unit(Unit::Money(_)) => {
            CueKind::Hint
        }
        Word::Total | Word::Combined => CueKind::Total,
        Word::By | Word::Each | Word::Per => CueKind::By { after: false, each: word != Word::By },
        Word::EachAfter => CueKind::By { after: true, each: true },
        Word::And | Word::Comma | Word::Stop => CueKind::Pause,
        Word::Now => CueKind::Unknown,
        _ if word.is_glue() => return None,
        _ => CueKind::Unknown,
    })
}

impl Cue {
    pub fn lies_in(&self, spans: &[Range<usize>]) -> bool {
        spans.iter().any(|span| span.start <= self.span.start && self.span.end <= span.end)
    }

    pub fn number(&self) -> Option<f64> {
        match self.kind {
            CueKind::Number { value, .. } => Some(value),
            CueKind::Period { number, .. } => number,
            _ => None,
        }
    }

    pub fn names(&self, sense: &Sense) -> bool {
        matches!(&self.kind, CueKind::Name(senses) if senses.contains(sense))
    }

    /// Whether it only says how the other cues hang together.
    pub fn is_connective(&self) -> bool {
        use CueKind::{By, Hint, Pause, Total};
        matches!(self.kind, By { .. } | Hint | Pause | Total)
    }

    /// Whether an answer without it would be one to another question, whatever a model says.
    pub fn is_condition(&self) -> bool {
        use CueKind::{Beyond, Compare, Not, Number, Period, Quoted, Value};
        matches!(
            self.kind,
            Period { .. }
                | Number { .. }
                | Value(_)
                | Quoted
                | Not { .. }
                | Compare { .. }
                | Beyond(_)
        )
    }
}
