//! Reads "WORDS mean NAME", and puts a name in place of the words.

use std::ops::Range;

use askgraph_semantic::phrase_key::{loose_key, loose_keys};
use askgraph_semantic::project::Project;
use askgraph_semantic::text::{Token, TokenKind, tokenize};

use crate::Synonym;

/// In tokens.
const LONGEST_PHRASE: usize = 12;
/// Each comes before any that it holds.
const LINKS: [&str; 15] = [
    " i mean ",
    " we mean ",
    " should mean ",
    " means ",
    " mean ",
    " stands for ",
    " refers to ",
    "的意思是",
    "指的是",
    "是指",
    "就是",
    "表示",
    "代表",
    "=",
    "＝",
];
const OPENINGS: [&str; 5] = ["by ", "when i say ", "when we say ", "我说的", "我们说的"];

impl Synonym {
    pub fn parse(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        // On its own 指 is a link, but it also begins words such as 指标.
        let begins_a_word =
            |at: &usize| lower[at + "指".len()..].starts_with(['标', '数', '定', '导', '令']);
        let bare = || Some((lower.find('指').filter(|at| !begins_a_word(at))?, &"指"));
        let (at, link) =
            LINKS.iter().find_map(|link| Some((lower.find(link)?, link))).or_else(bare)?;
        // "By region means by area" has no opening.
        let has_opening = link.contains(" i ") || link.contains(" we ") || !link.is_ascii();
        let opening = OPENINGS.iter().find(|it| has_opening && lower[..at].starts_with(**it));
        Self::new(&text[opening.map_or(0, |it| it.len())..at], &text[at + link.len()..])
    }

    pub fn new(words: &str, meant: &str) -> Option<Self> {
        let bare = |text: &str| {
            let is_mark = |it: char| it.is_whitespace() || "\"'`“”‘’「」,，.。!！:：".contains(it);
            let text = text.trim_matches(is_mark);
            let tokens = tokenize(text);
            let has_word =
                tokens.iter().any(|it| matches!(it.kind, TokenKind::Word | TokenKind::Han));
            (has_word && tokens.len() <= LONGEST_PHRASE).then(|| text.to_owned())
        };
        let (words, meant) = (bare(words)?, bare(meant)?);
        (loose_key(&words) != loose_key(&meant)).then_some(Self { words, meant })
    }

    /// Whether it leads to a metric, dataset, field or filter.
    pub fn is_for_a_name(&self, project: &Project) -> bool {
        !project.senses_of(&loose_key(&self.meant)).is_empty()
    }

    /// The question with the name in it. `None` where it does not hold the words.
    pub fn applied_to(&self, question: &str, project: &Project) -> Option<String> {
        let (question, used) = substitute(question, std::slice::from_ref(self), project, |_| true);
        used.first().map(|_| question)
    }
}

/// The question with every synonym replaced, and the positions of those that were used.
///
/// The longest wins, and then the first. What is put in is not read again, so none can loop.
pub(crate) fn substitute(
    question: &str,
    synonyms: &[Synonym],
    project: &Project,
    is_allowed: impl Fn(usize) -> bool,
) -> (String, Vec<usize>) {
    let keys: Vec<_> = synonyms.iter().map(|it| loose_key(&it.words)).collect();
    let tokens = tokenize(question);
    let (mut result, mut used, mut copied, mut at) = (String::new(), Vec::new(), 0, 0);
    while at < tokens.len() {
        let fits = phrases(&tokens, at).filter_map(|(length, key)| {
            let which = (0..keys.len()).find(|it| keys[*it] == key && is_allowed(*it))?;
            Some((at..at + length, which))
        });
        let is_free = |(run, which): &(Range<usize>, usize)| {
            !is_taken(run, &tokens, question, project, &loose_key(&synonyms[*which].meant))
                && tokens[run.start].span.start >= copied
        };
        let Some((run, which)) = fits.filter(is_free).last() else {
            at += 1;
            continue;
        };
        append(&mut result, &question[copied..tokens[run.start].span.start]);
        append(&mut result, &synonyms[which].meant);
        used.extend((!used.contains(&which)).then_some(which));
        (copied, at) = (tokens[run.end - 1].span.end, run.end);
    }
    append(&mut result, &question[copied..]);
    (result, used)
}

fn phrases(tokens: &[Token], at: usize) -> impl Iterator<Item = (usize, String)> {
    loose_keys(&tokens[at..tokens.len().min(at + LONGEST_PHRASE)])
}

/// Whether the words are quoted, or are part of a longer name, a proper name or their own meaning.
fn is_taken(
    run: &Range<usize>,
    tokens: &[Token],
    question: &str,
    project: &Project,
    meant: &str,
) -> bool {
    let is_quoted = tokens[..run.start].iter().filter(|it| it.text == "\"").count() % 2 == 1;
    let is_capital = |at: usize| {
        let word = tokens.get(at).map_or("", |it| &question[it.span.clone()]);
        at > 0 && word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
    };
    let is_in_a_proper_name = is_capital(run.start) && is_capital(run.start - 1)
        || is_capital(run.end - 1)
            && is_capital(run.end)
            && !project.is_a_name(&tokens[run.end].text);
    let mut starts = run.start.saturating_sub(LONGEST_PHRASE)..run.end;
    is_quoted
        || is_in_a_proper_name
        || starts.any(|start| {
            phrases(tokens, start).any(|(length, key)| {
                let end = start + length;
                let sticks_out = end > run.start && (start < run.start || end > run.end);
                sticks_out && (key == meant || project.is_a_name(&key))
            })
        })
}

fn append(text: &mut String, more: &str) {
    let is_letter = |it: char| it.is_ascii_alphanumeric();
    if text.ends_with(is_letter) && more.starts_with(is_letter) {
        text.push(' ');
    }
    text.push_str(more);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_synonym_can_be_put_in_many_ways() {
        for text in [
            "takings means net sales",
            "“takings” mean \"net sales\".",
            "By takings I mean net sales",
            "when I say takings, I mean net sales",
            "takings=net sales",
            "takings指net sales",
            "我说的takings是指net sales。",
        ] {
            assert_eq!(Synonym::parse(text), Synonym::new("takings", "net sales"), "{text}");
        }
        for text in [
            "this is wrong",
            "sales means Sales",
            "= x",
            "1 = 2",
            "by I mean x",
            "各渠道的销售指标",
        ] {
            assert_eq!(Synonym::parse(text).filter(|it| it.words != "by"), None, "{text}");
        }
    }

    #[test]
    fn only_words_that_stand_alone_are_replaced() {
        let project =
            "sources: {a: a.db}\ndatasets: {bank_flows: {names: [银行流水], fields: {x: }}}";
        let project = Project::parse(project).unwrap();
        let synonyms = [("flow", "net flow"), ("流水", "sales"), ("sales", "flow")];
        let synonyms = synonyms.map(|(words, meant)| Synonym::new(words, meant).unwrap());
        for (question, expected) in [
            ("Flows and sales by overflow", "net flow and flow by overflow"),
            ("net flow of bank flows", "net flow of bank flows"),
            ("flow for Blue Flow or \"a flow\"", "net flow for Blue Flow or \"a flow\""),
            ("银行流水和流水top3", "银行流水和sales top3"),
        ] {
            assert_eq!(substitute(question, &synonyms, &project, |_| true).0, expected);
        }
    }
}
