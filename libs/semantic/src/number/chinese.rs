//! Numbers in Chinese numerals, which mix freely with digits: 一万五, 3万5千, 1.5亿.

use super::{Read, digits, glued_text, scale, text};
use crate::text::Token;

pub(super) fn read(tokens: &[Token], at: usize) -> Option<Read> {
    match digit_run(tokens, at) {
        (_, 0 | 1) => positional(tokens, at),
        // Two neighbouring digits are an estimate: 三四 is "three or four".
        (_, 2) => None,
        (value, len) => Some((value, at + len)),
    }
}

fn positional(tokens: &[Token], at: usize) -> Option<Read> {
    // Each term is kept with the power of its last unit, since 万 and 亿 multiply the smaller terms before them.
    let mut terms: Vec<(f64, i32)> = Vec::new();
    let mut end = at;
    loop {
        let after_unit = terms.last().map(|&(_, power)| power);
        if after_unit.is_some() && glued_text(tokens, end).is_empty() {
            break;
        }
        let gap = after_unit.is_some() && digit(text(tokens, end)) == Some(0);
        let start = end + usize::from(gap);
        let figure = figure(tokens, start);
        let unit_at = figure.map_or(start, |(_, end)| end);
        let Some(power) = unit(tokens, unit_at) else {
            if let Some((value, figure_end)) = figure {
                // A last lone digit belongs to the place below the unit: 一万五 is 15,000.
                let lone = !gap && figure_end == start + 1 && value < 10.0;
                terms.push((scale(value, after_unit.filter(|_| lone).map_or(0, |p| p - 1)), 0));
                end = figure_end;
            }
            break;
        };
        let mut factor = figure.map(|(value, _)| value);
        while let Some((value, _)) = terms.pop_if(|term| power >= 4 && term.1 < power) {
            factor = Some(factor.unwrap_or(0.0) + value);
        }
        let Some(factor) = factor.or((power == 1).then_some(1.0)) else { break };
        if terms.last().is_some_and(|term| term.1 <= power) {
            return None;
        }
        terms.push((scale(factor, power), power));
        end = unit_at + 1;
    }
    (end > at).then(|| (terms.iter().map(|term| term.0).sum(), end))
}

/// What a unit multiplies: digits, or one numeral with optional decimals.
fn figure(tokens: &[Token], at: usize) -> Option<Read> {
    let Some(whole) = digit(text(tokens, at)).map(f64::from) else { return digits(tokens, at) };
    match (text(tokens, at + 1), digit_run(tokens, at + 2)) {
        ("点" | "點", (fraction, len @ 1..=9)) => {
            let places = len as i32;
            Some((scale(scale(whole, places) + fraction, -places), at + 2 + len))
        }
        _ => Some((whole, at + 1)),
    }
}

/// The value and length of numerals that are read out one by one, as in 二零二四.
fn digit_run(tokens: &[Token], at: usize) -> (f64, usize) {
    let run = tokens.iter().skip(at).enumerate();
    run.map_while(|(index, token)| digit(&token.text).filter(|_| index == 0 || token.glued))
        .fold((0.0, 0), |(value, len), digit| (value * 10.0 + f64::from(digit), len + 1))
}

fn unit(tokens: &[Token], at: usize) -> Option<i32> {
    match (text(tokens, at), text(tokens, at + 1)) {
        ("千", "克" | "米" | "瓦") | ("百", "分") => None,
        (character, _) => power(character),
    }
}

fn power(character: &str) -> Option<i32> {
    match character {
        "十" => Some(1),
        "百" => Some(2),
        "千" => Some(3),
        "万" | "萬" => Some(4),
        "亿" | "億" => Some(8),
        _ => None,
    }
}

pub(crate) fn digit(character: &str) -> Option<i32> {
    match character {
        "零" | "〇" => Some(0),
        "一" => Some(1),
        "二" | "两" | "兩" => Some(2),
        "三" => Some(3),
        "四" => Some(4),
        "五" => Some(5),
        "六" => Some(6),
        "七" => Some(7),
        "八" => Some(8),
        "九" => Some(9),
        _ => None,
    }
}

pub(super) fn is_numeral(character: &str) -> bool {
    digit(character).or(power(character)).is_some()
}
