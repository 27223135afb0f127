//! Feedback, review, rules, gaps and memory, with no model.

use askgraph_agent::{
    Agent, AgentError, Caller, CorrectionKind, ErrorKind, FeedbackRequest, Key, MemoryChange,
    Notebook, ProjectChoice, Question, Recalled, Receipt, Reply, ReviewStatus, RuleStatus, Status,
};
use jiff::civil::date;

use crate::fixture::{Fixture, rows};

const OWNER: Caller = Caller::Owner;

fn user(name: &str) -> Caller {
    Caller::User(name.into())
}

impl Fixture {
    fn choice(&self) -> ProjectChoice {
        ProjectChoice::File(self.path("askgraph.yaml"))
    }

    pub async fn notebook(&self, caller: &Caller) -> Notebook<'_> {
        self.agent.notebook(&self.choice(), caller).await.unwrap()
    }

    pub async fn recalled(&self, caller: &Caller, text: &str) -> Recalled {
        self.agent.search(&self.choice(), caller, None, text).await.unwrap().recalled
    }

    async fn correct_as(
        &self,
        caller: &Caller,
        question: &str,
        text: &str,
        kind: Option<CorrectionKind>,
    ) -> Result<Receipt, AgentError> {
        let run = self.ask_as(caller.clone(), None, question).await.run_id.unwrap();
        let request = FeedbackRequest { thumb: None, correction: Some(text.into()), kind };
        self.agent.run(caller, run).await.unwrap().feedback(request).await
    }

    /// The owner corrects the question and approves the lesson.
    async fn teach(&self, question: &str, correction: &str) -> i64 {
        let receipt = self.correct_as(&OWNER, question, correction, None).await.unwrap();
        assert_eq!(receipt.only_a_note, None);
        self.notebook(&OWNER)
            .await
            .decide(receipt.proposed[0].id, ReviewStatus::Approved)
            .await
            .unwrap()
            .id
    }

    async fn ask_in_april(&self, text: &str) -> Reply {
        let question =
            Question { text: text.into(), today: Some(date(2024, 4, 9)), ..Question::default() };
        self.agent.ask(&self.choice(), question, false).await.unwrap().reply().await
    }

    async fn with_roles(roles: &str, users: &str) -> Self {
        let project =
            include_str!("shop.yaml").replace("\nroles:\n", &format!("\nroles:\n  {roles}\n"));
        Self::new(&format!("{project}  {users}\n"), include_str!("shop.sql")).await
    }
}

#[tokio::test]
async fn an_approved_synonym_takes_the_fast_path_until_it_is_rolled_back() {
    let shop = Fixture::shop().await;
    let first = shop.teach("takings by channel", "takings means sales").await;
    shop.teach("流水", "流水是指销售额").await;
    let (taught, plain) =
        (shop.ask("Takings last month").await, shop.ask("sales last month").await);
    assert_eq!(
        (&taught.fingerprint, shop.steps(&taught).await),
        (&plain.fingerprint, shop.steps(&plain).await)
    );
    assert_eq!(
        taught.answer,
        format!("{} “takings” was read as “sales” (review item 1).", plain.answer)
    );
    assert_eq!(shop.ask("上个月的流水").await.fingerprint, plain.fingerprint);

    let second = shop.teach("takings", "takings = units").await;
    assert_eq!(rows(&shop.ask("takings").await), rows(&shop.ask("units").await));
    let notebook = shop.notebook(&OWNER).await;
    notebook.decide(second, ReviewStatus::RolledBack).await.unwrap();
    assert_eq!(rows(&shop.ask("takings").await), rows(&shop.ask("sales").await));
    notebook.decide(first, ReviewStatus::RolledBack).await.unwrap();
    assert_ne!(shop.ask("takings").await.status, Status::Answered);
    assert_eq!(shop.stored(&taught).await.replay().await.unwrap().diverged_at, None);
    let error = notebook.decide(first, ReviewStatus::Rejected).await.unwrap_err();
    assert_eq!(error.to_string(), "Item 1 is rolled back, so it cannot be rejected.");
}

