//! Binds the words that ask for work on a table, and says what that does to a follow-up.

use super::{Binder, groups};
use crate::project::FormatKind;
use crate::proposal::{Binding, Bound, Group, Threshold};
use crate::resolver::Stop;
use crate::resolver::view::{Asked, Work};
use crate::time::Grain;
use crate::view::View;

impl Binder<'_> {
    /// It comes before the last question's entries are inherited.
    pub(super) fn view(&mut self) -> Result<(), Stop> {
        let Some(Asked { spans, work }) = &self.resolver.view else { return Ok(()) };
        let binding = match work {
            Work::Refresh | Work::Unpivot => Some(Binding::Subject(self.bases[0].clone())),
            Work::View(view) => {
                let is_one_figure = groups(self.bindings().chain(self.earlier())).is_empty();
                if *view == View::Outliers && is_one_figure && !self.lists {
                    self.enter(spans, Binding::Group(Group::Time(Grain::Day)));
                }
                Some(Binding::View(view.clone()))
            }
            Work::Pivot(before) => self.columns(*before).map(|it| Binding::View(View::Pivot(it))),
            Work::Bound(comparison, number) => {
                let mut all = self.earlier_measures();
                // Of a rate, "over 5" could be 5% or 500%.
                let fits = |it: &_| {
                    number.percent == (self.describer.format(it).kind == FormatKind::Percent)
                };
                let bound = Bound::Compare(*comparison, number.value);
                let only = all.pop().filter(|it| all.is_empty() && fits(it));
                only.map(|measure| Binding::Threshold(Threshold { measure, bound }))
            }
        };
        let binding = binding.ok_or_else(|| self.misplaced(spans))?;
        self.enter(spans, binding);
        Ok(())
    }

    /// A plain series is tested for the trend that the question speaks of.
    pub(super) fn trend_test(&mut self) {
        let Some(span) = self.sentence.trend.clone() else { return };
        let contract = self.contract();
        if contract.view.is_none()
            && contract.why.is_none()
            && !contract.leaves_groups_out()
            && contract.grains().count() == 1
        {
            self.enter(&[span], Binding::View(View::Trend));
        }
    }

    /// The group that the words name. Else the time, or the last group.
    fn columns(&self, before: Option<usize>) -> Option<Group> {
        let mut own: Vec<_> = self.ledger.iter().filter(|it| !it.spans.is_empty()).collect();
        own.retain(|entry| before.is_none_or(|end| entry.spans[0].start < end));
        own.sort_by_key(|entry| entry.spans[0].start);
        let mut all = groups(own.into_iter().map(|entry| &entry.binding));
        if before.is_some() {
            return all.pop();
        } else if all.is_empty() {
            all = groups(self.earlier());
        }
        let turned = self.earlier().find_map(|it| match it {
            Binding::View(View::Pivot(group)) if all.len() > 1 => Some(group),
            _ => None,
        });
        all.retain(|group| Some(group) != turned);
        all.into_iter().max_by_key(|group| matches!(group, Group::Time(_)))
    }

    pub(super) fn pivots(&self) -> bool {
        self.bindings().any(|it| matches!(it, Binding::View(View::Pivot(_))))
    }

    /// Whether the follow-up only asks the same of other data.
    pub(super) fn keeps(&self, view: &View) -> bool {
        let changes = self.bindings().any(|it| !matches!(it, Binding::Subject(_)));
        !(view.picks_rows() && changes && (self.sentence.refers || self.sentence.splits))
            && self.bindings().all(|binding| match binding {
                Binding::Group(_) => !matches!(view, View::Pivot(_)),
                Binding::Ranking(_) | Binding::Order(_) | Binding::Threshold(_) => {
                    matches!(view, View::Pivot(_))
                }
                Binding::Measure(_)
                | Binding::Filter(_)
                | Binding::Period(_)
                | Binding::AllTime
                | Binding::TimeField(_)
                | Binding::Subject(_) => true,
                _ => false,
            })
            && self.resolver.why.is_none()
            && self.resolver.view.as_ref().is_none_or(|it| it.work != Work::Unpivot)
            && !self.totals_afresh()
    }

    /// Whether the follow-up is about rows that it would not pick again by itself.
    pub(super) fn needs_the_shown_rows(&self) -> bool {
        let looks_afresh =
            self.bindings().any(|it| matches!(it, Binding::View(_))) && !self.pivots();
        let is_a_floor = |bound: Bound| bound.holds_for(f64::MAX);
        let bound = self.resolver.view.as_ref().and_then(|asked| match asked.work {
            Work::Bound(comparison, number) => Some(Bound::Compare(comparison, number.value)),
            _ => None,
        });
        self.earlier().any(|binding| match binding {
            Binding::View(view) => view.picks_rows() && !self.keeps(view) && !looks_afresh,
            Binding::Ranking(ranking) => {
                ranking.limit.is_some()
                    && (bound.is_some() || self.only_sorts() || self.totals_afresh())
            }
            // "Over 10" after "over 15" moves that bound, and "under 20" adds one.
            Binding::Threshold(old) => {
                bound.is_some_and(|new| is_a_floor(new) != is_a_floor(old.bound))
                    || self.totals_afresh()
            }
            _ => false,
        })
    }
}
