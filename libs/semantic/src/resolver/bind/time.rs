//! Binds the period, and the date that it applies to.

use super::{Binder, Meaning};
use crate::language::Language;
use crate::project::{DatasetId, FieldId, FieldRole};
use crate::proposal::{Binding, Condition, Entry, Filter, Group, Test};
use crate::resolver::Stop;
use crate::resolver::grammar::Mention;
use crate::resolver::words::Word;
use crate::say;
use crate::time::Window;

impl Binder<'_> {
    /// The question's own period, else the one that it inherits.
    pub(super) fn period(&self) -> Option<Window> {
        let inherited = || self.resolver.earlier?.period();
        self.sentence.period.as_ref().map_or_else(inherited, |(window, _)| *window)
    }

    pub(super) fn time(&mut self) -> Result<(), Stop> {
        if let Some((window, span)) = &self.sentence.period {
            let year = window.and_then(|window| self.year_filter(&window)).map(Binding::Filter);
            let period = window.map_or(Binding::AllTime, Binding::Period);
            self.enter(std::slice::from_ref(span), year.unwrap_or(period));
        }
        let dated = self.resolver.why.is_some()
            || self
                .bindings()
                .chain(self.earlier())
                .any(|it| matches!(it, Binding::Period(_) | Binding::Group(Group::Time(_))));
        match &self.sentence.time_field {
            Some(mention) => self.named_time(mention, dated),
            None if dated => {
                self.time_of_mentioned_children()?;
                self.time_of_mentioned_parents()?;
                self.time_of_a_status()?;
                self.time_of_what_they_did()
            }
            None => Ok(()),
        }
    }

    fn named_time(
        &mut self,
        Mention { noun, span, doubtful }: &Mention,
        dated: bool,
    ) -> Result<(), Stop> {
        let project = self.project;
        let spans = std::slice::from_ref(span);
        let fields = self
            .nearest(noun.fields_in(&[FieldRole::Time], project), |id| project[id].dataset.clone());
        let field = self.one_of(spans, fields.into_iter().map(time_meaning).collect())?;
        let is_usual = self.bases.iter().all(|base| project.default_times(base) == [&field]);
        let subject = Binding::Subject(project[&field].dataset.clone());
        let filter =
            Filter { condition: Condition::Field(field.clone(), Test::Present), negated: false };
        let binding = if dated {
            Binding::TimeField(field)
        } else if is_usual {
            subject
        } else if *doubtful {
            // "Orders shipped to Spain" may or may not count those that have not left yet.
            let only =
                Meaning { label: self.describer.filter(&filter), value: Binding::Filter(filter) };
            let (language, name) = (self.describer.language, self.describer.field(&field));
            let all = Meaning {
                label: say!(
                    language,
                    "all, whether or not they have a {name}",
                    "全部，不论有没有{name}"
                ),
                value: subject,
            };
            self.one_of(spans, vec![only, all])?
        } else {
            Binding::Filter(filter)
        };
        self.enter(spans, binding);
        Ok(())
    }

    /// In "customers with orders in May" it is the orders that are in May. Elsewhere it may be.
    fn time_of_mentioned_children(&mut self) -> Result<(), Stop> {
        let project = self.project;
        if self.bindings().any(|it| matches!(it, Binding::Without(_))) {
            return Ok(());
        }
        let period = self.sentence.period.as_ref().map(|(_, span)| span.start);
        let chinese = self.describer.language == Language::Chinese;
        for Mention { noun, span, .. } in self.mentions.clone() {
            let is_child = |id: &&DatasetId| matches!(self.distance(id), Some((true, _)));
            let mut fields: Vec<_> = noun
                .datasets
                .iter()
                .filter(is_child)
                .flat_map(|id| project.default_times(id))
                .collect();
            if fields.is_empty() {
                continue;
            }
            let is_theirs = period.is_some_and(|start| chinese || start > span.start);
            let own = self.bases.iter().flat_map(|base| project.default_times(base));
            let own: Vec<_> = own.filter(|it| !is_theirs && !fields.contains(it)).collect();
            fields.extend(own);
            fields.dedup();
            let spans = [span];
            let field =
                self.one_of(&spans, fields.into_iter().cloned().map(time_meaning).collect())?;
            self.enter(&spans, Binding::TimeField(field));
            break;
        }
        Ok(())
    }

    fn has_its_date(&self) -> bool {
        self.bindings()
            .chain(self.earlier())
            .any(|it| matches!(it, Binding::TimeField(_) | Binding::Without(_)))
    }

    /// Whether nothing but these small words stands between two places of the question.
    pub(super) fn is_next_to(&self, end: usize, start: usize, between: &[&str]) -> bool {
        end <= start && between.contains(&self.resolver.words(&(end..start)).trim())
    }

    /// "Revenue from September flights" goes by the flights' date. "For flights in September" may.
    fn time_of_mentioned_parents(&mut self) -> Result<(), Stop> {
        let project = self.project;
        let Some((_, period)) = self.sentence.period.as_ref().filter(|_| !self.has_its_date())
        else {
            return Ok(());
        };
        let usual = project.default_times(&self.bases[0]);
        for Mention { noun, span, .. } in self.mentions.clone() {
            let is_parent = |id: &&DatasetId| matches!(self.distance(id), Some((false, 1..)));
            let Some(parent) = noun.datasets.iter().find(is_parent) else { continue };
            let Some(theirs) = project[parent].time.as_ref().filter(|it| !usual.contains(it))
            else {
                continue;
            };
            let before = self.is_next_to(period.end, span.start, &["", "的", "'s"]);
            let after = self.is_next_to(span.end, period.start, &["", "in", "on", "from"]);
            // A period that opens the question is said of all of it.
            let is_sure =
                before && period.start > 0 && self.describer.language == Language::English;
            if is_sure || (before || after) && !project.has_names(parent) {
                let fields = [theirs].into_iter().chain(usual.iter().copied().filter(|_| !is_sure));
                let field = self.one_of(
                    std::slice::from_ref(&span),
                    fields.cloned().map(time_meaning).collect(),
                )?;
                self.enter(&[span], Binding::TimeField(field));
                break;
            }
        }
        Ok(())
    }

    /// "Churned in 2025" is hardly about the day that they began, where there is another date.
    fn time_of_a_status(&mut self) -> Result<(), Stop> {
        let project = self.project;
        let Some((_, period)) = self.sentence.period.as_ref().filter(|_| !self.has_its_date())
        else {
            return Ok(());
        };
        let is_governed = |entry: &Entry| {
            let mut phrases = self.sentence.conditions.iter().filter(|it| it.spans == entry.spans);
            phrases.any(|it| it.preposition.is_some_and(Word::is_preposition))
        };
        let is_a_verb = |entry: &&Entry| {
            entry.words.ends_with("ed")
                && !is_governed(entry)
                && entry
                    .spans
                    .iter()
                    .any(|it| self.is_next_to(it.end, period.start, &["", "in", "on", "during"]))
        };
        let status = self.ledger.iter().filter(is_a_verb).find_map(|entry| match &entry.binding {
            Binding::Filter(Filter {
                condition: Condition::Field(id, Test::OneOf(_)),
                negated: false,
            }) => Some((id, entry.spans.clone())),
            _ => None,
        });
        let Some((status, spans)) = status else { return Ok(()) };
        let fields = project[&project[status].dataset].fields.iter();
        let dates: Vec<_> = fields
            .filter(|id| project[*id].role == FieldRole::Time)
            .cloned()
            .map(time_meaning)
            .collect();
        if dates.len() > 1 {
            let field = self.one_of(&spans, dates)?;
            self.enter(&spans, Binding::TimeField(field));
        }
        Ok(())
    }

    /// A member's own date is when they joined. "Who booked yoga in May" is not about that.
    fn time_of_what_they_did(&mut self) -> Result<(), Stop> {
        const BEGINNINGS: [&str; 20] = [
            "get", "got", "add", "sign", "acquir", "onboard", "creat", "open", "regist", "start",
            "bring", "brought", "publish", "releas", "launch", "新", "签", "创建", "开", "发",
        ];
        let (project, sentence) = (self.project, self.sentence);
        let counts_things = super::measures(self.bindings())
            .iter()
            .all(|it| it.datasets(project).iter().all(|id| project.has_names(id)));
        if self.has_its_date()
            || !counts_things
            || !self.bases.iter().all(|id| project.has_names(id))
        {
            return Ok(());
        }
        for entry in self.ledger.clone() {
            let Binding::Filter(filter) = &entry.binding else { continue };
            let routes = filter
                .condition
                .datasets(project)
                .into_iter()
                .filter_map(|to| project.route(&self.bases[0], to));
            let mut events = routes.flat_map(|route| &route.hops).filter(|hop| hop.to_many);
            if let Some(theirs) = events.find_map(|hop| project[&hop.to].time.as_ref()) {
                let own = project
                    .default_times(&self.bases[0])
                    .into_iter()
                    .filter(|_| sentence.verbs.is_empty() && sentence.acts.is_empty());
                let field = self.one_of(
                    &entry.spans,
                    [theirs].into_iter().chain(own).cloned().map(time_meaning).collect(),
                )?;
                self.enter(&entry.spans, Binding::TimeField(field));
                return Ok(());
            }
        }
        let has_dated_children = project
            .routes(&self.bases[0])
            .iter()
            .any(|(id, route)| route.to_many() && project[id].time.is_some());
        let is_another_deed = |span: &&std::ops::Range<usize>| {
            let verb = self.resolver.words(span).to_lowercase();
            span.start > 0 && !BEGINNINGS.iter().any(|it| verb.starts_with(it))
        };
        match sentence.verbs.iter().find(is_another_deed).filter(|_| has_dated_children) {
            Some(verb) => Err(self.misplaced(std::slice::from_ref(verb))),
            None => Ok(()),
        }
    }

    /// Where the rows have no date but a field called "year", whole years are a condition on it.
    fn year_filter(&self, window: &Window) -> Option<Filter> {
        let project = self.project;
        let named = self.bases.iter().chain(self.mentions.iter().flat_map(|it| &it.noun.datasets));
        if self.sentence.time_field.is_some()
            || self.sentence.comparison.is_some()
            || named.clone().any(|id| !project.default_times(id).is_empty())
        {
            return None;
        }
        let is_year = |id: &&FieldId| {
            let is_called =
                |name: String| ["year", "年份", "年度"].contains(&&*name.to_lowercase());
            project.holds_years(id) && project[*id].naming.all().any(is_called)
        };
        let mut years: Vec<_> = named.flat_map(|id| &project[id].fields).filter(is_year).collect();
        years.dedup();
        let [year] = years[..] else { return None };
        let condition = Condition::Field(year.clone(), Test::Number(window.as_years()?));
        Some(Filter { condition, negated: false })
    }
}

fn time_meaning(field: FieldId) -> Meaning<FieldId> {
    Meaning { label: field.to_string(), value: field }
}
