//! Spells identifiers out: cuts them into words, drops prefixes and expands abbreviations.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use askgraph_semantic::phrase_key::singular;
use heck::ToSnakeCase;

use super::Name;
use super::vocabulary::{ABBREVIATIONS, COMMON_WORDS};
use crate::profile::{Profile, Table};

const TABLE_PREFIXES: [&str; 15] = [
    "tbl", "tb", "t", "ref", "dim", "fact", "fct", "lkp", "lu", "stg", "v", "vw", "ods", "dwd",
    "dws",
];
const TABLE_SUFFIXES: [&str; 7] = ["tbl", "table", "dim", "fact", "lookup", "vw", "表"];
const CONNECTIVES: &str = "by|per|for|of|and|with|without|in|above|below|top|total|average";
const LONGEST_RUN: usize = 48;

#[derive(Default)]
pub struct Speller {
    common: HashSet<String>,
    /// The words of this schema, which may be run together elsewhere in it.
    local: HashSet<String>,
    shared_prefix: usize,
    /// The names that tables of two schemas have.
    repeated: HashSet<String>,
    tables: HashSet<Name>,
    table_words: HashSet<String>,
    one_word_tables: BTreeSet<String>,
}

impl Speller {
    pub fn of(profile: &Profile) -> Self {
        let tables = || profile.tables.iter().filter(|table| !table.is_view);
        let columns = tables().flat_map(|table| &table.columns).map(|column| &column.name);
        let local = columns.chain(tables().map(|table| &table.name)).flat_map(|name| cut(name));
        let mut speller = Self {
            common: COMMON_WORDS.split_whitespace().map(|word| singular(word).into()).collect(),
            local: local.filter(|word| word.len() > 3).map(|word| singular(&word).into()).collect(),
            ..Self::default()
        };
        let mut seen = HashSet::new();
        let own = profile.tables.iter().filter_map(|table| table.path.last());
        speller.repeated = own.filter(|name| !seen.insert(*name)).cloned().collect();
        let names: Vec<_> = tables().map(|table| cut(speller.own_name(table))).collect();
        speller.shared_prefix = speller.shared_prefix(&names);
        speller.tables = tables().map(|table| speller.table(table)).collect();
        let names = || speller.tables.iter();
        speller.table_words = names().flat_map(Name::words).map(|it| singular(it).into()).collect();
        speller.one_word_tables = names().filter(|name| name.len() == 1).map(Name::id).collect();
        speller
    }

