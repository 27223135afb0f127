//! One file, or those whose names make them parts of a whole. They are read together, when first
//! needed.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Entry, Format, Labels, formats, names};
use crate::Options;
use crate::convert::Parts;
use crate::copies::{Copies, Copy};
use crate::error::{FileError, Result};
use crate::grid::{self, Grid};
use crate::table::Table;

/// Smaller files are read again in no more time than a copy takes to keep.
const SMALLEST_KEPT: u64 = 32 << 10;

pub struct Family {
    /// Of its table, unless it turns out to hold several.
    pub name: String,
    entries: Vec<Entry>,
    /// It is the whole source, so that its sheets need not be named for it.
    is_alone: bool,
    /// Each of its files, which a project may also name as a table of its own.
    pub members: Vec<Self>,
    /// Why its files may be only some of the table's.
    doubt: Option<String>,
    tables: Mutex<Option<Vec<Arc<Table>>>>,
}

impl Family {
    fn new(name: String, entries: Vec<Entry>, is_alone: bool) -> Self {
        Self { name, entries, is_alone, members: Vec::new(), doubt: None, tables: Mutex::default() }
    }

    pub fn all(source: &Path, entries: &[Entry], options: &Options) -> Vec<Self> {
        let folder = source.canonicalize().unwrap_or(source.into());
        let folder = folder.file_name().map_or("data".into(), |it| it.to_string_lossy());
        let mut groups = BTreeMap::<_, Vec<Entry>>::new();
        for entry in entries {
            let shared = match options.combines {
                _ if entries.len() == 1 && !entry.name.contains('=') => None,
                Some(combines) => combines.then(String::new),
                None => names::shared(&entry.name),
            };
            let key = shared.map(|it| it.to_lowercase()).ok_or(&entry.name);
            groups.entry(key).or_default().push(entry.clone());
        }
        let in_formats = |(key, entries): (Result<String, &String>, _)| {
            let ((sets, doubt), shared) = (formats::apart(entries), key.ok());
            sets.into_iter().map(move |entries| (shared.clone(), entries, doubt.clone()))
        };
        let groups: Vec<_> = groups.into_iter().flat_map(in_formats).collect();
        let is_alone = groups.len() == 1;
        let (mut families, mut taken) = (Vec::new(), HashSet::new());
        for (shared, entries, doubt) in groups {
            let first = &entries[0].name;
            let mut name = match shared {
                Some(shared)
                    if entries.len() > 1 || doubt.is_some() || first.contains(['=', '/']) =>
                {
                    match &*shared {
                        "" => folder.to_string(),
                        _ => names::shared(first).unwrap_or(shared),
                    }
                }
                _ => names::own(first),
            };
            while !taken.insert(name.to_lowercase()) {
                name = format!("{name}_{}", first.rsplit('.').next().unwrap_or_default());
            }
            let alone = |it: &Entry| Self::new(names::own(&it.name), vec![it.clone()], false);
            let members =
                entries.iter().filter(|it| names::own(&it.name) != name).map(alone).collect();
            families.push(Self { members, doubt, ..Self::new(name, entries, is_alone) });
        }
        families
    }

    /// Whether the table could be one of its own, as far as can be told without reading.
    pub fn may_hold(&self, table: &str) -> bool {
        let table = table.to_lowercase();
        let mut starts =
            self.entries.iter().map(|it| names::own(&it.name)).chain([self.name.clone()]);
        self.is_alone || starts.any(|start| table.starts_with(&start.to_lowercase()))
    }

    /// Blocks while the files are read. Callers that want them at once share one reading.
    pub fn tables(
        &self,
        source: &Path,
        options: &Options,
        copies: Option<&Copies>,
    ) -> Result<Vec<Arc<Table>>> {
        let mut known = self.tables.lock();
        if let Some(tables) = &*known {
            return Ok(tables.clone());
        }
        let tables = match self.entries[0].format()? {
            Format::Parquet => self.parquet_tables(options)?,
            Format::Text | Format::Workbook => {
                let is_large =
                    self.entries.iter().map(|it| it.stamp.bytes).sum::<u64>() >= SMALLEST_KEPT;
                let made = match copies.filter(|_| is_large) {
                    Some(copies) => {
                        let version = format!("{:?}", (&self.entries, options, self.is_alone));
                        copies.recall(source, &self.name, &version, || self.convert(options))?
                    }
                    None => self.convert(options)?,
                };
                made.into_iter().map(Table::of_copy).collect::<Result<_>>()?
            }
        };
        let tables = tables.into_iter().map(|it| Arc::new(it.doubting(self.doubt.clone())));
        Ok(known.insert(tables.collect()).clone())
    }

