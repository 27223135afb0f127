use jiff::civil::{Date, date};

use super::*;
use crate::text::tokenize;

/// A Thursday.
const TODAY: Date = date(2025, 8, 14);

const FROM_APRIL: Option<Fiscal> = Some(Fiscal { first_month: 4, named_for: NamedFor::End });

/// The first and last day of the reading that covers the whole phrase. `*` marks an unfinished one.
fn read(phrase: &str, today: Date, fiscal: Option<Fiscal>) -> String {
    let tokens = tokenize(phrase);
    let show = |day: Option<Date>| day.map(|day| day.to_string()).unwrap_or_default();
    match periods_at(&tokens, 0, today, fiscal).into_iter().find(|found| found.len == tokens.len())
    {
        None => "none".into(),
        Some(PeriodMatch { window: Err(error), .. }) => format!("{error:?}"),
        Some(PeriodMatch { window: Ok(Window { start, end, unfinished }), .. }) => {
            let last = end.map(|end| end.yesterday().unwrap());
            let days =
                if start == last { show(start) } else { [show(start), show(last)].join("..") };
            days + if unfinished { "*" } else { "" }
        }
    }
}

/// Each line holds an outcome, a colon and the phrases that must have it.
#[track_caller]
fn check(today: Date, table: &str) {
    check_in(None, today, table);
}

