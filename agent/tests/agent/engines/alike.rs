//! One set of questions, with one set of answers for every store.

use askgraph_agent::{Caller, ProjectChoice, Question};

use super::Loaded;
use crate::fixture::rows;
use crate::stores::{Store, on_every_store};

on_every_store!(
    text_equals_and_sorts_by_its_bytes,
    numbers_divide_truly_and_add_exactly,
    weeks_and_time_zones_agree,
    times_are_read_in_every_stored_form,
    expressions_are_portable,
    row_rules_compare_by_meaning,
    the_project_checks_and_the_run_replays,
);

async fn text_equals_and_sorts_by_its_bytes(store: Store) {
    let cases = [
        ("how many members by town", "Oslo 1; Oslo  1; Zürich 1; oslo 1; NULL 1"),
        ("top 2 towns by number of members", "Oslo 1; Oslo  1"),
        ("list the first names of members", "Ann; Cy; Zed; bob; Émile"),
        ("how many members by country", "NULL 2; Elsewhere 1; Norway 1; Switzerland 1"),
        ("rooms used", "5"),
        ("gym visits", "1"),
        ("how many visits in the gym", "2"),
        ("how many visits not in the gym", "4"),
        ("earliest name", "Oslo"),
        ("lowest 2 rooms by tips", "gym 0.1; Gym 0.2"),
        ("top 1 room by fees", "pool 12345678901234568"),
        ("how many visits where room contains \"%_\"", "1"),
        ("how many visits where room contains \"\\\"", "1"),
        ("how many visits where room contains \"GY\"", "2"),
        ("how many members whose first name starts with \"é\"", "1"),
        ("how many members whose first name starts with \"e\"", "0"),
        ("fees for back\\'up", "5"),
        ("members with no visits", "Cy Young; Zed ?"),
        ("how many members by room", "NULL 2; 50%_off 1; Gym 1; gym 1; pool 1"),
        ("各门店的总流水", "乙店 50; 甲店 7"),
    ];
    Loaded::club(store).await.check(&cases).await;
}

async fn numbers_divide_truly_and_add_exactly(store: Store) {
    let club = Loaded::club(store).await;
    for (question, expected) in [
        ("fees", "12345678901234573.2"),
        ("hundreds", "123456789012345.732"),
        ("highest fee", "12345678901234567.891"),
        ("tips", "4.65"),
        ("tips for gym", "0.3"),
        ("specks", "0.0000000000000000000465"),
        ("total minutes", "4000000010"),
        ("load", "10000000009"),
        ("total halves for gym", "4.5"),
        ("total speed for gym", "9"),
        ("total speed for back\\'up", "NULL"),
        ("average minutes", "666666668.33333"),
        ("total amount", "109.5"),
        ("highest amount", "100.5"),
        ("average amount", "54.75"),
        ("how many imports with an amount above 20", "1"),
    ] {
        let reply = club.ask(question).await;
        let found = reply.rows.concat().last().map(ToString::to_string);
        assert_eq!(found.as_deref(), Some(expected), "{question}: {}", reply.answer);
    }
}

async fn weeks_and_time_zones_agree(store: Store) {
    let cases = [
        (
            "how many visits by week",
            "2023-12-25 1; 2024-01-01 2; 2024-01-08 1; 2024-02-26 1; NULL 1",
        ),
        ("how many visits by quarter", "2023-Q4 1; 2024-Q1 4; NULL 1"),
        ("how many visits by year", "2023 1; 2024 4; NULL 1"),
        ("how many visits by fiscal quarter in 2024", "FY2024-Q4 3; FY2025-Q1 1"),
        ("how many visits in 2023", "1"),
        ("how many visits before 2024", "1"),
        ("how many visits on 2024-01-07", "1"),
        ("payments by day", "2023-06-30 1; 2023-07-01 1; 2024-02-29 1; 2024-03-01 2; NULL 1"),
        ("payments in February 2024", "1"),
        ("payments in July 2023", "1"),
    ];
    Loaded::club(store).await.check(&cases).await;
}

async fn times_are_read_in_every_stored_form(store: Store) {
    let club = Loaded::club(store).await;
    for metric in ["numbered", "written", "stamped", "shifted", "parsed"] {
        club.check(&[
            (&format!("{metric} by month"), "2024-01 1; 2024-02 2; NULL 1"),
            (&format!("{metric} by week in February 2024"), "2024-01-29 1; 2024-02-26 1"),
        ])
        .await;
    }
}

async fn expressions_are_portable(store: Store) {
    let cases = [
        ("list the badges of members", "EE3\\; IL10\\; LA2\\; NG9\\; NULL"),
        ("how many members by standing", "in 3; 0 1; out 1"),
        ("how many members by active", "1 3; 0 1; NULL 1"),
        ("regulars", "3"),
        ("total age", "118"),
        ("total cents", "48"),
        ("total gap", "33.9997"),
        ("how many northern members", "3"),
    ];
    Loaded::club(store).await.check(&cases).await;
}

async fn row_rules_compare_by_meaning(store: Store) {
    let club = Loaded::club(store).await;
    for (user, question, expected) in [
        ("junior", "how many members", "3"),
        ("junior", "how many visits", "3"),
        ("local", "how many members", "1"),
        ("local", "list the first names of members", "***"),
        ("agent", "total level", "3"),
        ("slash", "total level", "9"),
        ("sly", "how many members", "0"),
        ("second", "total level", "10"),
        ("nobody", "how many members", "0"),
        ("young", "total level", "12"),
    ] {
        let reply = club.ask_as(Caller::User(user.into()), None, question).await;
        assert_eq!(rows(&reply), expected, "{user}: {question}");
    }
}

async fn the_project_checks_and_the_run_replays(store: Store) {
    let club = Loaded::club(store).await;
    let report = club.agent.check(&ProjectChoice::File(club.path("askgraph.yaml"))).await.unwrap();
    assert!(report.ok, "{:#?}", report.findings);
    let reply = club.ask("tips in Norway by month").await;
    assert_eq!(rows(&reply), "2023-12 0.1; 2024-01 0.2");
    assert_eq!(club.stored(&reply).await.replay().await.unwrap().diverged_at, None);

    let question = Question { text: "total minutes by room".into(), ..Question::default() };
    let drafted = ProjectChoice::Data(club.address.clone());
    let reply = club.agent.ask(&drafted, question, false).await.unwrap().reply().await;
    assert!(rows(&reply).ends_with("gym 7; Gym 2; NULL 1; back\\'up 0"), "{}", rows(&reply));
}
