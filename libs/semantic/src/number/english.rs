//! Numbers in English words.

use super::{Read, glued_text, scale, spells, text};
use crate::text::Token;

pub(super) fn read(tokens: &[Token], at: usize) -> Option<Read> {
    if spells(tokens, at, &["half", "a"]) {
        return scaled(tokens, (0.5, at + 2));
    }
    if text(tokens, at) == "a" {
        return scaled(tokens, (1.0, at + 1));
    }
    let (mut value, mut end) = below_hundred(tokens, at)?;
    if spells(tokens, end, &["and", "a", "half"]) {
        (value, end) = (value + 0.5, end + 3);
    }
    scaled(tokens, (value, end)).or(Some((value, end)))
}

/// Applies the scale words after a number, if there are any, and adds the smaller groups that follow.
pub(super) fn scaled(tokens: &[Token], (value, at): Read) -> Option<Read> {
    if text(tokens, at) == "dozen" {
        return Some((value * 12.0, at + 1));
    }
    let (mut group, mut end) = hundreds(tokens, (value, at));
    let (mut total, mut ceiling) = (0.0, i32::MAX);
    while let Some(power) = exponent(text(tokens, end)) {
        total += scale(group, power);
        (group, end, ceiling) = (0.0, end + 1, power.min(ceiling));
        // A group that is not smaller starts another number: "one thousand and five thousand".
        match below_hundred(tokens, after_and(tokens, end)).map(|read| hundreds(tokens, read)) {
            Some(read) if exponent(text(tokens, read.1)).is_none_or(|next| next < ceiling) => {
                (group, end) = read;
            }
            _ => break,
        }
    }
    (end > at).then_some((total + group, end))
}

fn hundreds(tokens: &[Token], (value, at): Read) -> Read {
    if text(tokens, at) != "hundred" {
        return (value, at);
    }
    let (rest, end) = below_hundred(tokens, after_and(tokens, at + 1))
        .filter(|&(_, end)| text(tokens, end) != "hundred")
        .unwrap_or((0.0, at + 1));
    (scale(value, 2) + rest, end)
}

fn below_hundred(tokens: &[Token], at: usize) -> Option<Read> {
    let Some(tens) = tens(text(tokens, at)) else {
        return below_twenty(text(tokens, at)).map(|value| (value.into(), at + 1));
    };
    let next = at + 1 + usize::from(glued_text(tokens, at + 1) == "-");
    match text(tokens, next) {
        "first" | "second" | "third" | "fourth" | "fifth" | "sixth" | "seventh" | "eighth"
        | "ninth" => None,
        word => match below_twenty(word) {
            Some(ones @ 1..=9) => Some(((tens + ones).into(), next + 1)),
            _ => Some((tens.into(), at + 1)),
        },
    }
}

fn after_and(tokens: &[Token], at: usize) -> usize {
    at + usize::from(text(tokens, at) == "and")
}

fn below_twenty(word: &str) -> Option<i32> {
    #[rustfmt::skip]
    const WORDS: [&str; 20] = [
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
        "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
    ];
    WORDS.into_iter().zip(0..).find_map(|(name, value)| (name == word).then_some(value))
}

pub(crate) fn tens(word: &str) -> Option<i32> {
    let words = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
    words.into_iter().zip(2..).find_map(|(name, value)| (name == word).then_some(value * 10))
}

fn exponent(word: &str) -> Option<i32> {
    match word {
        "thousand" => Some(3),
        "million" | "millions" | "mn" | "mln" => Some(6),
        "billion" | "billions" | "bn" => Some(9),
        "trillion" => Some(12),
        _ => None,
    }
}
