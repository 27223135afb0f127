use askgraph_agent::{Caller, Status, Value};
use askgraph_attribution::{NodeKind, SplitKind};

use super::{cafe, causes};

const WHY: &str = "why did sales drop yesterday?";
const MOCHA_IN_BATH: &str =
    "UPDATE tills SET takings = ROUND(takings / 4, 2), cups = ROUND(cups / 4)
    WHERE YESTERDAY AND drink = 'mocha' AND shop_id IN (3, 4);";

#[tokio::test]
async fn names_the_slice_that_moved() {
    for (change, expected) in [
        (MOCHA_IN_BATH, "drink=mocha town=Bath"),
        (
            "UPDATE tills SET takings = takings / 2 WHERE YESTERDAY AND shop_id = 5",
            "shop_name=Docks",
        ),
        ("UPDATE tills SET takings = takings / 2 WHERE YESTERDAY AND pay IS NULL", "pay=NULL"),
        ("DELETE FROM tills WHERE YESTERDAY AND drink = 'tea'", "drink=tea"),
        ("UPDATE tills SET takings = -takings WHERE YESTERDAY AND drink = 'tea'", "drink=tea"),
        (
            "UPDATE tills SET takings = takings / 4 WHERE YESTERDAY AND (drink = 'juice' OR shop_id < 3)",
            "drink=juice; town=Ayr",
        ),
        ("UPDATE tills SET takings = takings * 0.7 WHERE YESTERDAY", "NoSliceStandsOut"),
        ("UPDATE tills SET takings = takings * 2 WHERE YESTERDAY AND shop_id = 5", "FalsePremise"),
        ("UPDATE tills SET takings = 5", "NoChange"),
    ] {
        assert_eq!(causes(&cafe(change).await.ask(WHY).await), expected, "{change}");
    }
}

#[tokio::test]
async fn a_new_slice_is_a_cause_and_a_field_that_tells_the_time_is_not() {
    let cafe = cafe(
        "INSERT INTO tills SELECT at, shop_id, 'cocoa', pay, month_name, guest, takings,
        cups, visits, wait FROM tills WHERE at >= '2024-03-01' AND drink = 'latte'",
    )
    .await;
    assert_eq!(causes(&cafe.ask("why did sales rise this month?").await), "drink=cocoa");
}

#[tokio::test]
async fn the_figures_are_those_of_plain_questions_and_add_up_exactly() {
    let cafe = cafe(MOCHA_IN_BATH).await;
    let reply = cafe.ask(WHY).await;
    let [cause, rest, total] = &reply.rows[..] else { panic!("{:?}", reply.rows) };
    for (row, plain) in [(cause, "sales of mocha in Bath"), (total, "sales")] {
        let plain = cafe.ask(&format!("{plain} yesterday vs the day before")).await;
        assert_eq!([&row[2], &row[1], &row[3]], [0, 1, 2].map(|at| &plain.rows[0][at]));
    }
    let exact = |row: &[Value]| row[3].exact().unwrap();
    assert_eq!(exact(cause) + exact(rest), exact(total));
    assert!(reply.answer.contains("The main cause is drink mocha × town Bath"), "{}", reply.answer);
    assert!(reply.answer.contains("Of its factors, cups sold did most"), "{}", reply.answer);
    assert_eq!(serde_json::json!(reply.chart)["kind"], "waterfall");
}

#[tokio::test]
async fn tells_a_rate_from_the_mix() {
    let more_tea =
        "UPDATE tills SET cups = cups * 4, visits = visits * 4 WHERE YESTERDAY AND drink = 'tea'";
    for (change, expected, effect) in [
        (MOCHA_IN_BATH, "drink=mocha town=Bath", NodeKind::Rate),
        (more_tea, "drink=tea", NodeKind::Mix),
    ] {
        let reply = cafe(change).await.ask("why did uptake fall yesterday").await;
        assert_eq!(causes(&reply), expected);
        let cause = &reply.attribution.as_ref().unwrap().tree.splits[0].parts[0];
        let effects = cause.splits.iter().find(|it| it.by == SplitKind::RateAndMix).unwrap();
        let main = effects.parts.iter().find(|it| it.contribution / cause.contribution > 0.9);
        assert_eq!(main.map(|it| it.kind), Some(effect));
    }
}

