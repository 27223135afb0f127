//! Other faults in a second database, whose references are written in other styles.

use serde_json::json;

use super::{Fault, fault, measure};
use crate::fixture::{Place, cases, execute};

const PROJECT: &str = include_str!("ferries.yaml");
const ENDLESS: &str = "ALTER TABLE Ticket RENAME TO Kept;
    CREATE VIEW Ticket AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n)
    SELECT Kept.* FROM Kept WHERE (SELECT MAX(i) FROM n) > 0";
const BY_CLASS: &str = "SELECT Class, TOTAL(Fare) FROM Ticket WHERE Void = 0 GROUP BY Class";
const BY_VESSEL: &str =
    "SELECT Title, SUM(Fuel) FROM Crossing JOIN Vessel ON Vessel.Id = VesselId GROUP BY Title";

fn in_words() -> Vec<Fault> {
    vec![
        fault("missing synonym", "resolve", "fare income|票款")
            .edit(", names: [fare income, 票款]", ""),
        fault("missing synonym", "resolve", "ship").edit("[vessel, ship, 船]", "[vessel, 船]"),
        fault("missing synonym", "resolve", "头等|premium")
            .edit(", values: {First: [premium, 头等舱]}", ""),
        fault("wrong synonym", "resolve", "diesel")
            .edit("[diesel, 油耗]", "[油耗]")
            .edit("[sailing time]", "[diesel]"),
        fault("wrong period", "confirm", "last quarter|去年")
            .asked(|it| it.today = "2024-11-02".parse().ok()),
        fault("wrong period", "confirm", "past|上周|last month")
            .asked(|it| it.today = "2025-02-03".parse().ok()),
        fault("wrong period", "plan", "Sailed").edit("time: sailed_at", "time: listed_on"),
        fault("wrong definition", "plan", "Void").edit("    where: \"void = 0\"\n", ""),
        fault("wrong definition", "plan", "Fuel").edit("column: Fuel", "column: Minutes"),
    ]
}

fn in_sources() -> Vec<Fault> {
    let as_agent = |fault: Fault| fault.asked(|it| it.user = Some("kiosk".into()));
    vec![
        as_agent(
            fault("denied column", "confirm", "Fare")
                .edit("agent: {}", "agent: {columns: {tickets.fare: hide}}"),
        ),
        as_agent(
            fault("denied column", "confirm", "Fuel")
                .edit("agent: {}", "agent: {columns: {crossings.fuel: mask}}"),
        ),
        as_agent(
            fault("denied column", "confirm", "Title")
                .edit("agent: {}", "agent: {datasets: [tickets, crossings]}"),
        ),
        fault("SQL error", "execute", "Fuel").damage("ALTER TABLE Crossing DROP COLUMN Fuel"),
        fault("SQL error", "execute", "Fare").edit("column: Fare", "column: Price"),
        fault("timeout", "execute", "by class|last quarter|去年")
            .damage(ENDLESS)
            .edit("datasets:\n", "limits: {timeout_seconds: 0.7}\ndatasets:\n"),
        fault("range violation", "result_validation", "Seats")
            .damage("UPDATE Crossing SET Taken = Taken * 10"),
        fault("range violation", "result_validation", "Fuel")
            .damage("UPDATE Crossing SET Fuel = 1e9 WHERE Id % 2 = 0"),
        fault("range violation", "result_validation", "Seats").edit(
            "SUM(crossings.taken) / SUM(crossings.seats)",
            "SUM(crossings.seats) / SUM(crossings.taken)",
        ),
    ]
}

fn in_models() -> Vec<Fault> {
    let proposal = |entries| fault("bad proposal", "propose", "").proposing(entries, " ");
    let narration =
        |entries, text| fault("invented number", "narrate", "").proposing(entries, text);
    let (gate, thirst) = ("gate money by class", "thirst by vessel");
    let by_class = "gate money|measure|fares; class|group|tickets.class";
    let by_vessel = "thirst|measure|fuel_burned; vessel|group|vessels";
    vec![
        proposal("gate money|measure|tickets_sold; class|group|tickets.class").on(gate, BY_CLASS),
        proposal("gate money|measure|fares; class|group|crossings.route").on(gate, BY_CLASS),
        proposal("gate money|measure|fares; class|filter|tickets.colour").on(gate, BY_CLASS),
        proposal("thirst|measure|time_at_sea; vessel|group|vessels").on(thirst, BY_VESSEL),
        proposal("thirst|measure|fuel_burned; vessel|group|month").on(thirst, BY_VESSEL),
        proposal("vessel|list|vessels").on(thirst, BY_VESSEL),
        narration(by_class, "First class took a million.").on(gate, BY_CLASS),
        narration(by_class, "Deck rose by 12.5%.").on(gate, BY_CLASS),
        narration(by_vessel, "Petrel烧了三十升。").on(thirst, BY_VESSEL),
        narration(by_vessel, "The fleet averages 77.7.").on(thirst, BY_VESSEL),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn faults_in_a_second_database_are_blamed_on_the_right_node() {
    let place = Place::empty();
    let database = place.path("ferries.sqlite");
    execute(&database, include_str!("ferries.sql")).await;
    let lines = include_str!("ferries.txt").lines().filter_map(|line| line.split_once(" => "));
    let lines = lines
        .map(|(question, sql)| json!({"question": question, "sql": sql, "today": "2025-03-12"}));
    let cases = cases(&lines.collect::<Vec<_>>(), &database);
    place.write(PROJECT);
    assert_eq!(place.evaluate(&cases, |_| {}).await.report.summary.right, cases.len());

    let faults = [in_words(), in_sources(), in_models()].concat();
    let (right, all) = measure(&faults, (PROJECT, &database), &cases).await;
    assert!(right * 100 >= all * 95, "{right} of {all}");
}
