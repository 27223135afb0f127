//! Turns a model's draft into a proposal. The draft supplies names; every date and number is read
//! from the words that it quotes, and every value from the data.

mod entries;
mod filters;
mod names;

use std::mem::discriminant;
use std::ops::Range;

use askgraph_semantic::contract::Extra;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{FieldId, Function, Project};
use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Group, Origin, Proposal};
use askgraph_semantic::resolver::{Cue, Discovered, Resolver};
use askgraph_semantic::table::Value;
use serde::Deserialize;

pub use self::names::grain;

const MOST_ENTRIES: usize = 64;
const MOST_VALUES: usize = 200;

#[derive(Debug, Deserialize)]
pub struct Draft {
    entries: Vec<Drafted>,
    #[serde(default)]
    leave_out: Option<Vec<String>>,
}

/// Models write `null` for what they have no use for, so all but two fields are options.
#[derive(Debug, Deserialize)]
struct Drafted {
    words: String,
    kind: Kind,
    name: Option<String>,
    function: Option<Function>,
    test: Option<String>,
    values: Option<Vec<serde_json::Value>>,
    negated: Option<bool>,
    or: Option<bool>,
    part: Option<bool>,
    descending: Option<bool>,
    keep_all: Option<bool>,
    within: Option<Vec<String>>,
    by: Option<Extra>,
    replaces: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Measure,
    Group,
    Filter,
    Period,
    Baseline,
    TimeField,
    Ranking,
    Order,
    List,
    Without,
    Share,
    RunningTotal,
    AllTime,
    Across,
}

/// What a draft is read against.
pub struct Setting<'a> {
    pub project: &'a Project,
    pub question: &'a str,
    pub resolver: &'a Resolver<'a>,
    pub found: &'a Discovered,
    pub earlier: Option<&'a Proposal>,
    /// What the data holds for each of the draft's [`values`](Draft::values).
    pub stored: &'a [((FieldId, String), Vec<Value>)],
}

pub struct Ledger {
    pub proposal: Proposal,
    pub left_out: Vec<Range<usize>>,
}

/// One drafted entry, at its place in the question.
struct Reading<'a> {
    setting: &'a Setting<'a>,
    draft: &'a Draft,
    drafted: &'a Drafted,
    span: Range<usize>,
    cues: Vec<&'a Cue>,
}

impl Draft {
    /// The fields that it names, so that rights can be checked before anything is looked up.
    pub fn fields(&self, project: &Project) -> Vec<FieldId> {
        self.entries.iter().filter_map(|it| names::field(it.name.as_deref()?, project)).collect()
    }

    /// The values that must be looked up in the data.
    pub fn values(&self, project: &Project) -> Vec<(FieldId, String)> {
        let tests = self.entries.iter().filter(|entry| entry.tests_values());
        let values = tests.flat_map(|entry| {
            let field = entry.name.as_deref().and_then(|name| names::field(name, project));
            entry.texts().into_iter().filter_map(move |text| Some((field.clone()?, text)))
        });
        values.take(MOST_VALUES).collect()
    }

    /// The messages are for the model.
    pub fn read(&self, setting: &Setting) -> Result<Ledger, Vec<Issue>> {
        if self.entries.len() > MOST_ENTRIES {
            let message = format!("A ledger has at most {MOST_ENTRIES} entries.");
            return Err(vec![Issue::new(Gate::ModelReply, "", message)]);
        }
        let spans = self.spans(setting)?;
        let cues = setting.resolver.cues(setting.found, &spans);
        let (mut entries, mut issues) = (Vec::new(), Vec::new());
        for (drafted, span) in self.entries.iter().zip(spans) {
            let cues = cues.iter().filter(|cue| cue.lies_in(std::slice::from_ref(&span))).collect();
            match (Reading { setting, draft: self, drafted, span, cues }).entry() {
                Ok(entry) => entries.push((drafted, entry)),
                Err(issue) => issues.push(issue),
            }
        }
        if !issues.is_empty() {
            return Err(issues);
        }
        let mut ledger = inherited(setting.earlier, &entries).map_err(|issue| vec![issue])?;
        ledger.extend(combined(entries, setting.question).map_err(|issue| vec![issue])?);
        ledger.extend(labels(&ledger, setting.project));
        let left_out = self.leave_out.iter().flatten();
        let left_out = left_out.flat_map(|words| setting.resolver.places_of(words)).collect();
        Ok(Ledger { proposal: Proposal { ledger }, left_out })
    }

