use std::sync::Arc;

use askgraph_evals::Recording;
use serde_json::json;

use crate::fixture::{BY_TOWN, PROJECT, Place, cases, model, standing, with_model};

#[tokio::test]
async fn a_recording_is_evaluated_again_with_no_database_and_no_model() {
    let place = Place::new().await;
    let ledger = json!({"entries": [{"words": "loot", "kind": "measure", "name": "takings"}]});
    let model = model("propose_ledger", ledger, " ").await;
    let project = with_model(PROJECT, &model);
    place.write(&project);
    let lines = [
        json!({"id": "a", "question": "income by town", "sql": BY_TOWN}),
        json!({"id": "b", "question": "and in Newport?", "before": ["tips in Oldtown"], "rows": [[3]]}),
        json!({"id": "c", "question": "total tip", "data": "data.sqlite", "sql": "SELECT SUM(tip) FROM visits"}),
        json!({"id": "d", "question": "loot", "sql": "SELECT SUM(spend) FROM visits"}),
        json!({"id": "e", "question": "tip rate", "sql": "SELECT SUM(tip) / SUM(spend) FROM visits"}),
        json!({"id": "new", "question": "tips", "rows": [[14]]}),
    ];
    let all = cases(&lines, &place.path(""));
    let live = place.evaluate(&all[..5], |it| it.record = true).await;
    assert_eq!(live.report.summary.right, 5);
    live.recording.write(&place.path("recording.json")).unwrap();
    std::fs::remove_file(place.path("data.sqlite")).unwrap();
    std::fs::remove_dir_all(place.path("home")).unwrap();

    let (recording, calls) =
        (Arc::new(Recording::read(&place.path("recording.json")).unwrap()), model.requests().len());
    let offline = async |project: String| {
        place.write(&project);
        place.evaluate(&all, |it| it.offline = Some(recording.clone())).await.report.cases
    };
    let same: Vec<_> = offline(project.clone()).await.iter().map(standing).collect();
    assert_eq!(same, ["right", "right", "right", "right", "right", "unrecorded"]);
    let unnamed = offline(PROJECT.replace("names: [income], ", "names: [loot], ")).await;
    assert!(standing(&unnamed[0]) != "right" && standing(&unnamed[3]) == "right");
    let rescaled = offline(project.replace("tips / takings", "1 - tips / takings")).await;
    assert!(standing(&rescaled[4]).starts_with("wrong plan"), "{:?}", rescaled[4]);

    let changed = offline(project.replace("SUM(visits.spend)", "MAX(visits.spend)")).await;
    assert_eq!([&changed[0], &changed[1]].map(standing), ["unrecorded", "right"]);
    assert!(changed[0].error.as_ref().unwrap().contains("has no recorded rows: SELECT"));
    assert_eq!(model.requests().len(), calls);
}
