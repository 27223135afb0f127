//! Seeded fuzzing of everything that reads text from outside.
//!
//! Each test tries a few hundred inputs. `ASKGRAPH_FUZZ_SECONDS` makes it go on for that long, and
//! `ASKGRAPH_FUZZ_SEED` is the seed of its first input.

mod campaign;
mod json;
mod projects;
mod questions;
mod runs;
mod sql;
mod text;
