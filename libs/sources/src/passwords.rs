//! Finds the password in an address, so that it is used for connecting and for nothing else.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use askgraph_semantic::project::{Dialect, SECRET};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::comment_keys::{with_keys_of, without_keys};

/// Stands in a drafted project file for the password that it was drafted with.
pub const PASSWORD_VARIABLE: &str = "ASKGRAPH_DB_PASSWORD";

/// The values of stored secrets, by name.
pub type Secrets = HashMap<String, String>;

/// Stands for a password that is not shown.
pub const MASK: &str = "xxxxx";

/// A project file's text without its passwords, including those in comments, and the keys there.
pub fn without_passwords(text: &str) -> String {
    let hide = |address: &str| {
        let mut address = address.to_owned();
        for range in passwords_in(&address).into_iter().rev() {
            if variable(&address[range.clone()]).is_none() {
                address.replace_range(range, MASK);
            }
        }
        address
    };
    let masked = |line| without_keys(at_each_address(line).into_iter().map(hide).collect());
    text.split_inclusive('\n').map(masked).collect()
}

/// The edited text with the passwords that `without_passwords` took out of the original. One goes
/// back only to its own user and host, and else the mask stays.
pub fn with_passwords_of(original: &str, edited: &str) -> String {
    let mut known: Vec<_> = (original.split_inclusive('\n'))
        .flat_map(|line| at_each_address(line).into_iter().map(move |address| (line, address)))
        .filter_map(|(line, address)| {
            let password = &address[passwords_in(address).pop()?];
            let masked = without_passwords(line);
            variable(password).is_none().then(|| (login_of(address), masked, password))
        })
        .collect();
    let (mut restored, edited) = (String::new(), with_keys_of(original, edited));
    for line in edited.split_inclusive('\n') {
        for address in at_each_address(line) {
            let mut address = address.to_owned();
            if let Some(range) =
                passwords_in(&address).pop().filter(|it| address[it.clone()] == *MASK)
            {
                let login = login_of(&address);
                let same: Vec<_> = (0..known.len()).filter(|at| known[*at].0 == login).collect();
                let on_this_line = same.iter().find(|at| known[**at].1.trim() == line.trim());
                let only = same
                    .first()
                    .filter(|first| same.iter().all(|at| known[*at].2 == known[**first].2));
                if let Some(&at) = on_this_line.or(only) {
                    address.replace_range(range, known[at].2);
                    // The next such line is the next such password's.
                    known[at].1.clear();
                }
            }
            restored += &address;
        }
    }
    restored
}

/// What decides whom a password is sent to: the user, the host, and options that name others.
pub fn login_of(address: &str) -> Option<String> {
    let (address, _) = taken_out(address, "");
    let address = address.split([' ', ',', '"', '\'', '\r', '\n']).next()?;
    let (scheme, rest) = address.split_once("://")?;
    let options = rest.split(['?', '&']).skip(1);
    let others =
        options.filter(|it| ["host=", "socket=", "user="].iter().any(|key| it.starts_with(key)));
    Some(format!(
        "{scheme}://{}/{}",
        rest.split(['/', '?']).next()?,
        others.collect::<Vec<_>>().join("&")
    ))
}

/// The password that is written in an address, and not just referred to.
pub fn password_in(address: &str) -> Option<String> {
    let written = &address[passwords_in(address).into_iter().next()?];
    variable(written).is_none().then(|| percent_decode_str(written).decode_utf8_lossy().into())
}

/// The address of a server with this text in its password's place.
pub fn with_password(address: &str, text: &str) -> String {
    let end_of_user = address.split('?').next().and_then(|it| it.rfind('@'));
    match (taken_out(address, text), end_of_user) {
        ((replaced, Some(_)), _) => replaced,
        (_, Some(at)) => format!("{}:{text}{}", &address[..at], &address[at..]),
        _ => format!("{address}{}password={text}", if address.contains('?') { '&' } else { '?' }),
    }
}

/// The address with no place for a password.
pub fn with_no_password(address: &str) -> String {
    let mut rest = address.to_owned();
    for Range { start, end } in passwords_in(address).into_iter().rev() {
        let before = address[..start].strip_suffix("password=").map(str::len);
        match before {
            Some(option) if address[end..].starts_with('&') => rest.drain(option..=end),
            Some(option) => rest.drain(option - 1..end),
            None => rest.drain(start - 1..end),
        };
    }
    rest
}

/// Fills in a password that is written `${secret:NAME}`. The error is a predicate for "The source".
pub(crate) fn with_secrets(address: &str, secrets: &Secrets) -> Result<String, String> {
    let mut filled = address.to_owned();
    for range in passwords_in(address).into_iter().rev() {
        if let Some(name) = variable(&address[range.clone()]).and_then(|it| it.strip_prefix(SECRET))
        {
            let value = secrets.get(name).ok_or_else(|| {
                format!("needs the secret `{name}`; `askgraph secret set {name}` stores it")
            })?;
            filled.replace_range(range, &utf8_percent_encode(value, NON_ALPHANUMERIC).to_string());
        }
    }
    // Any other part of an address may be repeated in a message.
    match filled.contains(&format!("${{{SECRET}")) {
        true => Err("can take a secret only as its whole password".into()),
        false => Ok(filled),
    }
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
    let bare = name.strip_prefix(SECRET).unwrap_or(name);
    bare.chars().all(|it| it.is_alphanumeric() || it == '_').then_some(name)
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
