//! The outcomes of a request's checks as one answer: sentences, a table, and counts for programs.

use std::collections::BTreeMap;

use askgraph_analysis::Table;
use askgraph_matching::{Counts, Kind, Outcome};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Tolerance;
use askgraph_semantic::say;
use askgraph_semantic::table::data_hash;
use serde::{Deserialize, Serialize};

use crate::sentence::{key_of, sentences, shown};
use crate::{Labels, Sheet, Standing, Style};

/// A key is meant to be unique if no more than one in so many repeats.
const RARE: u64 = 20;

pub struct Report {
    pub sentences: Vec<String>,
    pub table: Table,
    pub reconciliation: Reconciliation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reconciliation {
    /// No check found anything, listed or not.
    pub agrees: bool,
    /// Those of all the checks together.
    #[serde(flatten)]
    pub tally: Tally,
    pub checks: Vec<Checked>,
    /// The code of the finding in each row of the table.
    pub kinds: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// Its position in the request.
    pub check: usize,
    pub kind: Style,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub left: String,
    pub right: String,
    pub key: Vec<String>,
    pub tolerance: Tolerance,
    pub listed: Vec<Kind>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// Exact, however few findings are listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub only_left: u64,
    pub only_right: u64,
    pub different: u64,
    pub duplicate_keys: u64,
    pub null_keys: u64,
    pub broken: u64,
    pub matched: u64,
    pub unchecked: u64,
    pub left_rows: u64,
    pub right_rows: u64,
    pub duplicate_keys_left: u64,
    pub duplicate_keys_right: u64,
    pub null_keys_left: u64,
    pub null_keys_right: u64,
    pub different_by_column: BTreeMap<String, u64>,
    /// The rows of the full difference.
    pub findings: u64,
}

impl Tally {
    fn add(mut self, labels: &Labels, counts: &Counts) -> Self {
        // A check of keys is only about what it was asked.
        let asked = |kind, count| {
            if labels.style != Style::Keys || labels.listed.contains(&kind) { count } else { 0 }
        };
        let null_keys = asked(Kind::NullLeft, counts.null_keys[0]);
        self.only_left += counts.only[0];
        self.only_right += counts.only[1];
        self.different += counts.different;
        self.duplicate_keys += asked(Kind::DuplicateLeft, counts.duplicate_keys);
        self.null_keys += null_keys + counts.null_keys[1];
        self.broken += counts.broken;
        self.matched += counts.matched;
        self.unchecked += counts.unchecked;
        self.left_rows += counts.rows[0];
        self.right_rows += counts.rows[1];
        self.duplicate_keys_left += asked(Kind::DuplicateLeft, counts.duplicates[0]);
        self.duplicate_keys_right += counts.duplicates[1];
        self.null_keys_left += null_keys;
        self.null_keys_right += counts.null_keys[1];
        self.findings += counts.findings;
        for (at, [left, _]) in labels.columns.iter().enumerate() {
            *self.different_by_column.entry(left.id.clone()).or_default() +=
                counts.by_column.get(at).unwrap_or(&0);
        }
        self
    }
}

impl Report {
    /// With no language, the table is for programs.
    pub fn of(
        checks: Vec<(Labels, Outcome)>,
        most_rows: usize,
        language: Option<Language>,
    ) -> Self {
        let spoken = language.unwrap_or_default();
        let (checks, mut said) = meant(checks, spoken);
        let sheet = checks.iter().map(|(_, labels, it)| (labels.clone(), it.counts.findings > 0));
        let sheet = Sheet::new(sheet.collect(), language);
        let (mut rows, mut kinds, mut tally, mut checked) =
            (Vec::new(), Vec::new(), Tally::default(), Vec::new());
        for (at, (check, labels, Outcome { counts, findings })) in checks.iter().enumerate() {
            let later: usize = checks[at + 1..]
                .iter()
                .map(|it| it.2.findings.len().min(most_rows / checks.len()))
                .sum();
            for finding in findings.iter().take(most_rows - rows.len() - later) {
                rows.push(sheet.row(at, finding));
                kinds.push(labels.code(finding.kind).to_owned());
            }
            said.extend(sentences(labels, counts, spoken));
            said.extend(
                labels.notes.iter().filter(|it| !said.contains(it)).cloned().collect::<Vec<_>>(),
            );
            tally = tally.add(labels, counts);
            checked.push(Checked {
                check: *check,
                kind: labels.style,
                rule: labels.rule.as_ref().map(|(name, _)| name.id.clone()),
                left: labels.sides[0].id.clone(),
                right: labels.sides[1].id.clone(),
                key: labels.key.iter().map(|it| it.id.clone()).collect(),
                tolerance: labels.tolerance,
                listed: labels.listed.clone(),
                tally: Tally::default().add(labels, counts),
            });
        }
        let truncated = (rows.len() as u64) < tally.findings;
        if truncated {
            let (listed, all) = (shown(rows.len() as u64), shown(tally.findings));
            said.push(say!(
                spoken,
                "The table has {listed} of the {all} findings.",
                "表中列出了{all}条中的{listed}条。"
            ));
        }
        let faults = [
            tally.only_left,
            tally.only_right,
            tally.different,
            tally.duplicate_keys,
            tally.null_keys,
            tally.broken,
        ];
        Self {
            sentences: said,
            table: Table { columns: sheet.columns, data_hash: data_hash(&rows), rows, truncated },
            reconciliation: Reconciliation {
                agrees: faults == [0; 6],
                tally,
                checks: checked,
                kinds,
            },
        }
    }
}

/// The checks whose repeats are faults, each with its position, and what must be said of the others.
fn meant(
    checks: Vec<(Labels, Outcome)>,
    language: Language,
) -> (Vec<(usize, Labels, Outcome)>, Vec<String>) {
    let is_rare = |it: &Counts| it.keys > 0 && it.duplicate_keys * RARE <= it.keys;
    let is_the_norm = |(labels, it): &(Labels, Outcome)| {
        labels.standing == Standing::Asked
            && labels.listed.contains(&Kind::DuplicateLeft)
            && it.counts.duplicate_keys * 2 > it.counts.keys
    };
    let has_substitute = checks
        .iter()
        .any(|(labels, it)| labels.standing == Standing::Substitute && is_rare(&it.counts));
    let gives_way = has_substitute && checks.iter().any(is_the_norm);
    let has_asked = checks.iter().any(|(labels, _)| labels.standing == Standing::Asked);
    let (mut kept, mut said) = (Vec::new(), Vec::new());
    for (at, check) in checks.into_iter().enumerate() {
        let is_set_aside = gives_way && is_the_norm(&check);
        let (mut labels, mut outcome) = check;
        if is_set_aside {
            let (dataset, key) = (&labels.sides[0].title, key_of(&labels, language));
            said.push(say!(
                language,
                "Most values of {key} have several rows in {dataset}, so those are no duplicates. I also checked the dataset of a like name in which each has one.",
                "{dataset}中同一{key}通常就有多条记录，不算重复。因此另外检查了名称相近、每个{key}应只有一条的数据集。"
            ));
            labels.listed.retain(|it| *it != Kind::DuplicateLeft);
            outcome.findings.retain(|it| it.kind != Kind::DuplicateLeft);
            outcome.counts.findings = outcome.counts.null_keys[0];
        }
        let counts = match labels.standing {
            Standing::Asked => !labels.listed.is_empty(),
            Standing::Guess => is_rare(&outcome.counts) || !has_asked,
            Standing::Substitute => gives_way && is_rare(&outcome.counts),
        };
        kept.extend(counts.then_some((at, labels, outcome)));
    }
    (kept, said)
}
