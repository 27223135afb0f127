//! Scripts from files and folders.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Cause, Dialect, Problem, Script};

const LARGEST_FILE_MIB: usize = 16;
const MOST_MIB: usize = 128;
const ENDINGS: [&str; 6] = ["sql", "hql", "ddl", "osql", "psql", "q"];

/// A file goes by its name, or by its path within the folder. Where two would share a name, they
/// go by their whole paths. Hidden files and folders are passed over.
pub fn read_scripts(paths: &[PathBuf], dialect: Option<Dialect>) -> (Vec<Script>, Vec<Problem>) {
    let (mut found, mut problems, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for root in paths {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        for entry in walk.filter_entry(|it| it.depth() == 0 || !is_hidden(it.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() > 0 && !is_script(&entry) => {}
                Ok(entry) => {
                    let within = entry.path().strip_prefix(root).ok().filter(|_| entry.depth() > 0);
                    let name = within.unwrap_or(entry.file_name().as_ref()).display().to_string();
                    if seen.insert(entry.path().canonicalize().unwrap_or(entry.path().into())) {
                        found.push((name, entry.into_path()));
                    }
                }
                Err(error) => {
                    let file = error.path().unwrap_or(root).display().to_string();
                    let why = error.io_error().map_or(error.to_string(), ToString::to_string);
                    problems.push(Problem::new(&file, 0, Cause::File(why)));
                }
            }
        }
    }
    let mut uses = HashMap::<_, usize>::new();
    found.iter().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let (mut scripts, mut size) = (Vec::new(), 0);
    for (name, path) in &found {
        let name = if uses[name] > 1 { path.display().to_string() } else { name.clone() };
        if size > MOST_MIB << 20 {
            problems.push(Problem::new(
                &name,
                0,
                Cause::too_large(MOST_MIB, "MiB of SQL before it"),
            ));
            continue;
        }
        match read_text(path) {
            Ok(text) => {
                size += text.len();
                scripts.push(Script::new(name, text, dialect));
            }
            Err(cause) => problems.push(Problem::new(&name, 0, cause)),
        }
    }
    (scripts, problems)
}

fn is_script(entry: &walkdir::DirEntry) -> bool {
    let ending = entry.path().extension().unwrap_or_default();
    entry.file_type().is_file() && ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it))
}

/// Bytes that are not UTF-8 become U+FFFD. They do no harm in a comment, and are reported elsewhere.
pub fn read_text(path: &Path) -> Result<String, Cause> {
    let (mut bytes, largest) = (Vec::new(), LARGEST_FILE_MIB << 20);
    let file = std::fs::File::open(path);
    let size = file.and_then(|file| file.take(largest as u64 + 1).read_to_end(&mut bytes));
    if size.map_err(|error| Cause::File(error.to_string()))? > largest {
        return Err(Cause::too_large(LARGEST_FILE_MIB, "MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
