//! Reads quantities written in digits, English words or Chinese numerals. Ordinals are not quantities.

mod chinese;
mod english;

pub(crate) use chinese::digit as han_digit;
pub(crate) use english::tens as english_tens;

use crate::text::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// A percentage is held as a fraction: 20% is 0.2.
    pub value: f64,
    pub percent: bool,
    /// In tokens.
    pub len: usize,
}

/// A value and the position of the first token after it.
type Read = (f64, usize);

/// The longest number that starts at `tokens[at]`.
pub fn number_at(tokens: &[Token], at: usize) -> Option<Number> {
    if at >= tokens.len() || continues_a_run(tokens, at) {
        return None;
    }
    let mut next = at;
    let mut negative = skip_minus(tokens, &mut next);
    if matches!(text(tokens, next), "$" | "¥" | "€" | "£") {
        next += 1;
        negative = negative || skip_minus(tokens, &mut next);
    }
    let leading_percent = spells(tokens, next, &["百", "分", "之"]);
    if leading_percent {
        next += 3;
    }
    let (size, end) = if leading_percent && text(tokens, next) == "百" {
        (100.0, next + 1)
    } else {
        magnitude(tokens, next)?
    };
    let percent_len = match text(tokens, end) {
        "%" | "percent" | "pct" => 1,
        "per" if text(tokens, end + 1) == "cent" => 2,
        _ => 0,
    };
    let percent = leading_percent || percent_len > 0;
    let size = if percent { scale(size, -2) } else { size };
    let value = if negative { -size } else { size };
    value.is_finite().then_some(Number { value, percent, len: end + percent_len - at })
}

/// The digits of `A2000`, the fraction of `1.5` and the numeral of 第三 are no numbers of their own.
fn continues_a_run(tokens: &[Token], at: usize) -> bool {
    let (token, Some(before)) = (&tokens[at], at.checked_sub(1)) else { return false };
    let previous = &tokens[before];
    if previous.text == "第" {
        return true;
    }
    let follows_letters_or_digits = matches!(previous.kind, TokenKind::Word | TokenKind::Digits);
    token.glued
        && match token.kind {
            TokenKind::Han => {
                chinese::is_numeral(&previous.text) && chinese::is_numeral(&token.text)
            }
            TokenKind::Symbol => follows_letters_or_digits && matches!(&*token.text, "-" | "."),
            TokenKind::Word => follows_letters_or_digits,
            TokenKind::Digits => {
                follows_letters_or_digits
                    || before.checked_sub(1).is_some_and(|first| {
                        digits(tokens, first).is_some_and(|(_, end)| end > at)
                            && tokens[first].kind == TokenKind::Digits
                    })
            }
        }
}

fn skip_minus(tokens: &[Token], next: &mut usize) -> bool {
    let found = match text(tokens, *next) {
        "-" => tokens.get(*next + 1).is_some_and(|token| token.glued),
        word => matches!(word, "negative" | "负" | "負"),
    };
    *next += usize::from(found);
    found
}

fn magnitude(tokens: &[Token], at: usize) -> Option<Read> {
    let Some((value, end)) = digits(tokens, at) else {
        return english::read(tokens, at).or_else(|| chinese::read(tokens, at));
    };
    let exponent = match glued_text(tokens, end) {
        "st" | "nd" | "rd" | "th" => return None,
        // A second point makes it a date or a version.
        "." if glued_digits(tokens, end + 1).is_some() => return None,
        "k" => Some(3),
        "w" => Some(4),
        "m" => Some(6),
        "b" => Some(9),
        _ => None,
    };
    if let Some(exponent) = exponent {
        return Some((scale(value, exponent), end + 1));
    }
    english::scaled(tokens, (value, end)).or_else(|| chinese::read(tokens, at))
}

