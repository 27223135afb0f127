//! The thread that talks to the collector. Nothing waits for it but a process that is ending.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant, UNIX_EPOCH};

use jiff::Timestamp;
use opentelemetry::trace::{SpanContext, SpanKind, Status, TraceState};
use opentelemetry::{InstrumentationScope, KeyValue, SpanId, TraceFlags, TraceId};
use opentelemetry_otlp::{SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::{SpanData, SpanExporter as _};
use prometheus_client::metrics::counter::Counter;
use serde_json::Value;

use super::{Parcel, Settings};
use crate::span::{Part, Span, key};

const NAME: &str = "askgraph";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Runs that may wait for the collector. Any more are dropped whole, so no span loses its parent.
const BACKLOG: usize = 2048;
const BATCH_SPANS: usize = 1024;
/// How long the first run of a batch waits for company.
const LINGER: Duration = Duration::from_millis(200);

pub(super) struct Sender {
    outbox: SyncSender<Parcel>,
    dropped: Counter,
    /// It hangs up as the thread ends.
    ended: Receiver<()>,
}

impl Sender {
    pub fn start(settings: Settings, dropped: Counter) -> Self {
        let ((outbox, parcels), (alive, ended)) = (sync_channel(BACKLOG), channel());
        let lost = dropped.clone();
        std::thread::spawn(move || {
            if let Err(error) = work(&settings, &parcels, &lost) {
                tracing::warn!(error, "no trace is exported");
            }
            drop(alive);
        });
        Self { outbox, dropped, ended }
    }

    pub fn send(&self, parcel: Parcel) {
        if self.outbox.try_send(parcel).is_err() {
            self.dropped.inc();
        }
    }

    pub fn close(self, patience: Duration) {
        drop(self.outbox);
        let _ = self.ended.recv_timeout(patience);
    }
}

fn work(settings: &Settings, parcels: &Receiver<Parcel>, dropped: &Counter) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    let builder = (SpanExporter::builder().with_http())
        .with_http_client(askgraph_http::client(&settings.endpoint)?)
        .with_endpoint(settings.endpoint.as_str())
        .with_protocol(settings.protocol)
        .with_timeout(settings.timeout);
    // Its own words would repeat the address.
    let mut exporter = builder.build().or(Err("the OTLP endpoint cannot be used"))?;
    exporter.set_resource(&resource());

    let mut was_failing = false;
    for first in parcels {
        let batch = gather(first, parcels);
        let runs = batch.len() as u64;
        let export = exporter.export(batch.into_iter().flat_map(span_data).collect());
        let in_time = async { tokio::time::timeout(settings.timeout, export).await };
        let error = match runtime.block_on(in_time) {
            Ok(result) => result.err().map(|error| error.to_string()),
            Err(_) => Some("the collector did not answer in time".to_owned()),
        };
        if let Some(error) = &error {
            dropped.inc_by(runs);
            if !was_failing {
                tracing::warn!(error, "spans are being lost");
            } else {
                // One batch after another would time out, long after a command has ended.
                dropped.inc_by(parcels.try_iter().count() as u64);
            }
        }
        was_failing = error.is_some();
    }
    Ok(())
}

fn gather(first: Parcel, parcels: &Receiver<Parcel>) -> Vec<Parcel> {
    let (due, mut spans, mut batch) = (Instant::now() + LINGER, first.spans.len(), vec![first]);
    while spans < BATCH_SPANS {
        let time_left = due.saturating_duration_since(Instant::now());
        let Ok(parcel) = parcels.recv_timeout(time_left) else { break };
        spans += parcel.spans.len();
        batch.push(parcel);
    }
    batch
}

/// Each part overrides those before it.
fn resource() -> Resource {
    let name = crate::variable("OTEL_SERVICE_NAME").map(|it| KeyValue::new("service.name", it));
    Resource::builder_empty()
        .with_service_name(NAME)
        .with_attribute(KeyValue::new("service.version", VERSION))
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(name)
        .build()
}

fn span_data(Parcel { spans, trace_state }: Parcel) -> impl Iterator<Item = SpanData> {
    let state: TraceState = trace_state.parse().unwrap_or_default();
    let scope = InstrumentationScope::builder(NAME).with_version(VERSION).build();
    spans.into_iter().map(move |span: Span| {
        let id = |hex: &str| SpanId::from_hex(hex).unwrap_or(SpanId::INVALID);
        let trace = TraceId::from_hex(&span.trace_id).unwrap_or(TraceId::INVALID);
        let own = id(&span.span_id);
        let start = UNIX_EPOCH + span.start.duration_since(Timestamp::UNIX_EPOCH).unsigned_abs();
        SpanData {
            span_context: SpanContext::new(trace, own, TraceFlags::SAMPLED, false, state.clone()),
            parent_span_id: span.parent_span_id.as_deref().map_or(SpanId::INVALID, id),
            parent_span_is_remote: span.part == Part::Run && span.parent_span_id.is_some(),
            span_kind: match span.part {
                Part::Query | Part::Model => SpanKind::Client,
                _ => SpanKind::Internal,
            },
            start_time: start,
            end_time: start + span.duration(),
            status: span.text(key::ERROR).map_or(Status::Unset, |it| Status::error(it.to_owned())),
            name: span.name.into(),
            attributes: span.attributes.into_iter().filter_map(attribute).collect(),
            dropped_attributes_count: 0,
            events: Default::default(),
            links: Default::default(),
            instrumentation_scope: scope.clone(),
        }
    })
}

fn attribute((key, value): (String, Value)) -> Option<KeyValue> {
    Some(match value {
        Value::String(text) => KeyValue::new(key, text),
        Value::Bool(flag) => KeyValue::new(key, flag),
        number if number.is_i64() => KeyValue::new(key, number.as_i64()?),
        number => KeyValue::new(key, number.as_f64()?),
    })
}
