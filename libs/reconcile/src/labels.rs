//! What the parts of a check are called, for its sentence and its table.

use askgraph_matching::Kind;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Claim, DatasetId, FieldId, Rule, Tolerance};
use askgraph_semantic::proposal::{Comparison, Measure};
use askgraph_semantic::query::Key;
use askgraph_semantic::say;
use askgraph_semantic::table::Decimal;
use serde::{Deserialize, Serialize};

use crate::plan::Stream;
use crate::{Check, Standing, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    /// The same in both languages.
    pub id: String,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Rows,
    Totals,
    Keys,
    Rule,
}

#[derive(Clone, Debug)]
pub struct Labels {
    pub style: Style,
    /// A rule's name, and what it says.
    pub rule: Option<(Name, String)>,
    pub sides: [Name; 2],
    pub key: Vec<Name>,
    pub columns: Vec<[Name; 2]>,
    /// What else identifies a row.
    pub record: Option<Name>,
    pub tolerance: Tolerance,
    pub listed: Vec<Kind>,
    pub standing: Standing,
    pub notes: Vec<String>,
}

impl Name {
    pub fn plain(name: &str) -> Self {
        Self { id: name.into(), title: name.into() }
    }
}

impl Labels {
    /// For two tables that no project describes.
    pub fn of_tables(
        sides: [Name; 2],
        key: Vec<Name>,
        columns: Vec<[Name; 2]>,
        tolerance: Tolerance,
    ) -> Self {
        let (listed, standing) = (Kind::all(), Standing::Asked);
        Self {
            style: Style::Rows,
            rule: None,
            sides,
            key,
            columns,
            record: None,
            tolerance,
            listed,
            standing,
            notes: Vec::new(),
        }
    }

    pub(crate) fn of(
        check: &Check,
        streams: &[Stream],
        is_partial: [bool; 2],
        describer: Describer,
    ) -> Self {
        let Describer { project, language } = describer;
        let field = |id: &FieldId| Name {
            id: project[id].naming.id.clone(),
            title: project[id].naming.title(language),
        };
        let dataset =
            |id: &DatasetId| Name { id: id.to_string(), title: project[id].naming.title(language) };
        let part = |key: &Key| match key {
            Key::Field(id) => field(id),
            Key::Time(grain) => {
                let id = Describer { language: Language::English, project }.grain(*grain).into();
                Name { id, title: describer.grain(*grain).into() }
            }
        };
        let first = &streams[0];
        let key = first.query.keys.iter().take(if first.query.listing {
            first.key.len()
        } else {
            usize::MAX
        });
        let mut labels = Self::of_tables(
            Default::default(),
            key.map(part).collect(),
            Vec::new(),
            Tolerance::default(),
        );
        (labels.listed, labels.standing) = (check.listed.clone(), check.standing);
        let mut shown = 0;
        match &check.subject {
            Subject::Rows { datasets, key, columns, tolerance } => {
                (labels.sides, labels.tolerance, shown) =
                    (datasets.each_ref().map(dataset), *tolerance, columns.len());
                labels.columns = columns.iter().map(|pair| pair.each_ref().map(field)).collect();
                let is_compared =
                    |id: &FieldId| key.iter().chain(columns).flatten().any(|it| it == id);
                let has_others = |id: &DatasetId| {
                    project[id]
                        .fields
                        .iter()
                        .any(|it| !is_compared(it) && !project[id].key.contains(it))
                };
                if check.listed.contains(&Kind::Different) && datasets.iter().any(has_others) {
                    labels.notes.push(say!(
                        language,
                        "Other fields are not compared.",
                        "其他字段未比较。"
                    ));
                }
            }
            Subject::Keys { dataset: id, .. } => {
                (labels.style, labels.sides[0]) = (Style::Keys, dataset(id))
            }
            Subject::Totals { measures, tolerance, .. } => {
                let name = |it: &Measure| match it {
                    Measure::Metric(id) => {
                        Name { id: id.to_string(), title: describer.measure(it) }
                    }
                    Measure::Aggregate(_, id) | Measure::Own(id) => {
                        Name { id: id.to_string(), title: describer.field(id) }
                    }
                    Measure::Count(id) => dataset(id),
                };
                (labels.style, labels.sides, labels.tolerance) =
                    (Style::Totals, measures.each_ref().map(name), *tolerance);
            }
            Subject::Rule { id, claim, .. } => {
                let declared = id.as_ref().and_then(|id| {
                    Some(Name { id: id.clone(), title: title(project.rules.get(id)?, language) })
                });
                let own = || Name { id: "broken".into(), title: breach(claim, language) };
                labels.rule = Some((declared.unwrap_or_else(own), stated(claim, language)));
                (labels.style, labels.sides) =
                    (Style::Rule, claim.written.each_ref().map(|it| Name::plain(it)));
                let all: Vec<_> = claim.measures().collect();
                shown = (0..all.len()).filter(|at| !all[..*at].contains(&all[*at])).count();
                labels.tolerance = claim.tolerance;
            }
        }
        let records = streams
            .iter()
            .filter(|it| it.query.listing)
            .map(|it| &it.query.keys[it.key.len() + shown..]);
        let records: Vec<Vec<_>> =
            records.filter(|it| !it.is_empty()).map(|it| it.iter().map(part).collect()).collect();
        labels.record = match &records[..] {
            [] => None,
            [first, ..] if first.len() == 1 && records.iter().all(|it| it == first) => {
                Some(first[0].clone())
            }
            _ => Some(record(language)),
        };
        labels.note_partial(is_partial, language);
        labels
    }

