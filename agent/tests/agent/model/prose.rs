use askgraph_agent::{ProgressKind, ProjectChoice, Question};

use super::{Shop, done, ledger, sql, text};

const BY_REGION: &str = "takings|measure|sales; region|group|regions";
const COMPARED: &str =
    "takings|measure|sales; region|group|regions; February 2024|period; January 2024|baseline";
const BY_MONTH: &str = "takings|measure|sales; month|group|month";

#[tokio::test]
async fn commentary_is_kept_only_if_the_table_bears_out_each_figure() {
    let (plain, compared) =
        ("takings by region", "takings by region in February 2024 vs January 2024");
    let cases = [
        (plain, BY_REGION, "Hills leads with 53.00, and Coast has 50.", true),
        (plain, BY_REGION, "Hills为53，Coast为五十。", true),
        (plain, BY_REGION, "There are 3 rows, and one is blank.", true),
        (plain, BY_REGION, "Hills (53) beat Coast (50).", true),
        (plain, BY_REGION, "山区为53，沿海为50。", true),
        (plain, BY_REGION, "沿海为53，山区为50。", false),
        (plain, BY_REGION, "Coast did well. It took 53.", false),
        (plain, BY_REGION, "Total takings were 53.", false),
        (plain, BY_REGION, "Hills fell by 53.", false),
        (plain, BY_REGION, "Coast had 3 refunds.", false),
        (plain, BY_REGION, "Hills has a quarter of the total.", false),
        (plain, BY_REGION, "Hills leads with 54.", false),
        (plain, BY_REGION, "Hills leads with fifty-four.", false),
        (plain, BY_REGION, "Coast leads with 53.", false),
        (plain, BY_REGION, "Hills has 53 and Coast has 40.", false),
        (plain, BY_REGION, "Together they make 103.", false),
        (plain, BY_REGION, "Hills has 53%.", false),
        (plain, BY_REGION, "Hills has 53k.", false),
        (plain, BY_REGION, "Hills has twice as much.", false),
        (plain, BY_REGION, "Hills had 53 in May 2021.", false),
        (plain, BY_REGION, "See https://example.org/?q=Hills.", false),
        (compared, COMPARED, "In February 2024 Coast rose by 50% to 30.", true),
        (compared, COMPARED, "Coast fell by 50%.", false),
        (compared, COMPARED, "Coast rose by 55%.", false),
        ("takings by month", BY_MONTH, "March 2024 was best at 85, after 30 in 2024-02.", true),
        ("takings by month", BY_MONTH, "February 2024 was best at 85.", false),
    ];
    let mut faults = Vec::new();
    for (question, entries, said, is_true) in cases {
        let shop = Shop::saying([ledger(entries), text(said)]).await;
        let reply = shop.ask(question).await;
        assert!(!reply.rows.is_empty() && !reply.answer.contains(said), "{}", reply.answer);
        faults.extend((reply.commentary.as_deref() != is_true.then_some(said)).then_some(said));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn a_stream_stops_before_the_first_sentence_with_a_false_figure() {
    let said = "The dearest postage is 7. The cheapest is 4711. That is all.";
    for last_turns in [vec![done(), text(said)], vec![text(said)]] {
        let query = sql("SELECT MAX(postage) AS dearest, MIN(postage) AS cheapest FROM orders");
        let shop = Shop::saying([query].into_iter().chain(last_turns)).await;
        let question = Question { text: "median postage".into(), ..Question::default() };
        let project = ProjectChoice::File(shop.path("askgraph.yaml"));
        let mut pending = shop.agent.ask(&project, question, true).await.unwrap();
        let (mut streamed, mut events) = (String::new(), String::new());
        while let Some(progress) = pending.progress().await {
            events += &serde_json::to_string(&progress.kind).unwrap();
            if let ProgressKind::Chunk { text, .. } = progress.kind {
                streamed += &text;
            }
        }
        let reply = pending.reply().await;
        assert_eq!(streamed, "The dearest postage is 7.");
        assert!(!events.contains("is 4711") && !reply.answer.contains("4711"), "{}", reply.answer);
        assert!(
            !reply.answer.contains("The dearest postage") && reply.answer.contains("exploratory")
        );
    }
}
