//! Changes a YAML text so that it holds another tree, and leaves alone all that need not change.

use std::collections::HashSet;
use std::ops::Range;

use askgraph_semantic::project::from_yaml;
use serde_json::Value;
use tree_sitter::Node;

use super::Tree;
use super::render::{Style, Written};
use super::syntax::{self, MERGE};

/// The result is read back as the loader reads it, and is given only if that is exactly `wanted`.
pub fn rewritten(text: &str, wanted: &Tree) -> Result<String, String> {
    let body = text.trim_start_matches('\u{feff}');
    let read = |text: &str| from_yaml::<Value>(text).map_err(|it| it.to_string());
    for style in [Style::Readable, Style::Quoted] {
        let mut edited = body.to_owned();
        // Taking out a key can uncover a merged one, which a second round then deals with.
        for _ in 0..2 {
            let Ok(next) = spliced(&edited, wanted, style) else { break };
            edited = next;
            if let Some(found) = Tree::parse(&edited).ok().filter(|it| it == wanted)
                && read(&edited)? == read(&Style::Quoted.flow(&found))?
            {
                return Ok(format!("{}{edited}", &text[..text.len() - body.len()]));
            }
        }
    }
    Err("the result would not be read as it was meant".into())
}

fn spliced(text: &str, wanted: &Tree, style: Style) -> Result<String, String> {
    let (old, parsed) = (Tree::parse(text)?, syntax::parse(text)?);
    let top = syntax::top(&parsed).and_then(syntax::content).filter(|it| syntax::is_mapping(*it));
    let top = top.ok_or("it holds no mapping")?;
    let is_crlf = text.split('\n').next().is_some_and(|line| line.ends_with('\r'));
    let newline = if is_crlf { "\r\n" } else { "\n" };
    let mut editor = Editor { text, style, newline, splices: Vec::new(), loosened: HashSet::new() };
    if !editor.mapping(top, &old, wanted) {
        editor.splices = vec![(top.start_byte()..syntax::end(top, text), style.flow(wanted))];
    }
    editor.splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in editor.splices {
        edited += text.get(done..range.start).ok_or("two changes overlap")?;
        edited += &replacement;
        done = range.end;
    }
    Ok(edited + &text[done..])
}

struct Editor<'a> {
    text: &'a str,
    style: Style,
    newline: &'static str,
    splices: Vec<(Range<usize>, String)>,
    /// Anchors whose value changes or goes. Their aliases are written out, and so keep their value.
    loosened: HashSet<&'a str>,
}

