//! Vectors beside words.

use std::sync::Mutex;

use askgraph_knowledge::Embedder;

use crate::support::{EAST, Shelf};

/// It knows that a levy is a tax, and nothing else.
#[derive(Default)]
struct OneSynonym {
    sent: Mutex<Vec<String>>,
    is_down: bool,
}

impl Embedder for OneSynonym {
    fn model(&self) -> &str {
        "one-synonym"
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        self.sent.lock().unwrap().extend_from_slice(texts);
        let vector = |it: &String| vec![f32::from(it == "levies" || it.starts_with("tax")), 0.1];
        if self.is_down { Err("refused".into()) } else { Ok(texts.iter().map(vector).collect()) }
    }
}

#[tokio::test]
async fn vectors_find_another_word_and_are_made_once() {
    let (shelf, model) = (Shelf::demo(&[]), OneSynonym::default());
    assert_eq!(shelf.search("owner", "levies").await.datasets, []);
    let found = shelf.search_with("owner", "levies", Some(&model)).await;
    assert_eq!((found.datasets[0].as_str(), found.hybrid), ("tax_records", true));

    let (shelf, model) = (Shelf::open(shelf.project, shelf.folder), OneSynonym::default());
    assert_eq!(shelf.search_with("owner", "levies", Some(&model)).await, found);
    assert_eq!(*model.sent.lock().unwrap(), ["levies"]);
}

#[tokio::test]
async fn words_alone_rank_while_the_model_is_down() {
    let (shelf, model) = (Shelf::demo(&[]), OneSynonym { is_down: true, ..OneSynonym::default() });
    let found = shelf.search_with("owner", "tax filings", Some(&model)).await;
    assert_eq!(found.datasets, shelf.search("owner", "tax filings").await.datasets);
    assert_eq!((found.hybrid, found.embedding_failure.as_deref()), (false, Some("refused")));
}

#[tokio::test]
async fn the_model_is_sent_only_what_the_caller_may_know() {
    let (shelf, model) =
        (Shelf::demo(&[("knowledge/a.md", "Tax is high.")]), OneSynonym::default());
    shelf.search_with(EAST, "levies", Some(&model)).await;
    let sent = model.sent.lock().unwrap().concat().to_lowercase();
    assert!(
        sent.contains("list price") && !sent.contains("cost") && !sent.contains("tax"),
        "{sent}"
    );
}
