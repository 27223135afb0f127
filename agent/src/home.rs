//! The home folder, which holds every user's data and is therefore its owner's alone.

use std::io;
use std::path::{Path, PathBuf};

/// How the names of what askgraph keeps there begin. The folder may hold other things too.
#[cfg(unix)]
const OWN: &[&str] = &[
    "runs.sqlite",
    "records.sqlite",
    "evaluations.sqlite",
    "copies",
    "demo",
    "drafts",
    "facts",
    "projects",
    "secrets.key",
    "uploads",
    "vectors",
];

/// Makes it if need be, and gives its full path.
pub(crate) fn prepare(home: &Path) -> io::Result<PathBuf> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(home)?;
    make_private(home);
    home.canonicalize()
}

/// A mounted volume may belong to someone else, so a mode that cannot be changed is only reported.
#[cfg(unix)]
pub(crate) fn make_private(home: &Path) {
    use std::os::unix::fs::PermissionsExt;
    const OTHERS: u32 = 0o077;
    /// Marks a folder that is shared on purpose, such as /tmp.
    const STICKY: u32 = 0o1000;

    let entries = home.read_dir().into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name();
        entry.file_type().is_ok_and(|it| !it.is_symlink())
            && OWN.iter().any(|own| name.to_string_lossy().split('-').next() == Some(own))
    });
    for path in [home.to_owned()].into_iter().chain(entries.map(|entry| entry.path())) {
        let Ok(mode) = path.metadata().map(|it| it.permissions().mode()) else { continue };
        if mode & OTHERS != 0
            && mode & STICKY == 0
            && let Err(error) = std::fs::set_permissions(&path, <_>::from_mode(mode & !OTHERS))
        {
            tracing::warn!(path = %path.display(), %error, "Other users can read this.");
        }
    }
}

#[cfg(not(unix))]
pub(crate) fn make_private(_: &Path) {}
