//! The table that a file's name points to: `sales_2024-01.csv` is a part of `sales`.

use std::sync::LazyLock;

use regex::Regex;

/// What a program calls the parts that it writes.
static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((part|data|chunk|batch)[-_.]?[0-9].*|[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}[-_0-9a-f]*)$",
    )
});
/// Another edition of the same rows, which must not be added to them.
static COPY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[(（][0-9]{1,2}[)）]|(^|[^a-z])(copy|v[0-9]+|(version|rev)[-_ ]?[0-9]+)($|[^a-z])|副本",
    )
});
static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "第?[0-9一二三四五六七八九十]+(年|月份?|日|季度|周)|(?-u:\\b)(fy|part|week|[qhw])[0-9]+|[0-9]+([qhw][0-9]+)?|\
         (?-u:\\b)(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|\
         sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)([0-9]+|(?-u:\\b))",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the pattern is valid")
}

/// The folders, but for those such as `year=2024`, and the file's name without its extension.
pub fn own(file: &str) -> String {
    parts(file).join("_")
}

/// The name that the file shares with the other parts of its table. It is empty where they have
/// none but that of the source, and `None` where the file is no part.
pub fn shared(file: &str) -> Option<String> {
    let mut parts = parts(file);
    let is_partition = file.contains('=');
    // Most names are dismissed here, before any pattern is compiled.
    let months = "jan feb mar apr may jun jul aug sep oct nov dec 月 季";
    let may_be_numbered = file.contains(|it: char| it.is_ascii_digit())
        || months.split(' ').any(|month| file.to_lowercase().contains(month));
    if !is_partition && !may_be_numbered || COPY.is_match(parts.last()?) {
        return None;
    }
    let is_generated = GENERATED.is_match(parts.last()?);
    if is_partition || is_generated {
        parts.pop_if(|stem| is_generated || *stem == "data");
    }
    let spaced = spaced(&parts);
    let rest = PERIOD.replace_all(&spaced, " ");
    (is_partition || is_generated || rest != spaced)
        .then(|| rest.split_whitespace().collect::<Vec<_>>().join("_"))
}

/// The numbers, months and the like in a name that a person chose, in lower case.
pub fn periods(file: &str) -> Vec<String> {
    let parts = parts(file);
    if parts.last().is_some_and(|stem| GENERATED.is_match(stem)) || file.contains('=') {
        return Vec::new();
    }
    PERIOD.find_iter(&spaced(&parts)).map(|it| it.as_str().to_lowercase()).collect()
}

fn spaced(parts: &[&str]) -> String {
    parts.join(" ").replace(['_', '-', '.'], " ")
}

fn parts(file: &str) -> Vec<&str> {
    let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
    let folders = folders.split('/').filter(|it| !it.is_empty() && !it.contains('='));
    folders.chain([name.rsplit_once('.').map_or(name, |(stem, _)| stem)]).collect()
}

/// Whether a spreadsheet program chose the name.
pub fn is_default_sheet(name: &str) -> bool {
    let word = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' ').to_lowercase();
    ["sheet", "worksheet", "工作表", "tabelle", "feuil", "hoja", "foglio", "blad", "лист"]
        .contains(&&*word)
}
