//! Checks each figure in a model's text against locked tables, a sentence at a time.
//!
//! What cannot be checked counts as wrong: the only cost is that a plainer sentence is shown.

mod figures;
mod sentences;

use std::ops::Range;

use askgraph_semantic::project::FormatKind;
use askgraph_semantic::table::Value;
use askgraph_semantic::text::{Token, tokenize};
use askgraph_semantic::time::{Window, periods_at};
use jiff::civil::Date;

use crate::{Column, ColumnKind, Table};
use figures::{Figure, direction, is_quantity_word};
pub use sentences::Sentences;

/// A model is shown no more rows than this, so it can cite no others.
const MOST_ROWS: usize = 200;

/// All that a text may cite.
pub struct Facts<'a> {
    pub tables: Vec<&'a Table>,
    /// Texts whose numbers may be repeated, such as documents.
    pub quotable: Vec<&'a str>,
    /// Other names for the texts in cells, each with the stored one.
    pub aliases: Vec<(&'a str, &'a str)>,
    pub question: &'a str,
    /// The periods that the tables are about.
    pub periods: Vec<Window>,
    pub today: Date,
}

/// A table's place among the facts, and a row's in it.
type RowAt = (usize, usize);

enum Mention {
    Rows(Vec<RowAt>),
    Figure(Figure, Range<usize>),
    /// A comma or an "and", which ends what a label is about.
    Break,
}

