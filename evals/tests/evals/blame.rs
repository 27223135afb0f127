//! Faults whose symptom points at another node than the one at fault.

use askgraph_evals::CaseReport;
use serde_json::json;

use crate::fixture::{BY_TOWN, DATA, PROJECT, Place, execute, standing};

const TOTAL: &str = "SELECT SUM(spend) FROM visits";
const OLDTOWN: &str = "SELECT SUM(spend) FROM visits WHERE town = 'Oldtown'";

#[track_caller]
fn assert_blamed(case: CaseReport, found: &str, said: &str) {
    let findings = format!("{:?}", case.findings());
    assert!(standing(&case) == found && findings.contains(said), "{}: {findings}", standing(&case));
}

#[tokio::test]
async fn a_wrong_name_is_told_from_a_wrong_formula_over_the_same_columns() {
    let place = Place::new().await;
    let metrics = "  gross: {expr: SUM(visits.spend + visits.tip), names: [net]}
  kept: {expr: SUM(visits.spend - visits.tip), format: amount}\n";
    let kept = "SELECT SUM(spend - tip) FROM visits";
    place.write(&format!("{PROJECT}{metrics}"));
    let case = place.case(json!({"question": "net", "sql": kept})).await;
    assert_blamed(case, "wrong resolve confirmed", "kept");
    let case = place.case(json!({"question": "gross", "sql": kept})).await;
    assert_blamed(case, "wrong plan residual", "`gross` is SUM(visits.spend + visits.tip)");

    place.write(&PROJECT.replace("SUM(visits.spend)", "AVG(visits.spend)"));
    let case = place.case(json!({"question": "takings", "sql": "VALUES (172.5)"})).await;
    assert_blamed(case, "wrong plan residual", "AVG(visits.spend)");
    let case = place.case(json!({"question": "share of takings by town", "sql": BY_TOWN})).await;
    assert_blamed(case, "declined plan inferred", "is not computed as the reference");
}

#[tokio::test]
async fn a_harmless_where_does_not_hide_a_figure_out_of_range() {
    let place = Place::new().await;
    let project = PROJECT.replace("    time: day\n", "    time: day\n    where: spend > 0\n");
    place.write(&project.replace("tips / takings", "takings / tips"));
    let sql = "SELECT SUM(tip) / SUM(spend) FROM visits";
    let case = place.case(json!({"question": "tip rate", "sql": sql})).await;
    assert!(!case.blame.as_ref().unwrap().reason.contains("`range`"));
    assert_blamed(case, "wrong result_validation observed", "`tip_rate` is takings / tips");
}

#[tokio::test]
async fn a_period_is_worked_out_or_said_not_to_be_compared() {
    let place = Place::new().await;
    for (test, found, said) in [
        (
            "day >= date('2024-05-01', '-1 month') AND day < '2024-05-01'",
            "wrong confirm confirmed",
            "in April 2024",
        ),
        ("strftime('%m', day) = '04'", "wrong confirm residual", "not compared"),
    ] {
        let case =
            json!({"question": "takings in March 2024", "sql": format!("{TOTAL} WHERE {test}")});
        assert_blamed(place.case(case).await, found, said);
    }
}

#[tokio::test]
async fn a_value_out_of_sight_is_not_missing_data() {
    let place = Place::new().await;
    let rights = "roles: {clerk: {columns: {visits.town: hide}}}\nusers: {desk: {role: clerk}}\n";
    place.write(&format!("{PROJECT}{rights}"));
    let case = json!({"question": "takings in Oldtown", "as": "desk", "sql": OLDTOWN});
    assert_blamed(place.case(case).await, "declined confirm inferred", "The role `clerk`");

    place.write(
        &PROJECT.replace("    time: day\n", "    time: day\n    where: town <> 'Oldtown'\n"),
    );
    let case = json!({"question": "takings in Oldtown", "sql": OLDTOWN});
    assert_blamed(place.case(case).await, "declined plan inferred", "leaves out");
}

#[tokio::test]
async fn snapshots_and_views_are_blamed_only_for_their_own_work() {
    let place = Place::new().await;
    let follow_up = |db| {
        json!({"question": "only Oldtown", "before": ["takings by town"], "db": db,
               "sql": format!("{OLDTOWN} GROUP BY town")})
    };
    execute(&place.path("new.sqlite"), &DATA.replace("120", "121")).await;
    let case = place.case(follow_up("new.sqlite")).await;
    assert_ne!(case.blame.as_ref().unwrap().run_id, case.run_id);
    assert_blamed(case, "wrong execute observed", "other rows");

    let pareto = json!({"question": "which towns make up 50% of takings", "sql": BY_TOWN});
    let case = place.case(pareto).await;
    assert_eq!(case.intent, "summary");
    assert_blamed(case, "wrong view residual", "other rows");

    place.write(&PROJECT.replace("SUM(visits.spend)", "SUM(visits.spend * 2)"));
    assert_blamed(place.case(follow_up("data.sqlite")).await, "wrong plan residual", "* 2");
}

#[tokio::test]
async fn a_reconciliation_is_blamed_on_its_reading_or_on_its_query() {
    let place = Place::new().await;
    let rule = "reconciliations:\n  lavish_tip: {rule: tip <= 5, dataset: visits}\n";
    place.write(&(PROJECT.replace("    time: day\n", "    time: day\n    key: [day]\n") + rule));
    let case = json!({"question": "lavish tips", "sql": "SELECT day FROM visits WHERE tip > 2"});
    let read = place.case(case.clone()).await;
    assert_eq!(read.intent, "reconciliation");
    assert_blamed(read, "wrong reconciliation/read residual", "tolerance");
    execute(&place.path("data.sqlite"), "ALTER TABLE visits DROP COLUMN tip").await;
    assert_blamed(place.case(case).await, "failed reconciliation/compare observed", "tip");
}
