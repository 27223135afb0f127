//! A name as words. Comparisons ignore plurals, and lists of phrases are separated by `|`.

use std::fmt;
use std::hash::{Hash, Hasher};

use askgraph_semantic::phrase_key::singular;
use askgraph_semantic::text::is_han;

use super::vocabulary::UNITS;

/// Each Chinese character is a word of its own, since nothing marks where its words end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(Vec<Word>);

#[derive(Clone, Debug)]
struct Word {
    written: String,
    /// The same for a singular and its plural.
    key: String,
}

impl Name {
    /// From lower-case words with spaces between them.
    pub fn of(phrase: &str) -> Self {
        let mut words: Vec<String> = Vec::new();
        for word in phrase.split_whitespace() {
            let mut starts_word = true;
            for character in word.chars() {
                match words.last_mut().filter(|_| !starts_word && !is_han(character)) {
                    Some(last) => last.push(character),
                    None => words.push(character.into()),
                }
                starts_word = is_han(character);
            }
        }
        Self(words.into_iter().map(|it| Word { key: singular(&it).into(), written: it }).collect())
    }

    pub fn id(&self) -> String {
        if self.0.is_empty() { "unnamed".into() } else { self.to_string().replace(' ', "_") }
    }

    /// What one of them is called. A word whose singular is in doubt stays as it is.
    pub fn one(&self) -> String {
        let text = self.to_string();
        let endings =
            [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", "")];
        let one =
            endings.iter().find_map(|(many, one)| Some(text.strip_suffix(many)?.to_owned() + one));
        let is_doubtful = self.ends_with_any("series|species|movies|news|statuses");
        one.filter(|one| !is_doubtful && Self::of(one) == *self).unwrap_or(text)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|word| word.written.as_str())
    }

    pub fn is(&self, phrase: &str) -> bool {
        self.is_any(phrase)
    }

    pub fn is_any(&self, phrases: &str) -> bool {
        self.likely(phrases).any(|phrase| *self == phrase)
    }

    pub fn ends_with(&self, end: &Self) -> bool {
        end.len() > 0 && self.0.ends_with(&end.0)
    }

    pub fn ends_with_any(&self, phrases: &str) -> bool {
        self.likely(phrases).any(|phrase| self.ends_with(&phrase))
    }

    pub fn has(&self, part: &Self) -> bool {
        self.0.windows(part.len().max(1)).any(|words| words == part.0)
    }

    pub fn has_any(&self, phrases: &str) -> bool {
        self.likely(phrases).any(|phrase| self.has(&phrase))
    }

    /// The phrases that begin like one of the words. Reading all the others would be slow.
    fn likely(&self, phrases: &str) -> impl Iterator<Item = Self> {
        let begins = |phrase: &&str| {
            self.0
                .iter()
                .any(|word| word.key.bytes().zip(phrase.bytes()).take(2).all(|(a, b)| a == b))
        };
        phrases.split('|').filter(begins).map(Self::of)
    }

    /// The whole name, then each shorter ending of it.
    pub fn endings(&self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(|at| Self(self.0[at..].to_vec()))
    }

    /// The words on each side of the phrase.
    pub fn around(&self, phrase: &str) -> Option<(Self, Self)> {
        let Self(part) = Self::of(phrase);
        let at = self.0.windows(part.len().max(1)).position(|words| words == part)?;
        Some((Self(self.0[..at].to_vec()), Self(self.0[at + part.len()..].to_vec())))
    }

    pub fn before(&self, end: &Self) -> Option<Self> {
        let (rest, tail) = self.0.split_at(self.len().checked_sub(end.len())?);
        (end.len() > 0 && tail == end.0).then(|| Self(rest.to_vec()))
    }

    pub fn after(&self, start: &Self) -> Option<Self> {
        let (head, rest) = self.0.split_at_checked(start.len())?;
        (start.len() > 0 && head == start.0).then(|| Self(rest.to_vec()))
    }

    /// The last word, which in Chinese may be two characters.
    pub fn last(&self) -> Self {
        let length = if self.ends_with_any("编号|编码|代码|名称|信息") { 2 } else { 1 };
        Self(self.0[self.len().saturating_sub(length)..].to_vec())
    }

    pub fn without_last(&self) -> Self {
        self.before(&self.last()).unwrap_or_default()
    }

    /// What the name is a kind of: "type" in "type of room" and in "room type 2".
    pub fn head(&self) -> Self {
        let head = self.around("of").map_or_else(|| self.clone(), |(head, _)| head);
        if head.last().id().parse::<u8>().is_ok() { head.without_last() } else { head }
    }

    /// "cost" for "repair cost" or "cost of repair", where the owner is "repairs".
    pub fn without_owner(&self, owner: &Self) -> Self {
        let rest = self
            .after(owner)
            .or_else(|| self.around("of").filter(|(_, of)| of == owner).map(|it| it.0));
        rest.filter(|rest| rest.len() > 0).unwrap_or_else(|| self.clone())
    }

    /// "seats" for "number of seats", "number seats" or "seats count".
    pub fn counted(&self) -> Option<Self> {
        let starts = ["number of", "count of", "number", "count"];
        (starts.iter().find_map(|start| self.after(&Self::of(start))))
            .or_else(|| self.before(&Self::of("count")))
            .filter(|things| things.len() > 0)
    }

    pub fn unit(&self) -> Option<&'static str> {
        self.split_unit().map(|(_, unit)| unit)
    }

    pub fn without_unit(&self) -> Self {
        self.split_unit().map_or_else(|| self.clone(), |(rest, _)| rest)
    }

    fn split_unit(&self) -> Option<(Self, &'static str)> {
        let text = self.to_string();
        UNITS.iter().find_map(|(spellings, unit)| {
            // "Week day" is no number of days, so the plural matters here.
            let written = |it: &&str| text.ends_with(it);
            let mut rests =
                spellings.split('|').filter(written).filter_map(|it| self.before(&Self::of(it)));
            let rest = rests.next().filter(|rest| !rest.ends_with_any("per|of|单"))?;
            Some((rest.before(&Self::of("in")).unwrap_or(rest), *unit))
        })
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Word {}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut is_joined = true;
        for word in self.words() {
            let is_chinese = word.starts_with(is_han);
            write!(formatter, "{}{word}", if is_joined || is_chinese { "" } else { " " })?;
            is_joined = is_chinese;
        }
        Ok(())
    }
}