#[tokio::test]
async fn an_example_resolves_its_period_anew() {
    let shop = Fixture::shop().await;
    shop.execute("UPDATE orders SET ordered_at = '2024-03-02' WHERE id = 1").await;
    shop.teach("how did we fare last month?", "sales last month").await;
    let sql = "SELECT count(*) FROM orders WHERE ordered_at >= '2024-02-01' AND ordered_at < '2024-03-01'";
    shop.teach("how busy were we last month", sql).await;
    for (taught, plain) in [
        ("How did we fare last month", "sales last month"),
        ("how busy were we last month?", "orders last month"),
    ] {
        let (march, april) = (shop.ask(taught).await, shop.ask_in_april(taught).await);
        assert_eq!(rows(&march), rows(&shop.ask(plain).await));
        assert_eq!(rows(&april), rows(&shop.ask_in_april(plain).await));
        assert_ne!(rows(&march), rows(&april));
        assert_eq!(shop.stored(&april).await.replay().await.unwrap().diverged_at, None);
    }
    let frozen = shop
        .correct_as(&OWNER, "how busy are we lately", sql, None)
        .await
        .unwrap()
        .proposed
        .remove(0);
    assert!(frozen.caution.is_some());
    shop.notebook(&OWNER).await.decide(frozen.id, ReviewStatus::Approved).await.unwrap();
    assert_eq!(shop.ask_in_april("how busy are we lately").await.status, Status::Refused);
}

#[tokio::test]
async fn a_correction_that_does_not_hold_is_a_note_or_an_error() {
    let shop = Fixture::shop().await;
    for text in
        ["leave out the test orders, they are junk", "takings means zorblat", "units", "by channel"]
    {
        let receipt = shop.correct_as(&OWNER, "takings last month", text, None).await.unwrap();
        assert_eq!(
            (receipt.proposed[0].lesson.kind(), receipt.only_a_note.is_some()),
            ("rule", true),
            "{text}"
        );
    }
    for (text, kind) in [
        ("SELECT nothing FROM orders", None),
        ("DELETE FROM orders", Some(CorrectionKind::Sql)),
        ("takings means zorblat", Some(CorrectionKind::Synonym)),
        ("remember that sales means units", Some(CorrectionKind::Question)),
        (&"long ".repeat(200), None),
        (" ", None),
    ] {
        let error = shop.correct_as(&OWNER, "takings", text, kind).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest, "{text}: {error}");
    }
    let follow_up = shop.ask("sales >> by channel").await;
    let request = FeedbackRequest {
        correction: Some("units by channel".into()),
        ..FeedbackRequest::default()
    };
    let receipt = shop.stored(&follow_up).await.feedback(request).await.unwrap();
    assert!(receipt.only_a_note.unwrap().contains("follow-up"));
    assert_eq!(shop.notebook(&OWNER).await.memory().await.unwrap().version, 0);
}

#[tokio::test]
async fn nothing_crosses_users_unreviewed() {
    let (shop, coast, auditor) = (Fixture::shop().await, user("coast"), user("auditor"));
    for (question, text) in
        [("takings", "takings means sales"), ("fare", "units"), ("fare", "mind the zorblat")]
    {
        shop.correct_as(&coast, question, text, None).await.unwrap();
    }
    shop.ask_as(coast.clone(), None, "remember that loot means sales").await;
    let own = shop.recalled(&coast, "fare").await;
    assert_eq!((own.examples.len(), own.rules.len(), own.memory.len()), (1, 2, 1));
    for other in [&auditor, &OWNER] {
        let seen = shop.recalled(other, "fare").await;
        assert_eq!((seen.examples.len(), seen.rules.len(), seen.memory.len()), (0, 0, 0));
    }
    let notebook = shop.notebook(&auditor).await;
    assert_eq!(
        (notebook.rules().await.unwrap().len(), notebook.gaps().await.unwrap().len()),
        (0, 0)
    );
    assert_eq!(notebook.refute_rule(1).await.unwrap_err().kind(), ErrorKind::NotFound);
    for question in ["takings", "fare", "loot"] {
        assert_ne!(shop.ask_as(auditor.clone(), None, question).await.status, Status::Answered);
    }
    let notebook = shop.notebook(&coast).await;
    assert_eq!(notebook.review_items(None).await.unwrap_err().kind(), ErrorKind::Forbidden);
    assert_eq!(
        notebook.decide(1, ReviewStatus::Approved).await.unwrap_err().kind(),
        ErrorKind::Forbidden
    );

    let notebook = shop.notebook(&OWNER).await;
    notebook.decide(3, ReviewStatus::Approved).await.unwrap();
    assert_eq!(shop.recalled(&auditor, "fare").await.rules, ["mind the zorblat"]);
    notebook.decide(1, ReviewStatus::Rejected).await.unwrap();
    assert!(!shop.recalled(&coast, "fare").await.rules.concat().contains("takings"));
}

