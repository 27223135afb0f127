//! Changes sample texts word by word, so that much of their structure survives.

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 2 13 32 366 0.0 .5 1e308 1e999 1e-400 9999 10000 0001 32768 65536 \
    2147483647 2147483648 4294967296 9223372036854775807 9223372036854775808 18446744073709551616 \
    79228162514264337593543950336 0.00000000000000000000000000001 1,000,000 99999999 00000101 \
    9999-12-31 0000-01-01 2024-02-30 1000-01-01 99:99 九千九百九十九万亿 零 两百 半 ½ ² ٣ Ⅻ";
/// Characters that vanish, expand, combine or change their length with their case, and punctuation.
const ODDITIES: &str = "\0\t\r\n\u{7f}\u{85}\u{a0}\u{200b}\u{200d}\u{202e}\u{2028}\u{3000}\u{feff}\
    \u{301}\u{fffd}\u{10ffff}İıẞßǅſKȺﬁﷺ㍿㋀㏠⑴…℃№😀𠀀é'\"`“”‘’「」（）()[]{}\\%_$?:;,.，。、-—~*/|&#@!<>=";

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// What stands in double quotes in Rust code. Other tests and the grammar are the best samples.
pub fn literals(sources: &[&'static str]) -> Vec<&'static str> {
    let quoted = sources.iter().flat_map(|source| {
        let unescaped = source.lines().filter(|line| !line.contains("\\\""));
        unescaped.flat_map(|line| line.split('"').skip(1).step_by(2))
    });
    quoted.filter(|text| !text.trim().is_empty()).collect()
}

/// Runs of ASCII letters and digits, and each other character.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

pub struct Mutator<'a> {
    pub samples: Vec<&'a str>,
    pub words: Vec<&'a str>,
    /// Each holds an `@` where the wrapped text goes.
    pub wrappers: &'a [&'a str],
    /// In characters.
    pub longest: usize,
}

impl Mutator<'_> {
    pub fn text(&self, random: &mut Rng) -> String {
        let sample = pick(random, &self.samples);
        self.changed(random, sample)
    }

    pub fn changed(&self, random: &mut Rng, text: &str) -> String {
        let changes = pick(random, &[1, 1, 1, 2, 2, 3, 6]);
        (0..changes).fold(text.to_owned(), |text, _| {
            self.changed_once(random, &text).chars().take(self.longest).collect()
        })
    }

    fn changed_once(&self, random: &mut Rng, text: &str) -> String {
        let (own, other) = (pieces(text), pieces(pick(random, &self.samples)));
        let start = random.usize(..=own.len());
        let end = own.len().min(start + pick(random, &[1, 1, 1, 2, 3, 5, 9]));
        let [before, part, after] =
            [&own[..start], &own[start..end], &own[end..]].map(<[_]>::concat);
        let (word, times) =
            (pick(random, &self.words), pick(random, &[1, 1, 1, 2, 2, 3, 8, 30, 200]));
        let middle = match random.u8(..16) {
            0 | 1 => word.to_owned(),
            2..=4 => format!(" {word} {part}"),
            5 => String::new(),
            6 => part.repeat(times + 1),
            7 => {
                let (open, close) = pick(random, self.wrappers).split_once('@').unwrap();
                [open.repeat(times), part, close.repeat(times)].concat()
            }
            8 => format!("{}{part}", random.choice(Vec::from_iter(ODDITIES.chars())).unwrap()),
            9 => part.to_uppercase().chars().map(full_width).collect(),
            10 => {
                return String::from_utf8_lossy(&text.as_bytes()[..random.usize(..=text.len())])
                    .into();
            }
            11 => return format!("{text} {}", other[random.usize(..=other.len())..].concat()),
            12 | 13 => {
                // Crossing over at a word that both have keeps the grammar on either side of it.
                let shared = other.iter().enumerate().filter(|it| own.get(start) == Some(it.1));
                let at = random.choice(Vec::from_iter(shared)).map_or(0, |it| it.0);
                return before + &other[at..].concat();
            }
            _ => {
                let number = random.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap();
                let numeric = (0..own.len()).filter(|at| own[*at].starts_with(char::is_numeric));
                match random.choice(Vec::from_iter(numeric)) {
                    Some(at) => return [&own[..at], &[number], &own[at + 1..]].concat().concat(),
                    None => format!(" {number} {part}"),
                }
            }
        };
        [before, middle, after].concat()
    }
}

fn full_width(character: char) -> char {
    let wide = char::from_u32(u32::from(character) + 0xfee0);
    wide.filter(|_| character.is_ascii_graphic()).unwrap_or(character)
}
