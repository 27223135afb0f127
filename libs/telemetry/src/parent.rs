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

    pub(crate) fn current() -> Option<Self> {
        CURRENT.try_with(Clone::clone).ok()
    }
}
