//! Finds the password in an address, so that it is used for connecting and for nothing else.

use std::borrow::Cow;
use std::ops::Range;

use askgraph_semantic::project::Dialect;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// Stands in a drafted project file for the password that it was drafted with.
pub const PASSWORD_VARIABLE: &str = "ASKGRAPH_DB_PASSWORD";

/// A project file's text without its passwords, including those in comments.
pub fn without_passwords(text: &str) -> String {
    let hide = |address: &str| {
        let mut address = address.to_owned();
        for range in passwords_in(&address).into_iter().rev() {
            if variable(&address[range.clone()]).is_none() {
                address.replace_range(range, "xxxxx");
            }
        }
        address
    };
    text.split_inclusive('\n').flat_map(at_each_address).map(hide).collect()
}

/// The line, cut before and after each address of a server.
fn at_each_address(line: &str) -> Vec<&str> {
    let start = |(at, _)| line[..at].trim_end_matches(|it: char| it.is_ascii_alphabetic()).len();
    let starts = line.match_indices("://").map(start).filter(|at| is_for_a_server(&line[*at..]));
    let end = |start: usize| {
        let closes =
            |at: &usize| line[at + 1..].chars().next().is_none_or(|it| " ,}]\r\n".contains(it));
        match line[..start].chars().next_back().filter(|it| "\"'".contains(*it)) {
            Some(quote) => {
                line[start..].match_indices(quote).map(|(at, _)| start + at).find(closes)
            }
            None => line[start..].find(" #").map(|at| start + at),
        }
    };
    let cuts = starts.flat_map(|start| [Some(start), end(start)]).flatten();
    let mut cuts: Vec<_> = cuts.chain([0, line.len()]).collect();
    cuts.sort_unstable();
    cuts.windows(2).map(|ends| &line[ends[0]..ends[1]]).collect()
}

pub fn is_for_a_server(address: &str) -> bool {
    matches!(Dialect::of(address), Dialect::Postgres | Dialect::MySql)
        && address.split_once(':').is_some_and(|(_, rest)| rest.starts_with("//"))
}

/// After the user's name and in `?password=`. People leave marks in a password unescaped, so the
/// first kind reaches to the last `@`.
pub(crate) fn passwords_in(address: &str) -> Vec<Range<usize>> {
    let Some(start) = address.find("://").filter(|_| is_for_a_server(address)) else {
        return Vec::new();
    };
    let option =
        ["?password=", "&password="].iter().find_map(|key| Some(address.find(key)? + key.len()));
    let option = option.map(|from| {
        let rest = address[from..].split(['&', ' ', '\r', '\n']).next().unwrap_or_default();
        // What closes the address in YAML is no part of it.
        from..from + variable_or_word(rest).len()
    });
    let before = &address[..option.as_ref().map_or(address.len(), |it| it.start)];
    let user = before.rfind('@').filter(|at| *at > start).and_then(|end| {
        let name = &address[start + 3..end];
        let skipped = name.find('}').filter(|_| name.starts_with("${")).unwrap_or(0);
        Some(start + 3 + skipped + name[skipped..].find(':')? + 1..end)
    });
    user.into_iter().chain(option).collect()
}

fn variable_or_word(text: &str) -> &str {
    let end = text.find('}').filter(|end| variable(&text[..=*end]).is_some());
    end.map_or(text.trim_end_matches(['"', '\'', '}', ',']), |end| &text[..=end])
}

/// The name in `${NAME}`.
fn variable(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    name.chars().all(|it| it.is_alphanumeric() || it == '_').then_some(name)
}

/// Fills in `${NAME}`. A password keeps its dollar signs, and one from the environment every mark.
pub(crate) fn filled_in(address: &str) -> Result<String, String> {
    let expand = |text| {
        let missing = |it: shellexpand::LookupError<_>| {
            format!("needs the environment variable {}", it.var_name)
        };
        shellexpand::env(text).map_err(missing)
    };
    let (mut filled, mut done) = (String::new(), 0);
    for range in passwords_in(address) {
        let password = &address[range.clone()];
        filled += &expand(&address[done..range.start])?;
        filled += &match password.starts_with("${") && password.ends_with('}') {
            true => utf8_percent_encode(&expand(password)?, NON_ALPHANUMERIC).to_string().into(),
            false => Cow::from(password),
        };
        done = range.end;
    }
    Ok(filled + &expand(&address[done..])?)
}

/// The address with `replacement` for each password, and the password itself.
pub(crate) fn taken_out(address: &str, replacement: &str) -> (String, Option<String>) {
    let (mut rest, mut password) = (address.to_owned(), None);
    for range in passwords_in(address).into_iter().rev() {
        password = Some(percent_decode_str(&address[range.clone()]).decode_utf8_lossy().into());
        rest.replace_range(range, replacement);
    }
    (rest, password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_file_keeps_all_but_its_passwords() {
        for (text, expected) in [
            (
                "a: postgres://me:p@s/s#:w $x@db:5432/shop\n",
                "a: postgres://me:xxxxx@db:5432/shop\n",
            ),
            (
                "{a: 'mysql://u:one@h/d', b: \"doris://u:two@h\"}",
                "{a: 'mysql://u:xxxxx@h/d', b: \"doris://u:xxxxx@h\"}",
            ),
            ("# was POSTGRESQL://u:old@h", "# was POSTGRESQL://u:xxxxx@h"),
            (
                "{a: 'postgres://h:1/d?user=u&password=s@t'}",
                "{a: 'postgres://h:1/d?user=u&password=xxxxx'}",
            ),
            ("a: mysql://${U:-me}:${P:-secret}@h", "a: mysql://${U:-me}:xxxxx@h"),
            ("a: ${URL:-mysql://u:secret@h}", "a: ${URL:-mysql://u:xxxxx@h}"),
            ("a: mysql://u:${P}@h:3306/d", "a: mysql://u:${P}@h:3306/d"),
            ("a: 'mysql://h:1/d' # ask a@b", "a: 'mysql://h:1/d' # ask a@b"),
            ("about: http://wiki:80/ or ask a@b", "about: http://wiki:80/ or ask a@b"),
        ] {
            assert_eq!(without_passwords(text), expected);
        }
    }

    #[test]
    fn a_password_is_taken_as_typed_or_as_escaped() {
        for (written, password) in [("pa$word@/#?", "pa$word@/#?"), ("a%40b%25", "a@b%")] {
            let filled = filled_in(&format!("mysql://u:{written}@h/d")).unwrap();
            assert_eq!(taken_out(&filled, ""), ("mysql://u:@h/d".into(), Some(password.into())));
        }
    }
}
