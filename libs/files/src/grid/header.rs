//! Finds the row that names the columns, under any titles, and gives each column one name.

use super::block::{Block, CELL_END};
use crate::cells::{self, DecimalMark, Number, is_word, trimmed};

const ROWS_SEEN: usize = 200;

pub struct Header {
    /// Empty for a column with no name.
    pub names: Vec<String>,
    /// The offset in the first block at which the data begins.
    pub end: usize,
    /// The cells above it that hold anything.
    pub titles: Vec<String>,
    /// The header's own cells up to the last name, which an export may repeat on each page.
    written: Vec<String>,
}

struct Line {
    offset: usize,
    cells: Vec<String>,
}

impl Header {
    /// `given` is the header's line, or 0 for none.
    pub fn find(block: &Block, given: Option<u64>) -> Option<Self> {
        let mut lines = Vec::new();
        block.each_row(|offset, row| {
            let is_above = lines.is_empty() && given.is_some_and(|it| block.line_at(offset) < it);
            let line =
                Line { offset, cells: row.iter().map(|it| trimmed(it).to_owned()).collect() };
            if line.filled() > 0 && !is_above && !line.cell(0).starts_with("sep=") {
                lines.push(line);
            }
            lines.len() < ROWS_SEEN
        });
        let width = lines.iter().map(|line| line.cells.len()).max()?;
        let (rows, written, mut names) = match given {
            Some(0) => (0, None, Vec::new()),
            Some(_) => (1, Some(0), lines[0].cells.clone()),
            None => locate(&lines, width),
        };
        if block.delimiter == CELL_END || names.is_empty() {
            names.resize(width, String::new());
        }
        let name =
            |cell: &String| cells::text(cell).split_whitespace().collect::<Vec<_>>().join(" ");
        let titles = lines[..written.unwrap_or_default()].iter().flat_map(|line| &line.cells);
        let titles = titles.filter(|cell| !cell.is_empty()).cloned().collect();
        let mut written = written.map(|at| lines[at].cells.clone()).unwrap_or_default();
        while written.len() > 2 && written.pop_if(|cell| cell.is_empty()).is_some() {}
        Some(Self {
            names: names.iter().map(name).collect(),
            end: lines.get(rows).map_or(block.text.len() + 1, |line| line.offset),
            titles,
            written,
        })
    }

    #[inline]
    pub fn is_repeated_in(&self, row: &[&str]) -> bool {
        let Some((own, rest)) = row.split_at_checked(self.written.len()) else { return false };
        own.len() > 1 && own == self.written && rest.iter().all(|cell| cell.is_empty())
    }
}

impl Line {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn is_comment(&self) -> bool {
        let first = self.cell(0);
        first.starts_with("# ") && !first.starts_with("# of") || first.ends_with([':', '：'])
    }
}

