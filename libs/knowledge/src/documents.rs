//! The project's Markdown, cut into passages, rules and examples.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use askgraph_policies::Scope;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{FieldId, Project, Sense, nearest};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::Deserialize;

use crate::files::{self, Problem};
use crate::mentions::{Identifiers, Mentions};
use crate::terms::Terms;

/// In characters.
pub const LONGEST_PASSAGE: usize = 800;
const MOST_BYTES: usize = 64 << 20;
const TITLE_WEIGHT: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Document,
    Rules,
    Examples,
}

/// Editors add keys of their own, so unknown ones are passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    kind: Option<Kind>,
    #[serde(alias = "role", deserialize_with = "files::list")]
    roles: Option<Vec<String>>,
    #[serde(deserialize_with = "files::list")]
    about: Option<Vec<String>>,
}

#[derive(Default)]
pub struct Documents {
    pub sections: Vec<Section>,
    pub problems: Vec<Problem>,
}

/// What stands under one heading, or one rule. It is shown or withheld as a whole.
pub struct Section {
    pub kind: Kind,
    /// The headings above it, or an example's question.
    pub title: String,
    pub pieces: Vec<(String, Terms)>,
    roles: Option<Vec<String>>,
    about: Vec<Vec<Sense>>,
    mentions: OnceLock<Mentions>,
}

impl Documents {
    pub fn read(paths: &[PathBuf], project: &Project) -> Self {
        let (mut all, mut bytes) = (Self::default(), 0);
        for (root, file) in
            paths.iter().flat_map(|it| files::markdown_under(it).map(move |file| (it, file)))
        {
            let read = file.and_then(|file| {
                let sections = files::read(&file).and_then(|text| {
                    bytes += text.len();
                    if bytes > MOST_BYTES {
                        return Err(format!("the documents pass {} MiB here", MOST_BYTES >> 20));
                    }
                    sections(
                        &text,
                        file.strip_prefix(root.parent().unwrap_or(root)).unwrap_or(&file),
                        project,
                    )
                });
                sections.map_err(|message| Problem { file, message })
            });
            match read {
                Ok(sections) => all.sections.extend(sections),
                Err(problem) => all.problems.push(problem),
            }
            if bytes > MOST_BYTES {
                break;
            }
        }
        all
    }
}

impl Section {
    pub fn is_for<'a>(
        &self,
        scope: &Scope,
        project: &Project,
        identifiers: impl FnOnce() -> &'a Identifiers,
    ) -> bool {
        let mentions = || {
            let texts = self.pieces.iter().map(|(text, _)| text.as_str());
            let whole = texts.fold(self.title.clone() + "\n.\n", |whole, text| whole + text);
            let mut mentions = identifiers().mentions(&whole, project);
            self.about.iter().for_each(|senses| mentions.add(senses.clone()));
            mentions
        };
        (self.roles.as_ref().zip(scope.role()))
            .is_none_or(|(roles, role)| roles.iter().any(|it| it == role))
            && (!scope.is_restricted() || self.mentions.get_or_init(mentions).are_known_to(scope))
    }
}

