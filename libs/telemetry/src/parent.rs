//! The span of a caller, which a run continues.

use std::collections::HashMap;

use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanContext, TraceContextExt};
use opentelemetry_sdk::propagation::TraceContextPropagator;

tokio::task_local! {
    static CURRENT: Parent;
}

#[derive(Clone)]
pub struct Parent(pub(crate) SpanContext);

impl Parent {
    /// From W3C's `traceparent` and `tracestate`. One that is not valid is ignored, as W3C asks.
    pub fn read(field: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let mut fields = HashMap::from([("traceparent".to_owned(), field("traceparent")?)]);
        fields.extend(field("tracestate").map(|state| ("tracestate".to_owned(), state)));
        let context = TraceContextPropagator::new().extract_with_context(&Context::new(), &fields);
        let span = context.span().span_context().clone();
        span.is_valid().then_some(Self(span))
    }

    /// The runs that `work` starts are children of this span.
    pub async fn around<T>(self, work: impl Future<Output = T>) -> T {
        CURRENT.scope(self, work).await
    }

    /// Its two fields, on a line each, for a run that another process will take up.
    pub fn to_lines(&self) -> String {
        let (trace, span, flags) = (self.0.trace_id(), self.0.span_id(), self.0.trace_flags());
        format!("00-{trace}-{span}-{flags:02x}\n{}", self.0.trace_state().header())
    }

    pub fn from_lines(lines: &str) -> Option<Self> {
        Self::read(|name| lines.lines().nth(usize::from(name == "tracestate")).map(str::to_owned))
    }

    pub fn current() -> Option<Self> {
        CURRENT.try_with(Clone::clone).ok()
    }
}
