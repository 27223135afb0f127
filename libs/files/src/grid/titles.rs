//! The rows over a repeated header, which tell a new page from another table.

use std::ops::Range;

use super::Block;
use super::header::Header;
use crate::cells::{is_word, trimmed};

const PAGES: [&str; 7] = ["page", "seite", "página", "pagina", "стр", "页", "頁"];
const CONTINUATIONS: [&str; 5] = ["continued", "cont'd", "(cont.", "续表", "（续"];

pub struct Title {
    pub offset: usize,
    /// It is not the table's own title or a page's number, so the rows under it are something else.
    pub is_new: bool,
}

impl Title {
    /// Among the rows that end where the header is repeated.
    #[cold]
    pub fn all(header: &Header, block: &Block, rows: Range<usize>) -> Vec<Self> {
        let above = Block { text: block.text[rows.clone()].into(), ..*block };
        let mut lines = Vec::new();
        above.each_row(|offset, row| {
            let cells = row.iter().map(|cell| trimmed(cell)).filter(|cell| !cell.is_empty());
            let cells: Vec<_> = cells.map(str::to_owned).collect();
            if !cells.is_empty() {
                lines.push((offset, !trimmed(row[0]).is_empty(), cells));
            }
            true
        });
        let (mut titles, mut certain, mut is_past_gap) = (Vec::new(), 0, false);
        for (at, (offset, is_at_the_left, cells)) in lines.iter().enumerate().rev() {
            let is_short = cells.len() == 1 || cells.len() * 2 <= header.names.len();
            let is_repeat = cells.iter().all(|it| header.titles.contains(it) || names_a_page(it));
            // Only the foot of a page stands apart from the titles of the next.
            let may_be_new = is_short
                && !is_past_gap
                && (cells.iter().all(|it| is_word(it)) || cells.len() == 1 && *is_at_the_left);
            if !is_repeat && !may_be_new {
                break;
            }
            titles.push(Self { offset: rows.start + offset, is_new: !is_repeat });
            // A row of data may lack its numbers, but it is not set apart from the others.
            let follows_gap = at > 0 && above.lines_between(lines[at - 1].0, *offset) > 1;
            let is_like_the_first =
                titles.len() == 1 && cells.len() == 1 && !header.titles.is_empty();
            if follows_gap || is_like_the_first || is_repeat {
                certain = titles.len();
            }
            is_past_gap |= follows_gap;
        }
        titles.truncate(certain);
        titles.reverse();
        titles
    }
}

fn names_a_page(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let mut words = cell.split(|it: char| !it.is_alphabetic());
    cell.contains(char::is_numeric) && words.any(|word| PAGES.contains(&word))
        || CONTINUATIONS.iter().any(|word| cell.contains(word))
}
