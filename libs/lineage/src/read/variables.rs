//! `${name}`, `$[name]` and `{{ name }}`. One with no value passes the parser as part of a word.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Letters to every dialect, with no case, that no script is likely to hold.
const OPEN: char = 'ᐸ';
const CLOSE: char = 'ᐳ';
const LONGEST: usize = 200;

#[derive(Clone)]
pub struct Variables(pub BTreeMap<String, String>);

/// The variable that the text starts with, as written, and its name.
pub fn leading(text: &str) -> Option<(&str, &str)> {
    let pairs = [("${", "}"), ("$[", "]"), ("{{", "}}")];
    let (open, close) = pairs.into_iter().find(|(open, _)| text.starts_with(open))?;
    let end = text[..text.floor_char_boundary(LONGEST)].lines().next()?.find(close)?;
    Some((&text[..end + close.len()], text[open.len()..end].trim()))
}

fn plain(name: &str) -> &str {
    name.strip_prefix("hivevar:").or(name.strip_prefix("hiveconf:")).unwrap_or(name)
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&String> {
        self.0.get(plain(name))
    }

    /// Takes note of Hive's `SET name = value`.
    pub fn learn(&mut self, statement: &str) {
        if let Some((set, rest)) = statement.trim().split_once(char::is_whitespace)
            && set.eq_ignore_ascii_case("set")
            && let Some((name, value)) = rest.split_once('=')
            && value.len() <= 10 * LONGEST
        {
            self.0.insert(plain(name.trim()).to_owned(), value.trim().to_owned());
        }
    }
}

pub fn disguised(written: &str) -> String {
    let digits: String = written.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("{OPEN}{digits}{CLOSE}")
}

pub fn is_variable(word: &str) -> bool {
    word.starts_with(OPEN) && word.ends_with(CLOSE)
}

pub fn restored(text: &str) -> Cow<'_, str> {
    let Some((before, after)) = text.split_once(OPEN) else { return text.into() };
    let mut whole = before.to_owned();
    for piece in after.split(OPEN) {
        let (digits, rest) = piece.split_once(CLOSE).unwrap_or(("", piece));
        let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Vec<_> = (0..digits.len()).step_by(2).filter_map(byte).collect();
        whole.extend([&*String::from_utf8_lossy(&bytes), rest]);
    }
    whole.into()
}
