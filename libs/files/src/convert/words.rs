//! What the label of a row says about it.

const ENDINGS: [&str; 7] = ["小计", "合计", "总计", "汇总", "共计", "合計", "總計"];
/// These also begin or end a longer label, as in "East Total".
const QUALIFIED: [&str; 8] =
    ["total", "totals", "subtotal", "sub-total", "sous-total", "ergebnis", "итого", "итог"];
const ALONE: [&str; 9] =
    ["sum", "summe", "gesamt", "gesamtergebnis", "gesamtsumme", "totale", "totaal", "总和", "总额"];
/// These are as often a name, so they count only in a row that adds up all the others.
const WHOLES: [&str; 12] = [
    "all",
    "overall",
    "world",
    "ytd",
    "insgesamt",
    "всего",
    "suma",
    "somme",
    "全部",
    "全国",
    "所有",
    "累计",
];
const MEANS: [&str; 12] = [
    "average",
    "averages",
    "avg",
    "mean",
    "durchschnitt",
    "mittelwert",
    "moyenne",
    "promedio",
    "среднее",
    "平均",
    "平均值",
    "均值",
];
const STATISTICS: [&str; 13] = [
    "count",
    "min",
    "max",
    "minimum",
    "maximum",
    "median",
    "stdev",
    "std",
    "计数",
    "最大值",
    "最小值",
    "中位数",
    "标准差",
];
const LONGEST_LABEL: usize = 60;

/// Whether it says "total". Quick, since every cell is asked.
#[inline]
pub fn is_label(cell: &str) -> bool {
    let may_be = match cell.as_bytes() {
        // Most cells are numbers, and are dismissed by their ends.
        [b'0'..=b'9', .., b'0'..=b'9'] => false,
        bytes @ [first, .., last] if bytes.len() >= 3 && bytes.len() <= LONGEST_LABEL => {
            let lower = |three: Option<&[u8; 3]>| three.map(|it| it.map(|byte| byte | 0x20));
            matches!(lower(bytes.first_chunk()).as_ref(), Some(b"tot" | b"sub" | b"sum" | b"ges"))
                || matches!(lower(bytes.last_chunk()).as_ref(), Some(b"tal" | b"nis"))
                || matches!(last, b':' | b'*')
                || !(first | last).is_ascii() && cell.contains(['计', '总', '計', 'г', 'Г'])
        }
        _ => false,
    };
    may_be && says_total(cell)
}

#[cold]
fn says_total(cell: &str) -> bool {
    let label = plain(cell);
    is_bare(&label) || begins_or_ends(&label, &QUALIFIED)
}

fn begins_or_ends(plain: &str, known: &[&str]) -> bool {
    let mut words = plain.split(' ');
    [words.next(), words.next_back()].into_iter().flatten().any(|it| known.contains(&it))
}

/// In lower case, without punctuation around it or a unit in brackets after it.
pub fn plain(cell: &str) -> String {
    let text = cell.trim_start_matches(|it: char| !it.is_alphanumeric());
    let text = text.split(['(', '（']).next().unwrap_or(text);
    let text = text.trim_end_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
    // Chinese labels are spaced out to fill their cell.
    if text.contains(|it| it >= '\u{3000}') { text.split_whitespace().collect() } else { text }
}

/// It says "total" and nothing that could be a name, as "Total Recall" is.
pub fn is_bare(plain: &str) -> bool {
    QUALIFIED.contains(&plain) || ALONE.contains(&plain) || is_certain(plain)
}

pub fn is_certain(plain: &str) -> bool {
    ["subtotal", "sub-total", "grand total"].contains(&plain)
        || ENDINGS.iter().any(|it| plain.ends_with(it))
}

pub fn names_the_whole(cell: &str) -> bool {
    is_label(cell) || WHOLES.contains(&&*plain(cell)) || plain(cell).starts_with("all ")
}

pub fn names_a_mean(cell: &str) -> bool {
    begins_or_ends(&plain(cell), &MEANS)
}

pub fn names_a_statistic(cell: &str) -> bool {
    names_a_mean(cell) || STATISTICS.contains(&&*plain(cell))
}
