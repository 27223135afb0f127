use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_run_has_its_spans_under_the_right_parents() {
    let (place, model) = (Place::with_project().await, analyst().await);
    run(&place, &model_variables(&model.url()), &["ask", DEEP]);
    let spans = lines(&place.run(&["runs", "trace", "last"]).1);
    check_parents(&spans);
    let query = &spans.iter().rfind(|it| it["part"] == "query").unwrap()["attributes"];
    assert_eq!(query["db.system.name"], "sqlite");
    assert!(query["db.response.returned_rows"].as_u64().unwrap() > 0);
    assert!(
        query["db.query.text"].as_str().unwrap().contains(r#"SUM("visits"."spend")"#),
        "{query}"
    );
    let tokens = |it: &Value| it["attributes"]["gen_ai.usage.input_tokens"].as_u64().unwrap_or(0);
    assert!(
        tokens(&spans[0]) > 0 && tokens(&spans[0]) == spans[1..].iter().map(tokens).sum::<u64>()
    );
}

#[tokio::test]
async fn a_run_that_asked_back_has_a_root_for_each_stretch() {
    let place = Place::with_project().await;
    let (_, reply) = place.json(&["ask", "income"]);
    place.run(&["runs", "resume", "last", "--option", reply["options"][0]["id"].as_str().unwrap()]);
    let (_, trace) = place.json(&["runs", "trace", "last"]);
    let told = trace["spans"].as_array().unwrap().iter().filter_map(|span| {
        let status = span["attributes"]["askgraph.status"].as_str()?;
        Some(format!("{} {status}", span["part"].as_str()?))
    });
    assert_eq!(told.collect::<Vec<_>>(), ["run needs_input", "node waiting", "run answered"]);
}

#[tokio::test]
async fn the_page_stands_alone_and_a_question_stays_text() {
    let place = Place::with_project().await;
    place.run(&["ask", "takings in \"</style><script>alert(1)</script>\""]);
    let write = || place.run(&["runs", "trace", "last", "--content", "-o", "run.html"]);
    assert_eq!(write().0, 0);
    let page = std::fs::read_to_string(place.path("run.html")).unwrap();
    assert!(page.starts_with("<!DOCTYPE html>") && page.contains("&lt;script&gt;alert(1)"));
    assert!(page.contains("class=\"refused\""), "{page}");
    assert!(["<script", "src=", "href=", "url("].iter().all(|it| !page.contains(it)), "{page}");
    assert!(write().2.contains("cannot be written"));
}
