use askgraph_agent::Caller;
use askgraph_evals::{Report, Thresholds};
use serde_json::json;

use crate::fixture::{BY_TOWN, PROJECT, Place, execute};

#[tokio::test]
async fn a_comparison_and_thresholds_say_what_changed_and_whether_that_passes() {
    let place = Place::new().await;
    let case = |id: &str| json!({"id": id, "question": format!("{id} by town"), "sql": BY_TOWN});
    let before = place.report(&["income", "loot", "takings", "gone"].map(case)).await;
    let before: Report = serde_json::from_str(&serde_json::to_string(&before).unwrap()).unwrap();
    place.write(&PROJECT.replace("[income]", "[loot]"));
    let mut after = place.report(&["income", "loot", "takings", "tips"].map(case)).await;
    after.compare_with(&before);
    let comparison = after.comparison.clone().unwrap();
    assert_eq!([&comparison.better[0].id, &comparison.worse[0].id], ["loot", "income"]);
    assert!(comparison.worse[0].after.starts_with("declined at resolve"));
    assert_eq!([comparison.added, comparison.removed], [["tips"], ["gone"]]);

    let loose = Thresholds { max_wrong: 0.25, min_right: 0.5, ..Thresholds::default() };
    for (thresholds, breaches) in [
        (loose, 0),
        (Thresholds::default(), 1),
        (Thresholds { min_right: 0.51, ..loose }, 1),
        (Thresholds { min_score: 90.0, no_worse: true, ..loose }, 2),
    ] {
        after.hold_to(thresholds);
        assert_eq!(after.breaches.len(), breaches, "{thresholds:?}");
    }
    after.compare_with(&before.narrowed(|it| it.id == "gone"));
    after.hold_to(Thresholds { no_worse: true, ..loose });
    assert!(after.breaches[0].contains("share no case"));
}

#[tokio::test]
async fn users_text_stays_text_in_xml_and_html() {
    const MARKUP: &str = "<script>]]>&\"\u{1}";
    let place = Place::new().await;
    execute(&place.path("data.sqlite"), &format!("UPDATE visits SET town = '{MARKUP}'")).await;
    let report = place
        .report(&[
            json!({"id": MARKUP, "question": format!("takings {MARKUP}"), "sql": BY_TOWN, "tags": [MARKUP]}),
            json!({"question": "tips by town", "sql": BY_TOWN}),
            json!({"question": "takings by town", "sql": BY_TOWN}),
            json!({"question": "takings", "sql": format!("SELECT {MARKUP}")}),
        ])
        .await;
    let xml = report.to_junit();
    assert!(xml.contains(r#"tests="4""#) && xml.contains(r#"failures="2" errors="1""#), "{xml}");
    assert!(
        !xml.contains("<script") && !xml.contains('\u{1}') && xml.contains("askgraph runs show")
    );
    let page = report.to_html(&place.agent().await, &Caller::Owner).await;
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;"));
    assert_eq!(page.matches(r#"class="timeline""#).count(), 4);
}