    pub fn note_partial(&mut self, is_partial: [bool; 2], language: Language) {
        for (side, _) in self.sides.iter().zip(is_partial).filter(|(_, is_partial)| *is_partial) {
            self.notes.push(say!(
                language,
                "Your role sees only a part of {}, so nothing is reported as missing from it.",
                "你的角色只能看到{}的一部分，因此不报告它缺少的记录。",
                side.title
            ));
        }
    }

    /// What a program knows the finding by.
    pub fn code(&self, kind: Kind) -> &str {
        match (kind, &self.rule) {
            (_, Some((name, _))) => &name.id,
            (Kind::Broken, _) => "broken",
            (Kind::Different, _) => "different",
            (Kind::OnlyLeft, _) => "only_left",
            (Kind::OnlyRight, _) => "only_right",
            (Kind::DuplicateLeft, _) => "duplicate_left",
            (Kind::DuplicateRight, _) => "duplicate_right",
            (Kind::NullLeft, _) => "null_key_left",
            (Kind::NullRight, _) => "null_key_right",
        }
    }

    pub(crate) fn finding(&self, kind: Kind, language: Language) -> String {
        let side =
            usize::from(matches!(kind, Kind::OnlyLeft | Kind::DuplicateRight | Kind::NullRight));
        let side = &self.sides[side].title;
        match (kind, &self.rule) {
            (_, Some((name, _))) => name.title.clone(),
            (Kind::Broken | Kind::Different, _) => say!(language, "different", "不一致"),
            (Kind::OnlyLeft | Kind::OnlyRight, _) => {
                say!(language, "missing from {side}", "{side}缺失")
            }
            (Kind::DuplicateLeft | Kind::DuplicateRight, _) => {
                say!(language, "repeated in {side}", "{side}重复")
            }
            (Kind::NullLeft | Kind::NullRight, _) => {
                say!(language, "no key in {side}", "{side}的键为空")
            }
        }
    }
}

pub(crate) fn record(language: Language) -> Name {
    Name { id: "record".into(), title: say!(language, "record", "记录") }
}

pub(crate) fn title(rule: &Rule, language: Language) -> String {
    rule.naming.title(language)
}

pub(crate) fn stated(claim: &Claim, language: Language) -> String {
    let plain = format!("{} {} {}", claim.written[0], claim.comparison.symbol(), claim.written[1]);
    match claim.tolerance == Tolerance::default() {
        true => plain,
        false => say!(
            language,
            "{plain}, broken where they differ {}",
            "{plain}，相差{}才算违反",
            beyond(&claim.tolerance, language)
        ),
    }
}

fn breach(claim: &Claim, language: Language) -> String {
    let symbol = match claim.comparison {
        Comparison::Equal => "≠",
        other => crate::read::opposite(other).symbol(),
    };
    let gap = language.pick(" ", "");
    format!("{}{gap}{symbol}{gap}{}", claim.written[0], claim.written[1])
}

/// "By more than 5%". Empty for no tolerance.
pub(crate) fn beyond(tolerance: &Tolerance, language: Language) -> String {
    let share = format!("{}%", (tolerance.relative * Decimal::ONE_HUNDRED).normalize());
    let limits = [
        (tolerance.relative, share),
        (tolerance.absolute, tolerance.absolute.normalize().to_string()),
    ];
    let limits: Vec<_> =
        limits.into_iter().filter(|(it, _)| !it.is_zero()).map(|(_, it)| it).collect();
    match (language.all_of(&limits), tolerance.is_strict) {
        (none, _) if none.is_empty() => none,
        (limits, true) => say!(language, "by at least {limits}", "至少{limits}"),
        (limits, false) => say!(language, "by more than {limits}", "超过{limits}"),
    }
}
