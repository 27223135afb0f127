//! The names and figures of an account's lines, as people read them.

use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Format, FormatKind};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;

use crate::account::{Account, Line, Subject, number};
use crate::{Inquiry, SplitKind};

pub struct Writer<'a> {
    pub describer: Describer<'a>,
    pub language: Language,
    pub metric: String,
    pub format: Format,
    change: f64,
}

impl<'a> Writer<'a> {
    pub fn new(account: &Account, Inquiry { describer, contract, .. }: &Inquiry<'a>) -> Self {
        Self {
            describer: *describer,
            language: describer.language,
            metric: describer.measure(&contract.measures[0]),
            format: describer.format(&contract.measures[0]),
            change: number(&account.whole.contribution),
        }
    }

    /// Of the whole change. Not finite where there is none.
    pub fn share(&self, line: &Line) -> f64 {
        number(&line.contribution) / self.change
    }

    /// Without the first `inherited` conditions of a slice.
    pub fn label(&self, line: &Line, inherited: usize) -> String {
        let (language, describer) = (self.language, self.describer);
        match &line.subject {
            Subject::Whole => self.metric.clone(),
            Subject::Slice { slice, overlaps } => {
                let conditions = slice[inherited..].iter().map(|(field, value)| {
                    let value = match value {
                        Value::Null => say!(language, "(none)", "（空）"),
                        Value::Text(text) if text.is_empty() => "“”".to_owned(),
                        value => describer.value(field, value),
                    };
                    say!(language, "{} {value}", "{}为{value}", describer.field(field))
                });
                let label = conditions.collect::<Vec<_>>().join(language.pick(" × ", "且"));
                match overlaps {
                    true => say!(language, "the rest of {label}", "{label}的其余部分"),
                    false => label,
                }
            }
            Subject::Factor(id) => describer.measure(&Measure::Metric(id.clone())),
            Subject::Rate => say!(language, "its own rate", "自身比率"),
            Subject::Mix => say!(language, "its weight in the mix", "结构占比"),
            Subject::Remainder => say!(language, "everything else", "其余"),
        }
    }

    pub fn heading(&self, kind: SplitKind, lines: &[Line]) -> String {
        let language = self.language;
        match kind {
            SplitKind::Causes => say!(language, "what stands out", "突出的部分"),
            SplitKind::RateAndMix => say!(language, "rate and mix", "比率与结构"),
            SplitKind::Factors => {
                lines.iter().map(|it| self.label(it, 0)).collect::<Vec<_>>().join(" × ")
            }
            SplitKind::Dimension => {
                say!(language, "by {}", "按{}", self.describer.field(&lines[0].slice()[0].0))
            }
        }
    }

    /// "12.00 → 9.00 (-25.0%), -3.00, 75% of the change".
    pub fn figures(&self, line: &Line) -> String {
        let (language, contribution) = (self.language, self.signed(&line.contribution));
        let own = match line.subject {
            Subject::Whole => contribution,
            _ => {
                let share = percent(self.share(line));
                say!(
                    language,
                    "{contribution}, {share} of the change",
                    "{contribution}，占变化的{share}"
                )
            }
        };
        match line.values.iter().all(Value::is_null) {
            true => own,
            false => say!(language, "{}, {own}", "{}，{own}", self.movement(line)),
        }
    }

    pub fn movement(&self, line: &Line) -> String {
        let format = match &line.subject {
            Subject::Factor(id) => self.describer.project[id].format.clone(),
            Subject::Mix => FormatKind::Percent.into(),
            _ => self.format.clone(),
        };
        let [before, after] = line.values.each_ref().map(|value| match value {
            Value::Null => say!(self.language, "none", "无"),
            value => format.show(value),
        });
        match growth(line) {
            Some(growth) => {
                let growth = format!("{:+.1}%", growth * 100.0);
                say!(
                    self.language,
                    "{before} → {after} ({growth})",
                    "{before} → {after}（{growth}）"
                )
            }
            None => format!("{before} → {after}"),
        }
    }

    pub fn signed(&self, change: &Value) -> String {
        format!("{}{}", if number(change) > 0.0 { "+" } else { "" }, self.change(change))
    }

    /// A percentage changes by points.
    pub fn change(&self, change: &Value) -> String {
        let shown = self.format.show(change);
        match shown.strip_suffix('%') {
            Some(points) => say!(self.language, "{points} points", "{points}个百分点"),
            None => shown,
        }
    }
}

pub fn growth(line: &Line) -> Option<f64> {
    let (before, after) = (line.values[0].number()?, line.values[1].number()?);
    Some((after - before) / before.abs()).filter(|it| it.is_finite())
}

pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 100.0).round() + 0.0)
}