    /// Words that stand twice in the question go to two entries of one kind in turn.
    fn spans(&self, setting: &Setting) -> Result<Vec<Range<usize>>, Vec<Issue>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for entry in &self.entries {
            let places = setting.resolver.places_of(&entry.words);
            let is_taken = |place: &&Range<usize>| {
                self.entries
                    .iter()
                    .zip(&spans)
                    .any(|(it, at)| it.kind == entry.kind && at == *place)
            };
            let Some(place) = places.iter().find(|it| !is_taken(it)).or(places.first()) else {
                let message = "An entry's `words` must be copied from the question exactly.";
                return Err(vec![Issue::new(Gate::Provenance, "", message.into())]);
            };
            spans.push(place.clone());
        }
        Ok(spans)
    }
}

/// A follow-up keeps every earlier entry that it does not repeat, or replace with one of the same kind.
fn inherited(earlier: Option<&Proposal>, own: &[(&Drafted, Entry)]) -> Result<Vec<Entry>, Issue> {
    let mut kept: Vec<_> = earlier.iter().flat_map(|it| it.ledger.iter().map(Some)).collect();
    for (drafted, entry) in own {
        let same_kind = |old: &Entry| match (&old.binding, &entry.binding) {
            (Binding::Filter(old), Binding::Filter(new)) => {
                match (&old.condition, &new.condition) {
                    (Condition::Field(old, _), Condition::Field(new, _)) => old == new,
                    (old, new) => discriminant(old) == discriminant(new),
                }
            }
            (Binding::AllTime, Binding::Period(_)) | (Binding::Period(_), Binding::AllTime) => true,
            (old, new) => discriminant(old) == discriminant(new),
        };
        let is_single = !matches!(drafted.kind, Kind::Measure | Kind::Group | Kind::Filter);
        for (number, slot) in (1..).zip(&mut kept) {
            let is_named = drafted.replaces == Some(number);
            let is_repeated = slot.is_some_and(|old| {
                old.binding == entry.binding && loose_key(&old.words) == loose_key(&entry.words)
            });
            match slot.map(same_kind) {
                Some(true) if is_named || is_single || is_repeated => *slot = None,
                Some(false) if is_named => {
                    let message = "An entry can only replace an earlier one of its own kind.";
                    return Err(Issue::new(Gate::Context, &entry.words, message.into()));
                }
                _ => {}
            }
        }
    }
    let inherit = |old: &Entry| Entry { spans: Vec::new(), origin: Origin::Earlier, ..old.clone() };
    Ok(kept.into_iter().flatten().map(inherit).collect())
}

/// A list that names only numbers, or nothing, shows what each row is.
fn labels(ledger: &[Entry], project: &Project) -> Vec<Entry> {
    let has_columns = ledger.iter().any(|entry| matches!(entry.binding, Binding::Group(_)));
    let of_list = |entry: &Entry| {
        let Binding::Rows(id) = &entry.binding else { return None };
        let field = project[id].label.as_ref().or(project[id].key.first())?;
        Some(Entry { binding: Binding::Group(Group::Field(field.clone())), ..entry.clone() })
    };
    ledger.iter().filter(|_| !has_columns).filter_map(of_list).collect()
}

/// Joins alternatives, and moves the part of a share into it.
fn combined(entries: Vec<(&Drafted, Entry)>, question: &str) -> Result<Vec<Entry>, Issue> {
    let mut joined: Vec<(bool, Entry)> = Vec::new();
    for (drafted, entry) in entries {
        match (joined.last_mut().map(|it| &mut it.1), &entry.binding) {
            (
                Some(Entry { binding: Binding::Filter(last), spans, words, .. }),
                Binding::Filter(own),
            ) if drafted.or == Some(true) => {
                let condition = Condition::Any(vec![last.clone(), own.clone()]);
                *last = Filter { condition, negated: false };
                let other = &entry.spans[0];
                spans[0] = spans[0].start.min(other.start)..spans[0].end.max(other.end);
                *words = question[spans[0].clone()].to_owned();
            }
            _ => joined.push((drafted.part == Some(true), entry)),
        }
    }
    let (parts, rest): (Vec<_>, Vec<_>) = joined
        .into_iter()
        .partition(|(is_part, entry)| *is_part && matches!(entry.binding, Binding::Filter(_)));
    let mut ledger: Vec<_> = rest.into_iter().map(|(_, entry)| entry).collect();
    for (_, part) in parts {
        let share = ledger.iter_mut().find(|it| matches!(it.binding, Binding::Share(_)));
        let (
            Some(Entry { binding: Binding::Share(share), spans, words, .. }),
            Binding::Filter(filter),
        ) = (share, part.binding)
        else {
            let message = "Only a ledger with a share can have a `part`.";
            return Err(Issue::new(Gate::ModelReply, part.words, message.into()));
        };
        share.part.push(filter);
        spans.extend(part.spans);
        *words += &format!(" … {}", part.words);
    }
    Ok(ledger)
}
