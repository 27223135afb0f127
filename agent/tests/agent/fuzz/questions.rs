//! Questions in both languages, their periods, their follow-ups, and contracts in their place.

use askgraph_agent::{LONGEST_QUESTION, ProjectChoice, Question, Reply, Status};
use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::{Discovered, Resolver};
use askgraph_semantic::text::tokenize;
use askgraph_semantic::time::{Fiscal, NamedFor, periods_at};
use fastrand::Rng;
use jiff::civil::{Date, date};
use serde_json::json;

use super::campaign::fuzz;
use super::json;
use super::text::{Mutator, literals, pick};
use crate::fixture::Fixture;

pub const TODAY: Date = date(2024, 3, 15);

const QUESTIONS: [&str; 11] = [
    include_str!("../answers.rs"),
    include_str!("../clarification.rs"),
    include_str!("../declines.rs"),
    include_str!("../derived.rs"),
    include_str!("../follow_ups.rs"),
    include_str!("../lineage.rs"),
    include_str!("../lists.rs"),
    include_str!("../sentences.rs"),
    include_str!("../snapshots.rs"),
    include_str!("../summaries.rs"),
    include_str!("../wording.rs"),
];
const OTHER_KINDS: [&str; 9] = [
    "why did sales drop in February 2024 vs January",
    "why did orders rise yesterday between 10:00 and 11:30",
    "为什么上个月销售额下降了",
    "昨天下午3点到5点订单数为什么下降",
    "orders where sales and postage differ by more than 5%",
    "销售额和邮费差异超过5%的订单",
    "reconcile sales and paid sales by order within 0.01",
    "remember that takings means sales",
    "where does basket come from",
];
const GRAMMAR: [&str; 4] = [
    include_str!("../../../../libs/semantic/src/resolver/words/english.rs"),
    include_str!("../../../../libs/semantic/src/resolver/words/chinese.rs"),
    include_str!("../../../../libs/semantic/src/resolver/view/words.rs"),
    include_str!("../../../../libs/semantic/src/resolver/why/words.rs"),
];
const PERIODS: &str = include_str!("../../../../libs/semantic/src/time/tests.rs");
const WRAPPERS: &[&str] = &[
    "(@)",
    "\"@\"",
    "not @",
    "@ and sales",
    "@ or web",
    "the month before @",
    "上@",
    "@的",
    "top 2 @",
];

fn period_phrases() -> Vec<&'static str> {
    let tables = PERIODS.lines().filter_map(|line| line.split_once(": ")).map(|(_, it)| it);
    tables.filter(|it| it.contains(" | ")).flat_map(|it| it.split(" | ")).collect()
}

fn questions() -> Mutator<'static> {
    let is_about_the_shop = |text: &&str| {
        let names = ["sales", "order", "customer", "product", "unit", "销", "订单", "客户", "商品"];
        names.iter().any(|name| text.contains(name))
    };
    let samples = literals(&QUESTIONS).into_iter().filter(is_about_the_shop);
    let samples: Vec<_> = samples.chain(OTHER_KINDS).chain(OTHER_KINDS).collect();
    let grammar = GRAMMAR.iter().flat_map(|source| source.split(['|', '"', '\\']));
    let grammar = grammar.map(str::trim).filter(|it| !it.is_empty() && !it.contains([':', '\n']));
    let own_words = samples.iter().flat_map(|sample| sample.split(' '));
    let words = grammar.chain(own_words).chain(period_phrases()).collect();
    Mutator { samples, words, wrappers: WRAPPERS, longest: LONGEST_QUESTION }
}

/// One to three turns, with ` >> ` between them.
fn chat(random: &mut Rng, questions: &Mutator) -> String {
    let earlier = pick(random, &questions.samples);
    match random.u8(..6) {
        0 => format!("{earlier} >> {}", questions.text(random)),
        1 => {
            let [one, other] = [(); 2].map(|()| pick(random, &questions.words));
            format!("{earlier} >> {one} {other}")
        }
        _ => questions.text(random),
    }
}

#[tokio::test]
async fn a_period_begins_before_it_ends() {
    let samples = period_phrases();
    let words = samples.iter().flat_map(|it| it.split(' ').chain([*it])).collect();
    let wrappers = &["since @", "the last day of @", "@ to May", "@之前", "上@", "@ last year"];
    let periods = Mutator { samples, words, wrappers, longest: 300 };
    let check = async |text: &str| {
        let (tokens, mut is_period) = (tokenize(text), false);
        assert!(tokens.iter().all(|it| text.get(it.span.clone()).is_some()), "a token is cut");
        let today =
            [TODAY, date(1000, 1, 1), date(9000, 12, 31), date(2024, 2, 29)][text.len() % 4];
        let fiscal = Fiscal { first_month: (text.len() % 12 + 1) as i8, named_for: NamedFor::End };
        for at in 0..tokens.len() {
            for found in periods_at(&tokens, at, today, Some(fiscal)) {
                assert!((1..=tokens.len() - at).contains(&found.len), "it runs past the text");
                let Ok(window) = found.window else { continue };
                let said = [true, false].map(|chinese| window.describe(chinese));
                let ends = window.start.zip(window.end);
                assert!(ends.is_none_or(|(start, end)| start < end), "backwards: {said:?}");
                is_period |= found.len == tokens.len();
            }
        }
        is_period
    };
    fuzz("periods", 1_000, |random| periods.text(random), check).await;
}

