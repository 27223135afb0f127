//! Logs on standard error, as JSON lines or for reading.

use std::fmt::Debug;
use std::io::{Write, stderr};

use askgraph_runtime::RunId;
use jiff::Timestamp;
use serde_json::Value;
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

use crate::span::{Part, Span, key};

const VARIABLE: &str = "ASKGRAPH_LOG";

#[derive(Clone, Copy)]
pub(crate) struct Logs {
    level: Level,
    is_json: bool,
}

impl Logs {
    pub const WARNINGS: Self = Self { level: Level::WARN, is_json: false };

    pub fn from_environment() -> Result<Option<Self>, String> {
        let Some(words) = crate::variable(VARIABLE) else { return Ok(None) };
        let mut logs = Self { level: Level::INFO, is_json: false };
        for word in words.to_lowercase().split(',').map(str::trim) {
            match word {
                "off" => return Ok(None),
                "json" | "text" => logs.is_json = word == "json",
                _ => {
                    logs.level = word.parse().map_err(|_| {
                        format!(
                            "Nothing is logged: {VARIABLE} has `{word}`. It takes `text` or `json`, \
                             and `warn`, `info` or `debug`, as in `json,debug`."
                        )
                    })?;
                }
            }
        }
        Ok(Some(logs))
    }

    /// Only askgraph's own crates are heard, because libraries log whole statements.
    pub fn install(self) {
        let own = Targets::new().with_target("askgraph", self.level);
        // A program that embeds the agent may have a subscriber of its own.
        let _ = tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(self).with(own),
        );
    }

    fn line(self, level: Level, Fields { message, named }: Fields) -> String {
        let time = format!("{:.3}", Timestamp::now());
        // In both forms a value is written as JSON, so none can break its line.
        let named = named.iter();
        if self.is_json {
            let named: String =
                named.map(|(name, value)| format!(r#","{name}":{value}"#)).collect();
            let (level, message) = (level.as_str().to_lowercase(), Value::from(message));
            format!("{{\"time\":\"{time}\",\"level\":\"{level}\",\"message\":{message}{named}}}\n")
        } else {
            let named: String = named.map(|(name, value)| format!(" {name}={value}")).collect();
            format!("{time} {level:5} {}{named}\n", message.escape_debug())
        }
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Logs {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let around = context.event_span(event).and_then(|it| it.extensions().get().cloned());
        let mut fields: Fields = around.unwrap_or_default();
        event.record(&mut fields);
        let _ = stderr().write_all(self.line(*event.metadata().level(), fields).as_bytes());
    }
}

#[derive(Clone, Default)]
struct Fields {
    message: String,
    named: Vec<(&'static str, Value)>,
}

macro_rules! record_as_json {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(&mut self, field: &Field, value: $type) {
            self.named.push((field.name(), value.into()));
        }
    )*};
}

impl Visit for Fields {
    record_as_json!(record_str: &str, record_u64: u64, record_i64: i64, record_f64: f64);
    record_as_json!(record_bool: bool);

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        match field.name() {
            "message" => self.message = format!("{value:?}"),
            name => self.named.push((name, format!("{value:?}").into())),
        }
    }
}

/// Logs a run that has stopped. The model's client logs its own calls.
pub(crate) fn write(run: RunId, spans: &[Span]) {
    macro_rules! log {
        ($level:ident, $span:ident, $message:literal, $($name:ident = $value:expr),*) => {
            tracing::$level!(
                run_id = %run,
                trace_id = $span.trace_id,
                $($name = $value,)*
                gate = $span.text(key::GATE),
                error = $span.text(key::ERROR),
                milliseconds = $span.milliseconds(),
                $message
            )
        };
    }
    let Some((root, inside)) = spans.split_first() else { return };
    for span in inside {
        let (step, source) = (span.text(key::STEP), span.text(key::SOURCE));
        match span.part {
            Part::Node => log!(debug, span, "step", step = step),
            Part::Query => {
                log!(
                    debug,
                    span,
                    "query",
                    step = step,
                    source = source,
                    rows = span.count(key::ROWS)
                );
            }
            _ => {}
        }
    }
    let (status, node) = (root.text(key::STATUS), root.text(key::NODE));
    match root.text(key::ERROR) {
        Some(_) => log!(warn, root, "run stopped", status = status, node = node),
        None => log!(info, root, "run stopped", status = status, node = node),
    }
}
