//! Reads a Markdown page as GitHub shows it.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub struct Page {
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

pub struct Block {
    /// What follows the opening fence, such as `sh`.
    pub kind: String,
    pub text: String,
}

pub fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn pages_in(folder: &str) -> Vec<PathBuf> {
    let paths = in_repository(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let markdown = std::fs::read_to_string(path).unwrap();
        let (mut page, mut text, mut kind) = (Self::default(), String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(fence))) => {
                    (kind, text) = (fence.to_string(), String::new());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Text(piece) | Event::Code(piece) => text += &piece,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { kind: std::mem::take(&mut kind), text: text.clone() });
                }
                _ => {}
            }
        }
        page
    }
}

fn anchor(heading: &str) -> String {
    let is_dropped = |it: char| !it.is_alphanumeric() && !" -_".contains(it);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}
