//! Reading cases, sorting their runs, and the expectations besides rows.

use askgraph_evals::{CaseSet, Outcome};
use serde_json::json;

use crate::fixture::{BY_TOWN, PROJECT, Place, standing};

const TWO: &str = "{\"id\": 1, \"question\": \"销售额\", \"sql\": null}\n{\"id\": \"b\", \"question\": \"q\", \"rows\": [[1]]}\n";

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let place = Place::empty();
    let read = |bytes: &[u8]| {
        std::fs::write(place.path("cases.jsonl"), bytes).unwrap();
        CaseSet::read(&[place.path("cases.jsonl")]).map(|it| it.cases).map_err(|it| it.to_string())
    };
    let clean = read(TWO.as_bytes()).unwrap();
    assert_eq!((&*clean[0].id, clean.len()), ("1", 2));
    let utf16: Vec<_> =
        format!("\u{feff}{TWO}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{TWO}"),
        TWO.replace('\n', "\r\n \r\n"),
        TWO.replace('\n', "\r"),
        TWO.trim().into(),
        format!("[\n{}]", TWO.replacen('\n', ",\n", 1)),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(read(&bytes).unwrap(), clean);
    }
    assert!(read(b"\n{\"question\": \"\xcf\xfa\"}").unwrap_err().contains("line 2 is not UTF-8"));
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (line, said) in [
        ("{'question': 'q', 'sql': null,}", "one JSON object: trailing comma at column 31"),
        ("{'question': 'q', 'sql': null, 'orderd': true}", "Did you mean `ordered`?"),
        ("{'question': 'q', 'sql': null, 'today': 'May'}", "`today`"),
        ("{'question': 'q', 'must_run': ['plan']}", "belongs inside `expected`"),
        ("{'question': 'q', 'expected': {'must_runn': []}}", "unknown field `must_runn`"),
        ("{'question': 'q', 'expected': {'must_not_run': ['exec']}}", "`exec` is no node"),
        ("{'question': 'q', 'intent': 'why'}", "`why` is no intent"),
        ("{'question': 'q', 'expected': {'must_not_call_tools': ['sql']}}", "`sql` is no tool"),
        ("{'question': 'q', 'expected': {'outputs': {'plan': {'x': false}}}}", "update has `x`"),
        ("{'question': 'q', 'expected': {'conclusion_must_contain': ['']}}", "is empty"),
        ("{'question': 'q'}", "it expects nothing"),
        ("{'sql': null}", "no `question`"),
    ] {
        let text = format!("{TWO}\r\n{}", line.replace('\'', "\""));
        let error = CaseSet::default().add("set", &text, "".as_ref()).unwrap_err().to_string();
        assert!(error.contains("\nset:4: ") && error.contains(said), "{error}");
    }
    let mut set = CaseSet::default();
    set.add("set", &TWO.repeat(2).replace("\"sql\"", "\"difficulty\": 1, \"sql\""), "".as_ref())
        .unwrap();
    assert_eq!((&*set.cases[3].id, set.warnings.len()), ("b#2", 2));
    set.add("./in/more", r#"{"question": "q", "expected": {"conclusion": "Up."}}"#, "".as_ref())
        .unwrap();
    assert!(set.cases[4].id == "more:1" && set.warnings[2].contains("any answer is right"));
}

#[tokio::test]
async fn runs_are_sorted_into_right_declined_wrong_and_failed() {
    let place = Place::new().await;
    let report = place
        .report(&[
            json!({"question": "takings by town", "sql": BY_TOWN, "tags": ["a", "b"]}),
            json!({"question": "takings", "sql": "SELECT 1", "also": ["VALUES (172.5)"], "tags": ["a"]}),
            json!({"question": "total spend", "data": "data.sqlite", "sql": "SELECT SUM(spend) FROM visits"}),
            json!({"question": "and in April 2024?", "before": ["tips in March 2024"], "rows": [[1]]}),
            json!({"question": "weather", "sql": null}),
            json!({"question": "loot by town", "sql": BY_TOWN, "tags": ["a"]}),
            json!({"question": "and by town?", "before": ["loot"], "sql": BY_TOWN}),
            json!({"question": "takings", "sql": null}),
            json!({"question": "takings", "sql": "SELECT nothing FROM visits"}),
            json!({"question": "takings", "project": "missing.yaml", "sql": BY_TOWN}),
        ])
        .await;
    let all: Vec<_> = report.cases.iter().map(standing).collect();
    let declined = "declined resolve observed";
    assert_eq!(all[..5], ["right"; 5]);
    assert_eq!(all[5..], [declined, declined, "wrong confirm inferred", "failed", "failed"]);
    assert_ne!(report.cases[6].blame.as_ref().unwrap().run_id, report.cases[6].run_id);
    assert!(report.cases[8].error.as_ref().unwrap().contains("reference query failed"));
    assert_eq!((report.summary.answerable, report.summary.strict_accuracy), (8, Some(0.5)));
    assert_eq!(
        (report.by_tag["a"].right, report.by_tag["a"].declined, report.by_tag["b"].cases),
        (2, 1, 1)
    );
}