    /// Without its schema, where that is not needed to tell it from another.
    fn own_name<'a>(&self, table: &'a Table) -> &'a str {
        table.path.last().filter(|it| !self.repeated.contains(*it)).unwrap_or(&table.name)
    }

    pub fn table(&self, table: &Table) -> Name {
        let mut words =
            cut(self.own_name(table)).split_off(if table.is_view { 0 } else { self.shared_prefix });
        if words.len() > 1 && TABLE_PREFIXES.contains(&words[0].as_str()) {
            words.remove(0);
        }
        let name = self.spell(&words, false);
        let stem = TABLE_SUFFIXES.iter().find_map(|suffix| name.before(&Name::of(suffix)));
        stem.filter(|stem| stem.id().chars().count() > 1 && stem.len() > 0 && !stem.is("time"))
            .unwrap_or(name)
    }

    pub fn columns(&self, table: &Table) -> Vec<Name> {
        let names: Vec<_> = table.columns.iter().map(|column| cut(&column.name)).collect();
        let prefix = self.shared_prefix(&names);
        names.iter().map(|words| self.spell(&words[prefix..], true)).collect()
    }

    /// Whether a view's name reads like a question about the tables, as "orders by month" does.
    pub fn is_about_tables(&self, view: &Name) -> bool {
        let holds_a_table = self.tables.iter().any(|table| view.has(table));
        holds_a_table || view.has_any(CONNECTIVES) && !self.tables.is_empty()
    }

    pub fn is_table(&self, name: &Name) -> bool {
        self.tables.contains(name)
    }

    /// How many leading words all the names share, counting only short tags such as `wp` or `c`.
    fn shared_prefix(&self, names: &[Vec<String>]) -> usize {
        let Some(first) = names.first().filter(|_| names.len() > 2) else { return 0 };
        let is_shared = |(at, word): &(usize, &String)| {
            (*at > 0
                || word.len() <= 4 && word.is_ascii() && !self.common.contains(&*singular(word)))
                && names.iter().all(|name| name.len() > at + 1 && name[*at] == **word)
        };
        first.iter().enumerate().take_while(is_shared).count()
    }

    fn spell(&self, words: &[String], is_column: bool) -> Name {
        // `LName` is cut like `lName`, and is one abbreviation.
        let whole = [words.concat()];
        let words = if expansion(&whole[0]).is_some() { &whole } else { words };
        let words: Vec<_> = words.iter().flat_map(|word| self.separate(word)).collect();
        let spelled = words.iter().enumerate().map(|(at, word)| {
            let next = words.get(at + 1);
            let table = self.abbreviated_table(word).filter(|_| is_column && next.is_some());
            let general = match *word {
                // A number in `order_no` and `no_of_rooms`, but not in `no_show`.
                "no" if next.is_some_and(|next| *next != "of") => None,
                // At the end it may be minutes.
                "min" if next.is_some() => Some("minimum"),
                _ => expansion(word),
            };
            table.unwrap_or_else(|| general.unwrap_or(word).to_owned())
        });
        Name::of(&spelled.collect::<Vec<_>>().join(" "))
    }

    /// "supplier" for `supp`, if that starts the name of just one table.
    fn abbreviated_table(&self, word: &str) -> Option<String> {
        let key = singular(word);
        let is_word = self.common.contains(&*key) || self.table_words.contains(&*key);
        let later = self.one_word_tables.range(word.to_owned()..);
        let mut names = later.take_while(|name| name.starts_with(word));
        let name = names.next().filter(|_| names.next().is_none())?.clone();
        let one = singular(&name);
        // The shared form of a singular and its plural need not be a word.
        let name = if name.strip_suffix('s') == Some(&one) { one.into() } else { name };
        (!is_word && word.is_ascii() && (3..=4).contains(&word.len())).then_some(name)
    }

    /// `unitprice` as "unit" and "price", by the fewest known words that make it up.
    fn separate<'a>(&self, run: &'a str) -> Vec<&'a str> {
        let is_common =
            |word: &str| self.common.contains(&*singular(word)) || expansion(word).is_some();
        if !run.is_ascii() || run.len() > LONGEST_RUN || is_common(run) {
            return vec![run];
        }
        let is_known = |word: &str| is_common(word) || self.local.contains(&*singular(word));
        let is_derived = |piece: &str| {
            let stems = ["er", "ers", "ed", "ing"].iter().filter_map(|it| piece.strip_suffix(it));
            stems.filter(|it| it.len() > 2).any(|it| is_known(it) || is_known(&format!("{it}e")))
        };
        // "Membership" and "coverage" are one word each.
        let is_ending = |piece: &str| ["ship", "age"].contains(&piece) && run.ends_with(piece);
        let is_piece = |piece: &str| {
            piece != run
                && (piece.len() > 2 || ["id", "no", "by", "of", "is"].contains(&piece))
                && (is_known(piece) || is_derived(piece))
                && !is_ending(piece)
        };
        let mut best: Vec<Option<Vec<&str>>> = vec![Some(Vec::new())];
        for end in 1..=run.len() {
            let ways = (0..end).filter_map(|start| {
                let before = best[start].as_ref().filter(|_| is_piece(&run[start..end]))?;
                Some([&before[..], &[&run[start..end]]].concat())
            });
            best.push(ways.min_by_key(Vec::len));
        }
        let pieces = best.pop().flatten().filter(|pieces| pieces.len() > 1);
        pieces.map_or_else(|| vec![run], |it| it.iter().flat_map(|it| self.separate(it)).collect())
    }
}

fn expansion(word: &str) -> Option<&'static str> {
    static EXPANSIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let entries = ABBREVIATIONS.split(',').filter_map(|entry| entry.trim().split_once('='));
        entries.flat_map(|(short, long)| short.split('|').map(move |it| (it, long))).collect()
    });
    EXPANSIONS.get(word).copied()
}

/// The words that case and punctuation set apart, in lower case.
pub fn cut(identifier: &str) -> Vec<String> {
    let spelled = identifier.replace(['%', '％'], " percent ").replace('#', " number ");
    spelled.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
