use std::collections::HashSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Shop, each};
use crate::http::send;

#[tokio::test]
async fn every_operation_is_named_and_has_the_one_error_shape() {
    let shop = Shop::open().await;
    let document = send(shop.server.anonymous(Method::GET, "/api/openapi.json")).await.1;
    let mut ids = HashSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for operation in item.as_object().unwrap().values() {
            assert!(
                ids.insert(operation["operationId"].as_str().expect(path)),
                "{path} repeats an id"
            );
            assert!(operation["summary"].is_string() && operation["tags"][0].is_string(), "{path}");
            let responses = operation["responses"].as_object().unwrap();
            let is_ours = responses["default"]["$ref"] == "#/components/responses/Failure";
            assert!(is_ours || !path.starts_with("/api/"), "{path}");
            assert!(responses.len() > 1, "{path} does not say what it gives");
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let in_path = parameters.filter(|it| it["in"] == "path");
            let declared: HashSet<_> = in_path.map(|it| it["name"].as_str().unwrap()).collect();
            assert_eq!(declared, path.split(['{', '}']).skip(1).step_by(2).collect(), "{path}");
        }
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    let health = send(shop.server.anonymous(Method::GET, "/api/health")).await.1;
    let (version, checks) =
        (env!("CARGO_PKG_VERSION"), json!({"store": true, "project": true, "project_file": true}));
    assert_eq!(health, json!({"status": "ok", "version": version, "checks": checks}));
    assert_eq!(shop.get("/api/health/details").await["sources"]["db"]["ok"], true);
}

#[tokio::test]
async fn the_graph_has_what_a_drawing_needs() {
    let graph = Shop::open().await.get("/api/graph").await;
    let find = |list: &str, key: &str, value: &str| -> Value {
        graph[list].as_array().unwrap().iter().find(|it| it[key] == value).unwrap().clone()
    };
    assert_eq!(
        find("nodes", "id", "clarify"),
        json!({"id": "clarify", "kind": "gate", "fan_out": false})
    );
    assert_eq!(find("nodes", "id", "execute")["fan_out"], true);
    assert_eq!(each(&find("nodes", "id", "attribution")["graph"]["nodes"], "kind")[0], "start");
    assert_eq!(
        find("edges", "from", "clarify"),
        json!({"from": "clarify", "to": "resolve", "kind": "always", "backward": true, "max_retries": 2})
    );
    assert_eq!(find("edges", "kind", "fallback")["from"], "reflect");
}
