//! Parts of one name that are saved in several formats.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Entry;

/// The sets of files that are read together, the fullest first, and why each may lack rows.
pub fn apart(entries: Vec<Entry>) -> (Vec<Vec<Entry>>, Option<String>) {
    let stems = |entries: &[Entry]| {
        let stems = entries.iter().map(|it| it.name.rsplit_once('.').map_or(&*it.name, |it| it.0));
        stems.map(str::to_lowercase).collect::<HashSet<_>>().len()
    };
    let mut formats = BTreeMap::<_, Vec<Entry>>::new();
    for entry in &entries {
        let extension = entry.name.rsplit('.').next().unwrap_or_default().to_lowercase();
        formats.entry(extension).or_default().push(entry.clone());
    }
    let has_parquet = formats.contains_key("parquet") || formats.contains_key("pq");
    let mut sets: Vec<_> = formats.into_values().collect();
    sets.sort_by_key(|it| Reverse(it.len()));
    // One table saved in two formats must not be read twice.
    if stems(&sets[0]) == stems(&entries) {
        return (sets, None);
    } else if stems(&entries) == entries.len() && !has_parquet {
        return (vec![entries], None);
    }
    let doubt = format!(
        "{} and {} seem to be parts of one table, but no format holds all of its parts, and these formats cannot be read together. Save every part in one format, or add `?combine=none` to the end of the path to make a table of each file.",
        sets[0][0].name, sets[1][0].name
    );
    let is_one_table = entries.iter().any(|it| super::is_dated(&it.name));
    (sets, is_one_table.then_some(doubt))
}