#[tokio::test]
async fn a_reference_only_reads() {
    let place = Place::new().await;
    let copy = place.path("copy.sqlite");
    for sql in [
        format!("VACUUM INTO '{}'", copy.display()),
        "SELECT 1; DELETE FROM visits".into(),
        "WITH gone AS (SELECT 1) DELETE FROM visits".into(),
    ] {
        let case = place.case(json!({"question": "takings", "sql": sql})).await;
        assert_eq!(case.outcome, Outcome::Failed, "{sql}");
    }
    let case =
        place.case(json!({"question": "takings", "sql": "-- all\nSELECT SUM(spend) FROM visits;"}));
    assert!(case.await.outcome == Outcome::Right && !copy.exists());
}

#[tokio::test]
async fn an_expectation_that_is_not_met_names_its_node() {
    let place = Place::new().await;
    for (expected, found) in [
        (
            json!({"contract": {"metrics": ["takings"], "groups": ["visits.town"], "period": "all"}}),
            "right",
        ),
        (json!({"must_run": ["plan"], "must_not_run": ["reflect"], "max_steps": 20}), "right"),
        (json!({"must_not_run": ["execute"]}), "wrong validate observed"),
        (json!({"must_run": ["lineage"]}), "wrong intent observed"),
        (json!({"outputs": {"lineage": {"halt": null}}}), "wrong intent observed"),
        (json!({"contract": {"metrics": ["tips"]}}), "wrong resolve observed"),
        (json!({"must_call_tools": ["run_sql"]}), "wrong intent observed"),
        (json!({"conclusion_must_contain": ["Atlantis"]}), "wrong present observed"),
        (json!({"main_factor": ["Oldtown"]}), "wrong confirm observed"),
        (json!({"contract": {"metrics": ["takins"]}}), "failed"),
    ] {
        let case = place
            .case(json!({"question": "takings by town", "sql": BY_TOWN, "expected": expected}))
            .await;
        assert_eq!(standing(&case), found, "{expected}");
        assert_eq!(case.score == Some(100.0), found == "right", "{expected}");
    }
    let case = place.case(json!({"question": "takings", "as": "nobody", "sql": null})).await;
    assert!(case.outcome == Outcome::Failed && case.error.unwrap().contains("no user `nobody`"));
    let why =
        json!({"question": "takings", "intent": "attribution", "expected": {"main_factor": ["x"]}});
    assert_eq!(place.case(why).await.dimensions.factor.unwrap().to_string(), "0");
    let case = place.case(json!({"question": "takings by town", "intent": "lineage"})).await;
    assert_eq!(standing(&case), "wrong intent observed");
}

#[tokio::test]
async fn a_fork_with_the_expected_output_confirms_the_blame_or_does_not() {
    let place = Place::new().await;
    let contract = json!({"contract": {"metrics": ["takings"], "groups": ["visits.town"]}});
    let income = json!({"question": "income by town", "sql": BY_TOWN, "expected": contract});
    let unnamed = PROJECT.replace("names: [income], ", "");
    for (project, found) in [
        (unnamed.clone(), "declined resolve confirmed"),
        (unnamed.replace("tip), ", "tip), names: [income], "), "wrong resolve confirmed"),
        (unnamed.replace("SUM(visits.spend)", "MAX(visits.spend)"), "declined resolve observed"),
    ] {
        place.write(&project);
        let case = place.case(income.clone()).await;
        assert_eq!(standing(&case), found);
        assert!(case.blame.unwrap().fork_run_id.is_some());
    }
    let outputs = json!({"outputs": {"intent": {"clock": {"today": "2024-04-10"}}}});
    let late = json!({"question": "tips last month", "today": "2024-05-10", "rows": [[13]], "expected": outputs});
    assert_eq!(standing(&place.case(late).await), "wrong intent confirmed");

    let sql = "SELECT SUM(tip) FROM visits v WHERE strftime('%Y-%m', v.day) = '2024-03'";
    let case =
        place.case(json!({"question": "tips last month", "today": "2024-05-10", "sql": sql})).await;
    assert_eq!(standing(&case), "wrong confirm confirmed");
    let blame = case.blame.unwrap();
    assert_eq!(
        [&*blame.words, &blame.expected, &blame.actual],
        ["last month", "in March 2024", "in April 2024"]
    );
}
