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

#[cfg(feature = "files")]
#[test]
fn rows_that_are_left_out_are_named_and_can_be_kept() {
    let place = Place::empty();
    let report = "region,amount\nEast,100\nWest,200\nNorth,300\nTotal,600\nAverage,200\n";
    std::fs::write(place.path("report.csv"), report).unwrap();
    assert_eq!(ask(&place, "total amount", &["--data", "report.csv"]), "[[600]]");
    assert_eq!(ask(&place, "total amount", &["--data", "report.csv?totals=keep"]), "[[1400]]");
    let (code, findings, _) = place.run(&["check", "--data", "report.csv"]);
    assert!(code == 0 && findings.contains("lines 5, 6 of report.csv"), "{findings}");

    std::fs::write(place.path("report.csv"), "region,amount\n").unwrap();
    let (_, answer, error) = place.run(&["ask", "total amount", "--data", "report.csv"]);
    assert!((answer + &error).contains("has a header and no rows"), "{error}");
}

#[cfg(feature = "files")]
#[test]
fn a_table_in_doubt_does_not_stop_questions_on_the_others() {
    let place = Place::empty();
    std::fs::create_dir(place.path("shop")).unwrap();
    for (name, text) in [
        ("sales_2024.csv", "region,amount\nEast,100\n"),
        ("sales_2024-01.csv", "region,amount\nEast,100\n"),
        ("stores.csv", "town,rent\nOldtown,7\nNewport,9\n"),
    ] {
        std::fs::write(place.path("shop").join(name), text).unwrap();
    }
    let (code, findings, _) = place.run(&["check", "--data", "shop"]);
    assert!(code == 4 && findings.contains("covers the period"), "{findings}");
    let ask = |question| ask(&place, question, &["--data", "shop"]);
    assert_eq!(ask("total rent for Oldtown"), "[[7]]");
    for question in ["total amount", "total amount for East", "how many sales"] {
        assert!(ask(question).contains("covers the period"), "{question}: {}", ask(question));
    }
}
