use askgraph_llm::FailureKind;
use askgraph_llm::testing::{StandIn, error_response};
use axum::Json;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::models;

/// Its vectors hold the length of the text, and come last first.
async fn measuring(most_texts: usize, longest: usize) -> StandIn {
    StandIn::start(move |received| {
        let input = received.body["input"].as_array().unwrap();
        let lengths: Vec<_> = input.iter().map(|it| it.as_str().unwrap().chars().count()).collect();
        if lengths.len() > most_texts {
            return error_response(400, "batch size is invalid, it should not be larger than 10.");
        } else if lengths.contains(&0) {
            return error_response(400, "'$.input' is invalid.");
        } else if lengths.iter().any(|length| *length > longest) {
            return error_response(500, "input is too large to process. increase the batch size");
        }
        let entry = |(index, length)| json!({"index": index, "embedding": [length]});
        let data: Value = lengths.into_iter().enumerate().rev().map(entry).collect();
        Json(json!({"data": data})).into_response()
    })
    .await
}

#[tokio::test]
async fn texts_go_in_batches_that_the_server_takes_and_keep_their_order() {
    let texts: Vec<_> = (1..=150).map(|length| "x".repeat(length)).collect();
    let expected: Vec<_> = (1..=150).map(|length| vec![length as f32]).collect();
    for (most_texts, requests) in [(2048, 3), (10, 16)] {
        let server = measuring(most_texts, 1000).await;
        let models = models(&server.url(), "");
        assert_eq!(models.embedding().unwrap().embed(&texts).await.unwrap(), expected);
        assert_eq!(models.embedding().unwrap().embed(&[]).await, Ok(Vec::new()));
        assert_eq!(server.received().len(), requests);
    }
}

#[tokio::test]
async fn an_empty_text_and_a_long_one_get_a_vector_too() {
    let server = measuring(10, 512).await;
    let texts = [String::new(), "雨".repeat(100_000), "short".into()];
    let vectors = models(&server.url(), "").embedding().unwrap().embed(&texts).await;
    assert_eq!(vectors.unwrap(), [[1.0], [500.0], [5.0]]);
}

#[tokio::test]
async fn vectors_that_do_not_match_the_texts_are_refused() {
    for second in [
        vec![],
        vec![json!({"index": 0, "embedding": [1]})],
        vec![json!({"index": 1, "embedding": [1, 2]})],
        vec![json!({"index": 1, "embedding": [null]})],
        vec![json!({"index": 1, "embedding": [1e300]})],
    ] {
        let data = [vec![json!({"index": 0, "embedding": [1]})], second].concat();
        let server = StandIn::start(move |_| Json(json!({"data": data})).into_response()).await;
        let models = models(&server.url(), "");
        let vectors = models.embedding().unwrap().embed(&["a".into(), "b".into()]).await;
        assert_eq!(vectors.unwrap_err().kind, FailureKind::Malformed);
    }
}
