use askgraph_agent::{
    AgentError, Caller, ErrorKind, ProjectChoice, Pruning, Reply, Status, Upload,
};

use crate::fixture::{Fixture, rows};

/// Its columns and values have the names of governed ones.
const PLAN: &str = "channel,month,sales,headcount\nweb,2024-01-01,100,3\nweb,2024-02-01,150,4\nTundra,2024-01-01,30,1\n";

async fn upload(
    shop: &Fixture,
    caller: &Caller,
    name: &str,
    content: impl AsRef<[u8]> + Send + 'static,
) -> Result<Upload, AgentError> {
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    shop.agent.upload(&project, (caller, "chat"), name, content).await
}

async fn ask(shop: &Fixture, text: &str) -> Reply {
    shop.ask_as(Caller::Owner, Some("chat"), text).await
}

#[tokio::test]
async fn an_upload_is_asked_about_by_its_name_and_replays_without_its_file() {
    let shop = Fixture::shop().await;
    upload(&shop, &Caller::Owner, "Plan.csv", PLAN).await.unwrap();
    for (question, expected) in [
        ("total sales in plan", "280"),
        ("by channel", "web 250; Tundra 30"),
        ("top 1", "web 250"),
        ("sales by channel", "web 70; NULL 45; store 28"),
        ("top 1", "web 70"),
        ("total headcount by channel", "web 7; Tundra 1"),
        ("plan sales by channel in January", "web 100; Tundra 30"),
        ("上传的文件里各channel的sales", "web 250; Tundra 30"),
        ("total sales in the uploaded file", "280"),
    ] {
        assert_eq!(rows(&ask(&shop, question).await), expected, "{question}");
    }
    let reply = ask(&shop, "total sales in Plan.csv").await;
    assert!(reply.answer.contains("uploaded Plan.csv"), "{}", reply.answer);
    upload(&shop, &Caller::Owner, "plan.csv", PLAN.replace("150", "170")).await.unwrap();
    assert_eq!(rows(&ask(&shop, "by channel").await), "web 270; Tundra 30");

    shop.agent.remove_upload(&Caller::Owner, "chat", "plan.csv").await.unwrap();
    assert!(!shop.holds("home/uploads", "Tundra"));
    assert_ne!(ask(&shop, "total sales in plan").await.status, Status::Answered);
    let replay = shop.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
}

#[tokio::test]
async fn an_upload_changes_no_question_about_governed_data() {
    let shop = Fixture::shop().await;
    for name in ["orders.csv", "Coast.csv", "web.csv", "plan.csv"] {
        upload(&shop, &Caller::Owner, name, PLAN).await.unwrap();
    }
    for question in [
        "sales",
        "sales by month",
        "sales in Coast",
        "web orders by channel",
        "how many orders",
        "sales by month in Tundra",
        "what can I ask?",
    ] {
        let (alone, beside) = (shop.ask(question).await, ask(&shop, question).await);
        assert_eq!((alone.answer, alone.data_hash), (beside.answer, beside.data_hash));
    }
    assert_eq!(rows(&ask(&shop, "uploaded orders sales").await), "280");
}

#[tokio::test]
async fn an_upload_is_private_and_lifts_no_limit() {
    let project = include_str!("shop.yaml").replace(
        "regional: {",
        "regional: {metrics: [units], datasets: [lines, orders, customers, regions], ",
    );
    let (shop, coast) =
        (Fixture::new(&project, include_str!("shop.sql")).await, Caller::User("coast".into()));
    upload(&shop, &coast, "plan.csv", PLAN).await.unwrap();
    let own = shop.ask_as(coast.clone(), Some("chat"), "total sales in plan").await;
    assert_eq!(rows(&own), "280");
    assert!(shop.agent.artifact(&coast, &own.run_id.unwrap().to_string()).await.is_ok());
    for (caller, session, question) in [
        (&coast, "chat", "sales"),
        (&coast, "chat", "postage and plan headcount"),
        (&coast, "chat", "how many products and plan rows"),
        (&coast, "other", "total sales in plan"),
        (&Caller::Owner, "chat", "total sales in plan"),
    ] {
        assert_ne!(
            shop.ask_as(caller.clone(), Some(session), question).await.status,
            Status::Answered,
            "{question}"
        );
    }
    let both = shop.ask_as(coast.clone(), Some("chat"), "units and total headcount").await;
    assert_eq!(rows(&both), "11 8");
    assert!(shop.agent.uploads(&Caller::Owner, "chat").await.unwrap().is_empty());
}

