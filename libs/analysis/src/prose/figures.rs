//! A number as a text gives it: rounded, scaled or in words.

use askgraph_semantic::number::number_at;
use askgraph_semantic::text::{Token, TokenKind};

/// "1 million" is a fair rounding of 1,040,000, but not of 1,400,000.
const WIDEST_ROUNDING: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Figure {
    pub value: f64,
    pub percent: bool,
    /// In tokens.
    pub len: usize,
    /// The "one" of "one of them".
    pub is_an_article: bool,
    /// Half a unit of its last digit.
    slack: f64,
}

impl Figure {
    pub fn at(tokens: &[Token], at: usize) -> Option<Self> {
        let number = number_at(tokens, at)?;
        let is_digit = |it: &&Token| it.kind == TokenKind::Digits || it.text == ".";
        let own = &tokens[at..at + number.len];
        let digits: String = own.iter().filter(is_digit).map(|it| it.text.as_str()).collect();
        let decimals = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let scale = digits.parse::<f64>().ok().filter(|it| *it != 0.0).map(|it| number.value / it);
        let slack = scale.map_or(0.0, |scale| scale.abs() / 2.0 / 10_f64.powi(decimals as i32));
        Some(Self {
            value: number.value,
            percent: number.percent,
            len: number.len,
            is_an_article: digits.is_empty() && number.value == 1.0 && !number.percent,
            slack: slack.min(number.value.abs() * WIDEST_ROUNDING),
        })
    }

    pub fn is(&self, number: f64) -> bool {
        (self.value - number).abs() <= self.slack + number.abs() * 1e-12
    }
}

/// Whether they begin with a claim of a quantity that is no plain number, and so cannot be checked.
pub fn is_quantity_word(tokens: &[Token]) -> bool {
    let token = &tokens[0];
    const WORDS: &str = "half halved twice double doubled triple tripled thrice quadrupled third \
        thirds quarters fifth tenth dozen dozens hundreds thousands millions billions 倍 半 番";
    token.text.contains(char::is_numeric) && token.kind != TokenKind::Han
        || token.text == "a" && tokens.get(1).is_some_and(|next| next.text == "quarter")
        || WORDS.split(' ').any(|word| word == token.text)
}

/// Whether these words speak of a fall or of a rise, going by the last that does.
pub fn direction(tokens: &[Token]) -> Option<bool> {
    const FALLS: &str =
        "fell fall down drop declin decreas lower less fewer loss lost shr 降 跌 减 少 滑 低 亏";
    const RISES: &str =
        "rose rise risen up grew grow increas higher more gain climb 增 涨 升 多 高";
    let says = |stems: &str, token: &Token| stems.split(' ').any(|it| token.text.starts_with(it));
    tokens.iter().rev().find_map(|token| match (says(FALLS, token), says(RISES, token)) {
        (false, false) => None,
        (falls, _) => Some(falls),
    })
}
