use serde_json::json;

use crate::place::Place;

#[tokio::test]
async fn export_and_import_never_overwrite_a_file() {
    let place = Place::with_project().await;
    let read = |name: &str| std::fs::read_to_string(place.path(name)).unwrap();
    let (code, model, stderr) = place.run(&["export", "--format", "ossie"]);
    assert!(code == 0 && stderr.contains("`format`: takings, tips."), "{stderr}");
    let export = ["export", "--format", "ossie", "-o", "model.yaml"];
    assert_eq!((place.run(&export).0, read("model.yaml")), (0, model));

    let before = read("askgraph.yaml");
    let import = ["init", "--from", "model.yaml", "data.sqlite"];
    assert_eq!(place.run(&["export", "--format", "ossie", "-o", "askgraph.yaml"]).0, 1);
    assert_eq!((place.run(&import).0, read("askgraph.yaml")), (1, before));

    std::fs::remove_file(place.path("askgraph.yaml")).unwrap();
    assert_eq!(place.run(&["init", "--from", "data.sqlite"]).0, 1);
    assert!(!place.path("askgraph.yaml").exists());
    assert!(place.run(&["init", "--from", "model.yaml", "--stdout"]).1.contains("${DATABASE_URL}"));
    assert_eq!(place.run(&import).0, 0);
    assert_eq!(place.json(&["ask", "takings in March 2024"]).1["rows"], json!([[1204.5]]));
}
