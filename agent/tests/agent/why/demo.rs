use askgraph_agent::{ProjectChoice, Question};
use askgraph_demo::SalesDrop;
use jiff::civil::date;

use super::causes;
use crate::fixture::Fixture;

const RENAMED: &str = "
sources: {other: 'sqlite:data.sqlite'}
datasets:
  t1:
    table: t1
    time: c0
    fields: {c0: {role: time}, c1: {}, c2: {}, c3: {}, c4: {}, c5: {}, c6: {}, c7: {}, c8: {}, c9: {role: measure}}
metrics:
  intake: {expr: SUM(t1.c9)}
";

#[tokio::test]
async fn explains_the_planted_drop_for_other_seeds_and_under_other_names() {
    for seed in 0..3 {
        let fixture = Fixture::new(RENAMED, "").await;
        let (folder, today) = (fixture.path("demo"), date(2024, 3, 15));
        let planted = askgraph_demo::generate(&folder, today, seed).await.unwrap();
        let SalesDrop { channel, region, .. } = planted.drop;
        let both = format!("channel={channel} region={region}");
        for (text, expected) in [
            ("Why did GMV drop yesterday?".to_owned(), both.clone()),
            ("昨天GMV为什么跌了".to_owned(), both),
            (format!("why did {channel} GMV drop yesterday"), format!("region={region}")),
        ] {
            let question = Question { text, today: Some(today), ..Question::default() };
            let project = ProjectChoice::File(folder.join("askgraph.yaml"));
            let reply = fixture.agent.ask(&project, question, false).await.unwrap().reply().await;
            assert_eq!(causes(&reply), expected);
        }
        fixture.execute(&format!(
            "ATTACH '{}' AS demo;
             CREATE TABLE t1 AS SELECT ordered_on c0, city c1, tier c2, payment_method c3, host_id c4,
               product_id c5, region c6, nickname c7, channel c8, line_amount c9
             FROM order_items JOIN orders USING (order_id) JOIN customers USING (customer_id)
               JOIN live_sessions USING (session_id)",
            folder.join("demo.sqlite").display()
        )).await;
        let reply = fixture.ask("why did intake drop yesterday").await;
        assert_eq!(causes(&reply), format!("c6={region} c8={channel}"));
    }
}
