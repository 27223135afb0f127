//! Finds the project's rules in a question, by the words of their names in any order.

use askgraph_matching::Kind;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{
    Claim, DatasetId, FieldId, FieldRole, FormatKind, Formula, Project, Rule, Sense, Term,
};
use askgraph_semantic::proposal::{Comparison, Measure};
use askgraph_semantic::table::{Decimal, Value};
use rust_stemmers::{Algorithm, Stemmer};

use super::items::{Item, Lexeme, Lexer};
use super::limits::opposite;
use super::words::Word;
use super::{Attempt, Reader};
use crate::labels::stated;
use crate::{Check, Subject};

/// The words that ask for rules without naming one.
const ASKING: [Word; 5] =
    [Word::Reconcile, Word::Mismatch, Word::Anomaly, Word::Rules, Word::Differ];

/// A word that carries meaning, with the one that negates it.
struct Unit {
    positions: Vec<usize>,
    senses: Vec<Sense>,
    word: Option<Word>,
    stem: String,
    is_negated: bool,
}

/// A quick look: whether the question holds those words of a rule's name that name nothing else.
pub fn may_be_named(project: &Project, lower: &str) -> bool {
    let is_own = |word: &str| !project.is_a_name(&loose_key(word));
    let is_named = |name: String| {
        let name = name.to_lowercase();
        if name.is_ascii() {
            let words = name.split(' ').filter(|it| it.len() > 3);
            let (found, absent): (Vec<_>, Vec<_>) = words.partition(|it| lower.contains(&it[..4]));
            return found.into_iter().any(is_own) && !absent.into_iter().any(is_own);
        }
        let letters: Vec<_> = name.chars().collect();
        letters.windows(2).map(String::from_iter).any(|it| lower.contains(&it) && is_own(&it))
    };
    project.rules.values().flat_map(|rule| rule.naming.all()).any(is_named)
}

fn units(items: &[Item], text: &str) -> Vec<Unit> {
    let stemmer = Stemmer::create(Algorithm::English);
    let (mut units, mut not) = (Vec::<Unit>::new(), None);
    for (at, item) in items.iter().enumerate().filter(|(_, it)| !it.is_used) {
        let typed = text[item.span.clone()].to_lowercase();
        // In "did not deduct the refund" and 没有从结算中扣除, it is the deed that is denied.
        let mut rest = items[at + 1..].iter().take_while(|it| {
            it.word().is_none_or(|it| !it.parts_clauses() && (it != Word::And || !text.is_ascii()))
        });
        let is_passed_over = item.is_noun() && rest.any(|it| matches!(it.lexeme, Lexeme::Other(_)));
        match &item.lexeme {
            Lexeme::Word(Word::Not) => not = Some(at),
            Lexeme::Word(word) if word.is_glue() || *word == Word::Amount => {}
            Lexeme::Noun(_) | Lexeme::Word(_) | Lexeme::Other(_) => {
                let not = not.take_if(|_| !is_passed_over);
                let bare = typed
                    .strip_prefix("un")
                    .filter(|it| it.ends_with("ed") && item.word().is_none());
                units.push(Unit {
                    positions: not.into_iter().chain([at]).collect(),
                    senses: item.senses().to_vec(),
                    word: item.word(),
                    stem: stemmer
                        .stem(bare.unwrap_or(&typed))
                        .replace("ment", "")
                        .trim_end_matches('e')
                        .into(),
                    is_negated: not.is_some() != bare.is_some(),
                });
            }
            _ => {}
        }
    }
    units
}