#[tokio::test]
async fn nothing_learned_changes_a_permission() {
    let roles = "counter: {metrics: [units], columns: {customers.phone: hide}, explore: true}\n  \
        local: {rows: {regions: \"name = 'Coast'\"}, explore: true}";
    let shop = Fixture::with_roles(roles, "clerk: {role: counter}\n  local: {role: local}").await;
    shop.teach("takings", "takings means sales").await;
    shop.teach("ring list", "SELECT phone FROM customers").await;
    shop.teach("how busy", "SELECT count(*) FROM orders").await;
    for question in ["takings", "ring list"] {
        let reply = shop.ask_as(user("clerk"), None, question).await;
        assert_ne!(reply.status, Status::Answered);
        let journal = format!("{:?}", shop.stored(&reply).await.checkpoints().await.unwrap());
        assert!(!journal.contains("phone") && !journal.contains("sales"), "{journal}");
    }
    assert_eq!(shop.recalled(&user("clerk"), "ring list").await.examples, []);
    shop.ask_as(user("clerk"), None, "remember that loot means sales").await;
    assert_ne!(shop.ask_as(user("clerk"), None, "loot").await.status, Status::Answered);

    let as_local = async |question| rows(&shop.ask_as(user("local"), None, question).await);
    assert_eq!(as_local("takings").await, as_local("sales").await);
    assert_eq!(as_local("how busy").await, as_local("orders").await);
    assert_ne!(as_local("how busy").await, rows(&shop.ask("how busy").await));
    // This role may not explore.
    assert_eq!(shop.ask_as(user("coast"), None, "how busy").await.status, Status::Refused);
}

#[tokio::test]
async fn a_lesson_tells_a_role_no_value_from_outside_its_rows() {
    let shop = Fixture::shop().await;
    shop.execute("UPDATE customers SET name = 'Zorblat' WHERE id = 1").await;
    shop.teach("sales for the whale", "the whale means Zorblat").await;
    assert_eq!(
        rows(&shop.ask("sales for the whale").await),
        rows(&shop.ask("sales for Zorblat").await)
    );
    let reply = shop.ask_as(user("coast"), None, "sales for the whale").await;
    assert!(!reply.answer.contains("Zorblat"), "{}", reply.answer);
}

#[tokio::test]
async fn repeated_failures_become_a_gap_and_a_rule() {
    let shop = Fixture::shop().await;
    for question in ["zorblat by channel", "quux", "Zorblats last month"] {
        shop.ask(question).await;
    }
    let notebook = shop.notebook(&OWNER).await;
    assert!(notebook.rules().await.unwrap().is_empty());
    assert!(!shop.path("home/records.sqlite").exists());
    shop.ask("sales and zorblat").await;
    let gaps = async || -> Vec<_> {
        notebook.gaps().await.unwrap().into_iter().map(|it| (it.words, it.count)).collect()
    };
    assert_eq!(gaps().await, [("zorblat".into(), 3), ("quux".into(), 1)]);
    let rule = notebook.rules().await.unwrap().remove(0);
    assert_eq!(
        (format!("{:.1}", rule.confidence), shop.recalled(&OWNER, "x").await.rules),
        ("0.7".into(), vec![rule.text])
    );

    assert_eq!(notebook.roll_back_rules().await.unwrap().len(), 1);
    shop.teach("zorblat", "zorblat means units").await;
    assert_eq!(gaps().await, [("quux".into(), 1)]);
    let statuses: Vec<_> = notebook.rules().await.unwrap().iter().map(|it| it.status).collect();
    assert_eq!(statuses, [RuleStatus::Active, RuleStatus::RolledBack]);
}

