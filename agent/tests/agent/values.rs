//! What is kept about a source between commands, and what never is.

use std::path::PathBuf;

use askgraph_agent::{Agent, Caller, ProjectChoice, Question, Status};

use crate::fixture::{Fixture, rows};

const PROJECT: &str = "
sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits:
    key: id
    time: day
    fields:
      id: {role: id}
      day: {role: time}
      admitted: {role: time}
      town: {values: {Oldtown: [老城]}}
      ward:
      ailment:
      guest: {values: {Guest-7 Élan: [the regular]}}
roles:
  clerk: {columns: {visits.ailment: mask, visits.admitted: hide}, rows: {visits: 'town = :town'}}
users:
  clerk: {role: clerk, attributes: {town: Oldtown}}
";

async fn visits(count: usize) -> Fixture {
    let data = format!(
        "CREATE TABLE visits (id INTEGER PRIMARY KEY, day, admitted, town, ward, ailment, guest);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
         INSERT INTO visits SELECT i, '2024-02-01', '1961-07-19', iif(i % 2, 'Oldtown', 'Newtown'),
           iif(i % 3, 'Upperward', 'Lowerward'), iif(i % 2, 'Sniffles', 'Hiccups'),
           'Guest-' || i || ' Élan' FROM n"
    );
    let fixture = Fixture::new(PROJECT, &data).await;
    fixture.settle();
    fixture
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    match folder.read_dir() {
        Ok(inside) => inside.flat_map(|entry| entries(entry.unwrap().path())).collect(),
        Err(_) => vec![folder],
    }
}

#[tokio::test]
async fn values_and_dates_are_kept_between_commands_until_the_data_changes() {
    let place = visits(20).await;
    place.check(&[("how many visits in 老城 in February", "10")]).await;
    // Only a command that reads the kept entries can come to see these.
    for entry in entries(place.path("home/facts")) {
        let kept = std::fs::read_to_string(&entry).unwrap();
        std::fs::write(entry, kept.replace("newtown", "edited").replace("02-01", "02-09")).unwrap();
    }
    let place = place.restarted().await;
    let reply = place.ask("how many visits in edited in February").await;
    assert!(rows(&reply) == "10" && reply.answer.contains("2024-02-09"), "{}", reply.answer);
    place.execute("UPDATE visits SET town = 'Midtown' WHERE town = 'Newtown'").await;
    place.settle();
    let place = place.restarted().await;
    place.check(&[("how many visits in Midtown", "10")]).await;
    assert!(place.holds("home/facts", "Midtown") && !place.holds("home/facts", "Newtown"));
}

#[tokio::test]
async fn hidden_masked_and_near_unique_fields_are_found_but_never_kept() {
    let place = visits(20).await;
    for _ in 0..2 {
        place
            .check(&[
                ("how many visits with Sniffles", "10"),
                ("how many visits for Guest-3 Élan", "1"),
                ("how many visits admitted in 1961", "20"),
            ])
            .await;
    }
    assert!(place.holds("home/facts", "Upperward"));
    for secret in ["Sniffles", "Hiccups", "Guest", "1961"] {
        assert!(!place.holds("home/facts", secret), "{secret}");
    }
    let stricter = PROJECT.replace("visits.admitted: hide", "visits.ward: hide");
    std::fs::write(place.path("askgraph.yaml"), stricter).unwrap();
    let place = place.restarted().await;
    place.check(&[("how many visits in Lowerward", "6")]).await;
    assert!(!place.holds("home/facts", "Upperward"));
}

#[tokio::test]
async fn a_field_that_is_not_at_hand_is_searched_within_the_users_rows() {
    for count in [12_000, 101_000] {
        let place = visits(count).await;
        place
            .check(&[
                ("how many visits for guest-9001 élan", "1"),
                ("how many visits for Guest 9001 Élan", "1"),
                ("how many visits for the regular", "1"),
                ("how many visits with id 11999", "1"),
            ])
            .await;
        let misspelt = "how many visits for \"Geust-9002 Élan\"";
        let reply = place.ask(misspelt).await;
        assert_eq!(reply.status, Status::NeedsInput, "{}", reply.answer);
        assert!(reply.options[0].label.starts_with("Guest-9002 Élan"), "{:?}", reply.options);
        let reply = place.ask_as(Caller::User("clerk".into()), None, misspelt).await;
        assert!(reply.options.iter().all(|it| !it.label.contains("9002")), "{:?}", reply.options);
        assert!(!place.holds("home/facts", "Guest"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_share_a_home_and_outlive_damaged_entries() {
    let place = visits(20).await;
    for _ in 0..2 {
        let commands = (0..6).map(|_| {
            let (home, project) = (place.path("home"), place.path("askgraph.yaml"));
            tokio::spawn(async move {
                let agent = Agent::open(&home).await.unwrap();
                let text = "how many visits in Oldtown in Lowerward".into();
                let (project, question) =
                    (ProjectChoice::File(project), Question { text, ..Question::default() });
                rows(&agent.ask(&project, question, false).await.unwrap().reply().await)
            })
        });
        for command in commands.collect::<Vec<_>>() {
            assert_eq!(command.await.unwrap(), "3");
        }
        for entry in entries(place.path("home/facts")) {
            std::fs::write(entry, "{\"entries\": [[\"old").unwrap();
        }
    }
}

#[tokio::test]
async fn an_encrypted_home_stores_no_value_in_the_clear() {
    let place = visits(20).await;
    let key = "ab".repeat(32).parse().unwrap();
    let agent = Agent::open_with_key(&place.path("sealed"), Some(key)).await.unwrap();
    let question = Question { text: "how many visits in Oldtown".into(), ..Question::default() };
    let asked = agent.ask(&ProjectChoice::File(place.path("askgraph.yaml")), question, false).await;
    assert_eq!(rows(&asked.unwrap().reply().await), "10");
    assert!(!place.holds("sealed", "Upperward"));
}
