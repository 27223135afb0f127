use serde_json::json;

use super::collector::Collector;
use super::*;
use crate::http::{Server, send};

const WAIT: (&str, &str) = ("ASKGRAPH_TRACE_WAIT", "true");

#[tokio::test(flavor = "multi_thread")]
async fn a_command_ends_while_its_collector_hangs_and_its_spans_arrive() {
    let (place, mut collector) = (Place::with_project().await, Collector::start(true).await);
    let settings = [
        // A command that waited for the collector would outlast the test.
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "86400000"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=a%20b"),
        ("OTEL_SERVICE_NAME", "desk"),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=other,site=north"),
    ];
    let variables = [&collector.variables()[..], &settings].concat();
    let (answer, complaints) = run(&place, &variables, &["ask", "takings"]);
    assert!(answer.contains("1,211.50") && !complaints.contains("trace"), "{complaints}");

    let request = collector.next().await;
    assert_eq!(request.headers["x-team"], "a b");
    let has = |text| request.body.contains(text);
    assert!(has("\"desk\"") && has("\"north\"") && !has("\"other\""), "{}", request.body);
    let stored = lines(&place.run(&["runs", "trace", "last"]).1);
    let ids = |spans: &[Value], keys: [&str; 2]| -> Vec<_> {
        spans.iter().map(|span| keys.map(|key| span[key].clone())).collect()
    };
    assert_eq!(ids(&request.spans, ["traceId", "spanId"]), ids(&stored, ["trace_id", "span_id"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn settings_turn_the_export_off_and_those_that_cannot_be_followed_are_named() {
    let (place, mut collector) = (Place::with_project().await, Collector::start(false).await);
    let unsampled = format!("00-{TRACE}-{CALLER}-00");
    let cases: [(&[_], _); 9] = [
        (&[("OTEL_SDK_DISABLED", "TRUE")], ""),
        (&[("OTEL_TRACES_EXPORTER", "none")], ""),
        (&[("OTEL_EXPORTER_OTLP_ENDPOINT", "")], ""),
        (&[("OTEL_TRACES_SAMPLER", "traceidratio"), ("OTEL_TRACES_SAMPLER_ARG", "0")], ""),
        (&[("TRACEPARENT", &*unsampled)], ""),
        (&[("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "grpc")], "`grpc`, and askgraph speaks"),
        (&[("OTEL_TRACES_SAMPLER", "xray")], "OTEL_TRACES_SAMPLER is `xray`"),
        (&[("OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4318")], "must be an address such as"),
        (&[("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &*collector.url)], "status code: 404"),
    ];
    for (settings, complaint) in cases {
        let variables = [&collector.variables()[..], &[WAIT], settings].concat();
        let (answer, said) = run(&place, &variables, &["ask", "takings", "--json"]);
        assert!(answer.contains("answered") && collector.is_empty(), "{settings:?}");
        assert!(said.contains(complaint) && said.is_empty() == complaint.is_empty(), "{said}");
    }
    run(&place, &[&collector.variables()[..], &[WAIT]].concat(), &["ask", "takings"]);
    assert!(!collector.is_empty());
    assert_eq!(collector.next().await.spans[0]["name"], "invoke_agent default");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_continues_a_trace_and_counts_its_runs_behind_the_token() {
    let (place, mut collector) = (Place::with_project().await, Collector::start(true).await);
    let server = Server::with_variables(&place, Some("secret"), &collector.variables());
    let ask = |question: &str| server.post("/api/chat/query", json!({"question": question}));
    send(ask("takings").header("traceparent", format!("00-{TRACE}-{CALLER}-01"))).await;
    let spans = collector.next().await.spans;
    assert!(spans.iter().all(|span| span["traceId"] == TRACE));
    assert_eq!(spans[0]["parentSpanId"], CALLER);

    assert_eq!(send(ask("takings").header("traceparent", "nonsense")).await.0, 200);
    send(ask("zebracorns")).await;
    assert_eq!(send(server.anonymous(reqwest::Method::GET, "/metrics")).await.0, 401);
    let metrics = server.get("/metrics").send().await.unwrap().text().await.unwrap();
    for line in [
        r#"askgraph_run_duration_seconds_count{status="answered"} 2"#,
        r#"askgraph_run_duration_seconds_count{status="refused"} 1"#,
        r#"askgraph_node_duration_seconds_count{node="execute",error=""} 2"#,
        r#"askgraph_query_duration_seconds_count{source="db",error=""} 2"#,
        r#"askgraph_http_request_duration_seconds_count{method="GET",status="401"} 1"#,
        "askgraph_gate_stops_total{node=",
        "askgraph_runs_active 0",
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_row_question_literal_secret_or_message_gets_out() {
    let (place, mut collector) = (Place::with_project().await, Collector::start(false).await);
    place.execute("INSERT INTO visits VALUES ('2024-05-01', 'Zebracorn', 918273645)").await;
    let (model, url) = (analyst().await, collector.url.clone());
    let model_url = model.url();
    let settings = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &*url),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "authorization=zebracorn"),
        ("ASKGRAPH_LOG", "json,debug"),
    ];
    let variables = [&settings[..], &model_variables(&model_url)].concat();
    let mut server = Server::with_variables(&place, Some("zebracorn-token"), &variables);
    let sql = "SELECT town AS zebracorn FROM visits WHERE spend = 918273645 OR town = 'Zebracorn'";
    let requests = [
        (
            "query",
            json!({"question": "takings in Zebracorn", "session_id": "zebracorn"}),
            "answered",
        ),
        ("query", json!({"question": DEEP}), "answered"),
        ("sql", json!({"sql": sql}), "answered"),
        ("sql", json!({"sql": "SELECT zebracorn FROM visits"}), "refused"),
        ("query", json!({"question": "takings"}), "failed"),
    ];
    let mut told = String::new();
    for (route, body, status) in requests {
        if status == "failed" {
            let broken = "DROP TABLE visits; CREATE VIEW visits AS SELECT '2024-01-01' AS day, \
                          'x' AS town, json_extract('{}', 'zebracorn') AS spend";
            place.execute(broken).await;
        }
        let (_, reply) = send(server.post(&format!("/api/chat/{route}"), body)).await;
        assert_eq!(reply["status"], status, "{reply}");
        told += &collector.next().await.body;
        let trace = format!("/api/runs/{}/trace", reply["run_id"].as_str().unwrap());
        let read = async |path: String| server.get(&path).send().await.unwrap().text().await;
        told += &read(format!("{trace}.jsonl")).await.unwrap();
        told += &read(format!("{trace}.html")).await.unwrap();
        let content = read(format!("{trace}.jsonl?content=true")).await.unwrap();
        assert!(
            content.to_lowercase().contains("zebracorn") && !content.contains(KEY),
            "{content}"
        );
    }
    told += &server.get("/metrics").send().await.unwrap().text().await.unwrap();
    let log = server.stop();
    let events = lines(&log);
    assert!(events.iter().all(|event| event["run_id"].is_string()), "{log}");
    for message in ["run began", "step", "query", "model call", "run stopped"] {
        assert!(events.iter().any(|event| event["message"] == message), "{log}");
    }
    let last = events.last().unwrap();
    assert_eq!((&last["level"], &last["error"]), (&json!("warn"), &json!("statement")));

    told = (told + &log).to_lowercase();
    assert!(told.contains("db.query.text") && told.contains("askgraph_model_tokens_total"));
    assert!(!told.contains("zebracorn") && !told.contains("918273645"), "{told}");
}

#[tokio::test]
async fn a_command_logs_for_people_only_when_asked() {
    let place = Place::with_project().await;
    let ask = |log| run(&place, &[("ASKGRAPH_LOG", log)], &["ask", "takings", "--json"]);
    let (reply, log) = ask("text");
    let run_id = &lines(&reply)[0]["run_id"];
    assert_eq!(log.lines().count(), 2, "{log}");
    assert!(log.contains(&format!("INFO  run stopped run_id={run_id}")), "{log}");
    assert_eq!(ask("").1 + &ask("warn").1, "");
    assert!(ask("loud").1.contains("ASKGRAPH_LOG has `loud`"));
}
