use std::io::Cursor;

use askgraph_agent::{
    About, Artifact, Caller, Download, ErrorKind, ExportFormat, Pruning, Reply, RunFilter,
};
use calamine::{Data, Reader, Xlsx};

use crate::fixture::Fixture;

async fn listed(shop: &Fixture, reader: &Caller, session: &str) -> Vec<About> {
    let filter = RunFilter { thread: Some(session.into()), ..RunFilter::default() };
    shop.agent.artifacts(reader, filter).await.unwrap().artifacts
}

pub async fn artifact(shop: &Fixture, reply: &Reply) -> Artifact {
    shop.agent.artifact(&Caller::Owner, &reply.run_id.unwrap().to_string()).await.unwrap()
}

#[tokio::test]
async fn each_follow_up_is_a_version_that_outlives_its_parent() {
    let shop = Fixture::shop().await;
    let reply = shop.ask("sales by category >> only for Tundra >> top 2 >> only web orders").await;
    let session = reply.session_id.as_deref().unwrap();
    let all = listed(&shop, &Caller::Owner, session).await;
    let story: Vec<_> = all.iter().map(|it| (it.version, it.changes.join(" "))).collect();
    assert_eq!(story, [(3, "filter".into()), (2, "cut".into()), (1, String::new())]);
    assert_eq!((&all[0].parents, &all[0].fingerprint), (&vec![all[1].id], &reply.fingerprint));

    let compact = Pruning { keep_per_session: Some(0), compact: true, ..Pruning::default() };
    shop.agent.prune(&Caller::Owner, &compact).await.unwrap();
    assert_eq!(listed(&shop, &Caller::Owner, session).await, all);
    shop.agent
        .prune(&Caller::Owner, &Pruning { keep_per_session: Some(1), ..Pruning::default() })
        .await
        .unwrap();
    assert_eq!(listed(&shop, &Caller::Owner, session).await.len(), 1);
    let Artifact { about, content } = artifact(&shop, &reply).await;
    assert_eq!((about.version, about.parents), (3, vec![]));
    assert_eq!(content.table().unwrap().rows, reply.rows);
}

#[tokio::test]
async fn a_result_is_served_only_to_its_user_under_the_rights_that_made_it() {
    let (shop, coast) = (Fixture::shop().await, Caller::User("coast".into()));
    let id = shop.ask_as(coast.clone(), Some("chat"), "sales").await.run_id.unwrap().to_string();
    assert!(shop.agent.artifact(&coast, &id).await.is_ok());
    assert!(listed(&shop, &coast, "another chat").await.is_empty());
    for other in [Caller::Owner, Caller::User("auditor".into())] {
        assert!(listed(&shop, &other, "chat").await.is_empty());
        assert_eq!(shop.agent.artifact(&other, &id).await.unwrap_err().kind(), ErrorKind::NotFound);
    }
    let moved = include_str!("shop.yaml").replace("{region: Coast}", "{region: Hills}");
    std::fs::write(shop.path("askgraph.yaml"), moved).unwrap();
    let shop = shop.restarted().await;
    assert!(listed(&shop, &coast, "chat").await.is_empty());
    assert_eq!(shop.agent.artifact(&coast, &id).await.unwrap_err().kind(), ErrorKind::Forbidden);
}

#[tokio::test]
async fn exports_keep_formats_and_digits_and_run_no_text() {
    let project = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  deals: {time: day, fields: {day: {role: time}, note: , paid: {role: measure}, bytes: {role: measure}}}
metrics:
  takings: {expr: SUM(deals.paid), format: {type: amount, unit: EUR}}
  traffic: {expr: SUM(deals.bytes), format: integer}
  margin: {expr: takings / 1000, format: percent}";
    let data = "CREATE TABLE deals (day, note, paid, bytes);
        INSERT INTO deals VALUES ('2024-03-01', '=1+1', 70.5, 9007199254740993), ('2024-03-02', '007', 1.125, NULL)";
    let shop = Fixture::new(project, data).await;
    let result =
        artifact(&shop, &shop.ask("daily takings, traffic and margin by note").await).await;
    let bytes = |format| Download::of(&result, format).unwrap().bytes;

    let csv = String::from_utf8(bytes(ExportFormat::Csv)).unwrap().replace(['"', '\u{feff}'], "");
    let lines = [
        "day,note,takings (EUR),traffic,margin",
        "2024-03-01,'=1+1,70.50,9007199254740993,7.05%",
        "2024-03-02,'007,1.125,,0.1125%",
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), lines);
    let json = String::from_utf8(bytes(ExportFormat::Json)).unwrap();
    assert!(json.contains(r#"["2024-03-01","=1+1",70.5,9007199254740993,0.0705]"#), "{json}");

    let mut workbook = Xlsx::new(Cursor::new(bytes(ExportFormat::Xlsx))).unwrap();
    assert!(workbook.worksheet_formula("Result").unwrap().is_empty());
    let sheet = workbook.worksheet_range("Result").unwrap();
    let [Data::DateTime(day), rest @ ..] = &sheet[1] else { panic!("{:?}", &sheet[1]) };
    let text = |it: &str| Data::String(it.into());
    assert_eq!(day.as_f64(), 45_352.0);
    assert_eq!(
        rest,
        [text("=1+1"), Data::Float(70.5), text("9007199254740993"), Data::Float(0.0705)]
    );
    assert_eq!((&sheet[2][1], &sheet[2][3]), (&text("007"), &Data::Empty));
}
