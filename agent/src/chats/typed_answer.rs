//! Whether a message answers the chat's open question, or asks a new one.

use askgraph_semantic::resolver::Offer;

const YES: [&str; 17] = [
    "yes",
    "y",
    "yes please",
    "yeah",
    "yep",
    "ok",
    "okay",
    "sure",
    "correct",
    "是",
    "是的",
    "对",
    "对的",
    "好",
    "好的",
    "可以",
    "确认",
];
const NO: [&str; 6] = ["no", "n", "nope", "不", "不是", "不对"];
/// A longer number is a year or a value.
const MOST_DIGITS: usize = 2;

pub(crate) enum Typed<'a> {
    Picks(&'a Offer),
    /// It is meant as an answer, and fits no one option.
    Unclear,
    NewQuestion,
}

impl<'a> Typed<'a> {
    pub fn read(text: &str, options: &'a [Offer]) -> Self {
        let text = plain(text);
        let number = text.parse::<usize>().ok().filter(|_| text.len() <= MOST_DIGITS);
        let named: Vec<_> = options.iter().filter(|it| plain(&it.label) == text).collect();
        let numbered = number.and_then(|number| options.get(number.checked_sub(1)?));
        let picked = match (&named[..], numbered) {
            // "2" could be the second option, or the one that reads "2".
            ([named], Some(numbered)) => Some(numbered).filter(|it| it.id == named.id),
            ([named], None) => Some(*named),
            ([_, _, ..], _) => None,
            _ if number.is_some() => numbered,
            _ if YES.contains(&text.as_str()) => options.iter().find(|it| it.recommended),
            _ if NO.contains(&text.as_str()) => options.iter().find(|it| it.id == "no"),
            _ => return Self::NewQuestion,
        };
        picked.map_or(Self::Unclear, Self::Picks)
    }
}

fn plain(text: &str) -> String {
    let narrow = |it| match it {
        '！'..='～' => char::from_u32(it as u32 - 0xfee0).unwrap_or(it),
        _ => it,
    };
    let text = text.chars().map(narrow).collect::<String>().to_lowercase();
    let text = text.trim().trim_end_matches(['.', '!', '。']);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
