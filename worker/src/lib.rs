//! Hands runs to workers through Temporal.