/// The fields that a measure is computed from.
fn inputs(project: &Project, measure: &Measure) -> Vec<FieldId> {
    match measure {
        Measure::Own(id) | Measure::Aggregate(_, id) => vec![id.clone()],
        Measure::Count(_) => Vec::new(),
        Measure::Metric(id) => {
            let of_term = |term: &Term| match term {
                Term::Aggregate(at) => project[id].aggregates[*at].argument.fields.clone(),
                Term::Metric(inner) => inputs(project, &Measure::Metric(inner.clone())),
            };
            project[id].formula.terms().into_iter().flat_map(of_term).collect()
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn known_rules(&self) -> impl Iterator<Item = (&'a String, &'a Rule)> {
        self.project.rules.iter().filter(|(_, rule)| {
            rule.claim.measures().all(|it| self.scope.may_measure(it))
                && rule.filter.iter().all(|it| self.scope.may_know(&Sense::Filter(it.clone())))
        })
    }

    pub(super) fn named_rules(&mut self) -> Attempt {
        let own = units(&self.items, self.question);
        let lexer = Lexer { project: self.project, today: None, hits: &[] };
        let mut named = Vec::new();
        for (id, rule) in &self.project.rules {
            let found = rule.naming.all().filter_map(|name| {
                let wanted = units(&lexer.items(&name), &name);
                // A name made of nouns alone would take every question about them.
                let is_marked = wanted.iter().any(|it| it.senses.is_empty() || it.is_negated);
                let is_typed = self.has(&ASKING)
                    && self.question.to_lowercase().contains(&name.to_lowercase());
                let fitting = |wanted: &Unit| {
                    let all = own.iter().filter(|it| self.fits(it, wanted, rule));
                    Some(all.flat_map(|it| it.positions.clone()).collect::<Vec<_>>())
                        .filter(|it| !it.is_empty())
                };
                wanted
                    .iter()
                    .map(fitting)
                    .collect::<Option<Vec<_>>>()
                    .filter(|_| is_marked || is_typed)
            });
            let positions: Vec<_> = found.flatten().flatten().collect();
            named.extend((!positions.is_empty()).then_some((id, rule, positions)));
        }
        let all = named.clone();
        // One whose words another accounts for was not meant.
        let covers = |rule: &Rule, own: &[usize], others: &[usize]| {
            let is_read =
                |at: &usize| self.items[*at].senses().iter().any(|it| self.is_part_of(it, rule));
            others.iter().all(|at| own.contains(at) || is_read(at))
        };
        named.retain(|(_, rule, own)| {
            !all.iter().any(|(_, other, its)| covers(other, its, own) && !covers(rule, own, its))
        });
        if let Some((_, _, positions)) =
            named.iter().find(|(id, ..)| self.known_rules().all(|(it, _)| it != *id))
        {
            self.note(positions, "rule", String::new());
            return Err(self.scope.refusal(&self.words(positions)).into());
        }
        let words: Vec<_> = named.iter().map(|(_, _, positions)| positions.clone()).collect();
        let checks = self.checks_of(named);
        self.are_alternatives(&words).map(|()| checks)
    }

    /// "Are there any discrepancies?", "Check the rules for settlements."
    pub(super) fn all_rules(&mut self) -> Attempt {
        let (asking, nouns) = (self.find(&ASKING[..4]), self.nouns());
        let is_about = |rule: &Rule, at: &usize| {
            self.items[*at].senses().iter().any(|it| self.is_part_of(it, rule))
                || self.key_for(*at, &self.homes(rule)).is_some() && self.measures(*at).is_empty()
        };
        let is_seen_whole = |rule: &Rule| {
            rule.rows_of.is_some() || self.scope.sees_alike(&Vec::from_iter(&self.homes(rule)))
        };
        let rules = self
            .known_rules()
            .filter(|(_, rule)| is_seen_whole(rule))
            .filter(|(_, rule)| !asking.is_empty() && nouns.iter().all(|at| is_about(rule, at)));
        let rules = rules.map(|(id, rule)| (id, rule, asking.clone())).collect();
        Ok(self.checks_of(rules))
    }

    fn homes(&self, rule: &Rule) -> Vec<DatasetId> {
        let all = rule.claim.measures().flat_map(|it| it.datasets(self.project));
        rule.rows_of.clone().map_or_else(|| all.collect(), |it| vec![it])
    }

    fn fits(&self, own: &Unit, wanted: &Unit, rule: &Rule) -> bool {
        let project = self.project;
        let is_near = |(own, wanted): (&Sense, &Sense)| {
            let is_within = |part: &Sense, whole: &Sense| matches!(whole, Sense::Dataset(id) if part.homes(project).first() == Some(id));
            own == wanted
                || self.is_part_of(own, rule) && (is_within(own, wanted) || is_within(wanted, own))
        };
        let mut pairs =
            own.senses.iter().flat_map(|own| wanted.senses.iter().map(move |it| (own, it)));
        own.is_negated == wanted.is_negated
            && (own.stem == wanted.stem
                || own.word.is_some() && own.word == wanted.word
                || pairs.any(is_near))
    }

    /// Whether the rule reads it.
    fn is_part_of(&self, sense: &Sense, rule: &Rule) -> bool {
        let project = self.project;
        let fields: Vec<_> = rule.claim.measures().flat_map(|it| inputs(project, it)).collect();
        match sense {
            Sense::Dataset(id) => fields.iter().any(|it| project[it].dataset == *id),
            Sense::Field(id) => fields.contains(id),
            Sense::Metric(id) => {
                inputs(project, &Measure::Metric(id.clone())).iter().all(|it| fields.contains(it))
            }
            Sense::Filter(_) => false,
        }
    }

    fn checks_of(&mut self, rules: Vec<(&String, &Rule, Vec<usize>)>) -> Option<Vec<Check>> {
        let project = self.project;
        let nouns = self.nouns();
        let mut checks = Vec::new();
        for (id, rule, positions) in &rules {
            let (mut claim, mut by, mut positions) =
                (rule.claim.clone(), rule.by.clone(), positions.clone());
            let homes = self.homes(rule);
            for &at in nouns.iter().filter(|at| !positions.contains(at)).collect::<Vec<_>>() {
                let is_dated = self.is_beside_the_period(at)
                    && self.fields(at).iter().any(|it| project[it].role == FieldRole::Time);
                let is_read = self.items[at].senses().iter().any(|it| self.is_part_of(it, rule));
                let is_beside = self.items[at].senses().iter().any(|it| {
                    !matches!(it, Sense::Field(_))
                        && it.homes(project).iter().all(|it| homes.contains(it))
                });
                let is_filtered = self
                    .limits()
                    .iter()
                    .any(|it| it.noun == Some(at) && it.unit.is_none() && !it.percent);
                let own_key: Vec<_> =
                    rule.by.iter().map(|it| project.counterpart(&homes[0], it)).collect();
                match self.key_for(at, &homes) {
                    _ if is_dated || is_filtered => {}
                    _ if is_read || is_beside => positions.push(at),
                    Some(key)
                        if key
                            .iter()
                            .map(|it| project.counterpart(&homes[0], it))
                            .eq(own_key.iter().copied()) =>
                    {
                        self.take(&[at])
                    }
                    // Another key would change what totals say, and only renames rows.
                    Some(key) if rule.rows_of.is_some() => {
                        self.take(&[at]);
                        by = key;
                    }
                    _ => {}
                }
            }
            positions.extend(self.own_limit(&mut claim, rules.len() == 1));
            self.note(&positions, "rule", stated(&claim, self.describer.language));
            let (id, rows_of, filter) =
                (Some((*id).clone()), rule.rows_of.clone(), rule.filter.clone());
            checks.push(Check::of(
                Subject::Rule { id, claim: claim.into(), by, rows_of, filter },
                vec![Kind::Broken],
            ));
        }
        self.take_all(&ASKING);
        self.take_all(&[Word::Amount]);
        Some(checks).filter(|it| !it.is_empty())
    }

    /// Puts the question's number in place of the rule's, and gives the words that said it.
    fn own_limit(&self, claim: &mut Claim, is_alone: bool) -> Vec<usize> {
        let is_rate = |it: &Measure| self.describer.format(it).kind == FormatKind::Percent;
        let is_rate = matches!(&claim.sides[0], Formula::Term(_)) && claim.measures().all(is_rate);
        let is_cap = |it| matches!(it, Comparison::AtMost | Comparison::Below);
        for limit in self.limits() {
            let Some(breach) = limit.comparison else { continue };
            let is_constant = matches!(claim.sides[1], Formula::Constant(_));
            let value = match (limit.unit, claim.unit) {
                _ if claim.comparison == Comparison::Equal => {
                    if !is_alone
                        || limit.unit.is_some()
                        || !is_cap(opposite(breach))
                        || self.is_a_filter(&limit)
                    {
                        continue;
                    }
                    let slot = if limit.percent {
                        &mut claim.tolerance.relative
                    } else {
                        &mut claim.tolerance.absolute
                    };
                    (*slot, claim.tolerance.is_strict) =
                        (limit.value, breach == Comparison::AtLeast);
                    return limit.positions;
                }
                _ if !is_constant || is_cap(opposite(breach)) != is_cap(claim.comparison) => {
                    continue;
                }
                (Some(given), Some(own)) => limit.value * Decimal::from(given) / Decimal::from(own),
                (None, None) if limit.percent && is_rate => limit.value,
                _ => continue,
            };
            (claim.sides[1], claim.comparison) =
                (Formula::Constant(Value::decimal(value)), opposite(breach));
            claim.written[1] = value.normalize().to_string();
            return limit.positions;
        }
        Vec::new()
    }
}
