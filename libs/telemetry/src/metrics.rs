//! Prometheus metrics. Every label is a word of the code or a name in the project file.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use serde_json::Value;

use crate::span::{Part, Span, key};

/// The media type of [`Telemetry::metrics`](crate::Telemetry::metrics).
pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const SECONDS: [f64; 14] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0];
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

type Labels = Vec<(&'static str, String)>;
type Durations = Family<Labels, Histogram>;

pub(crate) struct Metrics {
    registry: Registry,
    pub active: Gauge,
    pub dropped: Counter,
    runs: Durations,
    nodes: Durations,
    queries: Durations,
    models: Durations,
    requests: Durations,
    gates: Family<Labels, Counter>,
    tokens: Family<Labels, Counter>,
    cost: Family<Labels, Counter<f64, AtomicU64>>,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, new: M) -> M {
            registry.register(name, help, new.clone());
            new
        }
        let mut registry = Registry::with_prefix("askgraph");
        let all = &mut registry;
        let mut durations = |what: &str, help: &str| {
            let family = Durations::new_with_constructor(|| Histogram::new(SECONDS));
            add(all, &format!("{what}_duration_seconds"), help, family)
        };
        Self {
            runs: durations("run", "From a run's start or resumption until it stopped"),
            nodes: durations("node", "Steps of each node"),
            queries: durations("query", "Queries of each source"),
            models: durations("model", "Calls of each model, with their retries"),
            requests: durations("http_request", "From a request until its response began"),
            gates: add(all, "gate_stops", "Runs that each gate stopped", Family::default()),
            tokens: add(
                all,
                "model_tokens",
                "Tokens that models read and wrote",
                Family::default(),
            ),
            cost: add(all, "model_cost", "At the project file's prices", Family::default()),
            active: add(all, "runs_active", "Runs in progress", Gauge::default()),
            dropped: add(all, "traces_dropped", "Traces that were lost", Counter::default()),
            registry,
        }
    }

    pub fn count(&self, span: &Span) {
        let of = |names: &[(&'static str, &str)]| -> Labels {
            names.iter().map(|(name, key)| (*name, label(span.text(key)))).collect()
        };
        let error = ("error", key::ERROR);
        let (durations, labels) = match span.part {
            Part::Run => {
                if span.text(key::GATE).is_some() {
                    let labels = of(&[("node", key::NODE), ("gate", key::GATE)]);
                    self.gates.get_or_create(&labels).inc();
                }
                (&self.runs, of(&[("status", key::STATUS)]))
            }
            Part::Node => (&self.nodes, of(&[("node", key::NODE), error])),
            Part::Query => (&self.queries, of(&[("source", key::SOURCE), error])),
            Part::Model => {
                let model = of(&[("model", key::MODEL)]);
                for (kind, key) in [("input", key::INPUT_TOKENS), ("output", key::OUTPUT_TOKENS)] {
                    let labels = [model.clone(), vec![("type", kind.to_owned())]].concat();
                    self.tokens.get_or_create(&labels).inc_by(span.count(key).unwrap_or(0));
                }
                if let Some(cost) = span.attributes.get(key::COST).and_then(Value::as_f64) {
                    self.cost.get_or_create(&model).inc_by(cost);
                }
                (&self.models, of(&[("model", key::MODEL), error]))
            }
            Part::Attempt | Part::Effect => return,
        };
        durations.get_or_create(&labels).observe(span.duration().as_secs_f64());
    }

    pub fn count_request(&self, method: &str, status: u16, took: Duration) {
        // A client can make up methods without end.
        let method = if METHODS.contains(&method) { method } else { "_OTHER" };
        let labels = vec![("method", method.to_owned()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).observe(took.as_secs_f64());
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}

/// These characters would end the label or its line.
fn label(value: Option<&str>) -> String {
    value.unwrap_or_default().replace(['"', '\\', '\n'], "_")
}
