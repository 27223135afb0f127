//! The forms under which phrases are looked up.

use std::borrow::Cow;

use crate::text::{Token, TokenKind, tokenize};

/// The key of a name or a stored value. Case, width, plurals and hyphens do not matter.
pub fn loose_key(text: &str) -> String {
    loose_key_of(&tokenize(text))
}

pub fn loose_key_of(tokens: &[Token]) -> String {
    keys(tokens, singular).last().map(|(_, key)| key).unwrap_or_default()
}

/// The key of a grammar word, where "is" and "i" must stay apart.
pub fn exact_key_of(tokens: &[Token]) -> String {
    keys(tokens, |word| word.into()).last().map(|(_, key)| key).unwrap_or_default()
}

/// The loose key of each leading run of `tokens`, with that run's length.
pub fn loose_keys(tokens: &[Token]) -> impl Iterator<Item = (usize, String)> {
    keys(tokens, singular)
}

pub fn exact_keys(tokens: &[Token]) -> impl Iterator<Item = (usize, String)> {
    keys(tokens, |word| word.into())
}

fn keys(tokens: &[Token], form: fn(&str) -> Cow<'_, str>) -> impl Iterator<Item = (usize, String)> {
    let mut key = String::new();
    (0..tokens.len()).filter(|&at| !links_words(tokens, at)).map(move |at| {
        if !key.is_empty() {
            key.push(' ');
        }
        key.push_str(&form(&tokens[at].text));
        (at + 1, key.clone())
    })
}

fn links_words(tokens: &[Token], at: usize) -> bool {
    at > 0
        && matches!(tokens[at].text.as_str(), "-" | "_")
        && tokens[at].glued
        && tokens.get(at + 1).is_some_and(|next| next.glued && next.kind != TokenKind::Symbol)
}

/// A form that a noun's singular and plural share. It need not be a word itself.
pub fn singular(word: &str) -> Cow<'_, str> {
    const IRREGULAR: [(&str, &str); 7] = [
        ("people", "person"),
        ("children", "child"),
        ("men", "man"),
        ("criteria", "criterion"),
        ("indices", "index"),
        ("analyses", "analysis"),
        ("shelves", "shelf"),
    ];
    for (plural, one) in IRREGULAR {
        if let Some(head) = word.strip_suffix(plural) {
            return format!("{head}{one}").into();
        }
    }
    if word.len() < 4 && !matches!(word, "ids" | "ins" | "ups" | "ons" | "ads") {
        return word.into();
    }
    if let Some(head) = word.strip_suffix("ies").or_else(|| word.strip_suffix("ie")) {
        return format!("{head}y").into();
    }
    // "Warehouse" loses its last letter too, since "warehouses" looks just like "statuses".
    let head = word.strip_suffix("es").or_else(|| word.strip_suffix('e')).unwrap_or_default();
    if ["ss", "us", "x", "ch", "sh", "o"].iter().any(|ending| head.ends_with(ending)) {
        return head.into();
    }
    let ends_like_a_singular = ["ss", "is"].iter().any(|ending| word.ends_with(ending))
        || (word.ends_with("us") && !matches!(word, "skus" | "menus" | "cpus" | "gpus"));
    word.strip_suffix('s').filter(|_| !ends_like_a_singular).unwrap_or(word).into()
}

/// `orderCount` and `order_count` as "order count".
pub fn spaced(id: &str) -> String {
    let mut words = String::new();
    let mut after_lower_case = false;
    for character in id.chars() {
        if after_lower_case && character.is_uppercase() {
            words.push(' ');
        }
        after_lower_case = character.is_lowercase();
        words.push(if character == '_' { ' ' } else { character });
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_a_key() {
        for (left, right) in [
            ("Categories", "category"),
            ("movies", "movie"),
            ("statuses", "status"),
            ("warehouses", "warehouse"),
            ("addresses", "address"),
            ("branches", "branch"),
            ("salespeople", "salesperson"),
            ("SKUs", "sku"),
            ("shoes", "shoe"),
            ("ＧＭＶ", "gmv"),
            ("walk-in", "Walk In"),
            ("credit_card", "credit cards"),
        ] {
            assert_eq!(loose_key(left), loose_key(right), "{left} and {right}");
        }
    }

    #[test]
    fn different_values_keep_different_keys() {
        for (left, right) in [("A+", "A-"), ("C", "C#"), ("US", "U"), ("-5", "5"), ("boss", "bos")]
        {
            assert_ne!(loose_key(left), loose_key(right), "{left} and {right}");
        }
    }
}
