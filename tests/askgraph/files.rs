use crate::place::Place;

const SALES: &str = "Sales report\n\nOrder Date;Region;Amount;Quantity\n\
    01/02/2024;East;1.204,10 €;3\n03/02/2024;West;0,20 €;about 4\n04/03/2024;West;0,10 €;4\nTotal;;1.204,40 €;\n";

fn place() -> Place {
    let place = Place::empty();
    std::fs::write(place.path("sales.csv"), SALES).unwrap();
    place
}

/// The rows, or why there are none.
fn ask(place: &Place, question: &str, arguments: &[&str]) -> String {
    match place.json(&[&["ask", question], arguments].concat()) {
        (0, reply) => reply["rows"].to_string(),
        (_, reply) => reply["answer"].as_str().unwrap().to_owned(),
    }
}

#[cfg(not(feature = "files"))]
#[test]
fn a_build_without_files_says_so() {
    let answer = ask(&place(), "total amount", &["--data", "sales.csv"]);
    assert!(answer.contains("without the feature `files`"), "{answer}");
}

#[cfg(feature = "files")]
#[test]
fn a_file_is_asked_as_it_is_and_a_doubt_stops_only_the_questions_that_meet_it() {
    let place = place();
    let ask = |question, data| ask(&place, question, &["--data", data]);
    assert_eq!(ask("total amount by region", "sales.csv"), r#"[["East",1204.1],["West",0.3]]"#);
    assert!(ask("total amount by month", "sales.csv").contains("`?dates=day-first`"));
    assert_eq!(
        ask("total amount by month", "sales.csv?dates=day-first"),
        r#"[["2024-02",1204.3],["2024-03",0.1]]"#
    );
    assert!(ask("total quantity", "sales.csv").contains("line 5 of sales.csv holds text"));

    std::fs::write(place.path("sales.csv"), SALES.replace("0,10", "0,70")).unwrap();
    assert_eq!(ask("total amount for West", "sales.csv"), "[[0.9]]");
}

#[cfg(feature = "files")]
#[test]
fn a_folder_is_drafted_checked_and_restricted() {
    let place = Place::empty();
    std::fs::create_dir(place.path("shop")).unwrap();
    for (name, text) in [
        ("orders 2024-01.csv", "order_id,store_id,amount\n1,01,5\n2,02,7\n"),
        ("orders 2024-02.csv", "order_id,store_id,amount\n3,01,0.5\n"),
        ("stores.tsv", "store_id\ttown\n01\tOldtown\n02\tNewport\n"),
    ] {
        std::fs::write(place.path("shop").join(name), text).unwrap();
    }
    assert_eq!((place.run(&["init", "shop"]).0, place.run(&["check"]).0), (0, 0));
    let roles = "roles: {local: {rows: {stores: 'town = :town'}}}\nusers: {keeper: {role: local, attributes: {town: Oldtown}}}";
    let project = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    std::fs::write(place.path("askgraph.yaml"), project + roles).unwrap();
    assert_eq!(ask(&place, "total amount by town", &[]), r#"[["Newport",7],["Oldtown",5.5]]"#);
    assert_eq!(ask(&place, "total amount by town", &["--as", "keeper"]), r#"[["Oldtown",5.5]]"#);
}
