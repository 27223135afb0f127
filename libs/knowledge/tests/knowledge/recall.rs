//! Finding the right datasets.

use askgraph_llm::{Client, Models};
use askgraph_semantic::project::{AgentSettings, Project};

use crate::support::{EAST, Shelf};

#[tokio::test]
async fn the_right_datasets_are_among_the_first_five() {
    check_recall(None).await;
}

#[tokio::test]
#[ignore = "needs an embedding model, which .ci/services starts"]
async fn the_right_datasets_are_among_the_first_five_with_vectors() {
    let url = std::env::var("ASKGRAPH_TEST_EMBEDDING_URL").unwrap();
    let environment = |name: &str| match name {
        "ASKGRAPH_LLM_EMBEDDING_URL" => Some(url.clone()),
        "ASKGRAPH_LLM_EMBEDDING_MODEL" => Some("embedding".into()),
        _ => None,
    };
    let models = Models::of(&Project::default(), &AgentSettings::default(), &environment).unwrap();
    check_recall(Some(models.embedding().unwrap())).await;
}

async fn check_recall(model: Option<&Client>) {
    let shelf = Shelf::demo(&[]);
    let cases: Vec<_> =
        include_str!("questions.txt").lines().filter_map(|it| it.split_once(" | ")).collect();
    assert_eq!(cases.len(), 120);
    let mut means = Vec::new();
    for (half, name) in ["tuning", "held out"].into_iter().enumerate() {
        let mut recalls = Vec::new();
        for (question, wanted) in cases.iter().skip(half).step_by(2) {
            let found = shelf.search_with("owner", question, model).await;
            assert_eq!(found.hybrid, model.is_some(), "{:?}", found.embedding_failure);
            let is_found =
                |name: &&str| found.datasets.iter().take(5).any(|it| it.as_str() == *name);
            let recall = wanted.split(' ').filter(is_found).count() as f64
                / wanted.split(' ').count() as f64;
            recalls.push(recall);
        }
        let mean = |all: &[f64]| all.iter().sum::<f64>() / all.len() as f64;
        let (english, chinese) = recalls.split_at(30);
        println!("{name}: English {:.3}, Chinese {:.3}", mean(english), mean(chinese));
        means.push(mean(&recalls));
    }
    assert!(means.iter().all(|mean| *mean > 0.9), "{means:?}");
}

#[tokio::test]
async fn what_a_role_may_not_know_is_not_found_and_moves_nothing() {
    let shelf = Shelf::demo(&[]);
    let text = "unit cost, gross margin and tax due 成本价";
    let found = format!("{:?}", shelf.search("owner", text).await);
    let withheld = ["products.unit_cost", "gross_margin", "tax_records"];
    assert!(withheld.iter().all(|name| found.contains(name)), "{found}");
    let found = format!("{:?}", shelf.search(EAST, text).await);
    assert!(!withheld.iter().any(|name| found.contains(name)), "{found}");
    assert_eq!(shelf.search("owner", "COGS").await.datasets[0].as_str(), "order_items");
    assert_eq!(shelf.search(EAST, "COGS").await.datasets, shelf.search(EAST, "zzz").await.datasets);
}

#[tokio::test]
async fn a_thousand_wide_tables_give_a_short_list() {
    let fields: String = (0..20).map(|at| format!("reading_{at}: {{role: measure}}, ")).collect();
    let mut project = "sources: {a: sqlite:a.db}\ndatasets:\n".to_owned();
    for at in 0..1_000 {
        let own = if at == 777 { "turbineVibration: {}" } else { "site: {}" };
        project += &format!("  sensor_{at}: {{fields: {{{fields}{own}}}}}\n");
    }
    let found =
        Shelf::new(&project, &[]).search("owner", "sensor readings of vibrating turbines").await;
    assert_eq!(found.datasets[0].as_str(), "sensor_777");
    assert_eq!(found.fields[0].as_str(), "sensor_777.turbineVibration");
    assert_eq!((found.datasets.len(), found.fields.len()), (8, 40));
}
