//! Parts that hold the same rows: a year beside its months, or snapshots of one table.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use datafusion::arrow::array::RecordBatch;

use super::names;
use super::periods::Period;
use crate::error::Result;
use crate::{Options, values};

/// From each end of one part, and of all parts together.
pub const MOST_ROWS: usize = 500;
const MOST_IN_ALL: usize = 50_000;
const FEWEST_ROWS: usize = 10;
/// Fewer rows with neither an id nor a date are the same by chance, or as a rent is each month.
const FEWEST_PLAIN_ROWS: usize = 5;
const IDS: [&str; 9] = ["_id", " id", "-id", "_no", " no", "_number", " number", "编号", "号"];
const COLLECTIONS: [&str; 8] =
    ["snapshot", "export", "list", "dump", "backup", "all", "快照", "表"];

/// Digests of the first and the last rows of a part.
#[derive(Clone, Default)]
pub struct Sample {
    rows: Vec<u64>,
    /// By the thing that a column of ids is named for: each id, with its row's dates.
    ids: BTreeMap<String, Vec<u64>>,
    has_dates: bool,
}

impl Sample {
    /// Of a run of rows that may begin or end one of so many parts.
    pub fn of(batch: &RecordBatch, parts: usize, begins: bool, ends: bool) -> Result<Self> {
        let (size, rows) = ((MOST_IN_ALL / parts).clamp(FEWEST_ROWS, MOST_ROWS), batch.num_rows());
        let head = if begins { size.min(rows) } else { 0 };
        let tail = if ends { size.min(rows - head) } else { 0 };
        let mut taken = values::rows(&batch.slice(0, head))?;
        taken.extend(values::rows(&batch.slice(rows - tail, tail))?);
        let fields = batch.schema_ref().fields();
        let dates: Vec<_> =
            (0..fields.len()).filter(|at| fields[*at].data_type().is_temporal()).collect();
        let ids = fields.iter().enumerate().filter_map(|(at, field)| {
            let rows = taken.iter().filter(|row| !row[at].is_null());
            let ids = rows.map(|row| {
                digest((&row[at], dates.iter().map(|it| &row[*it]).collect::<Vec<_>>()))
            });
            Some((identified(field.name())?, ids.collect()))
        });
        Ok(Self {
            rows: taken.iter().map(digest).collect(),
            ids: ids.collect(),
            has_dates: !dates.is_empty(),
        })
    }

    pub fn extend(&mut self, later: Self) {
        self.rows.extend(later.rows);
        later
            .ids
            .into_iter()
            .for_each(|(thing, ids)| self.ids.entry(thing).or_default().extend(ids));
        self.has_dates |= later.has_dates;
    }
}

/// Why the files cannot simply be added up. One that was not sampled has an empty sample.
pub fn doubt(files: &[&str], samples: &[Sample], options: &Options) -> Option<String> {
    // Partitions get a column that tells their rows apart.
    if options.combines_anyway || files.len() < 2 || files[0].contains('=') {
        return None;
    }
    let cause =
        by_names(files).or_else(|| by_rows(files, samples)).or_else(|| by_ids(files, samples))?;
    Some(format!(
        "{cause}, so adding the files up may count rows twice. Ask about one file, or move the extra ones out of the folder. Or add `?combine=none` to the end of the path to make a table of each, or `?combine=anyway` to add them up."
    ))
}

fn by_names(files: &[&str]) -> Option<String> {
    let periods: BTreeMap<_, _> =
        files.iter().filter_map(|it| Some((Period::of(it)?, it))).collect();
    periods.iter().filter(|(period, _)| !period.is_a_day()).find_map(|(period, whole)| {
        let (_, part) = periods.iter().find(|(other, _)| period.holds(**other))?;
        Some(format!("By its name, {whole} covers the period of {part}"))
    })
}

fn by_rows(files: &[&str], samples: &[Sample]) -> Option<String> {
    let rows: Vec<_> = samples.iter().map(|it| &it.rows[..]).collect();
    let (one, other) = sharing(&rows, |part, shared, fewer| {
        let Sample { ids, has_dates, .. } = &samples[part];
        // Rows of one event, such as an order, are the same only if it was exported twice.
        let has_key = ids.values().any(|it| it.len() > FEWEST_PLAIN_ROWS && are_distinct(it));
        let is_telling = *has_dates || !ids.is_empty() || shared >= FEWEST_PLAIN_ROWS;
        has_key && *has_dates || shared * 2 > fewer && shared > 1 && is_telling
    })?;
    Some(format!("{} repeats rows of {}", files[other], files[one]))
}

/// A store recurs in each month of `sales`, but a customer is in `customers` once.
fn by_ids(files: &[&str], samples: &[Sample]) -> Option<String> {
    let table = names::shared(files[0])?.to_lowercase();
    let table = COLLECTIONS
        .iter()
        .fold(&*table, |name, word| name.trim_end_matches(word).trim_end_matches('_'));
    let is_own = |thing: &&String| {
        let plurals = [
            thing.to_string(),
            format!("{thing}s"),
            format!("{thing}es"),
            format!("{}ies", thing.trim_end_matches('y')),
        ];
        !thing.is_empty() && plurals.iter().any(|it| table.ends_with(it))
    };
    let thing = samples.iter().flat_map(|it| it.ids.keys()).find(is_own)?;
    let ids = samples
        .iter()
        .map(|it| it.ids.get(thing).filter(|it| are_distinct(it)).map_or(&[][..], |it| it));
    let (one, other) = sharing(&ids.collect::<Vec<_>>(), |_, shared, fewer| shared * 2 > fewer)?;
    Some(format!("{} repeats the {thing} ids of {}, as a snapshot does", files[other], files[one]))
}

/// An earlier and a later part with too much in common, judged by the later one, the count of what
/// they share, and the size of the smaller.
fn sharing(
    parts: &[&[u64]],
    is_too_much: impl Fn(usize, usize, usize) -> bool,
) -> Option<(usize, usize)> {
    let (mut holders, mut sizes) = (HashMap::new(), Vec::new());
    for (part, digests) in parts.iter().enumerate() {
        let digests: HashSet<_> = digests.iter().collect();
        sizes.push(digests.len());
        let mut shared = BTreeMap::<usize, usize>::new();
        for earlier in digests.into_iter().filter_map(|it| holders.insert(it, part)) {
            *shared.entry(earlier).or_default() += 1;
        }
        let is_found = |(earlier, count): &(usize, usize)| {
            is_too_much(part, *count, sizes[part].min(sizes[*earlier]))
        };
        if let Some((earlier, _)) = shared.into_iter().find(is_found) {
            return Some((earlier, part));
        }
    }
    None
}

/// "customer" for `customer_id` or `CustomerID`, and nothing but the fact for `id`.
fn identified(column: &str) -> Option<String> {
    let name = column.replace("ID", "_id").replace("Id", "_id").to_lowercase();
    let thing = IDS.iter().find_map(|ending| name.strip_suffix(ending));
    Some(thing.or((name == "id").then_some(""))?.trim_end_matches([' ', '_']).to_owned())
}

fn are_distinct(digests: &[u64]) -> bool {
    digests.iter().collect::<HashSet<_>>().len() == digests.len()
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