#[tokio::test]
async fn a_name_is_no_path_and_a_bad_file_leaves_nothing() {
    let (shop, owner) = (Fixture::shop().await, &Caller::Owner);
    let database = std::fs::read(shop.path("data.sqlite")).unwrap();
    for (name, content) in [
        ("notes.pdf", PLAN.into()),
        ("empty.csv", Vec::new()),
        ("a.xlsx", b"PK\x03\x04cut".into()),
        ("a.csv", database),
    ] {
        let error = upload(&shop, owner, name, content).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest, "{error}");
        assert!(!error.to_string().contains("uploads"), "{error}");
    }
    assert_eq!(shop.path("home/uploads").read_dir().unwrap().count(), 0);
    let saved = upload(&shop, owner, "../../2024 ${HOME}?x=1.CSV", PLAN).await.unwrap();
    assert_eq!(saved.datasets[0].name, "upload_2024_home_x_1");
    assert_eq!(rows(&ask(&shop, "total sales in the upload").await), "280");

    let everything = Pruning { older_than: Some("0s".parse().unwrap()), ..Pruning::default() };
    shop.agent.prune(owner, &everything).await.unwrap();
    assert_eq!(shop.path("home/uploads").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn an_upload_never_stands_in_for_the_governed_side_of_a_comparison() {
    let shop = Fixture::shop().await;
    upload(&shop, &Caller::Owner, "plan.csv", PLAN).await.unwrap();
    for question in [
        "compare sales with plan by channel",
        "sales vs plan by channel",
        "sales, plan by channel",
        "sales vs plan",
        "sales against the plan",
        "plan vs sales",
        "sales and plan by channel",
        "对比各渠道的销售额和plan",
    ] {
        let reply = ask(&shop, question).await;
        assert_ne!(reply.status, Status::Answered, "{question}: {}", reply.answer);
    }
    assert!(ask(&shop, "sales vs plan").await.answer.contains("joins no other data"));
    assert_eq!(rows(&ask(&shop, "compare sales in plan by channel").await), "web 250; Tundra 30");
}

#[tokio::test]
async fn uploaded_percentages_are_shown_as_such_and_have_no_total() {
    let shop = Fixture::shop().await;
    upload(&shop, &Caller::Owner, "fees.csv", "desk,levy\nA,10%\nB,20%\nC,130%\n").await.unwrap();
    let asked = ask(&shop, "summarize levy by desk in fees").await;
    assert!(asked.options[0].label.contains("AVG"), "{}", asked.answer);
    let reply = ask(&shop, "summarize total levy by desk in fees").await;
    assert!(reply.answer.contains("130.00%"), "{}", reply.answer);
    let summary = reply.summary.unwrap();
    assert!(summary.totals.is_empty() && summary.top_contributors.is_empty());
    assert_eq!(rows(&ask(&shop, "how many fees have levy over 15%").await), "2");
}

#[tokio::test]
async fn an_upload_is_reconciled_with_governed_data() {
    let project = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  invoices: {key: [invoice_no], fields: {invoice_no: {role: id}, amount: {role: measure}}}";
    let sql = "CREATE TABLE invoices (invoice_no INTEGER PRIMARY KEY, amount);
        INSERT INTO invoices VALUES (1, 10), (2, 20), (3, 30)";
    let books = Fixture::new(project, sql).await;
    let file = "invoice_no,amount\n1,10\n2,25\n4,40\n";
    upload(&books, &Caller::Owner, "remittance.csv", file).await.unwrap();
    let reply = ask(&books, "reconcile invoices with remittance by invoice no").await;
    let kinds = &reply.reconciliation.as_ref().unwrap_or_else(|| panic!("{}", reply.answer)).kinds;
    let found = kinds.iter().zip(&reply.rows).map(|(kind, row)| format!("{kind} {}", row[0]));
    assert_eq!(found.collect::<Vec<_>>(), ["different 2", "only_left 3", "only_right 4"]);
}

#[tokio::test]
async fn an_upload_replaces_only_one_of_its_own_name() {
    let shop = Fixture::shop().await;
    let named = |month| format!("{}{month}.csv", "headcount plan of the company, ".repeat(2));
    upload(&shop, &Caller::Owner, &named("May"), PLAN).await.unwrap();
    let (june, again) = (named("June"), PLAN.replace("150", "170"));
    let send = || upload(&shop, &Caller::Owner, &june, again.clone());
    tokio::try_join!(send(), send()).unwrap();
    let kept = shop.agent.uploads(&Caller::Owner, "chat").await.unwrap();
    assert_eq!(Vec::from_iter(kept.iter().map(|it| &it.file_name)), [&named("May"), &june]);
    // Both names are cut to the same words, so it asks which is meant.
    for (upload, (option, total)) in kept.iter().zip([("1", "280"), ("2", "300")]) {
        let asked = ask(&shop, &format!("total sales in {}", upload.datasets[0].name)).await;
        assert_eq!(rows(&shop.pick(&asked, option).await), total);
    }
}
