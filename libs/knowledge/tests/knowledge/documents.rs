//! Passages, rules and examples from Markdown.

use askgraph_knowledge::{Example, Passage};

use crate::support::{EAST, Shelf};

const HANDBOOK: &str = "# Handbook\n\n## Seasons\n\nThe peak season is November.\n\n\
    ```\n# not a heading\n```\n\n## Gross margin\n\nIn the peak season it falls to a third.\n\n\
    ## 旺季\n\n每年十一月是旺季。\n";

#[tokio::test]
async fn a_passage_is_what_stands_under_a_heading_however_the_file_was_saved() {
    for text in [HANDBOOK.to_owned(), format!("\u{feff}{}", HANDBOOK.replace('\n', "\r\n"))] {
        let shelf = Shelf::demo(&[("knowledge/a.MD", &text), ("knowledge/.git/b.md", "seasons")]);
        let found = shelf.search("owner", "which seasons are there?").await.passages;
        let text = "The peak season is November.\n```\n# not a heading\n```".into();
        assert_eq!(found[0], Passage { title: "Handbook › Seasons".into(), text });
        assert_eq!(found.len(), 2);
        assert_eq!(
            shelf.search("owner", "旺季是几月").await.passages[0].text,
            "每年十一月是旺季。"
        );
    }
}

#[tokio::test]
async fn a_role_reads_nothing_that_mentions_or_depends_on_what_it_may_not_know() {
    let shelf = Shelf::demo(&[
        ("knowledge/handbook.md", HANDBOOK),
        ("knowledge/table.md", "The peak shows in finance_bills."),
        ("knowledge/chinese.md", "peak 时毛利率会下降"),
        ("knowledge/field.md", "At the peak, products.unit_cost rises."),
        ("knowledge/about.md", "---\nabout: gross_profit\n---\nThe peak doubles it."),
        ("knowledge/roles.md", "\n---\nroles: [channel_manager]\n---\nThe peak is secret."),
        ("knowledge/rules.md", "- Leave out the peak.\n- Never show COGS."),
        ("knowledge/examples.md", "# Peak levies\n```sql\nSELECT tax_due FROM tax_records\n```"),
    ]);
    let found = shelf.search(EAST, "peak").await;
    assert_eq!(
        found.passages.iter().map(|it| &*it.title).collect::<Vec<_>>(),
        ["Handbook › Seasons"]
    );
    assert_eq!((found.rules, found.examples), (vec!["Leave out the peak.".into()], vec![]));
    let found = shelf.search("owner", "peak").await;
    assert_eq!((found.passages.len(), found.rules.len()), (4, 2));
    let solution = "SELECT tax_due FROM tax_records".into();
    assert_eq!(found.examples, [Example { question: "Peak levies".into(), solution }]);
    assert_eq!(shelf.search("user:douyin_manager", "secret").await.passages.len(), 1);
}

#[tokio::test]
async fn a_file_whose_readers_are_in_doubt_is_left_out_and_reported() {
    let project = format!("{}\nknowledge: [notes, gone.md]", askgraph_demo::PROJECT);
    let shelf = Shelf::new(
        &project,
        &[
            ("notes/a.md", "---\nroles: [regional_manger]\n---\npeak"),
            ("notes/b.md", "---\nroles: [x\n---\npeak"),
            ("notes/c.md", "---\nroles: x\npeak"),
            ("knowledge/d.md", "peak"),
        ],
    );
    assert_eq!(shelf.search("owner", "peak").await.passages, []);
    let problems: Vec<_> = shelf.library.problems().iter().map(|it| &it.message).collect();
    let causes = ["the nearest is `regional_manager`", "line", "no closing", "No such file"];
    assert_eq!(problems.len(), 4);
    assert!(problems.iter().zip(causes).all(|(it, cause)| it.contains(cause)), "{problems:?}");
}

#[tokio::test]
async fn a_long_section_is_cut_into_short_passages() {
    let text = format!("{}The needle is here. {}", "Hay is dry. ".repeat(900), "草".repeat(3_000));
    let found = Shelf::demo(&[("knowledge/a.md", &text)]).search("owner", "needle 草").await;
    assert!(found.passages[0].text.contains("The needle is here."));
    assert!(found.passages.iter().all(|it| it.text.chars().count() <= 800));
}