#[tokio::test]
async fn averages_distinct_counts_and_balances_have_causes_and_a_maximum_has_none() {
    let cafe = cafe(
        "UPDATE tills SET wait = wait * 2 WHERE YESTERDAY AND shop_id = 2;
        UPDATE tills SET wait = NULL WHERE shop_id = 2 AND drink = 'tea';
        UPDATE tills SET guest = 0 WHERE YESTERDAY AND pay = 'cash';
        UPDATE tills SET takings = takings / 3 WHERE YESTERDAY AND drink = 'latte';",
    )
    .await;
    for question in ["why did mean wait rise yesterday", "why did average wait rise yesterday"] {
        let reply = cafe.ask(question).await;
        assert_eq!(causes(&reply), "shop_name=Mill");
        // The shop has 36 of the 276 waits, and they rose by about 60.
        let contribution = reply.attribution.unwrap().causes[0].contribution;
        assert!((contribution - 60.0 * 36.0 / 276.0).abs() < 0.3, "{contribution}");
    }
    let guests = cafe.ask("why did guests drop yesterday").await;
    assert_eq!(causes(&guests), "pay=cash");
    assert_eq!(guests.rows[0][1..4], [96, 1, -95].map(Value::Integer));
    assert!(guests.answer.contains("can count in several slices"));
    assert_eq!(causes(&cafe.ask("why did the float drop this month").await), "drink=latte");
    cafe.check_declined(&[("why did longest wait rise yesterday", "longest wait")]).await;
}

#[tokio::test]
async fn drills_into_a_cause() {
    let cafe = cafe("UPDATE tills SET takings = takings / 2 WHERE YESTERDAY AND drink = 'juice';
        UPDATE tills SET takings = takings / 4 WHERE YESTERDAY AND drink = 'juice' AND pay = 'card';").await;
    let reply = cafe.ask(WHY).await;
    assert_eq!(causes(&reply), "drink=juice");
    assert!(reply.answer.contains("Within it, pay card stands out"), "{}", reply.answer);
}

#[tokio::test]
async fn computes_nothing_from_cut_off_rows() {
    let limited = |groups: usize| {
        format!("{}limits: {{rows: 5, groups: {groups}}}", include_str!("cafe.yaml"))
    };
    let cafe = cafe(MOCHA_IN_BATH).await;
    // Only one dimension fits at a time, so the other is found inside the first.
    std::fs::write(cafe.path("askgraph.yaml"), limited(5)).unwrap();
    let reply = cafe.ask(WHY).await;
    assert_eq!(causes(&reply), "drink=mocha town=Bath");
    assert!(reply.answer.contains("I left out shop"), "{}", reply.answer);
}

#[tokio::test]
async fn a_join_that_repeats_rows_is_not_followed() {
    let cafe = cafe(&format!(
        "{MOCHA_IN_BATH} ALTER TABLE shops RENAME TO once;
        CREATE TABLE shops AS SELECT * FROM once UNION ALL SELECT * FROM once WHERE shop_id = 3"
    ))
    .await;
    let reply = cafe.ask(WHY).await;
    assert_eq!(causes(&reply), "drink=mocha");
    assert_eq!(reply.attribution.unwrap().skipped.len(), 2);
}

#[tokio::test]
async fn a_role_learns_nothing_that_it_may_not_ask() {
    let cafe = cafe(MOCHA_IN_BATH).await;
    let ask = |user: &str, text| cafe.ask_as(Caller::User(user.into()), None, text);
    for (user, expected, withheld) in [
        ("bath", "drink=mocha", &["Ayr", "Docks"][..]),
        ("blind", "town=Bath", &["drink", "mocha", "pay"]),
        ("narrow", "drink=mocha town=Bath", &["cups"]),
    ] {
        let reply = ask(user, WHY).await;
        assert_eq!(causes(&reply), expected, "{user}");
        let all = serde_json::to_string(&reply).unwrap();
        assert!(withheld.iter().all(|it| !all.contains(it)), "{all}");
        assert_eq!(reply.answer.contains("restricted to the rows"), user == "bath");
    }
    assert_eq!(
        ask("blind", "why did sales drop yesterday by payment").await.status,
        Status::Refused
    );
}

#[tokio::test]
async fn replays_without_the_database() {
    let cafe = cafe(MOCHA_IN_BATH).await;
    let reply = cafe.ask(WHY).await;
    assert!(cafe.steps(&reply).await.matches("fetch").count() > 8);
    std::fs::remove_file(cafe.path("data.sqlite")).unwrap();
    let cafe = cafe.restarted().await;
    let run = cafe.stored(&reply).await;
    let replay = run.replay().await.unwrap();
    assert_eq!((replay.diverged_at, &replay.data_hash), (None, &reply.data_hash));
    assert_eq!(run.report().await.unwrap().reply.unwrap().attribution, reply.attribution);
}