    fn parquet_tables(&self, options: &Options) -> Result<Vec<Table>> {
        if let Some(table) = Table::of_parquet(&self.name, &self.entries, options)? {
            return Ok(vec![table]);
        }
        self.may_differ(options)?;
        let alone = |it| {
            Table::of_parquet(
                &names::own(&Entry::clone(it).name),
                std::slice::from_ref(it),
                options,
            )
        };
        self.entries.iter().filter_map(|it| alone(it).transpose()).collect()
    }

    fn convert(&self, options: &Options) -> Result<Vec<Copy>> {
        let mut grids = Vec::new();
        for entry in &self.entries {
            match entry.format()? {
                Format::Workbook => grids.extend(grid::sheets(&entry.path, &entry.name, options)?),
                _ => grids.extend(Grid::of_text(&entry.path, &entry.name, options)?),
            }
        }
        if grids.is_empty() {
            return Err(FileError::unreadable(&self.entries[0].name, "it is empty"));
        }
        let is_one_each =
            grids.chunk_by(|left, right| left.file == right.file).all(|it| it.len() == 1);
        let mut groups: Vec<Vec<&Grid>> = Vec::new();
        for grid in &grids {
            // A text file has no sheet's name, and goes with the sheet that has its columns.
            let is_like = |group: &[&Grid]| {
                (group[0].sheet.is_none() || grid.sheet.is_none())
                    && group.iter().all(|it| it.file != grid.file)
                    && Parts::of(&[group[0], grid], options).is_some()
            };
            match groups
                .iter_mut()
                .find(|group| is_one_each || group[0].sheet == grid.sheet || is_like(group))
            {
                Some(group) => group.push(grid),
                None => groups.push(vec![grid]),
            }
        }
        let mut copies = Vec::new();
        for group in &groups {
            let is_one = Parts::of(group, options).is_some();
            if !is_one {
                self.may_differ(options)?;
            }
            for grids in group.chunks(if is_one { group.len() } else { 1 }) {
                let labels = Labels::of(&grids.iter().map(|it| &*it.file).collect::<Vec<_>>());
                let Some(parts) = Parts::of(grids, options) else { continue };
                let (data, remarks) = parts.convert(&labels)?;
                let file = if is_one { self.name.clone() } else { names::own(&grids[0].file) };
                copies.push(Copy {
                    names: self.names(file, grids[0], &groups),
                    remarks,
                    data: Box::new(data),
                });
            }
        }
        self.entries.iter().try_for_each(|entry| entry.open().map(drop))?;
        Ok(copies)
    }

    fn may_differ(&self, options: &Options) -> Result<()> {
        match options.combines == Some(true) || self.entries[0].name.contains('=') {
            true => {
                Err(FileError::unreadable(&self.name, "its files do not have the same columns"))
            }
            false => Ok(()),
        }
    }

    /// A table's name, and then the others that it answers to.
    fn names(&self, file: String, grid: &Grid, groups: &[Vec<&Grid>]) -> Vec<String> {
        let Some(sheet) = grid.sheet.clone() else { return vec![file] };
        let is_default =
            |group: &&Vec<&Grid>| group[0].sheet.as_deref().is_some_and(names::is_default_sheet);
        let is_main =
            names::is_default_sheet(&sheet) && groups.iter().filter(is_default).count() == 1;
        let full = format!("{file}_{sheet}");
        match (self.is_alone && file == self.name, is_main, groups.len()) {
            (true, true, _) => vec![file, sheet, full],
            (true, false, 1) => vec![sheet, file, full],
            (true, false, _) => vec![sheet, full],
            (false, true, _) | (false, _, 1) => vec![file, full],
            (false, false, _) => vec![full],
        }
    }
}
