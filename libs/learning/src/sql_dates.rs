//! Moves the dates in a statement from the periods that its question once meant to today's.

use askgraph_semantic::time::Window;
use jiff::ToSpan;
use jiff::civil::Date;
use sqlparser::dialect::SQLiteDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

const CLOCKS: [&str; 6] =
    ["current_date", "current_timestamp", "curdate", "now", "today", "yesterday"];

/// Written back one after another, they give the same text.
pub fn tokens(sql: &str) -> Option<Vec<Token>> {
    Tokenizer::new(&SQLiteDialect {}, sql).with_unescape(false).tokenize().ok()
}

/// `None` where a date in it is neither an edge of those periods nor written in the question, or
/// where the periods have moved and nothing in it would.
pub fn moved(sql: &str, question: &str, then: &[Window], now: &[Window]) -> Option<String> {
    if then.len() != now.len() {
        return None;
    }
    let edges = then
        .iter()
        .zip(now)
        .flat_map(|(then, now)| spellings(then).into_iter().zip(spellings(now)));
    let edges: Vec<_> = edges.filter_map(|(then, now)| Some((then?, now))).collect();
    // A question that names its days says nothing of today.
    let is_dated = !then.is_empty() && then == now;
    let (mut tokens, mut follows) = (tokens(sql)?, then == now);
    for token in &mut tokens {
        let text = match token {
            Token::SingleQuotedString(text) | Token::Number(text, _) => text,
            Token::Word(word) => &mut word.value,
            _ => continue,
        };
        follows |= CLOCKS.contains(&&*text.to_lowercase());
        let Some(date) = leading_date(text) else { continue };
        let mut places = edges.iter().filter(|(then, _)| then == date).map(|(_, now)| now.as_ref());
        match places.next() {
            Some(new) if places.all(|other| other == new) => {
                text.replace_range(..date.len(), new?);
                follows = true;
            }
            None if is_dated || question.contains(date) => {}
            _ => return None,
        }
    }
    follows.then(|| tokens.iter().map(Token::to_string).collect())
}

/// Its first day, last day and the day after, and its month or year if it is within one from the start.
fn spellings(window: &Window) -> [Option<String>; 5] {
    let last = window.end.and_then(|end| end.yesterday().ok());
    let whole = |first: fn(Date) -> Date, length, digits: usize| {
        let (start, end) = window.start.zip(window.end)?;
        let next = start.saturating_add(length);
        let is_whole = first(start) == start && (end == next || window.unfinished && end < next);
        is_whole.then(|| start.to_string()[..digits].to_owned())
    };
    let [start, last, end] =
        [window.start, last, window.end].map(|day| day.map(|it| it.to_string()));
    [
        start,
        last,
        end,
        whole(Date::first_of_month, 1.month(), 7),
        whole(Date::first_of_year, 1.year(), 4),
    ]
}

/// The year, month, day or count of seconds that the text begins with, in any spelling.
fn leading_date(text: &str) -> Option<&str> {
    let end =
        text.find(|it: char| !it.is_ascii_digit() && !"-/".contains(it)).unwrap_or(text.len());
    let date = text[..end].trim_end_matches(['-', '/']);
    let is_year = |it: &str| it.len() == 4 && ("1970".."2100").contains(&it);
    let is_compact =
        matches!(date.len(), 6 | 8) && is_year(&date[..4]) && ("01".."13").contains(&&date[4..6]);
    let is_instant = matches!(date.len(), 10 | 13)
        && date.starts_with(['1', '2'])
        && !date.ends_with("00000000");
    (date.split(['-', '/']).any(is_year) || is_compact || is_instant).then_some(date)
}
