//! Project files, their expressions, and the models of other tools that become project files.

use askgraph_agent::{ProjectChoice, Question, Status};
use askgraph_exchange::{Import, Target};
use askgraph_semantic::project::{Project, from_yaml};
use fastrand::Rng;
use serde_json::{Value, json};

use super::campaign::fuzz;
use super::json;
use super::questions::TODAY;
use super::text::{Mutator, pick};
use crate::fixture::Fixture;

const SHOP: &str = include_str!("../shop.yaml");
const SETTINGS: &str = "
timezone: Asia/Shanghai
fiscal_year: {first_month: April, named_for: end}
limits: {rows: 100, groups: 1000, timeout_seconds: 5}
reconciliations:
  late: {rule: \"DATE_DIFF('day', ordered_at, shipped_at) <= 2\", dataset: orders}
  unpaid: {rule: sales = paid_sales, by: orders, tolerance: 0.01}
";
const ROW_EXPRESSIONS: [&str; 9] = [
    "postage * 2 - id / 10 + 0.5",
    "CASE WHEN status IN ('paid', 'placed') THEN postage ELSE -1 END",
    "CASE channel WHEN 'web' THEN 1 END",
    "COALESCE(NULLIF(postage, 0), ABS(id), ROUND(1.25, 1))",
    "DATE_DIFF('month', ordered_at, shipped_at)",
    "PARSE_DATE(SUBSTR(ordered_at, 1, 10), 'YYYY-MM-DD') > DATE(shipped_at)",
    "CAST(postage AS TEXT) || UPPER(TRIM(channel)) LIKE '%W_b'",
    "IIF(id BETWEEN 1 AND 3 OR NOT channel IS NULL, LENGTH(status), INSTR(status, 'a'))",
    "REPLACE(LOWER(status), 'p', '') <> ''",
];
const FORMULAS: [&str; 3] = [
    "ROUND(sales / NULLIF(COUNT(DISTINCT orders.id), 0), 2) - COALESCE(paid_sales, 0)",
    "-ABS(MAX(orders.postage) * 100) + CAST(units AS REAL)",
    "AVG(lines.amount / lines.quantity) * MIN(products.price) / 1000",
];
const WRAPPERS: &[&str] = &[
    "(@)",
    "-@",
    "NOT @",
    "@ + 1",
    "@ * id",
    "ABS(@)",
    "ROUND(@, 1)",
    "CAST(@ AS REAL)",
    "[@]",
    "COALESCE(@, 0)",
    "CASE WHEN 1 THEN @ END",
    "DATE_DIFF('year', @, shipped_at)",
    "{a: @}",
];

fn mutator(samples: Vec<&str>) -> Mutator<'_> {
    let words =
        samples.iter().flat_map(|it| it.split([' ', '\n', ','])).filter(|it| !it.is_empty());
    let words =
        words.chain(["&a", "*a", "<<:", "!!binary", "|", ">-", "---", "~", "NULL"]).collect();
    Mutator { samples, words, wrappers: WRAPPERS, longest: 100_000 }
}

fn expressions() -> Mutator<'static> {
    mutator([&ROW_EXPRESSIONS[..], &FORMULAS].concat())
}

fn loads(text: &str) -> bool {
    let Err(error) = Project::parse(text) else { return true };
    assert!(!error.0.is_empty(), "it names no mistake");
    let lines = text.split(['\n', '\r']).count() as u64;
    for mistake in error.0 {
        assert!(!mistake.message.is_empty(), "a mistake has no message");
        assert!(mistake.line.is_none_or(|it| it <= lines + 1), "past the end: {mistake}");
    }
    false
}

/// The source may reject a changed project's SQL, but no step may break.
async fn answers(shop: &Fixture, project: &str, questions: &[&str]) -> bool {
    if !loads(project) {
        return false;
    }
    let file = tempfile::NamedTempFile::with_suffix_in(".yaml", shop.path("")).unwrap();
    std::fs::write(&file, project).unwrap();
    let (project, mut is_answered) = (ProjectChoice::File(file.path().into()), false);
    for text in questions {
        let question = Question { text: (*text).into(), today: Some(TODAY), ..Question::default() };
        let reply = shop.agent.ask(&project, question, false).await.unwrap().reply().await;
        assert!(reply.error != Some("step_failed"), "{}", reply.answer);
        is_answered |= reply.status == Status::Answered;
    }
    is_answered
}

#[tokio::test]
async fn any_text_loads_or_names_its_mistakes() {
    let whole = format!("{SHOP}{SETTINGS}");
    let files =
        mutator(vec![&whole, &whole, include_str!("../../../../libs/demo/src/askgraph.yaml")]);
    fuzz("project-texts", 40, |random| files.text(random), async |text: &str| loads(text)).await;
}

#[tokio::test]
async fn a_project_that_loads_can_be_asked() {
    let (shop, texts) = (Fixture::shop().await, expressions());
    let project: Value = from_yaml(&format!("{SHOP}{SETTINGS}")).unwrap();
    let generate = |random: &mut Rng| {
        let mut changed = project.clone();
        json::change(random, &mut changed, &texts);
        // No change may lead to another database.
        let mut sections = changed.as_object().cloned().unwrap_or_default();
        sections.insert("sources".into(), project["sources"].clone());
        Value::Object(sections).to_string()
    };
    let questions = [
        "top 2 customers by paid rate and attainment",
        "monthly basket by tag and region for web",
        "are there any discrepancies?",
    ];
    fuzz("projects", 25, generate, async |text: &str| answers(&shop, text, &questions).await).await;
}

#[tokio::test]
async fn an_expression_that_loads_can_be_computed() {
    let (shop, texts) = (Fixture::shop().await, expressions());
    let generate = |random: &mut Rng| {
        let (row, formula) = (pick(random, &ROW_EXPRESSIONS), pick(random, &FORMULAS));
        let changed = match random.u8(..3) {
            0 => [row.to_owned(), texts.changed(random, formula)],
            _ => [texts.changed(random, row), formula.to_owned()],
        };
        json!(changed).to_string()
    };
    let project: Value = from_yaml(SHOP).unwrap();
    let check = async |text: &str| {
        let ([row, formula], mut project) =
            (serde_json::from_str::<[String; 2]>(text).unwrap(), project.clone());
        project["datasets"]["orders"]["fields"]["gauge"] = json!({"expr": row, "role": "measure"});
        project["datasets"]["orders"]["fields"]["badge"] = json!({"expr": row});
        project["metrics"]["score"] = json!({"expr": formula});
        answers(&shop, &project.to_string(), &["total gauge and score by badge"]).await
    };
    fuzz("expressions", 40, generate, check).await;
}

#[tokio::test]
async fn an_imported_model_gives_a_project_that_loads() {
    let models: [Value; 3] = [
        serde_json::from_str(include_str!("../exchange/mdl.json")).unwrap(),
        serde_json::from_str(include_str!("../exchange/semantic_manifest.json")).unwrap(),
        from_yaml(include_str!("../exchange/ossie.yaml")).unwrap(),
    ];
    let texts = expressions();
    let generate = |random: &mut Rng| {
        let mut model = random.choice(&models).unwrap().clone();
        json::change(random, &mut model, &texts);
        model.to_string()
    };
    let check = async |text: &str| {
        let import = Import::of(text, Some("sqlite:data.sqlite"), Target::Sqlite);
        import.is_ok_and(|import| Project::parse(import.text()).map(|_| true).unwrap())
    };
    fuzz("models", 40, generate, check).await;
}
