//! Against OpenTelemetry's and Prometheus's own decoders, which `.ci/services` starts.

use super::*;
use crate::http::{Server, send};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the receiver of .ci/services"]
async fn a_real_receiver_decodes_the_spans_and_the_metrics() {
    let receiver = std::env::var("ASKGRAPH_TEST_OTLP_URL").expect("ASKGRAPH_TEST_OTLP_URL");
    let (place, model) = (Place::with_project().await, analyst().await);
    let url = model.url();
    let endpoint = [("OTEL_EXPORTER_OTLP_ENDPOINT", &*receiver)];
    let server =
        Server::with_variables(&place, None, &[&endpoint[..], &model_variables(&url)].concat());
    let trace = format!("{:032x}", fastrand::u128(1..));
    let request = server.post("/api/chat/query", json!({"question": DEEP}));
    let request = request.header("traceparent", format!("00-{trace}-{CALLER}-01"));
    assert_eq!(send(request.header("tracestate", "shop=1")).await.1["status"], "answered");

    let (client, mut spans) = (reqwest::Client::builder().no_proxy().build().unwrap(), Vec::new());
    for _ in 0..600 {
        spans = send(client.get(format!("{receiver}/spans"))).await.1.as_array().unwrap().clone();
        spans.retain(|span| span["trace_id"] == *trace);
        if !spans.is_empty() {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    check_parents(&spans);
    let root = &spans[0];
    assert_eq!((&root["parent_span_id"], &root["trace_state"]), (&json!(CALLER), &json!("shop=1")));
    assert_eq!(root["resource"]["service.name"], "askgraph");
    for span in &spans {
        let is_call = ["chat tiny", "SELECT db"].contains(&span["name"].as_str().unwrap());
        assert_eq!(span["kind"] == "SPAN_KIND_CLIENT", is_call, "{span}");
        assert!(span["start"].as_u64() >= root["start"].as_u64(), "{span}");
        assert!(span["start"].as_u64() <= span["end"].as_u64(), "{span}");
    }

    let text = server.get("/metrics").send().await.unwrap().text().await.unwrap();
    let (_, samples) = send(client.post(format!("{receiver}/metrics")).body(text)).await;
    let labels = json!({"model": "tiny", "type": "input"});
    let tokens = samples.as_array().unwrap().iter().find(|it| it["labels"] == labels).unwrap();
    assert_eq!(tokens["name"], "askgraph_model_tokens_total");
    assert_eq!(tokens["value"], root["attributes"]["gen_ai.usage.input_tokens"]);
}
