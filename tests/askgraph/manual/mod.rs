//! The README and the pages under `docs/` are true: their commands run, and their links lead somewhere.

#[cfg(all(unix, feature = "files"))]
mod commands;
mod links;
mod page;
