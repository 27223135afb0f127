//! Where the parts of a YAML text are.

use askgraph_semantic::project::from_yaml;
use tree_sitter::{Node, Parser, Point, Tree};

pub const MERGE: &str = "<<";

/// The grammar counts lines in 16 bits.
const MOST_LINES: usize = 32_000;

pub fn is_too_long(text: &str) -> bool {
    text.lines().count() > MOST_LINES
}

pub fn parse(text: &str) -> Result<Tree, String> {
    if is_too_long(text) {
        return Err(format!("it has more than {MOST_LINES} lines"));
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_yaml::LANGUAGE.into()).map_err(|it| it.to_string())?;
    let parsed = parser.parse(text, None).filter(|it| !it.root_node().has_error());
    parsed.ok_or_else(|| "its layout cannot be followed".into())
}

pub fn top(parsed: &Tree) -> Option<Node<'_>> {
    let document = children(parsed.root_node()).into_iter().find(|it| it.kind() == "document")?;
    children(document).into_iter().find(|it| it.kind().ends_with("_node"))
}

/// With the marks, and without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|it| it.kind() != "comment").collect()
}

/// What follows a node's anchor and tag.
pub fn content(node: Node<'_>) -> Option<Node<'_>> {
    children(node).into_iter().find(|it| !["anchor", "tag"].contains(&it.kind()))
}

pub fn is_mapping(content: Node) -> bool {
    content.kind().ends_with("_mapping")
}

pub fn is_sequence(content: Node) -> bool {
    content.kind().ends_with("_sequence")
}

pub fn is_flow(node: Node) -> bool {
    node.kind().starts_with("flow")
}

/// A mapping's pairs, or a sequence's items.
pub fn items(content: Node<'_>) -> Vec<Node<'_>> {
    children(content).into_iter().filter(Node::is_named).collect()
}

pub fn element(item: Node<'_>) -> Option<Node<'_>> {
    if is_flow(item) { Some(item) } else { items(item).pop() }
}

pub fn key(pair: Node, text: &str) -> String {
    let key = pair.child_by_field_name("key").unwrap_or(pair);
    let written = &text[content(key).unwrap_or(key).byte_range()];
    let unquoted = written.starts_with(['"', '\'']).then(|| from_yaml(written).ok());
    unquoted.flatten().unwrap_or_else(|| written.to_owned())
}

/// The keys that lead to a character, outermost first. With no column, to the line's first.
pub fn keys_at(parsed: &Tree, text: &str, line: u64, column: Option<u64>) -> Option<Vec<String>> {
    let row = (line as usize).checked_sub(1)?;
    let characters = text.lines().nth(row)?.char_indices();
    let mut rest = characters.skip(column.unwrap_or(1).saturating_sub(1) as usize);
    let (column, _) = rest.find(|(_, it)| !it.is_whitespace())?;
    let [start, end] = [column, column + 1].map(|column| Point { row, column });
    let node = parsed.root_node().descendant_for_point_range(start, end);
    let pairs = std::iter::successors(node, Node::parent).filter(|it| it.kind().ends_with("_pair"));
    let mut keys: Vec<_> = pairs.map(|pair| key(pair, text)).collect();
    keys.reverse();
    (!keys.is_empty()).then_some(keys)
}

pub fn value(pair: Node<'_>) -> Option<Node<'_>> {
    pair.child_by_field_name("value")
}

pub fn anchor<'a>(node: Node, text: &'a str) -> Option<&'a str> {
    let anchor = children(node).into_iter().find(|it| it.kind() == "anchor")?;
    Some(&text[anchor.byte_range()][1..])
}

pub fn alias<'a>(content: Node, text: &'a str) -> Option<&'a str> {
    (content.kind() == "alias").then(|| &text[content.byte_range()][1..])
}

/// The names of the anchors, or of the aliases, in and under a node.
pub fn names<'a>(kind: &str, node: Node, text: &'a str) -> Vec<&'a str> {
    match node.kind() == kind {
        true => vec![&text[node.byte_range()][1..]],
        false => children(node).into_iter().flat_map(|it| names(kind, it, text)).collect(),
    }
}

/// Where its own text ends. A block takes in the comments and empty lines after it.
pub fn end(node: Node, text: &str) -> usize {
    match children(node).pop().filter(|_| !node.kind().ends_with("_scalar")) {
        Some(last) => end(last, text),
        None => text[..node.end_byte()].trim_end_matches([' ', '\t', '\r', '\n']).len(),
    }
}
