//! Traces, metrics and logs, all made from the timelines of runs.
//!
//! No node is instrumented, and no run waits for anything here. Unless content is asked for, a span
//! holds only names from the code and the project file, counts and times. It never holds a row.

mod hub;
mod logs;
mod metrics;
mod otlp;
mod page;
mod parent;
mod span;
mod spans;

pub use hub::{Process, Telemetry, Watcher};
pub use metrics::METRICS_TYPE;
pub use otlp::deliver;
pub use page::timeline_page;
pub use parent::Parent;
pub use span::{Part, RunTrace, Span};
pub use spans::{Detail, Subject};

/// An empty variable counts as unset, as OpenTelemetry has it.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1")
}
