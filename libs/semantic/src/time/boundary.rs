//! Where a period may start and end.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::cursor::Cursor;
use super::words;
use crate::number::han_digit;
use crate::text::TokenKind;

/// The first tokens of all phrases, apart from numbers, months and weekdays.
/// Most tokens of a question are none of these and cost one look-up.
static OPENERS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "the a an this current present last previous prior past preceding trailing rolling latest most \
     recent recently lately next coming upcoming following today yesterday tomorrow tonight final \
     day week weeks wk month quarter qtr year calendar cy fiscal financial fy fq fytd fqtd q h w ' half noon \
     midnight ytd qtd mtd wtd ttm ltm from between since starting beginning start end after before \
     as until till til through thru up to so thus on in no not earlier later all whole entire full \
     weekend several few couple 今 昨 前 大 去 明 后 本 这 当 上 下 近 最 过 第 首 半 十 年 月 季 周 \
     星 礼 从 自 由 截 至 到 迄 直 目 早 晚 不 财 会 整 全 几 元 未 接 凌 中 介"
        .split(' ')
        .collect()
});

pub(super) fn can_start(at: Cursor<'_>) -> bool {
    let opens = OPENERS.contains(at.text())
        || at.is(TokenKind::Digits)
        || han_digit(at.text()).is_some()
        || (at.is(TokenKind::Word)
            && (words::month_name(at).or(words::weekday(at)).is_some()
                || words::ordinal(at).or(at.count()).is_some()));
    opens && !splits_a_run(at) && !belongs_to_previous_word(at)
}

pub(super) fn can_end(end: Cursor<'_>) -> bool {
    let after_digits = end.previous().is_some_and(|last| last.is(TokenKind::Digits));
    let quantity = after_digits && end.sees("%|percent|thousand|million|billion|万|亿|元|个");
    !(quantity || splits_a_run(end) || joins_digits(end))
}

/// Whether a cut before this token would fall inside `A2000`, `2000.5`, `2024-03-05` or 十二.
fn splits_a_run(at: Cursor<'_>) -> bool {
    let Some(previous) = at.previous().filter(|_| at.glued()) else { return false };
    let latin = |at: Cursor| at.is(TokenKind::Word) || at.is(TokenKind::Digits) || at.text() == "_";
    let numeral = |at: Cursor| han_digit(at.text()).is_some() || at.sees("十|百|千");
    // The numeral of a weekday is complete by itself.
    (numeral(previous) && numeral(at) && !previous.follows("周|期"))
        || (latin(previous) && latin(at))
        || joins_digits(previous)
}

/// Whether this is a symbol that makes one thing of the digits on both of its sides.
fn joins_digits(at: Cursor<'_>) -> bool {
    let after = at.next();
    at.glued()
        && after.glued()
        && after.is(TokenKind::Digits)
        && at.previous().is_some_and(|before| before.is(TokenKind::Digits))
        && (at.sees(".|-|/|:") || (at.text() == "," && after.text().len() == 3))
}

/// The 5 of "top 5 March sellers", the unit of "by year 2020 to 2023" and the day of "every Monday".
fn belongs_to_previous_word(at: Cursor<'_>) -> bool {
    (at.is(TokenKind::Digits) && at.follows("$|¥|€|£|#"))
        || (at.follows("top|bottom|best|worst|前|第") && at.integer().is_some())
        || (at.follows("by|per|each|every|每|各") && words::unit(at).is_some())
        || (at.follows("each|every|每|逢") && words::weekday(at).is_some())
}
