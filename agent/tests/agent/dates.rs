//! However a date is stored, it falls into its own day or the question is refused.

use askgraph_agent::Status;

use crate::fixture::{Fixture, rows};

async fn events(zone: &str, stored: [&str; 3]) -> Fixture {
    let project = format!(
        "sources: {{db: 'sqlite:data.sqlite'}}
timezone: {zone}
datasets:
  events: {{time: happened, fields: {{happened: {{role: time}}, size: {{role: measure}}}}}}
metrics:
  volume: {{expr: SUM(events.size)}}"
    );
    let [first, second, third] = stored;
    let sql = format!(
        "CREATE TABLE events (happened, size);
         INSERT INTO events VALUES ({first}, 1), ({second}, 10), ({third}, 100), (NULL, 1000), ('', 10000)"
    );
    Fixture::new(&project, &sql).await
}

#[tokio::test]
async fn every_storage_gives_the_same_days() {
    // In New York: the last minute of January, then of 10 March, after the clocks went forward,
    // then the first minute of 11 March.
    for stored in [
        ["'2024-01-31 23:59:00'", "'2024-03-10T23:59:00'", "'2024-03-11'"],
        ["20240131", "20240310", "20240311"],
        ["'20240131'", "'20240310'", "'20240311'"],
        ["'2024-02-01T04:59:00Z'", "'2024-03-11T03:59:00Z'", "'2024-03-11T12:00:00+08:00'"],
        ["1706763540", "1710129540", "1710129600"],
        ["1706763540000", "1710129540000", "1710129600000"],
    ] {
        let cases = [
            ("daily volume", "2024-01-31 1; 2024-03-10 10; 2024-03-11 100; NULL 11000"),
            ("volume before March 11", "11"),
            ("volume last week", "10"),
        ];
        events("America/New_York", stored).await.check(&cases).await;
    }
}

#[tokio::test]
async fn another_storage_is_learned_along_the_reflect_edge() {
    let events = events("UTC", ["20240131", "20240310", "20240311"]).await;
    let reply = events.ask("volume in March").await;
    assert_eq!(rows(&reply), "110");
    assert!(events.steps(&reply).await.contains("result_validation reflect plan validate execute"));
    assert_eq!(events.stored(&reply).await.replay().await.unwrap().diverged_at, None);
}

#[tokio::test]
async fn mixed_or_unknown_spellings_are_refused() {
    for odd in ["'2024/02/05'", "'2024-2-5'", "'05.02.2024'", "20240205", "45327"] {
        let events = events("UTC", ["'2023-12-31'", odd, "'2025-01-01'"]).await;
        let reply = events.ask("volume in February").await;
        assert_eq!(reply.status, Status::Refused, "{odd}: {}", reply.answer);
        assert!(reply.answer.contains("`events.happened` holds"), "{}", reply.answer);
        assert!(reply.rows.is_empty());
    }
}