impl Editor<'_> {
    fn stays(&self, node: Node, old: &Tree, new: &Tree) -> bool {
        old == new && !self.rests_on_a_change(node)
    }

    fn rests_on_a_change(&self, node: Node) -> bool {
        !self.loosened.is_empty()
            && syntax::names("alias", node, self.text).iter().any(|it| self.loosened.contains(it))
    }

    fn loosen(&mut self, node: Node) {
        self.loosened.extend(syntax::names("anchor", node, self.text));
    }

    fn pair(&mut self, pair: Node, key: &str, old: &Tree, new: &Tree) {
        if self.stays(pair, old, new) {
            return;
        }
        let value = syntax::value(pair);
        if let Some((value, content)) = value.zip(value.and_then(syntax::content)) {
            let is_done = match new {
                Tree::Map(_) if syntax::is_mapping(content) => self.mapping(content, old, new),
                Tree::List(items) if syntax::is_sequence(content) => {
                    self.sequence(content, old.items(), items)
                }
                _ => false,
            };
            if is_done {
                return self
                    .loosened
                    .extend(syntax::anchor(value, self.text).filter(|_| old != new));
            }
        }
        self.loosen(pair);
        let end = syntax::end(pair, self.text);
        let Some(colon) = syntax::children(pair).into_iter().find(|it| it.kind() == ":") else {
            return self.splices.push((pair.start_byte()..end, self.style.flow_pair(key, new)));
        };
        let Written { head, lines } = match syntax::is_flow(pair) {
            true => Written { head: format!(" {}", self.style.flow(new)), lines: Vec::new() },
            false => self.style.value(new, pair.start_position().column),
        };
        match value.and_then(syntax::content) {
            // The comments between its entries stay.
            Some(block)
                if !syntax::is_flow(block)
                    && (syntax::is_mapping(block) || syntax::is_sequence(block)) =>
            {
                let anchor = value.and_then(|it| it.child(0)).filter(|it| *it != block);
                let start = anchor.unwrap_or(colon).end_byte();
                self.splices.push((colon.end_byte()..start, head));
                syntax::items(block).into_iter().for_each(|it| self.remove_lines(it));
            }
            _ => self.splices.push((colon.end_byte()..end, head)),
        }
        self.add_lines(end, lines);
    }

    /// False, with nothing done, where it must be written anew.
    fn mapping(&mut self, mapping: Node, old: &Tree, new: &Tree) -> bool {
        let pairs = syntax::items(mapping);
        let keys: Vec<_> = pairs.iter().map(|it| syntax::key(*it, self.text)).collect();
        let written: HashSet<_> = keys.iter().collect();
        let is_kept: Vec<_> =
            keys.iter().map(|key| key == MERGE || new.get(key).is_some()).collect();
        let merged = pairs.iter().zip(&keys).find(|(_, key)| *key == MERGE);
        if !is_kept.contains(&true)
            || merged.is_some_and(|(pair, _)| self.rests_on_a_change(*pair))
            || old.keys().any(|key| !written.contains(key) && new.get(key).is_none())
        {
            return false;
        }
        for (pair, key) in pairs.iter().zip(&keys).filter(|(_, key)| *key != MERGE) {
            match new.get(key) {
                Some(value) => self.pair(*pair, key, old.at(key), value),
                None => self.loosen(*pair),
            }
        }
        let added =
            new.entries().filter(|(key, it)| !written.contains(key) && old.get(key) != Some(it));
        let (style, column) = (self.style, pairs[0].start_position().column);
        let added = added.flat_map(|(key, value)| match (syntax::is_flow(mapping), column) {
            (true, _) => vec![style.flow_pair(key, value)],
            (false, 0) => [vec![String::new()], style.pair(key, value, 0)].concat(),
            (false, _) => style.pair(key, value, column),
        });
        self.keep_and_add(mapping, &is_kept, added.collect());
        true
    }

    fn sequence(&mut self, sequence: Node, old: &[Tree], new: &[Tree]) -> bool {
        let (items, mut rest) = (syntax::items(sequence), new);
        let mut fates = Vec::new();
        for was in old {
            let fate = rest.first().filter(|next| old.len() == new.len() || *next == was);
            rest = &rest[usize::from(fate.is_some())..];
            fates.push(fate);
        }
        let is_kept: Vec<_> = fates.iter().map(Option::is_some).collect();
        if !is_kept.contains(&true) {
            return false;
        }
        let (style, is_flow) = (self.style, syntax::is_flow(sequence));
        for ((item, was), fate) in items.iter().zip(old).zip(fates) {
            if fate.is_none_or(|it| !self.stays(*item, was, it)) {
                self.loosen(*item);
                let range = item.start_byte()..syntax::end(*item, self.text);
                let written = |it| if is_flow { style.flow(it) } else { style.item(it, 0) };
                self.splices.extend(fate.map(|it| (range, written(it))));
            }
        }
        let column = items[0].start_position().column;
        let added =
            rest.iter().map(|it| if is_flow { style.flow(it) } else { style.item(it, column) });
        self.keep_and_add(sequence, &is_kept, added.collect());
        true
    }

    /// At least one item is kept.
    fn keep_and_add(&mut self, container: Node, is_kept: &[bool], added: Vec<String>) {
        let items = syntax::items(container);
        let gone = items.iter().zip(is_kept).filter(|(_, is_kept)| !**is_kept).map(|(it, _)| *it);
        if !syntax::is_flow(container) {
            gone.for_each(|it| self.remove_lines(it));
            return self.add_lines(syntax::end(container, self.text), added);
        }
        for item in gone {
            self.splices.push((item.byte_range(), String::new()));
            self.remove_comma_after(item);
        }
        let last = is_kept.iter().rposition(|it| *it).unwrap_or_default();
        let end = syntax::end(items[last], self.text);
        self.splices.push((end..end, added.iter().flat_map(|it| [", ", it]).collect()));
        if last + 1 < items.len() {
            self.remove_comma_after(items[last]);
        }
    }

    fn remove_comma_after(&mut self, item: Node) {
        let mut later = std::iter::successors(item.next_sibling(), Node::next_sibling);
        if let Some(comma) = later.find(|it| it.kind() != "comment").filter(|it| it.kind() == ",") {
            let rest = &self.text[comma.end_byte()..];
            let spaces = rest.len() - rest.trim_start_matches(' ').len();
            // A comment needs its space.
            let spaces = if rest[spaces..].starts_with('#') { 0 } else { spaces };
            self.splices.push((comma.start_byte()..comma.end_byte() + spaces, String::new()));
        }
    }

    fn remove_lines(&mut self, item: Node) {
        let before = &self.text[..self.text[..item.start_byte()].rfind('\n').unwrap_or(0)];
        let (start, end) = (before.trim_end_matches('\r').len(), syntax::end(item, self.text));
        self.splices.push((start..self.end_of_line(end), String::new()));
    }

    fn add_lines(&mut self, after: usize, lines: Vec<String>) {
        let at = self.end_of_line(after);
        self.splices.push((at..at, lines.iter().flat_map(|line| [self.newline, line]).collect()));
    }

    fn end_of_line(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }
}