/// Digits with optional thousands separators and decimals.
fn digits(tokens: &[Token], at: usize) -> Option<Read> {
    let first = tokens.get(at)?;
    let mut written = String::new();
    let mut end = at;
    if first.kind == TokenKind::Digits {
        written.push_str(&first.text);
        end += 1;
        while first.text.len() <= 3
            && glued_text(tokens, end) == ","
            && let Some(group) = glued_digits(tokens, end + 1).filter(|group| group.len() == 3)
        {
            written.push_str(group);
            end += 2;
        }
    }
    let point = if end == at { text(tokens, end) } else { glued_text(tokens, end) };
    if point == "."
        && let Some(fraction) = glued_digits(tokens, end + 1)
    {
        written.extend([".", fraction]);
        end += 2;
    }
    Some((written.parse().ok()?, end))
}

/// Moves the decimal point, because multiplying would turn 1.1万 into 11000.000000000002.
fn scale(value: f64, exponent: i32) -> f64 {
    format!("{value}e{exponent}").parse().unwrap_or(f64::INFINITY)
}

fn text(tokens: &[Token], at: usize) -> &str {
    tokens.get(at).map_or("", |token| &token.text)
}

fn glued_text(tokens: &[Token], at: usize) -> &str {
    tokens.get(at).filter(|token| token.glued).map_or("", |token| &token.text)
}

fn glued_digits(tokens: &[Token], at: usize) -> Option<&str> {
    let token = tokens.get(at)?;
    (token.glued && token.kind == TokenKind::Digits).then_some(&token.text)
}

fn spells(tokens: &[Token], at: usize, words: &[&str]) -> bool {
    words.iter().enumerate().all(|(offset, word)| text(tokens, at + offset) == *word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::tokenize;

    #[test]
    fn reads_whole_phrases() {
        let table = "15=15; -3=-3; 1,500.25=1500.25; .5=0.5; $1,500=1500; ￥200=200; -$4=-4; \
            10k=10000; 2.5m=2500000; 3 million=3e6; 1bn=1e9; 5 hundred thousand=5e5; three=3; \
            twenty-five=25; a hundred=100; a dozen=12; two dozen=24; half a million=5e5; zero=0; \
            two hundred and five=205; one million two hundred thousand=1.2e6; 7%=0.07; \
            two and a half million=2.5e6; 20 percent=0.2; ten per cent=0.1; 三=3; 十五=15; 两万=2e4; \
            一万五=15000; 一万零五=10005; 两百五=250; 一百一十=110; 10万=1e5; 1.1万=11000; 1.5亿=1.5e8; \
            3万5千=35000; 3万5=35000; 5千万=5e7; 一亿两千万=1.2e8; 三点五万=35000; 负三=-3; 兩萬=2e4; \
            百分之五=0.05; 百分之12.5=0.125; 百分之百=1; 二零二四=2024; 一百万=1e6; 十万=1e5";
        for (phrase, value) in table.split("; ").filter_map(|case| case.split_once('=')) {
            let tokens = tokenize(phrase);
            let percent = ["%", "cent", "百分之"].iter().any(|mark| phrase.contains(mark));
            let expected = Number { value: value.parse().unwrap(), percent, len: tokens.len() };
            assert_eq!(number_at(&tokens, 0), Some(expected), "{phrase}");
        }
    }

    #[test]
    fn stops_where_the_number_does() {
        for (phrase, value, len) in [
            ("1,2", 1.0, 1),
            ("2023,202", 2023.0, 1),
            ("5 m", 5.0, 1),
            ("5千克", 5.0, 1),
            ("3-5", 3.0, 1),
            ("five and ten", 5.0, 1),
            ("one hundred and two hundred", 100.0, 2),
            ("one thousand and five thousand", 1000.0, 2),
            ("10万 5个", 1e5, 2),
        ] {
            let found = number_at(&tokenize(phrase), 0).map(|number| (number.value, number.len));
            assert_eq!(found, Some((value, len)), "{phrase}");
        }
    }

    #[test]
    fn rejects_what_is_no_quantity() {
        for phrase in ["3rd", "twenty-first", "a", "万", "三四", "1.2.3", "- 3", &"9".repeat(400)]
        {
            assert_eq!(number_at(&tokenize(phrase), 0), None, "{phrase}");
        }
        for (phrase, at) in
            [("第三", 1), ("a2000", 1), ("3-5", 1), ("1.5", 2), ("十五", 1), ("1", 9)]
        {
            assert_eq!(number_at(&tokenize(phrase), at), None, "{phrase}");
        }
    }
}
