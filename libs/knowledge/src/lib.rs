//! What a project knows besides its data: definitions, documents, rules, examples and skills.
//!
//! A [`Library`] reads nothing until it is asked. A search drops what the caller may not know
//! before it ranks, so that a withheld thing neither shows nor moves another's place.

mod definitions;
mod documents;
mod files;
mod library;
mod mentions;
mod rank;
mod recalled;
mod search;
pub mod skills;
mod terms;
mod vectors;

pub use files::Problem;
pub use library::Library;
pub use recalled::{Example, Passage, Recalled, Subagent};
pub use search::{Learned, Search};
pub use vectors::Embedder;