fn sections(text: &str, path: &Path, project: &Project) -> Result<Vec<Section>, String> {
    let (head, body): (Head, _) = files::front_matter(text)?;
    if let Some(role) = head.roles.iter().flatten().find(|it| !project.roles.contains_key(*it)) {
        return Err(unknown("role", role, project.roles.keys()));
    }
    let about = head.about.iter().flatten().map(|name| senses(name, project));
    let about = about.collect::<Result<Vec<_>, _>>()?;
    let is_in = |name: &str| path.with_extension("").iter().any(|it| it.eq_ignore_ascii_case(name));
    let kind = head.kind.unwrap_or(match () {
        () if is_in("rules") => Kind::Rules,
        () if is_in("examples") => Kind::Examples,
        () => Kind::Document,
    });
    let section = |title: &str, texts: Vec<String>| {
        let terms = |text: &str| Terms::weighted([(title, TITLE_WEIGHT), (text, 1.0)]);
        Section {
            kind,
            title: title.to_owned(),
            pieces: texts.into_iter().map(|text| (text.clone(), terms(&text))).collect(),
            roles: head.roles.clone(),
            about: about.clone(),
            mentions: OnceLock::new(),
        }
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut sections = Vec::new();
    for Part { headings, blocks, code } in parts(body) {
        let title = if headings.is_empty() { name.to_string() } else { headings.join(" › ") };
        let blocks = blocks.into_iter().map(|block| body[block].trim());
        match (kind, headings.last()) {
            (Kind::Document, _) => sections.push(section(&title, passages(blocks))),
            (Kind::Rules, _) => {
                // The word itself may be the name of a dataset that some role lacks.
                let topic =
                    headings.join(" ").to_lowercase().replace("rules", "").replace("规则", "");
                let rules =
                    blocks.map(|it| it.strip_prefix("- ").or(it.strip_prefix("* ")).unwrap_or(it));
                sections.extend(rules.map(|rule| section(&topic, vec![rule.to_owned()])));
            }
            (Kind::Examples, Some(question)) => {
                let solution = code.unwrap_or_else(|| blocks.collect::<Vec<_>>().join("\n"));
                sections.push(section(question, vec![solution.trim().to_owned()]));
            }
            (Kind::Examples, None) => {}
        }
    }
    Ok(sections)
}

fn senses(name: &str, project: &Project) -> Result<Vec<Sense>, String> {
    match project.senses_of(&loose_key(name)) {
        _ if project.fields.contains_key(&FieldId::new(name)) => {
            Ok(vec![Sense::Field(FieldId::new(name))])
        }
        [] => {
            let metrics = project.metrics.keys().map(ToString::to_string);
            Err(unknown(
                "name",
                name,
                metrics.chain(project.datasets.keys().map(ToString::to_string)),
            ))
        }
        senses => Ok(senses.to_vec()),
    }
}

pub fn unknown(kind: &str, name: &str, valid: impl IntoIterator<Item = impl ToString>) -> String {
    let hint = nearest(name, valid).map(|it| format!("; the nearest is `{it}`"));
    format!("the project has no {kind} `{name}`{}", hint.unwrap_or_default())
}

#[derive(Default)]
struct Part {
    headings: Vec<String>,
    /// Paragraphs, tables, code and the items of lists.
    blocks: Vec<Range<usize>>,
    /// The text of its first block of code.
    code: Option<String>,
}

fn parts(markdown: &str) -> Vec<Part> {
    let mut parts = vec![Part::default()];
    let mut above: Vec<(HeadingLevel, String)> = Vec::new();
    let (mut depth, mut words) = (0, String::new());
    for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let last = parts.len() - 1;
        match event {
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            Event::Start(_) => depth += 1,
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(_) if depth > 1 => depth -= 1,
            Event::End(tag) => {
                let words = std::mem::take(&mut words);
                depth = 0;
                if let TagEnd::Heading(level) = tag {
                    above.retain(|(higher, _)| *higher < level);
                    above.push((level, words));
                    let headings = above.iter().map(|(_, title)| title.clone()).collect();
                    parts.push(Part { headings, ..Part::default() });
                    continue;
                }
                if tag == TagEnd::CodeBlock {
                    parts[last].code.get_or_insert(words);
                }
                parts[last].blocks.push(span);
            }
            _ => {}
        }
    }
    parts.retain(|part| !part.blocks.is_empty());
    parts
}

/// Packs the text into passages, which end with a line or a sentence where they can.
fn passages<'a>(blocks: impl Iterator<Item = &'a str>) -> Vec<String> {
    let text = blocks.collect::<Vec<_>>().join("\n");
    let (mut passages, mut rest) = (Vec::new(), text.as_str());
    while let Some((limit, _)) = rest.char_indices().nth(LONGEST_PASSAGE) {
        let after = |mark: &&str| Some(rest[..limit].rfind(mark)? + mark.len());
        let end = ["\n", "。", ". ", " "].iter().filter_map(after).find(|end| *end > limit / 2);
        let (passage, more) = rest.split_at(end.unwrap_or(limit));
        passages.push(passage.to_owned());
        rest = more;
    }
    passages.push(rest.to_owned());
    passages
}
