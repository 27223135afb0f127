//! Holds a contract against the shape of the reference query: its period, groups and ranking.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::proposal::{Binding, Entry, Group, Measure};

use super::{Inquiry, Subject, Suspect};
use crate::shape::{Bounds, Columns, Key, Physical, Predicate, Shape, listed, overlap};
use crate::wanted::Wanted;

pub struct Comparing<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub physical: &'a Physical<'a>,
    pub reference: &'a Shape,
    pub contract: &'a Contract,
}

impl Comparing<'_> {
    /// Those that two right queries are least likely to have come first.
    pub fn differences(&self, is_out_of_range: bool) -> Vec<Suspect> {
        let rest = [
            self.grouping(),
            self.ranking(),
            self.thresholds(),
            self.standing_filters(is_out_of_range),
            self.date(),
            self.missing_filters(),
            self.formula(),
        ];
        let first =
            self.period().into_iter().chain(self.other_metrics()).chain(self.asked_filters());
        first.chain(rest.into_iter().flatten()).collect()
    }

    pub(super) fn misread(&self, subject: Subject, entry: Option<&Entry>, reason: &str) -> Suspect {
        self.inquiry.misread(subject, entry, reason)
    }

    /// The plan is where the project's definitions become a query.
    pub(super) fn misdefined(&self, subject: Subject, reason: impl Into<String>) -> Suspect {
        Suspect::new(self.inquiry.run, "plan", subject, reason)
    }

    pub(super) fn entry(&self, is_it: impl Fn(&Binding) -> bool) -> Option<&Entry> {
        self.inquiry.run.ledger().iter().find(|it| is_it(&it.binding))
    }

    fn period(&self) -> Option<Suspect> {
        let (expected, run) = (&self.reference.period, self.inquiry.run);
        let actual =
            Bounds::of(self.contract.period.into_iter().chain(self.contract.earlier_period()));
        if !expected.differs_from(&actual, run.state.clock.as_ref()?.today) {
            return None;
        }
        let entry = self.inquiry.entries(Subject::Period).next();
        let reason = "The period is not the reference's.";
        let suspect = self.misread(Subject::Period, entry, reason).between(expected, actual);
        Some(match expected.windows() {
            Some(windows) if windows.len() <= 1 && self.contract.baseline.is_none() => {
                let period = windows.into_iter().map(Binding::Period).collect();
                suspect.mended_by(&Wanted(vec![(Subject::Period, period)]), run)
            }
            _ => suspect,
        })
    }

    fn dates(&self) -> Columns {
        let fields = self.inquiry.run.state.plan.iter().flat_map(|it| it.time_fields.keys());
        fields.flat_map(|it| self.physical.columns_of(it)).collect()
    }

    fn date(&self) -> Option<Suspect> {
        let grouped = self.reference.groups.iter().filter(|it| it.grain.is_some());
        let mut expected = self.reference.period.columns.clone();
        expected.extend(grouped.flat_map(|it| it.columns.clone()));
        let actual = self.dates();
        let is_used = |column| actual.iter().any(|it| it.is(column));
        if actual.is_empty() || expected.iter().all(is_used) {
            return None;
        }
        let reason = "The period or the trend goes by another date than the reference's.";
        let suspect = match self.entry(|it| matches!(it, Binding::TimeField(_))) {
            None if !self.inquiry.run.is_read_by_a_model() => {
                self.misdefined(Subject::Period, reason)
            }
            entry => self.misread(Subject::Period, entry, reason),
        };
        Some(suspect.between(listed(expected), listed(actual)))
    }

    pub(super) fn grouping(&self) -> Option<Suspect> {
        let (keys, groups) = (&self.reference.groups, &self.contract.groups);
        if self.contract.across.is_some() {
            return None;
        }
        let is_date = |key: &Key| {
            key.grain.is_some() || key.columns.iter().any(|it| self.physical.is_time(it))
        };
        let fits = |key: &Key, group: &Group| match group {
            Group::Time(grain) => is_date(key) && key.grain.is_none_or(|it| it == *grain),
            _ => overlap(&key.columns, &self.physical.columns_of_group(group)),
        };
        let own = self.contract.measures.iter().filter_map(|measure| match measure {
            Measure::Own(field) => Some(Group::Field(field.clone())),
            _ => None,
        });
        let shown: Vec<_> = groups.iter().cloned().chain(own).collect();
        let missing = keys.iter().find(|key| !shown.iter().any(|group| fits(key, group)));
        let surplus = groups.iter().find(|group| !keys.iter().any(|key| fits(key, group)));
        // A list may show more than the reference does, and has no more rows for it.
        if missing.is_none()
            && (surplus.is_none() || self.contract.rows_of.is_some() || self.reference.hides_groups)
        {
            return None;
        }
        let entry = surplus.and_then(|group| self.entry(|it| *it == Binding::Group(group.clone())));
        let is_unnamed = |key: &Key| !key.columns.iter().any(|it| self.physical.has_column(it));
        let suspect = match missing.filter(|it| is_unnamed(it)) {
            Some(_) => self.misdefined(
                Subject::Grouping,
                "No field reads the column that the reference groups by.",
            ),
            None => {
                // Where another group stands in its place, the follow-up was right to keep one.
                let reason = "The groups are not the reference's.";
                self.inquiry.misread_since(Subject::Grouping, entry, reason, missing.is_some())
            }
        };
        let name = |key: &Key| match key.grain {
            Some(grain) => self.inquiry.describer().grain(grain).to_owned(),
            None => listed(&key.columns),
        };
        let actual =
            groups.iter().map(|it| self.inquiry.describer().binding(&Binding::Group(it.clone())).1);
        let suspect = suspect.about(entry.map_or("", |it| &it.words));
        let suspect = suspect.between(listed(keys.iter().map(name)), listed(actual));
        // Two fields may make the same groups.
        let rival = missing.and_then(|it| self.physical.fields_on(it.columns.first()?).next());
        let Some((own @ Group::Field(_), rival)) = surplus.zip(rival) else { return Some(suspect) };
        let all = groups
            .iter()
            .map(|it| if it == own { Group::Field(rival.clone()) } else { it.clone() });
        let wanted = Wanted(vec![(Subject::Grouping, all.map(Binding::Group).collect())]);
        Some(suspect.mended_by(&wanted, self.inquiry.run))
    }

    fn ranking(&self) -> Option<Suspect> {
        let ranking = self.contract.ranking.as_ref().filter(|it| it.within.is_empty());
        let actual = ranking.and_then(|it| Some((it.limit?, it.descending)));
        // A reference may also find its first rows with a subquery or a window.
        let expected = self.reference.top.filter(|it| Some(*it) != actual)?;
        let name =
            |(count, is_top)| format!("the {} {count}", if is_top { "highest" } else { "lowest" });
        let (entry, reason) =
            (self.inquiry.entries(Subject::Ranking).next(), "The ranking is not the reference's.");
        let suspect = self.misread(Subject::Ranking, entry, reason);
        Some(suspect.between(name(expected), actual.map_or("every row".into(), name)))
    }

    fn thresholds(&self) -> Option<Suspect> {
        let limits = self.contract.thresholds.iter().flat_map(|it| Predicate::limits(it.bound));
        let actual: Vec<_> = limits
            .map(|(operator, value)| Predicate { columns: Columns::new(), operator, value })
            .collect();
        let expected = &self.reference.thresholds;
        let is_there = |it: &Predicate| {
            let mut all = expected.iter().chain(&self.reference.predicates);
            all.any(|other| other.operator == it.operator && other.has_value_of(it))
        };
        let entry = self.entry(|it| matches!(it, Binding::Threshold(_)));
        (!actual.iter().all(is_there)).then(|| {
            let suspect =
                self.misread(Subject::Ranking, entry, "The threshold is not the reference's.");
            suspect.between(listed(expected), listed(&actual))
        })
    }
}