#[tokio::test]
async fn a_ledger_points_into_its_question() {
    let (project, questions) = (Project::parse(include_str!("../shop.yaml")).unwrap(), questions());
    let check = async |chat: &str| {
        let (mut earlier, nothing) = (None, Discovered::default());
        for question in chat.split(" >> ") {
            let resolver = Resolver::new(&project, question, TODAY).following(earlier.as_ref());
            let _ = (resolver.intent(), resolver.read(), resolver.time_words());
            resolver.cues(&nothing, &[]);
            let proposal = resolver.propose(&nothing).ok();
            for span in proposal.iter().flat_map(|it| &it.ledger).flat_map(|it| &it.spans) {
                assert!(question.get(span.clone()).is_some(), "{span:?} is not in the question");
            }
            earlier = proposal;
        }
        earlier.is_some()
    };
    fuzz("ledgers", 300, |random| chat(random, &questions), check).await;
}

/// `None` where it is turned away before a run begins.
async fn reply_to(shop: &Fixture, question: Question) -> Option<Reply> {
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    let question = Question { today: Some(TODAY), ..question };
    let reply = shop.agent.ask(&project, question, false).await.ok()?.reply().await;
    assert!(reply.status != Status::Failed, "{}", reply.answer);
    assert!(!reply.answer.is_empty(), "it says nothing");
    assert!(reply.status != Status::Refused || !reply.issues.is_empty(), "it names no cause");
    assert!(reply.rows.iter().all(|row| row.len() == reply.columns.len()), "its rows are ragged");
    Some(reply)
}

#[tokio::test]
async fn a_question_is_answered_or_declined_and_never_fails() {
    let (shop, questions) = (Fixture::shop().await, questions());
    let check = async |chat: &str| {
        let mut last: Option<Reply> = None;
        for text in chat.split(" >> ") {
            let session = last.and_then(|reply| reply.session_id);
            let question = Question { text: text.into(), session, ..Question::default() };
            last = reply_to(&shop, question).await;
        }
        if let Some(asking) = last.as_ref().filter(|reply| !reply.options.is_empty()) {
            let option = &asking.options[chat.len() % asking.options.len()];
            let reply = shop.pick(asking, &option.id).await;
            assert!(reply.status != Status::Failed, "{}", reply.answer);
        }
        last.is_some_and(|reply| reply.status == Status::Answered)
    };
    fuzz("questions", 100, |random| chat(random, &questions), check).await;
}

#[tokio::test]
async fn a_contract_is_answered_or_declined_and_never_fails() {
    let filter = |name, op, values| json!({"name": name, "op": op, "values": values});
    let contracts = json!([
        {"metrics": ["sales", "basket"], "groups": ["channel", "month"], "period": "2024-Q1"},
        {"metrics": ["avg(products.price)", "count(products)"], "groups": ["category"], "limit": 2},
        {"metrics": ["units"], "groups": ["customers"], "period": "last 30 days",
         "comparison": "previous_year", "order": {"by": "units", "of": "growth"}, "limit": 3},
        {"metrics": ["销售额"], "period": "2024年2月", "comparison": "2024年1月", "time_field": "shipped_at",
         "filters": [filter("channel", "is_not", json!(["web"])), filter("price", "between", json!([1, 5]))]},
        {"metrics": ["paid_rate"], "groups": ["tags", "week"], "order": {"by": "week", "descending": true},
         "filters": [filter("sales", ">", json!([5])), filter("phone", "absent", json!([])),
                     filter("products.name", "contains", json!(["a"]))]},
    ]);
    let (shop, texts) = (Fixture::shop().await, questions());
    let generate = |random: &mut Rng| {
        // Changed together, the contracts lend each other their parts.
        let mut changed = contracts.clone();
        (0..3).for_each(|_| json::change(random, &mut changed, &texts));
        changed[random.usize(..5)].to_string()
    };
    let check = async |text: &str| {
        let stated = serde_json::from_str(text).ok().and_then(|it| Question::stating(it).ok());
        let Some(question) = stated else { return false };
        reply_to(&shop, question).await.is_some_and(|reply| reply.status == Status::Answered)
    };
    fuzz("contracts", 60, generate, check).await;
}
