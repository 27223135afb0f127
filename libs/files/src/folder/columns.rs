//! Matches the columns of a table's parts by name, and notices one that was renamed.

use std::collections::{BTreeMap, HashSet};

use super::is_dated;
use crate::Options;
use crate::table::{Remarks, distinct_names};

pub struct Columns {
    /// Those of the widest part, and then those that only others have.
    pub names: Vec<String>,
    /// For each part, the table's column of each of its own.
    pub positions: Vec<Vec<usize>>,
    pub remarks: Remarks,
}

impl Columns {
    /// From each file's name and header. `None` where they are those of different tables.
    pub fn of(parts: &[(&str, &[String])], options: &Options) -> Option<Self> {
        let widest = distinct_names(parts.iter().rev().max_by_key(|it| it.1.len())?.1);
        let (mut names, mut positions) = (widest.clone(), Vec::new());
        let mut known: BTreeMap<_, _> = names.iter().map(|it| it.to_lowercase()).zip(0..).collect();
        // The first file with each set of named columns.
        let mut headers = BTreeMap::<Vec<usize>, &str>::new();
        for (file, header) in parts {
            let own = distinct_names(header);
            if own != widest && !belongs(file, &own, &widest) {
                return None;
            }
            let mut position = |name: String| {
                *known.entry(name.to_lowercase()).or_insert_with(|| {
                    names.push(name);
                    names.len() - 1
                })
            };
            let own: Vec<_> = own.into_iter().map(&mut position).collect();
            let is_headless = header.iter().all(String::is_empty);
            let named = own.iter().zip(*header).filter(|(_, name)| is_headless || !name.is_empty());
            headers.entry(named.map(|(at, _)| *at).collect()).or_insert(file);
            positions.push(own);
        }
        let mut remarks = Remarks::default();
        for (column, name) in names.iter().enumerate() {
            let (with, without): (Vec<_>, Vec<_>) =
                headers.iter().partition(|(own, _)| own.contains(&column));
            let (Some((_, holder)), Some((_, lacker))) = (with.first(), without.first()) else {
                continue;
            };
            let beside: HashSet<_> = with.iter().flat_map(|(own, _)| *own).collect();
            let instead = without
                .iter()
                .find_map(|(own, file)| Some((own.iter().find(|it| !beside.contains(it))?, file)));
            match instead.filter(|_| !options.combines_anyway) {
                Some((other, file)) => {
                    let doubt = format!(
                        "The column `{name}` of {holder} is missing from {file}, which has `{}` instead, so the rows of that file would be left out. Give the column one name in all files. Or add `?combine=anyway` to the end of the path if the columns are different ones, or `?combine=none` if the tables are.",
                        names[*other]
                    );
                    remarks.doubts.insert(name.clone(), doubt);
                }
                None => remarks
                    .notes
                    .push(format!("{name} is empty in the rows of {lacker}, which lacks it.")),
            }
        }
        Some(Self { names, positions, remarks })
    }
}

/// `table1` and `table2` need most columns in common. The months of one export need fewer.
fn belongs(file: &str, own: &[String], widest: &[String]) -> bool {
    let letters = |name: &String| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let others: Vec<_> = widest.iter().map(letters).collect();
    // `Amount (USD)` is like `amount`.
    let is_like =
        |one: &str, other: &str| one == other || other.len() > 3 && one.starts_with(other);
    let is_shared = |name: &String| others.iter().any(|it| is_like(it, name) || is_like(name, it));
    let shared = own.iter().map(letters).filter(is_shared).count();
    shared * 2 > widest.len()
        || is_dated(file) && (shared * 2 >= own.len() || own.len() == widest.len())
}
