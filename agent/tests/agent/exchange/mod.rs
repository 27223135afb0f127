//! Other tools' models answer as they did there, and a project survives the way through Ossie.

use askgraph_agent::{Caller, Import, Status, export_ossie, import_project};

use crate::fixture::{Fixture, rows};

const OSSIE: &str = include_str!("ossie.yaml");
const MDL: &str = include_str!("mdl.json");
const DBT: &str = include_str!("semantic_manifest.json");

async fn rentals() -> Fixture {
    Fixture::new("", include_str!("rentals.sql")).await
}

impl Fixture {
    async fn import(&self, model: impl AsRef<[u8]>) -> Result<Import, String> {
        std::fs::write(self.path("model"), model).unwrap();
        let import = import_project(&self.path("model"), self.path("data.sqlite").to_str()).await;
        let import = import.map_err(|error| error.to_string())?;
        std::fs::write(self.path("askgraph.yaml"), import.text()).unwrap();
        Ok(import)
    }

    async fn refusal(&self, model: impl AsRef<[u8]>) -> String {
        self.import(model).await.err().unwrap_or_default()
    }
}

fn left_out(import: &Import) -> Vec<&str> {
    let mut subjects: Vec<_> = import.left_out().map(|it| it.subject.as_str()).collect();
    subjects.sort_unstable();
    subjects
}

#[tokio::test]
async fn an_ossie_model_keeps_its_meaning() {
    let fixture = rentals().await;
    let import = fixture.import(OSSIE).await.unwrap();
    assert_eq!(
        left_out(&import),
        [
            "extensions of OTHER",
            "field trips.digest",
            "field trips.lag",
            "metric everything",
            "metric lagging",
            "metric recent",
            "metric typical_fare",
        ]
    );
    fixture
        .check(&[
            ("income by month", "2024-01 30.5; 2024-02 4.5; 2024-03 3"),
            ("各会员等级的收入", "gold 30.5; basic 4.5; Gold trial 3"),
            ("takings by colour", "blue 27.5; red 10.5"),
            ("takings by origin district", "North 35; South 3"),
            ("takings by destination district", "South 27.5; North 10.5"),
            ("takings by start year", "2024 38"),
            ("gold fares", "30.5"),
            ("fare per member", "11.25"),
            ("ticket", "9"),
            ("waiting", "4"),
            ("double longest", "50"),
            ("how many journeys", "5"),
        ])
        .await;
    assert!(fixture.ask("how is takings defined?").await.answer.contains("trips: no voids."));
    fixture.check_declined(&[("typical fare", "typical")]).await;
}

#[tokio::test]
async fn a_wren_model_keeps_its_meaning() {
    let fixture = rentals().await;
    let import = fixture.import(MDL).await.unwrap();
    assert_eq!(
        left_out(&import),
        ["column trips.price_in_cents", "relationship Loose", "view latest"]
    );
    fixture
        .check(&[
            ("billed by membership", "gold 30.5; basic 11.5; Gold trial 3"),
            ("billed by colour", "blue 27.5; red 17.5"),
            ("billed by band", "dear 30.5; cheap 14.5"),
            ("billed in February 2024", "24.5"),
            ("total fare in February 2024", "11.5"),
            ("total fare with tax", "100"),
            ("ticket by state", "done 9.5; void 7"),
            ("average lifetime spend", "15"),
            ("how many riders with lifetime spend over 10", "2"),
        ])
        .await;
}

#[tokio::test]
async fn wren_access_rules_become_roles() {
    let fixture = rentals().await;
    let users = "users:
  plain: {role: reader, attributes: {session_tier: basic}}
  senior: {role: reader_with_contact, attributes: {session_tier: basic}}
  unset: {role: reader}\n";
    let text = fixture.import(MDL).await.unwrap().text().to_owned() + users;
    std::fs::write(fixture.path("askgraph.yaml"), text).unwrap();
    let ask = async |user: &str, text| fixture.ask_as(Caller::User(user.into()), None, text).await;
    assert_eq!(rows(&ask("plain", "how many riders").await), "2");
    assert_eq!(rows(&ask("senior", "billed by email").await), "bo@example.org 11.5");
    for (user, question) in [
        ("plain", "billed by email"),
        ("plain", "billed by mailbox"),
        ("plain", "total lifetime spend"),
        ("unset", "how many riders"),
    ] {
        assert_eq!(ask(user, question).await.status, Status::Refused, "{user}: {question}");
    }
}

#[tokio::test]
async fn an_access_rule_that_cannot_be_carried_stops_the_import() {
    let fixture = rentals().await;
    let rule = "tier = @Session_Tier";
    for model in [
        MDL.replace(rule, "id IN (SELECT rider_id FROM trips)"),
        MDL.replace(rule, "trips.fleet = @fleet"),
        MDL.replace(rule, "tier LIKE @pattern"),
        MDL.replace(rule, "md5(tier) = @hash"),
        MDL.replace(rule, "tier = = 1"),
        MDL.replace("hire.main.riders", "hire.main.gone"),
        MDL.replace("rowLevelAccessControls", "rowAccessPolicies"),
        OSSIE.replace("\"window\"", "\"row_level_security\""),
        OSSIE.replace("primary_key: [id]", "is_confidential: true"),
    ] {
        let refusal = fixture.refusal(&model).await;
        assert!(refusal.contains("An access rule"), "{refusal}\n{model}");
    }
}

