//! Spells identifiers out: cuts them into words, drops prefixes and expands abbreviations.

use std::collections::{BTreeSet, HashSet};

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

pub struct Speller {
    common: HashSet<String>,
    /// The words of this schema, which may be run together elsewhere in it.
    local: HashSet<String>,
    shared_prefix: usize,
    tables: Vec<Name>,
}

impl Speller {
    pub fn of(profile: &Profile) -> Self {
        let tables = || profile.tables.iter().filter(|table| !table.is_view);
        let columns = tables().flat_map(|table| &table.columns).map(|column| &column.name);
        let local = columns.chain(tables().map(|table| &table.name)).flat_map(|name| cut(name));
        let mut speller = Self {
            common: COMMON_WORDS.split_whitespace().map(|word| singular(word).into()).collect(),
            local: local.filter(|word| word.len() > 3).map(|word| singular(&word).into()).collect(),
            shared_prefix: 0,
            tables: Vec::new(),
        };
        let names: Vec<_> = tables().map(|table| cut(&table.name)).collect();
        speller.shared_prefix = speller.shared_prefix(&names);
        speller.tables = tables().map(|table| speller.table(table)).collect();
        speller
    }

    pub fn table(&self, table: &Table) -> Name {
        let mut words =
            cut(&table.name).split_off(if table.is_view { 0 } else { self.shared_prefix });
        if words.len() > 1 && TABLE_PREFIXES.contains(&words[0].as_str()) {
            words.remove(0);
        }
        let name = self.spell(&words, &[]);
        let stem = TABLE_SUFFIXES.iter().find_map(|suffix| name.before(&Name::of(suffix)));
        stem.filter(|stem| stem.id().chars().count() > 1 && stem.len() > 0 && !stem.is("time"))
            .unwrap_or(name)
    }

    pub fn columns(&self, table: &Table) -> Vec<Name> {
        let names: Vec<_> = table.columns.iter().map(|column| cut(&column.name)).collect();
        let prefix = self.shared_prefix(&names);
        names.iter().map(|words| self.spell(&words[prefix..], &self.tables)).collect()
    }

    /// Whether a view's name reads like a question about the tables, as "orders by month" does.
    pub fn is_about_tables(&self, view: &Name) -> bool {
        view.has_any(CONNECTIVES)
            || self.tables.iter().any(|table| view.has_any(&table.to_string()))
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

    fn spell(&self, words: &[String], tables: &[Name]) -> Name {
        let words: Vec<_> = words.iter().flat_map(|word| self.separate(word)).collect();
        let spelled = words.iter().enumerate().map(|(at, word)| {
            let table = self.abbreviated_table(word, tables).filter(|_| at + 1 < words.len());
            // "No" is a number in `order_no` and `no_of_rooms`, but not in `no_show`.
            let is_negation = *word == "no" && words.get(at + 1).is_some_and(|next| *next != "of");
            let general = expansion(word).filter(|_| !is_negation);
            table.unwrap_or_else(|| general.unwrap_or(word).to_owned())
        });
        Name::of(&spelled.collect::<Vec<_>>().join(" "))
    }

    /// "supplier" for `supp`, if that starts the name of just one table.
    fn abbreviated_table(&self, word: &str, tables: &[Name]) -> Option<String> {
        let is_word = self.common.contains(&*singular(word))
            || tables.iter().any(|table| table.has_any(word));
        let names = tables.iter().filter(|table| table.len() == 1).map(Name::id);
        let mut names: BTreeSet<_> = names.filter(|name| name.starts_with(word)).collect();
        let name = names.pop_first().filter(|_| names.is_empty())?;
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
        let is_piece = |piece: &str| {
            piece != run
                && (piece.len() > 2 || ["id", "no", "by", "of", "is"].contains(&piece))
                && (is_common(piece) || self.local.contains(&*singular(piece)))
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
    let mut entries = ABBREVIATIONS.split(',').filter_map(|entry| entry.trim().split_once('='));
    entries.find(|(short, _)| short.split('|').any(|it| it == word)).map(|(_, long)| long)
}

/// The words that case and punctuation set apart, in lower case.
pub fn cut(identifier: &str) -> Vec<String> {
    let spelled = identifier.replace(['%', '％'], " percent ").replace('#', " number ");
    spelled.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
