use askgraph_llm::testing::event_stream;
use askgraph_llm::{Allowance, FailureKind};
use futures_util::stream;

use crate::support::{ask, ask_within, models, question};
use crate::wire::*;

const PRICE: &str = "price: {input: 2, output: 8}";

#[tokio::test]
async fn a_call_is_priced_by_the_count_of_the_provider_or_else_by_an_estimate() {
    let server = sending(vec![content("Yes"), usage(1000, 500)]).await;
    let heard = ask(&models(&server.url(), PRICE), &question("Hi")).await;
    assert_eq!((heard.log().cost, heard.log().estimated), (Some(0.006), false));

    let server = sending(vec![content("华北下雨"), usage(0, 0)]).await;
    let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
    let log = heard.log();
    assert_eq!((log.input_tokens, log.output_tokens, log.estimated, log.cost), (5, 4, true, None));
}

#[tokio::test]
async fn what_the_prompt_leaves_of_the_allowance_limits_the_reply() {
    let server = provider(|_, _| event_stream([content("Once upon"), finish("length")])).await;
    let (models, request) = (models(&server.url(), PRICE), question(&"word".repeat(96)));
    assert_eq!(request.estimate_tokens(), 100);
    for (tokens, cost, limit) in [
        (400, None, Some(300)),
        (400, Some(0.001_004), Some(100)),
        (110, None, None),
        (0, None, None),
        (400, Some(0.000_1), None),
        (400, Some(-1.0), None),
    ] {
        let before = server.received().len();
        let heard = ask_within(&models, &request, Allowance { tokens, cost }).await;
        heard.failure(FailureKind::OverBudget);
        let sent = server.received().get(before).map(|it| it.body["max_tokens"].clone());
        assert_eq!(sent, limit.map(Into::into));
    }
}

#[tokio::test]
async fn a_server_that_ignores_the_limit_is_cut_off() {
    let server = provider(|_, _| raw_events(stream::repeat(line(&content("more"))))).await;
    let allowance = Allowance { tokens: 100, cost: None };
    let heard = ask_within(&models(&server.url(), ""), &question("Hi"), allowance).await;
    heard.failure(FailureKind::OverBudget);
    assert!(heard.log().output_tokens <= 300);
}
