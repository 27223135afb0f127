//! Tests of the graph crate through its public API.

mod checks;
mod describing;
mod support;
mod walking;
