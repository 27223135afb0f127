//! What one check found, in words.

use askgraph_matching::{Counts, Kind};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Format;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;

use crate::labels::beyond;
use crate::{Labels, Name, Style};

pub fn shown(count: u64) -> String {
    Format::default().show(&Value::Integer(count as i64))
}

pub fn key_of(labels: &Labels, language: Language) -> String {
    language.all_of(&labels.key.iter().map(|it| it.title.clone()).collect::<Vec<_>>())
}

/// "1 key is", "2 keys are".
fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{} {}", shown(count), if count == 1 { one } else { several })
}

pub fn sentences(labels: &Labels, counts: &Counts, language: Language) -> Vec<String> {
    let found = |is_listed: bool| {
        let kinds = Kind::all().into_iter().filter(|it| labels.listed.contains(it) == is_listed);
        language.all_of(
            &kinds.filter_map(|it| clause(it, labels, counts, language)).collect::<Vec<_>>(),
        )
    };
    let (listed, others) = (found(true), found(false));
    let mut sentences = vec![match (&labels.rule, labels.style) {
        (Some((name, stated)), _) => {
            let (broken, all) = (shown(counts.broken), shown(counts.keys - counts.unchecked));
            say!(
                language,
                "{}: {broken} of {all} checked (the rule is {stated}).",
                "{}：检查了{all}条，其中{broken}条违反规则（{stated}）。",
                name.title
            )
        }
        (_, Style::Keys) => of_keys(labels, counts, listed, language),
        _ => of_sides(labels, counts, listed, !others.is_empty(), language),
    }];
    if !others.is_empty() && labels.style != Style::Keys {
        sentences.push(say!(language, "Not listed: {others}.", "另有（未列出）：{others}。"));
    }
    sentences.extend(cautions(labels, counts, language));
    sentences
}

fn of_keys(labels: &Labels, counts: &Counts, listed: String, language: Language) -> String {
    let (key, left) = (key_of(labels, language), &labels.sides[0].title);
    let none = match (
        labels.listed.contains(&Kind::NullLeft),
        labels.listed.contains(&Kind::DuplicateLeft),
    ) {
        (true, true) => {
            say!(language, "none is empty and none repeats", "没有空值，也没有重复")
        }
        (true, false) => say!(language, "none is empty", "没有空值"),
        _ => say!(language, "none repeats", "没有重复"),
    };
    let (found, rows) = (if listed.is_empty() { none } else { listed }, shown(counts.rows[0]));
    say!(
        language,
        "{key} in the {rows} rows of {left}: {found}.",
        "{left}共{rows}条记录，按{key}检查：{found}。"
    )
}

fn of_sides(
    labels: &Labels,
    counts: &Counts,
    listed: String,
    has_others: bool,
    language: Language,
) -> String {
    let (key, all) = (key_of(labels, language), shown(counts.keys));
    let [left, right] = labels.sides.each_ref().map(|it| &it.title);
    let none = match () {
        _ if counts.keys == 0 && !has_others => {
            say!(language, "there are no rows to compare", "没有可比较的记录")
        }
        _ if !labels.listed.contains(&Kind::Different) => {
            say!(language, "none of that kind was found", "没有发现这类记录")
        }
        _ if labels.tolerance == Default::default() => {
            say!(language, "no difference was found", "没有发现差异")
        }
        _ => say!(language, "none differs {}", "没有相差{}的", beyond(&labels.tolerance, language)),
    };
    let (found, matched) = (if listed.is_empty() { none } else { listed }, shown(counts.matched));
    let columns = labels.columns.iter().map(|[left, right]: &[Name; 2]| {
        match left.id.eq_ignore_ascii_case(&right.id) {
            true => left.title.clone(),
            false => format!("{} = {}", left.title, right.title),
        }
    });
    let agree = match language.all_of(&columns.collect::<Vec<_>>()) {
        _ if labels.style == Style::Totals => say!(language, "agree", "一致"),
        none if none.is_empty() => {
            say!(language, "are once on each side", "在双方各有一条")
        }
        columns => say!(language, "agree in {columns}", "的{columns}一致"),
    };
    say!(
        language,
        "{left} against {right}, by {key}: {found}. {matched} of {all} keys {agree}.",
        "按{key}核对{left}与{right}：{found}。共{all}个键，其中{matched}个{agree}。"
    )
}

fn cautions(labels: &Labels, counts: &Counts, language: Language) -> Vec<String> {
    let mut sentences = Vec::new();
    if counts.unchecked > 0 {
        let count = shown(counts.unchecked);
        sentences.push(say!(
            language,
            "{count} more could not be checked, for lack of a figure.",
            "另有{count}条缺少数值，无法检查。"
        ));
    }
    if counts.unpadded > 0 {
        let count = counted(counts.unpadded, "key has", "keys have");
        let chinese = shown(counts.unpadded);
        sentences.push(language.pick(
            format!(
                "{count} leading zeros on one side, and matched the plain number on the other."
            ),
            format!("有{chinese}个键在一方带前导零，已与另一方的数字匹配。"),
        ));
    }
    if labels.style == Style::Rows
        && counts.duplicate_keys > 1
        && counts.duplicate_keys * 2 > counts.keys
    {
        sentences.push(say!(
            language,
            "Most keys repeat, and their rows are not compared. Use a fuller key, or ask about the totals.",
            "多数键有重复，这些记录没有比较。请用更完整的键，或改为核对合计。"
        ));
    }
    sentences
}

fn clause(kind: Kind, labels: &Labels, counts: &Counts, language: Language) -> Option<String> {
    let side =
        usize::from(matches!(kind, Kind::OnlyRight | Kind::DuplicateRight | Kind::NullRight));
    let (own, other) = (&labels.sides[side].title, &labels.sides[1 - side].title);
    let (place, chinese_place) = match labels.style {
        Style::Keys => Default::default(),
        _ => (format!(" in {own}"), format!("在{own}中")),
    };
    let (count, one, several, english, chinese) = match kind {
        Kind::Broken => return None,
        Kind::Different => match beyond(&labels.tolerance, language) {
            none if none.is_empty() => {
                (counts.different, "differs", "differ", none, "个不一致".into())
            }
            limit => (
                counts.different,
                "differs",
                "differ",
                format!(" {limit}"),
                format!("个相差{limit}"),
            ),
        },
        Kind::OnlyLeft | Kind::OnlyRight => (
            counts.only[side],
            "is",
            "are",
            format!(" missing from {other}"),
            format!("个在{other}中缺失"),
        ),
        Kind::DuplicateLeft | Kind::DuplicateRight => {
            (counts.duplicates[side], "repeats", "repeat", place, format!("个{chinese_place}重复"))
        }
        Kind::NullLeft | Kind::NullRight => {
            let key = key_of(labels, language);
            (
                counts.null_keys[side],
                "row has",
                "rows have",
                format!(" no {key}{place}"),
                format!("条记录{chinese_place}没有{key}"),
            )
        }
    };
    (count > 0)
        .then(|| language.pick(counted(count, one, several) + &english, shown(count) + &chinese))
}
