//! What a page points at, or quotes, is there.

use super::page::{Page, in_repository, pages_in};

#[test]
fn every_relative_link_and_anchor_resolves() {
    let pages = ["", "docs", "docs/reference", "server/console"].map(pages_in).concat();
    let (mut followed, mut broken) = (0, Vec::new());
    for path in pages {
        for link in Page::read(&path).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
            if !target.exists() || !anchor.is_empty() && !has_anchor() {
                broken.push(format!("{}: {link}", path.display()));
            }
            followed += 1;
        }
    }
    assert!(followed > 100 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_is_in_an_index() {
    for (folder, index, prefix) in
        [("docs", "README.md", "docs/"), ("docs/reference", "docs/reference/README.md", "")]
    {
        let links = Page::read(&in_repository(index)).links;
        for page in pages_in(folder).iter().filter(|page| !page.ends_with(index)) {
            let link = format!("{prefix}{}", page.file_name().unwrap().display());
            assert!(links.contains(&link), "{index} lacks {link}");
        }
    }
}

#[test]
fn the_runtime_guide_quotes_examples_that_compile() {
    let squeezed = |code: &str| code.replace(char::is_whitespace, "");
    let examples = squeezed(concat!(
        include_str!("../../../examples/first_graph.rs"),
        include_str!("../../../examples/durable_order.rs"),
    ));
    let mut blocks = Page::read(&in_repository("docs/runtime.md")).blocks;
    blocks.retain(|block| block.kind == "rust");
    assert!(!blocks.is_empty());
    for block in blocks {
        assert!(examples.contains(&squeezed(&block.text)), "{}", block.text);
    }
}
