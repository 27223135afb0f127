//! Reading and replacing an evaluation's own files.

use std::io::{Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::EvalError;

/// UTF-8, or UTF-16 with its mark, as PowerShell writes it.
pub fn read_text(path: &Path) -> Result<String, EvalError> {
    const LARGEST: u64 = 1 << 30;
    let mut bytes = Vec::new();
    let unreadable = |cause: std::io::Error| EvalError::unreadable(path, format!("{cause}."));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    // A pipe has no size until it is read.
    if file.metadata().map_err(unreadable)?.len() > LARGEST
        || file.take(LARGEST + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > LARGEST
    {
        return Err(EvalError::unreadable(path, "it is larger than 1 GiB."));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, ..) => {
            let line = 1 + text.lines().position(|it| it.contains('\u{fffd}')).unwrap_or_default();
            Err(EvalError::unreadable(path, format!("line {line} is not UTF-8. Save it as UTF-8.")))
        }
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, EvalError> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|cause| EvalError::unreadable(path, format!("it is not {what}: {cause}.")))
}

/// Readers see the old file or the new one. It may hold rows, so it is private to its owner.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), EvalError> {
    let write = || {
        // A device or a link, such as /dev/stdout, is written through.
        if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
            return std::fs::write(path, bytes);
        }
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| EvalError::unwritable(path, cause))
}
