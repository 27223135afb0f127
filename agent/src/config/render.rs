//! Writes a tree as YAML, in which text stays text whatever it holds.

use askgraph_draft::yaml::scalar;

use super::Tree;

/// What fits in this many characters is written on one line.
const WIDTH: usize = 88;
const INDENT: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As a person would: few quotes, and long texts in lines.
    Readable,
    Quoted,
}

/// A value in a block: what follows its key's colon, and the lines under that.
pub struct Written {
    pub head: String,
    pub lines: Vec<String>,
}

impl Style {
    pub fn text(self, text: &str) -> String {
        let written = match self {
            Self::Readable => scalar(text),
            Self::Quoted => serde_json::Value::from(text).to_string(),
        };
        let escaped =
            |it: char| if is_odd(it) { format!("\\u{:04x}", it as u32) } else { it.into() };
        written.chars().map(escaped).collect()
    }

    pub fn flow(self, tree: &Tree) -> String {
        match tree {
            Tree::Null => "null".into(),
            Tree::Plain(text) => text.clone(),
            Tree::Text(text) => self.text(text),
            Tree::List(items) => {
                format!("[{}]", items.iter().map(|it| self.flow(it)).collect::<Vec<_>>().join(", "))
            }
            Tree::Map(map) => {
                let pairs: Vec<_> = map.iter().map(|(key, it)| self.flow_pair(key, it)).collect();
                format!("{{{}}}", pairs.join(", "))
            }
        }
    }

    pub fn flow_pair(self, key: &str, value: &Tree) -> String {
        format!("{}: {}", self.text(key), self.flow(value))
    }

    /// The lines of a pair whose key stands in this column.
    pub fn pair(self, key: &str, value: &Tree, column: usize) -> Vec<String> {
        let Written { head, lines } = self.value(value, column);
        [format!("{:column$}{}:{head}", "", self.text(key))].into_iter().chain(lines).collect()
    }

    pub fn item(self, item: &Tree, column: usize) -> String {
        format!("{:column$}- {}", "", self.flow(item))
    }

    pub fn value(self, value: &Tree, column: usize) -> Written {
        let (flow, inner) = (self.flow(value), column + INDENT);
        let is_long = column == 0 || flow.chars().count() > WIDTH;
        let (head, lines) = match value {
            Tree::Map(map)
                if !map.is_empty()
                    && (is_long || map.values().any(|it| self.lines(it).is_some())) =>
            {
                (
                    String::new(),
                    map.iter().flat_map(|(key, it)| self.pair(key, it, inner)).collect(),
                )
            }
            Tree::List(items) if is_long && items.iter().any(|it| matches!(it, Tree::Map(_))) => {
                (String::new(), items.iter().map(|it| self.item(it, inner)).collect())
            }
            _ => match self.lines(value) {
                Some(text) => {
                    let line = |it: &str| {
                        if it.is_empty() { String::new() } else { format!("{:inner$}{it}", "") }
                    };
                    (
                        if text.ends_with('\n') { " |" } else { " |-" }.into(),
                        text.lines().map(line).collect(),
                    )
                }
                None => (format!(" {flow}"), Vec::new()),
            },
        };
        Written { head, lines }
    }

    /// A text that is better written in lines, and can be.
    fn lines(self, value: &Tree) -> Option<&str> {
        let text = value.text().filter(|it| self == Self::Readable && it.contains('\n'))?;
        let is_clean = !text.starts_with(char::is_whitespace)
            && !text.ends_with("\n\n")
            && text.lines().all(|line| !line.ends_with(' '))
            && !text.contains(|it| it != '\n' && is_odd(it));
        is_clean.then_some(text)
    }
}

/// JSON leaves some of these as they are, and YAML would refuse them or see the end of a line.
fn is_odd(character: char) -> bool {
    character.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(character)
}