/// How many lines stand before the data, which of them is the header, and the names.
fn locate(lines: &[Line], width: usize) -> (usize, Option<usize>, Vec<String>) {
    let widest = lines.iter().map(Line::filled).max().unwrap_or_default();
    let is_wide = |line: &Line| line.filled() * 2 > widest;
    let body: Vec<_> = lines.iter().filter(|line| is_wide(line)).skip(1).collect();
    let is_typed = |column: &usize| {
        let values = body.iter().map(|line| line.cell(*column)).filter(|it| !cells::is_missing(it));
        let (typed, others): (Vec<_>, Vec<_>) = values.partition(|it| cells::is_typed(it));
        !typed.is_empty() && typed.len() >= others.len()
    };
    let typed: Vec<_> = (0..width).filter(is_typed).collect();
    let is_data = |at: &usize| {
        let line = &lines[*at];
        let values: Vec<_> =
            typed.iter().map(|it| line.cell(*it)).filter(|it| !it.is_empty()).collect();
        let fitting = values.iter().filter(|it| cells::is_typed(it)).count();
        is_wide(line)
            && !line.is_comment()
            && fitting * 2 > values.len()
            && !names_periods(lines, *at, &typed)
    };
    // Details of an export, such as `Rows,120`, look like data and stand above a fuller row of words.
    let is_full_of_words = |line: &Line| {
        line.filled() == widest
            && !typed.is_empty()
            && typed.iter().all(|it| is_word(line.cell(*it)))
    };
    let first_full = lines.iter().position(|line| line.filled() == widest).unwrap_or_default();
    let has_details = is_full_of_words(&lines[first_full])
        && lines[..first_full].iter().all(|it| it.filled() <= 2);
    let data = (if has_details { first_full } else { 0 }..lines.len()).find(is_data);
    let candidates =
        (0..data.unwrap_or(lines.len())).filter(|&at| lines[at].filled() > 1 || widest == 1);
    let (plain, comments): (Vec<_>, Vec<_>) = candidates.partition(|&at| !lines[at].is_comment());
    let candidates = if plain.is_empty() { comments } else { plain };
    let found = match data {
        Some(_) => candidates.iter().rev().max_by_key(|&&at| lines[at].filled()),
        // With nothing but words, a fuller row further down is data.
        None => candidates.iter().find(|&&at| is_wide(&lines[at])),
    };
    let Some(&at) = found else {
        // One word above rows of two fields names the only column, whose values hold the delimiter.
        return match data {
            Some(1) if lines[0].cells.len() == 1 && width == 2 => (1, None, lines[0].cells.clone()),
            _ => (data.unwrap_or_default(), None, Vec::new()),
        };
    };
    let header = &lines[at];
    match lines.get(at + 1).filter(|below| is_subheading(header, below, &typed)) {
        Some(below)
            if (0..width).any(|it| header.cell(it).is_empty() && !below.cell(it).is_empty()) =>
        {
            (at + 2, Some(at), joined(header, below))
        }
        // A row of units.
        Some(_) => (at + 2, Some(at), header.cells.clone()),
        None => match at.checked_sub(1).map(|above| &lines[above]).filter(|it| it.filled() > 1) {
            Some(above) => (at + 1, Some(at), joined(above, header)),
            None => (at + 1, Some(at), header.cells.clone()),
        },
    }
}

/// Words over the numbers, and nothing new over the rest.
fn is_subheading(header: &Line, below: &Line, typed: &[usize]) -> bool {
    let is_plain = |column: usize| {
        let cell = below.cell(column);
        !cells::is_typed(cell)
            && (typed.contains(&column) || cells::is_missing(cell) || cell == header.cell(column))
    };
    (0..below.cells.len()).all(is_plain)
        && typed.iter().any(|it| is_word(below.cell(*it)) || below.cell(*it) == "-")
}

/// Whether the first wide row, though of numbers or dates, is a header: `Region,2023,2024`.
fn names_periods(lines: &[Line], at: usize, typed: &[usize]) -> bool {
    let (line, Some(next)) = (&lines[at], lines.get(at + 1)) else { return false };
    let is_header = |above: &Line| {
        above.filled() >= line.filled()
            || typed.len() > 1 && typed.iter().all(|it| is_word(above.cell(*it)))
    };
    if lines[..at].iter().any(is_header) {
        return false;
    }
    let whole = |cell: &str| Number::read(cell, DecimalMark::Point)?.in_units(0);
    let is_year = |cell: &str| whole(cell).is_some_and(|it| (1900..=2100).contains(&it));
    let columns: Vec<_> =
        typed.iter().copied().filter(|it| cells::is_typed(line.cell(*it))).collect();
    let counts_up = columns.len() > 3
        && columns
            .windows(2)
            .all(|it| whole(line.cell(it[0])).map(|it| it + 1) == whole(line.cell(it[1])));
    let heads = |is: &dyn Fn(&str) -> bool| {
        columns.iter().all(|it| is(line.cell(*it))) && !columns.iter().all(|it| is(next.cell(*it)))
    };
    heads(&is_year) || heads(&cells::is_date) || counts_up
}

/// The lower row's names, each with its group from the upper row where it needs one to differ.
fn joined(upper: &Line, lower: &Line) -> Vec<String> {
    let mut group = "";
    let name = |column: usize| {
        let (above, own) = (upper.cell(column), lower.cell(column));
        group = if above.is_empty() { group } else { above };
        let repeats = lower.cells.iter().filter(|it| *it == own).count() > 1;
        match own {
            "" => above.to_owned(),
            _ if repeats && group != own => format!("{} {}", cells::text(group), cells::text(own)),
            _ => own.to_owned(),
        }
    };
    (0..upper.cells.len().max(lower.cells.len())).map(name).collect()
}
