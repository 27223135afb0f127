use askgraph_agent::{Caller, FeedbackRequest, Reply, ReviewStatus, Status};

use crate::fixture::Fixture;

const PROJECT: &str = "
sources: {shop: 'sqlite:data.sqlite'}
etl: {scripts: etl, dialect: hive, default_schema: dw}
datasets:
  sales:
    sql: SELECT id, net, net - cost AS kept, place FROM v_sales
    names: [sale, 销售单]
    key: id
    fields: {id: {role: id}, net: {role: measure, names: [净额]}, kept: {role: measure}, place: }
metrics:
  revenue: {expr: SUM(sales.net), names: [收入]}
  profit: {expr: SUM(sales.kept)}
  yield: {expr: profit / revenue}
roles:
  clerk: {metrics: [revenue], columns: {sales.kept: hide}}
users:
  clerk: {role: clerk}
";
const DATA: &str = "
CREATE TABLE t_sales (id INTEGER PRIMARY KEY, gross REAL, tax REAL, cost REAL, place TEXT, void INTEGER);
CREATE VIEW v_sales AS SELECT id, gross - tax AS net, cost, place FROM t_sales WHERE void = 0;
INSERT INTO t_sales VALUES (1, 12, 2, 4, 'Quay', 0);
";
const LOAD: &str = "INSERT OVERWRITE TABLE dw.t_sales
    SELECT no, sum(cents) / 100, 0, max(cost), max(place), 0 FROM ods.till WHERE trial = 0 GROUP BY no";

async fn warehouse() -> Fixture {
    let shop = Fixture::new(PROJECT, DATA).await;
    std::fs::create_dir(shop.path("etl")).unwrap();
    std::fs::write(shop.path("etl/load.sql"), LOAD).unwrap();
    shop
}

fn links(reply: &Reply) -> Vec<String> {
    assert_eq!(reply.status, Status::Answered, "{}", reply.answer);
    let edges = reply.lineage.iter().flat_map(|it| &it.edges);
    edges.map(|it| format!("{} {} {}", it.to, it.kind.words().0, it.from)).collect()
}

#[tokio::test]
async fn a_metric_is_traced_through_its_dataset_a_view_and_a_script() {
    let reply = warehouse().await.ask("Where does revenue come from?").await;
    assert_eq!(
        links(&reply),
        [
            "revenue aggregated sales.net",
            "sales.net direct sales (sql).net",
            "sales (sql).net direct v_sales.net",
            "v_sales.net computed t_sales.gross",
            "v_sales.net computed t_sales.tax",
            "t_sales.gross aggregated ods.till.cents",
        ]
    );
    let last: Vec<_> = reply.rows[5].iter().map(ToString::to_string).collect();
    assert_eq!(last[3..], ["sum(cents) / 100", "trial = 0", "load.sql:1"]);
    assert!(reply.answer.contains("ods.till.cents") && reply.warnings.is_empty(), "{reply:?}");
    assert!(reply.lineage.unwrap().mermaid.starts_with("flowchart LR"));
}

#[tokio::test]
async fn the_question_may_be_worded_in_many_ways() {
    let shop = warehouse().await;
    let (up, down) = ("t_sales.gross aggregated ods.till.cents", "yield computed revenue");
    for (question, link) in [
        ("show me the lineage of sales.net", up),
        ("what's upstream of the revenue metric?", up),
        ("which tables does yield depend on", up),
        ("where does the column t_sales.gross come from", up),
        ("revenue by place >> where does that come from?", up),
        ("收入的血缘", up),
        ("请问收入的上游是什么？", up),
        ("销售单的净额来自哪些表", up),
        ("收入这个字段是怎么计算出来的？上游依赖哪些表？", up),
        ("收入的上下游", up),
        ("收入的上下游", down),
        ("what depends on revenue?", down),
        ("What breaks if I drop `ods.till.cents`?", down),
        ("what breaks if we drop the column void", down),
        ("what depends on the table t_sales", down),
        ("t_sales.tax的下游有哪些", down),
        ("如果删除t_sales表，会影响哪些指标？", down),
    ] {
        let reply = shop.ask(question).await;
        assert!(links(&reply).iter().any(|it| it == link), "{question}: {}", reply.answer);
    }
    for question in [
        "where do sales come from?",
        "where does revenue come from in March",
        "lineage of revenue by place",
        "lineage of gizmo",
        "drop t_sales",
    ] {
        let reply = shop.ask(question).await;
        assert!(reply.lineage.is_none(), "{question}: {}", reply.answer);
    }
    assert_eq!(
        crate::fixture::rows(&shop.ask("revenue >> lineage of profit >> by place").await),
        "Quay 10"
    );
}