impl Facts<'_> {
    /// The words of the first claim that nothing bears out.
    pub fn unfounded(&self, text: &str) -> Option<String> {
        let mut sentences = Sentences::default();
        let mut all = sentences.push(text);
        all.extend(sentences.rest());
        all.iter().find_map(|sentence| self.unfounded_in(sentence))
    }

    fn unfounded_in(&self, sentence: &str) -> Option<String> {
        // A link could carry rows out to whoever planted it in the data.
        let links = ["://", "www.", "](", "<"];
        if let Some(link) = links.into_iter().find(|it| sentence.to_lowercase().contains(it)) {
            return Some(link.into());
        }
        let tokens = tokenize(sentence);
        let words = |at: &Range<usize>| {
            sentence[tokens[at.start].span.start..tokens[at.end - 1].span.end].to_owned()
        };
        let mentions = match self.mentions(&tokens) {
            Ok(mentions) => mentions,
            Err(at) => return Some(words(&at)),
        };
        let (mut subjects, mut start) = (Vec::new(), 0);
        for clause in mentions.split(|it| matches!(it, Mention::Break)) {
            let named = clause.iter().filter_map(|it| match it {
                Mention::Rows(rows) => Some(&rows[..]),
                _ => None,
            });
            if named.clone().next().is_some() {
                subjects = named.collect();
            }
            for mention in clause {
                let Mention::Figure(figure, at) = mention else { continue };
                let near = &tokens[start..tokens.len().min(at.end + 2)];
                let falls = direction(near);
                let lead = at.start.checked_sub(1).map_or("", |lead| &*tokens[lead].text);
                let is_step = falls.is_some() && ["by", "up", "down", "了"].contains(&lead);
                let is_plain = subjects.is_empty() && falls.is_none();
                if !(self.is_a_cell(figure, &subjects, falls, is_step)
                    || is_plain && self.counts_rows(figure, tokens.get(at.end))
                    || self.is_given(figure, &tokens, at))
                {
                    return Some(words(at));
                }
                start = at.end;
            }
        }
        None
    }

    fn mentions(&self, tokens: &[Token]) -> Result<Vec<Mention>, Range<usize>> {
        let labels = self.labels();
        let (mut mentions, mut at) = (Vec::new(), 0);
        while let Some(token) = tokens.get(at) {
            let fitting = labels.iter().filter(|(label, _)| starts_with(&tokens[at..], label));
            let longest = fitting.clone().map(|(label, _)| label.len()).max();
            let figure = Figure::at(tokens, at);
            let period = periods_at(tokens, at, self.today, None).into_iter().next();
            let period = period.filter(|it| figure.is_none_or(|figure| it.len >= figure.len));
            let dated = period.as_ref().and_then(|it| self.rows_dated(it.window.as_ref().ok()?));
            at += match (longest, period, figure) {
                (Some(len), _, figure) if figure.is_none_or(|figure| figure.len <= len) => {
                    let rows =
                        fitting.filter(|(label, _)| label.len() == len).filter_map(|it| it.1);
                    let rows: Vec<_> = rows.collect();
                    mentions.extend((!rows.is_empty()).then_some(Mention::Rows(rows)));
                    len
                }
                (_, Some(period), _) if dated.is_some() => {
                    mentions.extend(dated.filter(|rows| !rows.is_empty()).map(Mention::Rows));
                    period.len
                }
                (_, Some(period), _) if self.is_quoted(&tokens[at..at + period.len]) => period.len,
                (_, Some(period), _) if !period.bare_number => return Err(at..at + period.len),
                (_, _, Some(figure)) => {
                    mentions.push(Mention::Figure(figure, at..at + figure.len));
                    figure.len
                }
                _ if is_quantity_word(&tokens[at..]) && !self.is_quoted(&tokens[at..=at]) => {
                    return Err(at..at + 1);
                }
                _ => {
                    let breaks =
                        [",", ";", "、", "and", "while", "but", "than", "against", "而", ")"];
                    mentions.extend(breaks.contains(&&*token.text).then_some(Mention::Break));
                    1
                }
            };
        }
        Ok(mentions)
    }

    fn cells(&self) -> impl Iterator<Item = (RowAt, &Column, &Value)> {
        self.tables.iter().enumerate().flat_map(|(table_at, table)| {
            table.rows.iter().take(MOST_ROWS).enumerate().flat_map(move |(row_at, row)| {
                table.columns.iter().zip(row).map(move |(it, cell)| ((table_at, row_at), it, cell))
            })
        })
    }

    /// The texts that name a row or a column, as "Store 12" and "Q1 target" do.
    fn labels(&self) -> Vec<(Vec<Token>, Option<RowAt>)> {
        let cells = self.cells().flat_map(|(row, _, cell)| {
            let text = if let Value::Text(text) = cell { Some(&**text) } else { None };
            let aliases = self.aliases.iter().filter(move |it| Some(it.1) == text).map(|it| it.0);
            text.into_iter().chain(aliases).map(move |name| (tokenize(name), Some(row)))
        });
        let columns = self.tables.iter().flat_map(|table| &table.columns);
        // A model chooses the titles in its own queries, so a number in one vouches for nothing.
        let titles = (columns.map(|column| (tokenize(&column.title), None)))
            .filter(|(title, _)| (0..title.len()).all(|at| Figure::at(title, at).is_none()));
        // A whole sentence in a cell is no label, and must not bring its numbers along.
        cells.chain(titles).filter(|(label, _)| (1..=10).contains(&label.len())).collect()
    }

    /// The rows that are labelled with the period, or none if all are about it.
    fn rows_dated(&self, window: &Window) -> Option<Vec<RowAt>> {
        let same = |other: &Window| other.start == window.start && other.end == window.end;
        let rows = self.cells().filter(|(_, _, cell)| {
            let Value::Text(label) = cell else { return false };
            let periods = periods_at(&tokenize(label), 0, self.today, None);
            periods.iter().any(|it| it.window.as_ref().is_ok_and(same))
        });
        let rows: Vec<_> = rows.map(|(row, ..)| row).collect();
        (!rows.is_empty() || self.periods.iter().any(same)).then_some(rows)
    }

    /// With `is_step` the figure is what something rose or fell by.
    fn is_a_cell(
        &self,
        figure: &Figure,
        subjects: &[&[RowAt]],
        falls: Option<bool>,
        is_step: bool,
    ) -> bool {
        self.cells().any(|(row, column, cell)| {
            // A label from another table says nothing about this one's rows, unless it has several.
            let is_its_row = |rows: &&[RowAt]| {
                rows.contains(&row)
                    || rows.iter().all(|it| it.0 != row.0) && self.tables[row.0].rows.len() == 1
            };
            let Some(number) = cell.number() else { return false };
            let kind = column.format.as_ref().map(|format| format.kind);
            let is_change = column.kind == ColumnKind::Derived || number < 0.0;
            let contradicts = is_change && number < 0.0 && falls == Some(false)
                || is_change && number > 0.0 && falls == Some(true) && is_a_change(column);
            let number =
                if falls == Some(true) && figure.value > 0.0 { number.abs() } else { number };
            let fits = match (figure.percent, kind) {
                (true, Some(FormatKind::Percent)) => figure.is(number),
                (true, None | Some(FormatKind::Number)) => {
                    figure.is(number) || figure.is(number / 100.0)
                }
                (true, Some(_)) => false,
                (false, _) => figure.is(number),
            };
            // An exploratory column has no format, and may hold anything.
            let is_a_level = column.format.is_some() && !is_a_change(column);
            let is_named = !subjects.is_empty() || self.tables[row.0].rows.len() == 1;
            fits && is_named
                && !(contradicts || is_step && is_a_level)
                && subjects.iter().all(is_its_row)
        })
    }

    fn counts_rows(&self, figure: &Figure, next: Option<&Token>) -> bool {
        let is_count = |table: &&Table| !table.truncated && table.rows.len() as f64 == figure.value;
        self.tables.iter().any(is_count)
            && next.is_some_and(|it| it.text.starts_with(char::is_alphabetic))
    }

    /// Whether it stands in the question as it does here, or in a document.
    fn is_given(&self, figure: &Figure, tokens: &[Token], at: &Range<usize>) -> bool {
        let with_lead = &tokens[at.start.saturating_sub(1)..at.end];
        figure.is_an_article
            || holds(self.question, with_lead)
            || self.quotable.iter().any(|text| holds(text, &tokens[at.clone()]))
    }

    fn is_quoted(&self, words: &[Token]) -> bool {
        self.quotable.iter().chain([&self.question]).any(|text| holds(text, words))
    }
}

fn is_a_change(column: &Column) -> bool {
    column.name.ends_with("change") || column.name.ends_with("growth")
}

fn starts_with(tokens: &[Token], words: &[Token]) -> bool {
    tokens.len() >= words.len() && tokens.iter().zip(words).all(|(own, it)| own.text == it.text)
}

fn holds(text: &str, words: &[Token]) -> bool {
    let tokens = tokenize(text);
    (0..tokens.len()).any(|at| starts_with(&tokens[at..], words))
}
