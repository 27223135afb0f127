//! Markdown files with front matter.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use walkdir::WalkDir;

const LARGEST_FILE: u64 = 4 << 20;
/// Aliases can make a million values of a few lines, and a folder has many files.
const MOST_HEAD_VALUES: usize = 10_000;

/// Why a file is left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub file: PathBuf,
    pub message: String,
}

/// The Markdown files at or under a path, in order. Hidden files and folders are passed over.
pub(crate) fn markdown_under(path: &Path) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let shown = walk
        .filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
    shown.filter_map(move |entry| match entry {
        Ok(entry) => {
            let ending = entry.path().extension()?.to_ascii_lowercase();
            let is_text = ["md", "markdown", "txt"].iter().any(|it| ending == *it);
            (is_text && entry.file_type().is_file()).then(|| Ok(entry.into_path()))
        }
        Err(error) => Some(Err(Problem {
            file: error.path().unwrap_or(path).to_owned(),
            message: error.io_error().map_or_else(|| error.to_string(), ToString::to_string),
        })),
    })
}

pub(crate) fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    file.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(format!("it is larger than {} MiB", LARGEST_FILE >> 20));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err("it is not UTF-8 text; save it as UTF-8".into()),
        (text, ..) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// The YAML between two lines of `---` at the top, and the rest.
pub(crate) fn front_matter<T: DeserializeOwned + Default>(text: &str) -> Result<(T, &str), String> {
    let is_fence = |line: &&str| line.trim() == "---";
    let mut lines = text.trim_start().split_inclusive('\n');
    let Some(fence) = lines.next().filter(is_fence) else { return Ok((T::default(), text)) };
    let rest = &text.trim_start()[fence.len()..];
    let (yaml, after) = rest.split_at(lines.take_while(|it| !is_fence(it)).map(str::len).sum());
    if after.is_empty() {
        return Err("its front matter has no closing `---`".into());
    }
    // Line numbers in an error are then the file's.
    let yaml = "\n".repeat(text[..text.len() - rest.len()].lines().count()) + yaml;
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: MOST_HEAD_VALUES },
    };
    let head: Option<T> = serde_saphyr::from_str_with_options(&yaml, options).map_err(|error| {
        match error.budget_breach() {
            Some(_) => format!("its front matter has over {MOST_HEAD_VALUES} values or 64 levels"),
            None => format!("its front matter cannot be read: {error}"),
        }
    })?;
    Ok((head.unwrap_or_default(), after.split_once('\n').map_or("", |(_, body)| body)))
}

/// A list, or its items in one text with commas. A key with nothing under it is an empty list.
pub(crate) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a name or a list of names")]
    enum Written {
        One(String),
        Many(Vec<String>),
    }
    let items = match Option::deserialize(from)? {
        Some(Written::One(text)) => vec![text],
        Some(Written::Many(items)) => items,
        None => Vec::new(),
    };
    let items = items.iter().flat_map(|it| it.split([',', '，', '、'])).map(str::trim);
    Ok(Some(items.filter(|it| !it.is_empty()).map(str::to_owned).collect()))
}