#[tokio::test]
async fn a_role_learns_only_the_definitions_that_it_may_use() {
    let shop = warehouse().await;
    let ask = async |text| shop.ask_as(Caller::User("clerk".into()), None, text).await;
    let reply = ask("what depends on the sales dataset").await;
    assert_eq!(links(&reply), ["revenue read sales"]);
    assert_eq!(links(&ask("lineage of revenue").await), ["revenue aggregated sales.net"]);
    for (question, name) in [
        ("lineage of profit", "profit"),
        ("lineage of sales.kept", "sales.kept"),
        ("lineage of t_sales", "t_sales"),
    ] {
        let reply = ask(question).await;
        assert!(
            reply.answer.starts_with(&format!("I know nothing called “{name}”")),
            "{}",
            reply.answer
        );
        assert_eq!(reply.answer.matches(name).count(), 1);
    }
    assert!(!shop.holds("home", "ods.till"));
}

#[tokio::test]
async fn it_reports_what_it_cannot_read_and_replays_with_the_files_gone() {
    let shop = warehouse().await;
    std::fs::write(shop.path("etl/bad.sql"), "\nINSERT INTO t_sales SELECT (").unwrap();
    let reply = shop.ask("lineage of revenue").await;
    assert!(reply.warnings[0].starts_with("bad.sql:2: ") && reply.answer.contains("may be more"));
    assert_eq!(links(&reply).len(), 6);

    std::fs::remove_dir_all(shop.path("etl")).unwrap();
    std::fs::remove_file(shop.path("data.sqlite")).unwrap();
    let shop = shop.restarted().await;
    let replay = shop.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
    let without = shop.ask("lineage of revenue").await;
    assert_eq!((links(&without).len(), without.warnings.len()), (3, 2));
}

#[tokio::test]
async fn a_filter_that_every_reader_applies_is_proposed_once() {
    let project = format!("{}etl: etl\n", include_str!("shop.yaml"));
    let shop = Fixture::new(&project, include_str!("shop.sql")).await;
    std::fs::create_dir(shop.path("etl")).unwrap();
    let write = |name: &str, sql: &str| std::fs::write(shop.path("etl").join(name), sql).unwrap();
    let read =
        "SELECT o.id FROM orders o, customers c WHERE o.status <> 'cancelled' AND c.is_test = 0";
    write("a.sql", &format!("CREATE TABLE a AS {read} AND postage > 1"));
    write("b.sql", &format!("CREATE TABLE b AS {read}"));
    write("c.sql", "SELECT FROM (");
    let notebook = shop.notebook(&Caller::Owner).await;
    assert!(notebook.scan().await.unwrap_err().to_string().contains("c.sql:1"));
    write("c.sql", "");
    let [item] = &notebook.scan().await.unwrap()[..] else { panic!("customers has its filter") };
    assert!(item.body.lesson.to_string().contains("where orders.status <> 'cancelled',"));
    notebook.decide(item.id, ReviewStatus::Rejected).await.unwrap();
    assert!(notebook.scan().await.unwrap().is_empty());
    assert!(shop.notebook(&Caller::User("coast".into())).await.scan().await.is_err());
}

#[tokio::test]
async fn an_example_goes_stale_when_its_own_part_of_the_schema_changes() {
    let view = |net: &str| {
        format!(
            "DROP VIEW v_sales; CREATE VIEW v_sales AS SELECT id, {net} AS net, cost, place FROM t_sales WHERE void = 0"
        )
    };
    for (solution, change) in [
        ("revenue by place", view("gross")),
        ("revenue by place", "ALTER TABLE t_sales RENAME COLUMN tax TO duty".into()),
        ("SELECT SUM(net) FROM sales", view("gross + tax")),
    ] {
        let shop = warehouse().await;
        let (question, notebook) = ("the usual takings", shop.notebook(&Caller::Owner).await);
        let request =
            FeedbackRequest { thumb: None, correction: Some(solution.into()), kind: None };
        let run = shop.stored(&shop.ask(question).await).await;
        let id = run.feedback(request).await.unwrap().proposed[0].id;
        notebook.decide(id, ReviewStatus::Approved).await.unwrap();
        shop.execute("ALTER TABLE t_sales ADD COLUMN note TEXT; CREATE TABLE other (a)").await;
        assert_eq!(shop.ask(question).await.status, Status::Answered);

        shop.execute(&change).await;
        assert_eq!(shop.ask(question).await.status, Status::Refused, "{change}");
        let stale = notebook.review_items(Some(ReviewStatus::Stale)).await.unwrap();
        assert_eq!(stale[0].body.changed, ["v_sales.net"]);
        notebook.decide(id, ReviewStatus::Approved).await.unwrap();
        assert!(notebook.recheck().await.unwrap().is_empty());
        assert_eq!(shop.ask(question).await.status, Status::Answered);
    }
}
