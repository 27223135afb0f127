//! `askgraph reconcile`.

use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;

fn counts(reply: &Value) -> Value {
    ["only_left", "only_right", "different", "duplicate_keys", "null_keys", "matched"]
        .iter()
        .map(|it| reply[*it].clone())
        .collect()
}

#[cfg(feature = "files")]
#[test]
fn reconciles_two_files_with_no_project_and_no_home() {
    let place = Place::empty();
    let left = "Shop,Order No,Total,Note\nA,1,1.10,x\nA,2,100,x\nB,1,5,=SUM(A1)\nB,2,7,x\nB,2,7,x\nB,,9,x\nB,3,3,x\n";
    let right = "shop;ref;total;note;extra\nA;1;1,1;x;k\nA;2;104,0;x;k\nB;1;5,0;y;k\nB;2;7,0;x;k\nC;1;2,0;x;k\n";
    std::fs::write(place.path("a.csv"), left).unwrap();
    std::fs::write(place.path("b.csv"), right).unwrap();
    let with = |more: &[&'static str]| {
        [&["reconcile", "a.csv", "b.csv", "--key", "shop,order_no=ref"], more].concat()
    };

    let (code, reply) = place.json(&with(&[]));
    assert_eq!((code, counts(&reply)), (0, json!([1, 1, 2, 1, 1, 1])), "{reply}");
    assert_eq!(reply["rows"][0], json!(["A", 2, "different", "Total", 100, 104, "x", "x"]));
    assert!(reply["answer"].as_str().unwrap().contains("Only in b.csv, and not compared: extra."));
    assert_eq!(place.json(&with(&["--tolerance", "4%", "--ignore", "note"])).1["different"], 0);
    assert_eq!(place.json(&with(&["--tolerance", "3.99", "--compare", "total"])).1["different"], 1);

    let (code, reply) = place.json(&with(&["--limit", "1", "--output", "all.csv", "--check"]));
    assert_eq!(
        (code, counts(&reply), &reply["truncated"]),
        (4, json!([1, 1, 2, 1, 1, 1]), &json!(true))
    );
    let csv = std::fs::read_to_string(place.path("all.csv")).unwrap();
    assert!(csv.lines().count() == 8 && csv.contains("\"'=SUM(A1)\""), "{csv}");
    assert!(place.run(&with(&["--output", "a.csv"])).2.contains("cannot be written"));
    assert_eq!(std::fs::read_to_string(place.path("a.csv")).unwrap(), left);

    let (code, _, error) =
        place.run(&["reconcile", "a.csv", "b.csv", "--key", "shpo", "--output", "none.csv"]);
    assert!(code == 1 && error.contains("the nearest is `Shop`"), "{error}");
    assert!(!place.path("none.csv").exists() && !place.path("home").exists());
}

#[cfg(feature = "files")]
#[test]
fn keeps_currencies_and_codes_apart() {
    let place = Place::empty();
    let command = ["reconcile", "a.csv", "b.csv", "--key", "id"];
    let write = |left: &str, right: &str| {
        std::fs::write(place.path("a.csv"), format!("id,v\n{left}\n")).unwrap();
        std::fs::write(place.path("b.csv"), format!("id,v\n{right}\n")).unwrap();
    };
    write("1,$100", "1,€100");
    let (code, _, error) = place.run(&command);
    assert!(code == 1 && error.contains("is in $") && error.contains("is in €"), "{error}");
    for (left, right, expected) in [
        ("1,$100", "1,100 USD", [0, 0, 0, 0, 0, 1]),
        ("1,$100", "1,100", [0, 0, 0, 0, 0, 1]),
        ("1.1,5\n1.10,6", "1.1,5\n1.10,6", [0, 0, 0, 0, 0, 2]),
        ("1.1,5", "1.10,5", [1, 1, 0, 0, 0, 0]),
        ("12E3,5", "12000,5", [1, 1, 0, 0, 0, 0]),
    ] {
        write(left, right);
        assert_eq!(counts(&place.json(&command).1), json!(expected), "{left} against {right}");
    }
}

#[tokio::test]
async fn reconciles_a_dataset_with_a_table() {
    let place = Place::with_project().await;
    place.execute("CREATE TABLE copy AS SELECT day, town, spend + (spend = 7) AS spend FROM visits WHERE spend < 99").await;
    let (code, reply) = place.json(&["reconcile", "visits", "data.sqlite#copy", "--key", "day"]);
    assert_eq!((code, counts(&reply)), (0, json!([1, 0, 1, 0, 0, 1])), "{reply}");
    for (side, message) in
        [("data.sqlite", "Name one"), ("data.sqlite#cpoy", "`copy`"), ("vists", "`visits`")]
    {
        let (code, _, error) = place.run(&["reconcile", "visits", side, "--key", "day"]);
        assert!(code == 1 && error.contains(message), "{error}");
    }
}

#[tokio::test]
async fn the_server_answers_with_counts_and_exports_the_difference() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let question = json!({"question": "on which days do takings and tips differ by more than 50"});
    let (_, reply) = send(server.post("/api/chat/query", question)).await;
    assert_eq!(counts(&reply["reconciliation"]), json!([0, 0, 1, 0, 0, 2]), "{reply}");
    let path = format!("/api/runs/{}/differences.csv", reply["run_id"].as_str().unwrap());
    let csv = server.get(&path).send().await.unwrap().text().await.unwrap();
    assert!(csv.ends_with("\"2024-03-01\",\"different\",1200,120,1080\r\n"), "{csv}");
}