#[track_caller]
fn check_in(fiscal: Option<Fiscal>, today: Date, table: &str) {
    let mut wrong = Vec::new();
    for line in table.trim().lines() {
        let (expected, phrases) = line.trim().split_once(": ").unwrap();
        for phrase in phrases.split(" | ") {
            let found = read(phrase, today, fiscal);
            if found != expected {
                wrong.push(format!("{phrase}: {found}, expected {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The text of the longest match at each token.
fn longest_matches(text: &str) -> Vec<&str> {
    let tokens = tokenize(text);
    let longest = |at: usize| {
        let len = periods_at(&tokens, at, TODAY, None).first()?.len;
        Some(&text[tokens[at].span.start..tokens[at + len - 1].span.end])
    };
    (0..tokens.len()).filter_map(longest).collect()
}

#[test]
fn named_periods() {
    check(
        TODAY,
        "2024-03-05: 2024-03-05 | 2024/3/5 | 3/5/2024 | 3/5/24 | 20240305 | March 5, 2024 | 5 Mar 2024
         2024-03-05: the fifth of March last year | Mar. 5th '24 | 5-Mar-24 | 05-Mar-2024 | Mar-05-2024
         2024-03-05: Tuesday, March 5, 2024 | 2024年3月5日 | 二〇二四年三月五號 | 去年3月5号(周二)
         2024-12-21: December 21 | 21/12 | the twenty-first of December | 12月21日 | 21.12.2024
         2024-02-29: Feb 29 | the last day of February 2024 | 2024年2月最后一天
         2024-03-01..2024-03-31: March 2024 | March of last year | 去年3月份 | 2024-03 | 03/2024 | 24年3月
         2024-03-01..2024-03-31: the month of March 2024 | last year's March | the last month of Q1 2024
         2023-04-01..2023-06-30: Q2 2023 | 2023Q2 | Q2'23 | 2Q23 | 2023-Q2 | second quarter of 2023
         2023-04-01..2023-06-30: 2023年第二季度 | 前年二季度 | 2023年Q2 | quarter 2, 2023
         2024-10-01..2024-12-31: Q4 | last Q4 | the last quarter of 2024 | 四季度 | 去年最后三个月
         2025-01-01..2025-06-30: H1 | the first half of the year | 上半年 | 今年前6个月
         2023-01-01..2023-12-31: 2023 | the year 2023 | 2023年度 | 2023年全年 | 二三年 | all of 2023
         1980-01-01..1989-12-31: the 1980s | the 80s | 20世纪80年代
         2024-12-30..2025-01-05: week 1 | 2025-W01 | week 1 of 2025 | 2025年第一周 | the first week of 2025
         2025-03-21..2025-03-31: 3月下旬 | the last 11 days of March
         2025-07-25: the last Friday of July | the 4th Friday of last month | 上个月25号 | 25号",
    );
}

#[test]
fn periods_counted_from_today() {
    check(
        TODAY,
        "2025-08-14: today | 今天 | August 14 | today so far
         2025-08-11: Monday | this Monday | this past Monday | 本周一 | 3 days ago | 大前天 | 三天前
         2025-08-08: last Friday | Friday last week | 上週五 | 上个星期五 | 上周的周五
         2025-08-07..2025-08-13: the last 7 days | past seven days | 近7天 | 過去七天內 | last 7d
         2025-07-01..2025-07-31: last month | the past month | 上个月 | 近一个月 | a month ago
         2025-06-01..2025-06-30: the month before last | 上上个月 | two months ago | 两个月前
         2025-02-01..2025-07-31: 近半年 | trailing 6 months | the last six full months | 半年来
         2024-08-01..2025-07-31: TTM | 最近12个月
         2015-01-01..2015-12-31: 10年前 | ten years ago
         2025-08-09..2025-08-10: 上周末
         2025-08-01..2025-08-13*: this month | MTD | so far this month | August | 本月至今 | 月初至今
         2025-01-01..2025-08-13*: year-to-date | this year so far | 2025 YTD | YTD 2025 | this year to date
         2025-01-01..2025-08-13*: 年初至今 | 今年以来 | 今年到目前为止 | since the start of the year | 前三季度
         ..2025-08-13*: so far | to date | up to now | 至今 | 到目前为止 | 截至目前",
    );
}

#[test]
fn ranges() {
    check(
        TODAY,
        "1998-03-02..1998-03-06: March 2 to 6 1998 | March 2-6, 1998 | 2-6 March 1998 | 1998年3月2日至6日
         1998-03-02..1998-03-06: between 2 and 6 March 1998 | 1998年3月2至6日 | 1998-03-02~1998-03-06
         1998-03-02..1998-03-06: after March 1 and before March 7, 1998
         2024-01-01..2024-03-31: January to March 2024 | Jan-Mar 2024 | 2024年1至3月 | 去年1-3月
         2024-01-01..2024-03-31: 2024年1月和3月之间 | 从去年年初到3月底 | 2024 through March
         2023-01-01..2023-09-30: Q1-Q3 2023 | Q1-3 2023 | 2023年前三季度 | 2023年第一至第三季度
         2021-01-01..2024-12-31: 2021-2024 | from 2021 until 2024 | 2021至2024年 | 2021年到2024年期间
         2024-11-01..2025-02-28: November to February | Nov 2024 - Feb | 去年11月到今年2月
         2025-01-01..2025-06-30: 1-6月 | from the start of the year to the end of June
         2025-08-04..2025-08-06: 上周一到周三 | Monday to Wednesday last week
         2025-03-03..2025-03-23: weeks 10-12 | 第10至12周
         2025-08-01..2025-08-14: from August 1 to today | 8月1日到今天
         2025-08-01..2025-08-13*: from August 1 to August 31
         2024-07-01..2025-08-13*: since July 2024 | from July 2024 onwards | 自2024年7月以来 | 去年7月起
         2024-07-01..2025-08-13*: from July 2024 to date | 从去年7月开始到现在 | starting in July 2024
         ..2022-12-31: before 2023 | prior to 2023 | 2023年之前 | 2023年前 | until 2022 | 2022 or earlier
         ..2025-03-31: 截至3月底 | up to March | before the end of March | 到3月为止 | 4月以前
         2024-01-01..: after 2023 | 2023年以后 | in or after 2024 | 2024年及以后",
    );
}

#[test]
fn fiscal_periods() {
    check_in(
        FROM_APRIL,
        TODAY,
        "2023-04-01..2024-03-31: FY2024 | FY24 | FY 24 | FY'24 | fiscal 2024 | the fiscal year 2024 | 2024财年
         2023-04-01..2024-03-31: FY2023/24 | FY23-24 | financial year 2023-2024 | 2024 fiscal year | 24财年
         2023-04-01..2024-03-31: 2 fiscal years ago | 上上财年
         2024-04-01..2025-03-31: last fiscal year | the previous financial year | last FY | 上财年 | 上一个财年
         2023-04-01..2025-03-31: the last 2 fiscal years | 近两个财年 | FY2024 to FY2025 | from FY24 to 2025
         2023-04-01..2025-03-31: 2024至2025财年
         2025-04-01..2025-08-13*: this fiscal year | fiscal year to date | FYTD | fiscal YTD | FY2026
         2025-04-01..2025-08-13*: 本财年 | 本财年至今 | 财年至今 | since the start of the fiscal year | FY26 YTD
         2025-07-01..2025-08-13*: fiscal Q2 | this fiscal quarter | fiscal quarter to date | 本财季 | 第二财季
         2025-04-01..2025-06-30: last fiscal quarter | fiscal Q1 | 上个财季 | Q1 of this fiscal year
         2024-10-01..2024-12-31: fiscal Q3 | the third fiscal quarter | FQ3 | Q3 of last fiscal year
         2023-07-01..2023-09-30: Q2 FY2024 | FY24Q2 | FY2024-Q2 | fiscal Q2 2024 | 2024财年第二季度
         2023-07-01..2023-09-30: 2024财年第二财季 | 2024年第二财季 | the second quarter of fiscal 2024
         2023-04-01..2023-09-30: H1 FY24 | 2024财年上半年 | from Q1 to Q2 FY2024 | the first 6 months of FY24
         2024-10-01..2025-03-31: from fiscal Q3 to Q4 | fiscal H2
         2024-03-01..2024-03-31: March FY2024 | the last month of FY24 | 2024财年3月
         2023-05-01..2023-05-31: May of FY2024
         2024-04-01..2024-06-30: Q2 2024
         Vague: fiscal Q2 last year | week 3 of FY2024
         Future: FY2027 | next fiscal year",
    );
    check_in(
        Some(Fiscal { first_month: 2, named_for: NamedFor::Start }),
        TODAY,
        "2024-02-01..2025-01-31: FY2024 | FY2024/25 | last fiscal year
         2024-11-01..2025-01-31: fiscal Q4 | Q4 FY24",
    );
}

#[test]
fn declines_rather_than_guesses() {
    check(
        TODAY,
        "NoSuchDate: Feb 30 | 2023-02-29 | 2024-13-01 | 13月 | Monday, March 5, 2024 | Feb 1 to 30
         Backwards: from 2024 to 2021 | March 10 to March 2 | 3月10日到2日
         Future: next month | 明年 | 2099 | this December | tomorrow | next 3 weeks | 9999年 | since 2030
         Fiscal: FY24 | fiscal year 2024 | last fiscal quarter | Q1 FY2024 | 2024财年 | 本财年
         Vague: recently | 最近 | the last few months | recent weeks | 近几年 | last Monday | last March
         Vague: last year to date | 2023 YTD | the first week of March | Mar-24 | 三天以前 | 23年之前
         TimeOfDay: the last 24 hours | 3 hours ago | this morning | 10:30 | 3pm | 过去30分钟
         none: 2023 and 2024 | from March 2024 | the end of 2023 | 3月底 | the 5th
         none: the first ten days | 前三个月 | the month before | 1 to 5 | 上周一共",
    );
    check(date(2025, 9, 1), "NotBegun: this month | this week | MTD | September | since today");
}

#[test]
fn leaves_other_words_alone() {
    for text in [
        "前3",
        "前三名",
        "top 10",
        "3个",
        "每个月",
        "by month",
        "12000",
        "2000.75",
        "A2000",
        "2000x",
        "$2000",
        "1,200",
        "2000%",
        "may I see",
        "3号店",
        "every Monday",
        "第一",
        "3 months",
        "sun",
    ] {
        assert_eq!(longest_matches(text), [""; 0], "{text}");
    }
    assert_eq!(longest_matches("2023年前五名"), ["2023年"]);
    assert_eq!(longest_matches("上周一共"), ["上周"]);
    assert_eq!(longest_matches("十二月"), ["十二月"]);
    assert_eq!(longest_matches("top 5 March"), ["March"]);
    assert_eq!(longest_matches("by year 2020-2023"), ["2020-2023"]);
    assert_eq!(longest_matches("2022,2023"), ["2022", "2023"]);
}

#[test]
fn marks_what_might_be_a_quantity() {
    let bare = |phrase| periods_at(&tokenize(phrase), 0, TODAY, None)[0].bare_number;
    assert!(["2024", "20240305", "2015.3", "15年"].into_iter().all(bare));
    assert!(!["2024年", "2024-03", "since 2024", "15年3月"].into_iter().any(bare));
}

#[test]
fn describes_windows_with_real_dates() {
    for (phrase, english, chinese) in [
        ("2024-03", "in March 2024", "2024年3月"),
        ("2023Q2", "in Q2 2023", "2023年第2季度"),
        ("last year", "in 2024", "2024年"),
        ("yesterday", "on 2025-08-13", "2025-08-13"),
        ("last week", "from 2025-08-04 to 2025-08-10", "2025-08-04至2025-08-10"),
        ("before 2023", "before 2023-01-01", "2023-01-01之前"),
        ("after 2023", "from 2024-01-01 onwards", "2024-01-01起"),
    ] {
        let window = periods_at(&tokenize(phrase), 0, TODAY, None).remove(0).window.unwrap();
        assert_eq!([window.describe(false), window.describe(true)], [english, chinese]);
    }
}

#[test]
fn grains_step_and_label() {
    for (grain, start, next, label) in [
        (Grain::Day, TODAY, date(2025, 8, 15), "2025-08-14"),
        (Grain::Week, date(2025, 8, 11), date(2025, 8, 18), "2025-08-11"),
        (Grain::Month, date(2025, 8, 1), date(2025, 9, 1), "2025-08"),
        (Grain::Quarter, date(2025, 7, 1), date(2025, 10, 1), "2025-Q3"),
        (Grain::Year, date(2025, 1, 1), date(2026, 1, 1), "2025"),
    ] {
        assert_eq!((grain.start_of(TODAY), grain.next(TODAY)), (start, next));
        assert_eq!(grain.label(TODAY), label);
        assert_eq!(grain.next(Date::MAX), Date::MAX);
    }
}

#[test]
fn any_words_give_ordered_windows() {
    let words: Vec<&str> = "0 1 3 12 31 99 2024 9999 0001 20240305 2147483647 99999999999999999999 - / . , ' \
        the of to from between and since before after last first next this ago days week months year q h \
        fiscal fy 财年 财季 march feb monday end ytd hundred million 年 月 日 周 季度 个 前 后 上 近 第 到 从 底 一 三 十 万 亿 零 半"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..3000 {
        let today = [TODAY, date(1, 1, 1), date(9999, 12, 31), date(2024, 2, 29)][round % 4];
        let len = if round % 1000 == 0 { 500 } else { random.usize(1..9) };
        let text: String = (0..len)
            .flat_map(|_| [words[random.usize(..words.len())], ["", " ", " "][random.usize(..3)]])
            .collect();
        let tokens = tokenize(&text);
        for at in 0..=tokens.len() {
            let number = crate::number::number_at(&tokens, at);
            assert!(number.is_none_or(|number| at + number.len <= tokens.len()), "{text}");
            let matches = periods_at(&tokens, at, today, [None, FROM_APRIL][round / 4 % 2]);
            assert!(matches.is_sorted_by(|one, other| one.len > other.len), "{text}");
            for found in matches {
                assert!(found.len > 0 && at + found.len <= tokens.len(), "{text}");
                if let Ok(Window { start: Some(start), end: Some(end), .. }) = found.window {
                    assert!(start < end && start <= today, "{text}");
                }
            }
        }
    }
}
