//! Finds what looks like a key or a password in a project file's comments.

use crate::passwords::{MASK, without_passwords};

const LABELS: [&str; 4] = ["key", "token", "secret", "password"];
/// A shorter word after a label is more likely a column, as in `key: id2`.
const SHORTEST: usize = 8;

/// One line, with a mask for each key in its comment.
pub(crate) fn without_keys(line: String) -> String {
    let (code, comment) = split(&line);
    if comment.is_empty() {
        return line;
    }
    let is_a_break = |it: char| !it.is_ascii_graphic() || "\"',;:={}[]()#".contains(it);
    let mut masked = code.to_owned();
    for piece in comment.split_inclusive(is_a_break) {
        let word = piece.trim_end_matches(is_a_break);
        let is_a_key = word.len() >= SHORTEST
            && (word.starts_with("sk-")
                || word.contains(|it: char| it.is_ascii_digit()) && ends_in_a_label(&masked));
        masked += if is_a_key { MASK } else { word };
        masked += &piece[word.len()..];
    }
    masked
}

/// A key goes back into a comment that reads as it did.
pub(crate) fn with_keys_of(original: &str, edited: &str) -> String {
    let comments = original.lines().map(|line| split(line).1.trim_end());
    let mut known: Vec<_> = (comments.filter(|it| without_keys((*it).to_owned()) != **it))
        .map(|comment| (without_passwords(comment), comment))
        .collect();
    let restored = |line: &str| {
        let (code, comment) = split(line);
        match known.iter().position(|(masked, _)| masked == comment.trim_end()) {
            Some(at) => [code, known.remove(at).1, &comment[comment.trim_end().len()..]].concat(),
            None => line.to_owned(),
        }
    };
    edited.split_inclusive('\n').map(restored).collect()
}

/// `${secret:NAME}` only names one.
fn ends_in_a_label(text: &str) -> bool {
    let quotes = [' ', '"', '\''];
    let label = text.trim_end_matches(quotes).strip_suffix([':', '=']).unwrap_or_default();
    let label = label.trim_end_matches(quotes).to_ascii_lowercase();
    LABELS.iter().any(|it| label.ends_with(it)) && !label.ends_with("${secret")
}

/// Before the comment, and from its `#` on.
fn split(line: &str) -> (&str, &str) {
    let (mut quote, mut before) = (None, ' ');
    for (at, it) in line.char_indices() {
        match (quote, it) {
            (None, '#') if before.is_whitespace() => return line.split_at(at),
            (None, '"' | '\'') if " [{,'".contains(before) => quote = Some(it),
            (Some(open), _) if it == open && before != '\\' => quote = None,
            _ => {}
        }
        before = it;
    }
    (line, "")
}
