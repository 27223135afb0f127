//! Verbs and "now", which name no field but still say which rows count.

use super::Binder;
use crate::project::{DatasetId, Function};
use crate::proposal::{Binding, Group, Measure};
use crate::resolver::Stop;
use crate::resolver::grammar::{Counting, Mention};
use crate::resolver::lattice::Noun;
use crate::time::PeriodError;

impl Binder<'_> {
    /// Rows that have a date but no name record events, such as a sale.
    fn is_event(&self, dataset: &DatasetId) -> bool {
        !self.project.has_names(dataset) && !self.project.default_times(dataset).is_empty()
    }

    /// "Now" is not all of history, unless a condition such as "open" picks out the present.
    pub(super) fn check_now(&self) -> Result<(), Stop> {
        let narrowed = self.bindings().any(|binding| match binding {
            Binding::Measure(Measure::Metric(id)) => self.project[id].condition.is_some(),
            Binding::Filter(filter) => {
                filter.condition.datasets(self.project).iter().any(|id| self.bases.contains(id))
            }
            other => matches!(other, Binding::Period(_)),
        });
        match &self.sentence.now {
            Some(now) if !narrowed && self.bases.iter().any(|base| self.is_event(base)) => {
                Err(self.resolver.bad_period(&PeriodError::Vague, now.clone()).into())
            }
            _ => Ok(()),
        }
    }

    /// The datasets whose rows record that the sentence's verb was done to the measured things.
    pub(super) fn done_to(&self) -> Vec<DatasetId> {
        let project = self.project;
        if let Some(act) = self.sentence.acts.first() {
            return act.datasets.clone();
        }
        let is_child = |id: &DatasetId| matches!(self.distance(id), Some((true, _)));
        let sold = ["sales", "revenue", "销售额", "收入"]
            .iter()
            .flat_map(|name| self.metrics_called(name));
        let named: Vec<_> =
            sold.flat_map(|id| project.datasets_of(&id)).filter(is_child).take(1).collect();
        let Some(&sale) = named.first().as_ref() else {
            return project
                .datasets
                .keys()
                .filter(|id| is_child(id) && self.is_event(id))
                .cloned()
                .collect();
        };
        // A customer who has an order has bought, whatever its lines hold.
        let hops = project.route(&self.bases[0], sale).into_iter().flat_map(|route| &route.hops);
        hops.map(|hop| hop.to.clone()).filter(|id| self.is_event(id)).take(1).collect()
    }

    /// "Customers who rented" and "products sold in May" have rows that say so.
    pub(super) fn verbs(&mut self) -> Result<(), Stop> {
        let sentence = self.sentence;
        let is_denied = self.bindings().any(|it| matches!(it, Binding::Without(_)));
        let counts_things = !self.lists && self.bases.iter().any(|base| !self.is_event(base));
        for act in &sentence.acts {
            let spans = std::slice::from_ref(&act.span);
            let is_measured = act.datasets.iter().any(|id| self.bases.contains(id));
            let is_named = self
                .mentions
                .iter()
                .any(|it| it.noun.datasets.iter().any(|id| act.datasets.contains(id)));
            let is_joined = act.datasets.iter().any(|id| self.is_joined(id));
            // "How many tools were rented" may count the tools or the rentals.
            let is_unclear = act.passive
                && counts_things
                && !self.counts_distinct()
                && !is_denied
                && sentence.share.is_none();
            if act.by_agent && !(is_joined || is_named)
                || !act.by_agent && !is_measured && is_unclear
            {
                return Err(self.misplaced(spans));
            }
            let noun = Noun::of_datasets(act.datasets.clone());
            self.mentions.push(Mention { noun, span: act.span.clone(), doubtful: false });
        }
        let Some(trade) =
            sentence.trade.as_ref().filter(|_| !is_denied && !self.is_traded_anyway())
        else {
            return Ok(());
        };
        // "How many products were sold" may count the products or the units.
        let is_object = sentence
            .quantities
            .iter()
            .flat_map(|it| &it.spans)
            .all(|it| it.start > trade.span.start);
        if (trade.passive || is_object)
            && counts_things
            && !self.counts_distinct()
            && sentence.share.is_none()
        {
            return Err(self.misplaced(std::slice::from_ref(&trade.span)));
        }
        let named =
            self.mentions.iter().flat_map(|it| &it.noun.datasets).any(|id| self.is_event(id));
        if !named {
            let noun = Noun::of_datasets(self.nearest(self.done_to(), DatasetId::clone));
            self.mentions.push(Mention { noun, span: trade.span.clone(), doubtful: false });
        }
        Ok(())
    }

    fn counts_distinct(&self) -> bool {
        self.sentence.quantities.iter().all(|it| it.counting == Counting::Distinct)
    }

    /// Whether the measures are of trades, or were picked by the verb itself.
    fn is_traded_anyway(&self) -> bool {
        let named_by_verb = self
            .sentence
            .trade
            .iter()
            .any(|trade| self.ledger.iter().any(|entry| entry.spans.contains(&trade.span)));
        let is_fact = |base: &DatasetId| {
            self.is_event(base)
                || self.project[base].label.is_none()
                    && self.project.joins.iter().any(|join| join.from == *base)
        };
        // A metric that adds something up says itself which rows it is about.
        let is_sum = |it: &Measure| matches!(it, Measure::Metric(id) if !self.project.is_made_of(id, &[Function::Count]));
        let measures = super::measures(self.bindings());
        named_by_verb
            || !measures.is_empty() && measures.iter().all(is_sum)
            || self.bases.iter().any(is_fact)
    }

    /// "Published" says nothing new where the question names both ends of it.
    pub(super) fn check_verbs(&self) -> Result<(), Stop> {
        let Some(verb) = &self.sentence.relation else { return Ok(()) };
        let mut bindings = self.bindings();
        let has_other_end = bindings.any(|binding| match binding {
            Binding::Filter(_)
            | Binding::Without(_)
            | Binding::Threshold(_)
            | Binding::TimeField(_) => true,
            Binding::Group(Group::Time(_)) => false,
            Binding::Group(group) => {
                !self.lists || group.dataset(self.project) != Some(&self.bases[0])
            }
            Binding::Subject(dataset) => !self.bases.contains(dataset),
            _ => false,
        });
        let is_possession = ["carry", "offer", "employ", "stock", "run", "hold", "manage", "serve"]
            .contains(&self.resolver.words(verb));
        let has_own_date = self.bases.iter().all(|base| self.project[base].time.is_some());
        let is_dated = self
            .bindings()
            .any(|it| matches!(it, Binding::Period(_) | Binding::Group(Group::Time(_))));
        match has_other_end
            || is_dated && has_own_date
            || is_possession
            || self.bases.iter().all(|base| self.is_event(base))
        {
            true => Ok(()),
            false => Err(self.misplaced(std::slice::from_ref(verb))),
        }
    }
}
