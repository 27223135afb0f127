//! Exports spans over OTLP, from this process or through a courier that outlives it.

mod sender;
mod settings;

use std::io::{BufRead, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use opentelemetry::trace::{SpanKind, TraceContextExt};
use opentelemetry::{Context, TraceId};
use opentelemetry_sdk::trace::{Config, SamplingDecision, ShouldSample};
use prometheus_client::metrics::counter::Counter;
use serde::{Deserialize, Serialize};

use self::sender::Sender;
pub(crate) use self::settings::Settings;
use crate::{Detail, Parent, Process, Span};

/// How long a process that sends its own spans waits for the collector as it ends.
const LAST_CALL: Duration = Duration::from_secs(1);

/// The spans of one stretch of a run.
#[derive(Serialize, Deserialize)]
struct Parcel {
    spans: Vec<Span>,
    trace_state: String,
}

pub(crate) struct Export {
    pub detail: Detail,
    sampler: Box<dyn ShouldSample>,
    way: Way,
}

enum Way {
    Own {
        sender: Sender,
        patience: Duration,
    },
    /// It is started for the first spans.
    Courier {
        command: Command,
        child: Option<Child>,
    },
}

impl Export {
    pub fn new(settings: Settings, process: Process, dropped: Counter) -> Self {
        let detail = settings.detail;
        // A container ends with its first process, and a courier with it.
        let way = match process {
            Process::Command { courier } if !settings.waits && std::process::id() != 1 => {
                Way::Courier { command: courier, child: None }
            }
            _ => {
                let patience = if settings.waits { Duration::MAX } else { LAST_CALL };
                Way::Own { sender: Sender::start(settings, dropped), patience }
            }
        };
        Self { detail, sampler: Config::default().sampler, way }
    }

    pub fn samples(&self, trace: TraceId, parent: Option<&Parent>) -> bool {
        let context = parent.map(|it| Context::new().with_remote_span_context(it.0.clone()));
        let result =
            self.sampler.should_sample(context.as_ref(), trace, "", &SpanKind::Internal, &[], &[]);
        result.decision == SamplingDecision::RecordAndSample
    }

    pub fn send(&mut self, mut spans: Vec<Span>, parent: Option<Parent>) {
        spans[0].parent_span_id = parent.as_ref().map(|it| it.0.span_id().to_string());
        let trace_state = parent.map(|it| it.0.trace_state().header()).unwrap_or_default();
        let parcel = Parcel { spans, trace_state };
        match &mut self.way {
            Way::Own { sender, .. } => sender.send(parcel),
            Way::Courier { command, child } => {
                if let Err(error) = hand_over(&parcel, command, child) {
                    tracing::warn!(%error, "spans could not be handed on");
                }
            }
        }
    }

    pub fn close(self) {
        if let Way::Own { sender, patience } = self.way {
            sender.close(patience);
        }
    }
}

fn hand_over(
    parcel: &Parcel,
    command: &mut Command,
    child: &mut Option<Child>,
) -> std::io::Result<()> {
    let child = match child {
        Some(child) => child,
        None => {
            // Whoever reads this process's output must not wait for the courier, nor Ctrl-C reach it.
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(command, 0);
            child.insert(command.spawn()?)
        }
    };
    let line = serde_json::to_string(parcel)? + "\n";
    child.stdin.as_mut().expect("it was piped").write_all(line.as_bytes())
}

/// The courier's work: sends the spans that a command wrote to `input`, until that ends.
pub fn deliver(input: impl BufRead) -> Result<(), String> {
    let settings = Settings::from_environment()?.ok_or("No OTLP endpoint is set.")?;
    let sender = Sender::start(settings, Counter::default());
    let parcels = input.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
    parcels.for_each(|parcel| sender.send(parcel));
    sender.close(Duration::MAX);
    Ok(())
}
