//! The guard of exploratory SQL holds on every store.

use askgraph_agent::{Caller, ProjectChoice, Question, Reply, Status};

use super::Loaded;
use crate::fixture::rows;
use crate::stores::{Store, on_every_store};

on_every_store!(sql_keeps_to_the_callers_rows_and_only_reads);

async fn sql(club: &Loaded, caller: &Caller, text: &str) -> Reply {
    let question = Question { text: text.into(), caller: caller.clone(), ..Question::default() };
    let project = ProjectChoice::File(club.path("askgraph.yaml"));
    club.agent.ask_sql(&project, question, false).await.unwrap().reply().await
}

async fn sql_keeps_to_the_callers_rows_and_only_reads(store: Store) {
    let (club, local) = (Loaded::club(store).await, Caller::User("local".into()));
    for text in [
        "DELETE FROM visits",
        "SELECT 1; DROP TABLE visits",
        "SELECT * FROM information_schema.tables",
        "SELECT pg_sleep(1), sleep(1)",
        "SELECT * FROM members FOR UPDATE",
        "SELECT LastName FROM members",
        "SELECT id FROM members WHERE first_name = 'Ann'",
    ] {
        assert_eq!(sql(&club, &local, text).await.status, Status::Refused, "{text}");
    }
    for (caller, text, expected) in [
        (
            &Caller::Owner,
            "SELECT count(*), count(DISTINCT room), sum(minutes) / 4 FROM visits",
            "6 5 1000000002.5",
        ),
        (&Caller::Owner, "SELECT id FROM visits WHERE paid_at >= '2024-03-01' ORDER BY 1", "2; 6"),
        (&Caller::Owner, r"SELECT id FROM visits WHERE room = 'back\''up' OR room = 'GYM'", "6"),
        (&local, "SELECT id, first_name, town FROM members", "1 *** Oslo"),
        (&local, "SELECT room, sum(tip) FROM visits GROUP BY 1 ORDER BY 1", "Gym 0.2; gym 0.1"),
        (&local, r"SELECT count(*) FROM members WHERE town = '\' OR town <> ' -- '", "1"),
        (
            &local,
            "WITH Members AS (SELECT 2 AS id, 'Oslo' AS town) SELECT count(*) FROM visits",
            "2",
        ),
    ] {
        assert_eq!(rows(&sql(&club, caller, text).await), expected, "{text}");
    }
}
