//! From the identifiers of a schema to the words that people say.

mod name;
mod other_names;
mod speller;
mod vocabulary;

pub use name::Name;
pub use other_names::{add_other_names, role_synonyms};
pub use speller::Speller;

/// `id`, numbered if it is taken. SQL does not tell letter cases apart, and ids are in lower case.
pub fn unused_id<'a>(id: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    let mut candidate = id.to_owned();
    for number in 2.. {
        if !taken.clone().any(|other| *other == candidate) {
            break;
        }
        candidate = format!("{id}_{number}");
    }
    candidate
}

/// A name in an expression. Quotes keep `order` or `2024` from being read as SQL.
pub fn quoted(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { in_quotes(name) }
}

pub fn in_quotes(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphabetic())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        && !askgraph_semantic::project::is_sql_keyword(name)
}

pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