#[tokio::test]
async fn a_dbt_manifest_keeps_its_meaning() {
    let fixture = rentals().await;
    let import = fixture.import(DBT).await.unwrap();
    assert_eq!(
        left_out(&import),
        [
            "measure middle_minutes",
            "metric fares_to_date",
            "metric growth",
            "metric half_to_date",
            "metric opening",
            "metric regular_fares",
        ]
    );
    fixture
        .check(&[
            ("income by tier", "gold 30.5; basic 4.5; Gold trial 3"),
            ("fares in February 2024", "11.5"),
            ("cash in February 2024", "24.5"),
            ("gold takings in March 2024", "0"),
            ("early fares", "30.5"),
            ("second month cash", "24.5"),
            ("timed rides", "4"),
            ("riding", "12"),
            ("completion", "0.8"),
            ("basic ticket", "2.25"),
            ("parked by month", "2024-01 10; 2024-02 4"),
            ("parked in 2024", "4"),
        ])
        .await;
}

#[tokio::test]
async fn bad_input_is_named_and_other_encodings_are_read() {
    let fixture = rentals().await;
    for (model, cause) in [
        ("", "not an Apache Ossie model"),
        ("{\"models\": [", "not valid JSON"),
        ("a: [", "not valid YAML"),
        (r#"{"metadata": {"dbt_schema_version": "12"}}"#, "semantic_manifest.json that lies"),
        (include_str!("../shop.yaml"), "a project file already"),
        (&MDL.replace("\"joinType\"", "\"kind\""), "relationships[0]: missing field `joinType`"),
        (&OSSIE.replace("name: bikes", "name: Riders"), "`Riders` is declared twice"),
        (&DBT.replace("\\\"main\\\".\\\"", "\\\"main\\\".\\\"old_"), "no such table"),
    ] {
        let refusal = fixture.refusal(model).await;
        assert!(refusal.contains(cause), "{refusal}");
    }
    let clean = fixture.import(OSSIE).await.unwrap();
    let windows = format!("\u{feff}{}", OSSIE.replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &wide] {
        assert_eq!(fixture.import(saved).await.unwrap().text(), clean.text());
    }
}

/// Each metric alone and by month, and each dataset's count, as the owner and as every user.
async fn all_answers(fixture: &Fixture, import: &Import) -> Vec<String> {
    let project = import.project();
    let mut questions: Vec<_> =
        project.datasets.keys().map(|id| format!("how many {id}")).collect();
    questions
        .extend(project.metrics.keys().flat_map(|id| [format!("{id}"), format!("{id} by month")]));
    questions.extend(project.filters.keys().map(|id| format!("how many {id}")));
    let mut answers = Vec::new();
    for caller in project.users.keys().cloned().map(Caller::User).chain([Caller::Owner]) {
        for question in &questions {
            let reply = fixture.ask_as(caller.clone(), None, &question.replace('_', " ")).await;
            answers.push(format!("{question}: {} {}", reply.answer, rows(&reply)));
        }
    }
    answers
}

#[tokio::test]
async fn a_project_comes_back_from_ossie_with_the_same_answers() {
    let original = Fixture::shop().await;
    let export = export_ossie(&original.path("askgraph.yaml")).unwrap();
    assert!(!export.text.contains("data.sqlite"));
    let copy = Fixture::shop().await;
    let import = copy.import(&export.text).await.unwrap();
    assert_eq!(left_out(&import), [""; 0]);
    assert_eq!(all_answers(&copy, &import).await, all_answers(&original, &import).await);
    let again = export_ossie(&copy.path("askgraph.yaml")).unwrap();
    let body = |text: &str| text.lines().skip(2).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(body(&again.text), body(&export.text));
}

#[tokio::test]
async fn a_shared_dimension_comes_back_from_ossie() {
    let project = "sources: {db: 'sqlite:data.sqlite'}\ndatasets:\n  \
        shops: {fields: {town: {}}}\n  adverts: {fields: {area: {same_as: shops.town}}}";
    let tables = "CREATE TABLE shops (town TEXT); CREATE TABLE adverts (area TEXT);";
    let original = Fixture::new(project, tables).await;
    let export = export_ossie(&original.path("askgraph.yaml")).unwrap();
    let import = original.import(&export.text).await.unwrap();
    let project = import.project();
    let shared: Vec<_> = project.fields.values().filter_map(|it| it.same_as.as_ref()).collect();
    assert_eq!(shared.iter().map(|it| it.as_str()).collect::<Vec<_>>(), ["shops.town"]);
}

#[tokio::test]
async fn another_tool_gets_the_same_numbers_or_none() {
    let original = rentals().await;
    original.import(DBT).await.unwrap();
    let export = export_ossie(&original.path("askgraph.yaml")).unwrap();
    let unheld: Vec<_> = export.only_in_extension.iter().map(|it| &it.subject).collect();
    assert_eq!(unheld, ["metric parked", "`time`", "`label`"]);
    let lines = export.text.lines().filter(|line| {
        !["custom_extensions:", "- vendor_name:", "data:"]
            .iter()
            .any(|it| line.trim().starts_with(it))
    });
    let copy = rentals().await;
    let import = copy.import(lines.collect::<Vec<_>>().join("\n")).await.unwrap();
    assert_eq!(import.project().metrics.len(), 14);
    for id in import.project().metrics.keys() {
        let question = id.as_str().replace('_', " ");
        assert_eq!(rows(&copy.ask(&question).await), rows(&original.ask(&question).await), "{id}");
    }
}

#[tokio::test]
async fn an_edit_in_another_tool_wins_over_the_extension() {
    let original = rentals().await;
    original.import(DBT).await.unwrap();
    let text = export_ossie(&original.path("askgraph.yaml")).unwrap().text;
    let copy = rentals().await;
    copy.import(text.replace("expression: AVG(trips.", "expression: MAX(trips.")).await.unwrap();
    copy.check(&[("riding", "25")]).await;
}
