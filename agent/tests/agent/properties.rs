//! Seeded checks over many generated questions.

use askgraph_agent::Status;

use crate::fixture::Fixture;

const ANSWERABLE: [&str; 14] = [
    "list products with a price above 4",
    "customers with no orders in March",
    "sales in February vs January",
    "share of sales by category",
    "2月 销售额 环比",
    "没有 订单 的 商品",
    "sales by channel in 2024",
    "top 2 products by units for Coast",
    "how many customers have no phone",
    "monthly orders excluding web",
    "categories with sales over 50",
    "上个月 各渠道 的 销售额",
    "销量 最高 的 两个 商品",
    "沿海 有 多少 客户",
];

#[tokio::test]
async fn a_question_with_an_unknown_qualifier_is_never_answered() {
    let shop = Fixture::shop().await;
    let mut random = fastrand::Rng::with_seed(7);
    for question in ANSWERABLE {
        assert_eq!(shop.ask(question).await.status, Status::Answered, "{question}");
        let words: Vec<_> = question.split(' ').collect();
        for at in 0..=words.len() {
            let qualifier = random
                .choice(["loyal", "refunded", "net", "new", "VIP", "加急", "净", "77"])
                .unwrap();
            let changed = [&words[..at], &[qualifier], &words[at..]].concat().join(" ");
            let reply = shop.ask(&changed).await;
            assert!(
                matches!(reply.status, Status::Refused | Status::NeedsInput),
                "{changed}: {}",
                reply.answer
            );
        }
    }
}

#[tokio::test]
async fn no_mixture_of_known_words_breaks_a_step() {
    let more = "and or not , by each per from to with of which top most average total count vs between \
                3 2000 5% \" ' ( contains no empty shipped sold order tag name price length only instead \
                except lowest trend month share 的 按 和 不 前 最 多少 除了 以外 其他 超过 之间 没有 分别 呢";
    let words: Vec<_> =
        ANSWERABLE.into_iter().chain([more]).flat_map(str::split_whitespace).collect();
    let shop = Fixture::shop().await;
    let mut random = fastrand::Rng::with_seed(11);
    let rounds =
        std::env::var("ASKGRAPH_TEST_ROUNDS").map_or(1_500, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let question: Vec<_> =
            (0..random.usize(1..7)).map(|_| random.choice(&words).copied().unwrap()).collect();
        let earlier = if random.u8(..5) == 0 { "top 2 products by sales in 2024 >> " } else { "" };
        let question = format!("{earlier}{}", question.join(" "));
        let reply = shop.ask(&question).await;
        assert_ne!(reply.status, Status::Failed, "{question}: {}", reply.answer);
    }
}