#[tokio::test]
async fn a_lesson_that_no_longer_fits_is_marked_stale() {
    let shop = Fixture::shop().await;
    shop.teach("takings", "takings means sales").await;
    let id = shop.teach("how near the goal", "attainment").await;
    let project = include_str!("shop.yaml").replace("attainment:", "progress:");
    std::fs::write(shop.path("askgraph.yaml"), project).unwrap();
    let shop = shop.restarted().await;
    let stale = shop.notebook(&OWNER).await.recheck().await.unwrap();
    assert_eq!(stale.iter().map(|it| (it.id, &*it.status)).collect::<Vec<_>>(), [(id, "stale")]);
}

#[tokio::test]
async fn memory_is_versioned_and_can_be_told_in_a_question() {
    let shop = Fixture::shop().await;
    let told = shop.ask("Remember that loot means sales.").await;
    assert_eq!(told.answer, "Noted. In your questions “loot” now means “sales”.");
    assert_eq!(
        rows(&shop.ask("sales >> 记住：我负责沿海 >> by channel").await),
        rows(&shop.ask("loot by channel").await)
    );
    let notebook = shop.notebook(&OWNER).await;
    let change = async |change| -> Vec<_> {
        notebook
            .change_memory(change)
            .await
            .unwrap()
            .body
            .notes
            .into_iter()
            .map(|it| it.text)
            .collect()
    };
    assert_eq!(
        change(MemoryChange::Add("loot means units".into())).await,
        ["我负责沿海", "loot means units"]
    );
    assert_eq!(change(MemoryChange::Forget(2)).await, ["loot means units"]);
    assert_eq!(change(MemoryChange::Rollback(None)).await.len(), 2);
    assert_eq!(change(MemoryChange::Rollback(Some(1))).await, ["loot means sales."]);
    assert_eq!(notebook.memory_history().await.unwrap().len(), 6);
    let error = notebook.change_memory(MemoryChange::Rollback(Some(9))).await.unwrap_err();
    assert_eq!(error.to_string(), "There is no version 9.");

    change(MemoryChange::Erase).await;
    assert!(!shop.holds("home/records.sqlite", "loot"));
    assert_eq!(shop.stored(&told).await.replay().await.unwrap().diverged_at, None);
    assert_eq!(notebook.memory().await.unwrap().body.notes, []);
}

#[tokio::test]
async fn records_are_encrypted_with_the_runs() {
    let shop = Fixture::shop().await;
    let agent = Agent::open_with_key(&shop.path("sealed"), Some(Key::generate())).await.unwrap();
    let notebook = agent.notebook(&shop.choice(), &OWNER).await.unwrap();
    notebook.change_memory(MemoryChange::Add("zorblat".into())).await.unwrap();
    assert_eq!(notebook.memory().await.unwrap().body.notes[0].text, "zorblat");
    assert!(!shop.holds("sealed", "zorblat"));
}

#[tokio::test]
async fn damaged_records_stop_no_question_and_are_reported() {
    let shop = Fixture::shop().await;
    std::fs::write(
        shop.path("home/records.sqlite"),
        "not a database, but long enough to be taken for one",
    )
    .unwrap();
    let reply = shop.ask("sales").await;
    assert_eq!(reply.status, Status::Answered);
    assert!(
        reply.warnings[0].starts_with("What was learned is not applied."),
        "{:?}",
        reply.warnings
    );
}
