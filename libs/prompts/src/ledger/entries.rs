//! Binds one drafted entry.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Function};
use askgraph_semantic::proposal::{
    Baseline, Binding, Entry, Group, Measure, Order, Origin, Ranking, Share,
};
use askgraph_semantic::resolver::CueKind;
use askgraph_semantic::time::Window;

use super::{Kind, Reading, names};

impl Reading<'_> {
    pub(super) fn entry(mut self) -> Result<Entry, Issue> {
        let drafted = self.drafted;
        let binding = match drafted.kind {
            Kind::Measure => Binding::Measure(self.measure()?),
            Kind::Group => self.column()?,
            Kind::Filter => self.filter()?,
            Kind::Period => Binding::Period(self.period()?),
            Kind::Baseline => Binding::Baseline(self.baseline()?),
            Kind::TimeField => Binding::TimeField(self.field()?),
            Kind::Ranking => Binding::Ranking(self.ranking()?),
            Kind::Order => Binding::Order(Order {
                group: self.group(self.name())?,
                descending: drafted.descending == Some(true),
            }),
            Kind::List => Binding::Rows(self.dataset()?),
            Kind::Without => Binding::Without(self.dataset()?),
            Kind::Share => Binding::Share(Share { part: Vec::new(), within: self.within()? }),
            Kind::RunningTotal => Binding::RunningTotal,
            Kind::AllTime => Binding::AllTime,
            Kind::Across => {
                Binding::Across(drafted.function.ok_or_else(|| self.lacks("a `function`"))?)
            }
        };
        let words = self.words().to_owned();
        Ok(Entry { words, spans: vec![self.span], origin: Origin::Question, binding })
    }

    pub(super) fn words(&self) -> &str {
        &self.setting.question[self.span.clone()]
    }

    pub(super) fn name(&self) -> &str {
        self.drafted.name.as_deref().unwrap_or_default()
    }

    pub(super) fn lacks(&self, what: &str) -> Issue {
        let words = self.words();
        Issue::new(Gate::ModelReply, words, format!("The entry for “{words}” needs {what}."))
    }

    pub(super) fn undefined(&self) -> Issue {
        let words = self.words();
        let message = format!(
            "“{words}” was bound to something that the project does not define. Use a name as it is listed, and a field as dataset.field."
        );
        Issue::new(Gate::Names, words, message)
    }

    pub(super) fn field(&self) -> Result<FieldId, Issue> {
        names::field(self.name(), self.setting.project).ok_or_else(|| self.undefined())
    }

    fn dataset(&self) -> Result<DatasetId, Issue> {
        names::dataset(self.name(), self.setting.project).ok_or_else(|| self.undefined())
    }

    pub(super) fn is_numeric(&self, field: &FieldId) -> bool {
        self.setting.project[field].role == FieldRole::Measure
            || self.setting.found.numeric.contains(field)
    }

    fn is_listing(&self) -> bool {
        self.draft.entries.iter().any(|entry| entry.kind == Kind::List)
    }

    pub(super) fn measure(&self) -> Result<Measure, Issue> {
        let project = self.setting.project;
        if let Some(metric) = names::metric(self.name(), project) {
            return Ok(Measure::Metric(metric));
        }
        let Ok(field) = self.field() else { return self.dataset().map(Measure::Count) };
        match self.drafted.function {
            // "How many cabins" asks for the different ones. Rows are counted by their dataset.
            Some(function) if function.counts() => {
                Ok(Measure::Aggregate(Function::CountDistinct, field))
            }
            _ if !self.is_numeric(&field) => Err(self.lacks("a field that holds numbers")),
            Some(function) => Ok(Measure::Aggregate(function, field)),
            None if self.is_listing() => Ok(Measure::Own(field)),
            None => Ok(Measure::Aggregate(Function::Sum, field)),
        }
    }

    fn column(&self) -> Result<Binding, Issue> {
        Ok(match self.group(self.name())? {
            Group::Field(id)
                if self.is_listing() && self.setting.project[&id].role == FieldRole::Measure =>
            {
                Binding::Measure(Measure::Own(id))
            }
            group => Binding::Group(group),
        })
    }

    fn group(&self, name: &str) -> Result<Group, Issue> {
        let project = self.setting.project;
        // A project with a fiscal year has grains of its own, which only the words can name.
        let as_written = |grain| {
            let written = self.cues.iter().find_map(|cue| match cue.kind {
                CueKind::Grain(Some(own)) if own.length() == grain => Some(own),
                _ => None,
            });
            Group::Time(written.unwrap_or(grain))
        };
        // Two things may share a label, so a label stands for its dataset's key.
        let of_field = |id: FieldId| match project.is_label(&id) && !self.is_listing() {
            true => Group::Dataset(project[&id].dataset.clone()),
            false => Group::Field(id),
        };
        (names::dataset(name, project).map(Group::Dataset))
            .or_else(|| names::field(name, project).map(of_field))
            .or_else(|| names::grain(name).map(as_written))
            .ok_or_else(|| self.undefined())
    }

    fn within(&self) -> Result<Vec<Group>, Issue> {
        self.drafted.within.iter().flatten().map(|name| self.group(name)).collect()
    }

    /// The entry shrinks to the period's own words, so that it can swallow no other.
    fn period(&mut self) -> Result<Window, Issue> {
        let mut periods = self.cues.iter().filter_map(|cue| match cue.kind {
            CueKind::Period { window, .. } => Some((window?, cue.span.clone())),
            _ => None,
        });
        let (Some((window, span)), None) = (periods.next(), periods.next()) else {
            return Err(self.lacks("words that the platform reads as exactly one period"));
        };
        self.span = span;
        Ok(window)
    }

    fn baseline(&mut self) -> Result<Baseline, Issue> {
        if let Ok(window) = self.period() {
            return Ok(Baseline::Period(window));
        }
        let written = self.cues.iter().find_map(|cue| match cue.kind {
            CueKind::Earlier(unit) => unit,
            _ => None,
        });
        let unit = written.or(names::grain(self.name()));
        Ok(Baseline::Back(unit.ok_or_else(|| self.lacks("a unit of time as its `name`"))?, 1))
    }

    fn ranking(&self) -> Result<Ranking, Issue> {
        let drafted = self.drafted;
        let typed = self.cues.iter().find_map(|cue| match cue.kind {
            CueKind::Number { value, percent: false } if value.fract() == 0.0 => {
                Some(value as usize)
            }
            _ => None,
        });
        Ok(Ranking {
            measure: self.measure()?,
            descending: drafted.descending.ok_or_else(|| self.lacks("`descending`"))?,
            limit: typed.or((drafted.keep_all != Some(true)).then_some(1)),
            within: self.within()?,
            by: drafted.by,
        })
    }
}
