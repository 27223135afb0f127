//! The built binary, used as people and HTTP clients use it.

mod administration;
mod api;
#[cfg(all(unix, feature = "temporal"))]
mod cluster;
mod command;
mod console;
mod crates;
mod editors;
mod eval;
mod exchange;
mod export;
mod files;
mod http;
mod identity;
#[cfg(target_os = "linux")]
mod kept_home;
mod learning;
mod manual;
mod operations;
mod panics;
mod place;
mod protocols;
mod reconcile;
mod sql;
mod supersonic;
mod telemetry;
mod time_travel;
mod waiting;
mod workspace;
mod your_data;
