//! Fields that are asked for as they are: "the name and city of customers", 客户的电话.

use super::{GroupPhrase, Grouped, Kind, Parser};
use crate::project::FieldRole;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Scale, Superlative, Word};

const JOINTS: &[Word] = &[Word::And, Word::Comma];

impl Parser<'_> {
    /// Marks them before a ranking or a threshold looks for its subject, which they are not.
    pub(super) fn shown(&mut self) {
        let mut at = 1;
        while at < self.parts.len() {
            let list = self.listed_from(at);
            at = list.last().unwrap_or(&at) + 1;
            if list.first().is_some_and(|first| self.opens_list(*first, &list)) {
                self.show(&list);
            }
        }
    }

    /// The nouns and quantities that commas and "and" join, from `at` on.
    fn listed_from(&self, mut at: usize) -> Vec<usize> {
        let mut list = Vec::new();
        while matches!(self.kind(at), Some(Kind::Noun(_) | Kind::Quantity(_))) {
            list.push(at);
            let next = self.skip(at + 1, JOINTS);
            let is_thing = self.noun(at).is_some_and(|noun| !noun.datasets.is_empty());
            // In "customers and their phones", the customers own what follows.
            let owns = is_thing && self.mark_before(next, Word::Pronoun).is_some();
            if next == at + 1 || owns || self.is_afterthought(next) != self.is_afterthought(at) {
                break;
            }
            at = self.skip(next, &[Word::Distinct]);
        }
        list
    }

    /// Whether what starts here may be what the question asks for.
    pub(super) fn opens_list(&self, first: usize, list: &[usize]) -> bool {
        let before = self.skip_back(first, &[Word::Distinct]);
        let fields = list.iter().filter_map(|at| self.noun(*at)).filter(|it| !it.fields.is_empty());
        match self.kind(before) {
            Some(Kind::Taken | Kind::Group(_) | Kind::Condition(_) | Kind::Period(_)) => true,
            Some(Kind::Word(Word::Comma | Word::Possessive | Word::Sorted)) => true,
            Some(Kind::Word(Word::And)) => !self.is_presence(before - 1),
            Some(Kind::Word(Word::Be | Word::Link)) => {
                self.chinese
                    || !self.parts[..before].iter().any(|it| matches!(it.kind, Kind::Noun(_)))
            }
            Some(Kind::Word(Word::Which { .. })) => list.len() > 1,
            // "With a phone" is a condition, and "with their phone" a column.
            Some(Kind::Word(Word::With)) => {
                let counts =
                    self.parts[..before].iter().any(|it| matches!(it.kind, Kind::Quantity(_)));
                let are_columns = fields.clone().count() > 2
                    || fields.clone().count() > 1
                        && fields
                            .clone()
                            .any(|it| self.identifies(it) || it.is_quantity(self.project));
                self.mark_before(first, Word::Pronoun).is_some()
                    || are_columns && !counts
                    || before == 1 && !self.chinese
                    || self.is(before - 1, &[Word::Comma])
                        && !counts
                        && self.mark_before(first, Word::Filler).is_none()
            }
            _ => false,
        }
    }

    /// Whether a bare field follows "with", so that it says the field is filled.
    pub(super) fn is_presence(&self, at: usize) -> bool {
        let is_bare = self.noun(at).is_some_and(|it| it.datasets.is_empty())
            && self.is(at - 1, &[Word::With]);
        is_bare
            || self
                .condition(at)
                .is_some_and(|it| matches!(it.kind, super::ConditionKind::Present(_)))
    }

    pub(super) fn identifies(&self, noun: &Noun) -> bool {
        noun.fields.iter().any(|id| self.project.identifies(id))
    }

    fn show(&mut self, list: &[usize]) {
        let project = self.project;
        let (first, last) = (list[0], list[list.len() - 1]);
        let owner = self.owner_after(last).or_else(|| self.owner_before(first));
        let is_plain = |noun: &Noun| noun.datasets.is_empty() && !noun.is_quantity(project);
        let has_plain = list.iter().filter_map(|at| self.noun(*at)).any(is_plain);
        let is_added =
            self.is_afterthought(first) || self.mark_before(first, Word::Pronoun).is_some();
        let is_value =
            |at: usize| self.is(at - 1, &[Word::Of, Word::In]) && self.condition(at).is_some();
        let is_asked = owner.is_some()
            || is_added
            || has_plain && (list.len() > 1 || is_value(last + 2) && !self.is_ranked());
        // The colour "that is most common" is what is ranked, whoever has it.
        let is_ranked_itself = list.len() == 1
            && self.has(|it| {
                matches!(it, Kind::Word(Word::Most(Superlative { scale: Scale::Frequency, .. })))
            })
            && self.twin(first).is_none();
        let goes_on = matches!(
            self.kind(last + 1),
            Some(Kind::Noun(_) | Kind::Quantity(_) | Kind::Word(Word::Most(_) | Word::Top { .. }))
        );
        if !is_asked || is_ranked_itself || goes_on {
            return;
        }
        let owner_noun = owner.and_then(|at| self.noun_in(at)).cloned();
        let has_metric = list.iter().any(|at| {
            self.noun(*at).is_none_or(|it| it.fields.is_empty() && it.datasets.is_empty())
        });
        let mut any = false;
        for &at in list {
            let Some(noun) = self.noun(at) else { continue };
            let owned = owner_noun
                .as_ref()
                .and_then(|owner| self.owned_by(noun, &owner.datasets))
                .filter(|it| !it.fields.is_empty());
            let is_shown = match () {
                () if is_plain(noun) => !self.dates_the_question(at),
                () if !noun.datasets.is_empty() => {
                    has_plain
                        && (noun.metrics.is_empty() || noun.plural == Some(false))
                        && Some(at) != owner
                }
                () if noun.fields.is_empty() => false,
                () if has_plain => {
                    noun.metrics.is_empty()
                        || !has_metric
                            && (owned.is_some() || self.sentence.list.is_some())
                            && !self.is_split(owner)
                }
                () => {
                    owned.is_some() && noun.metrics.is_empty() && self.is_read_by_row(noun, owner)
                }
            };
            if is_shown {
                let noun = owned
                    .map_or_else(|| noun.clone(), |it| Noun { fields: it.fields, ..noun.clone() });
                self.parts[at].kind = Kind::Shown(noun);
                any = true;
            }
        }
        if let Some(owner) = owner.filter(|_| any) {
            self.free_the_owner(last, owner);
        }
    }

    /// "Orders shipped in March" does not ask for the date.
    pub(super) fn dates_the_question(&self, at: usize) -> bool {
        let is_time = self.noun(at).is_some_and(|noun| noun.is_time(self.project));
        let next = self.skip(at + 1, &[Word::In, Word::Be]);
        let is_dated = matches!(self.kind(next), Some(Kind::Period(_)));
        is_time && is_dated || self.is_time_verb(at)
    }

    /// Whether a date goes by a verb here, such as "signed up" or 发货.
    pub(super) fn is_time_verb(&self, at: usize) -> bool {
        let words = self.resolver.words(&self.span(at)).to_lowercase();
        let is_noun = ["date", "time", "day", "_", " at", " on", "期", "间", "日"]
            .iter()
            .any(|it| words.contains(it));
        self.noun(at).is_some_and(|noun| noun.is_time(self.project)) && !is_noun
    }

    /// The things in "of the top 3 French customers".
    fn owner_after(&self, last: usize) -> Option<usize> {
        let is_group = |at: usize| {
            matches!(
                self.kind(at),
                Some(Kind::Group(GroupPhrase {
                    marker: Some(Word::Each),
                    by: Grouped::Noun(_),
                    ..
                }))
            )
        };
        let is_passed = |at: &usize| {
            self.is_modifier(*at)
                || self.number(*at).is_some()
                || matches!(
                    self.word(*at),
                    Some(Word::Top { .. } | Word::Most(_) | Word::Distinct | Word::Link)
                )
        };
        let at = match self.is(last + 1, &[Word::Of, Word::In]) {
            true => (last + 2..).find(|at| !is_passed(at))?,
            false => Some(last + 1).filter(|at| is_group(*at))?,
        };
        self.is_owner(at).then_some(at)
    }

    fn owner_before(&self, first: usize) -> Option<usize> {
        let is_added =
            self.mark_before(first, Word::Pronoun).is_some() || self.is(first - 1, &[Word::With]);
        let owner = match self.is(first - 1, &[Word::Possessive]) {
            true => first.checked_sub(2),
            false => (0..first).find(|at| self.is_owner(*at)).filter(|_| is_added),
        };
        owner.filter(|at| self.is_owner(*at))
    }

    fn is_owner(&self, at: usize) -> bool {
        !matches!(self.kind(at), Some(Kind::Quantity(_)))
            && self.noun_in(at).is_some_and(|noun| !noun.datasets.is_empty())
    }

    fn is_split(&self, owner: Option<usize>) -> bool {
        self.places(|kind| matches!(kind, Kind::Group(_))).iter().any(|at| Some(*at) != owner)
    }

    /// "The price of products" is a column. "The weight of parcels by month" is a total.
    fn is_read_by_row(&self, noun: &Noun, owner: Option<usize>) -> bool {
        let sentence = &self.sentence;
        let datasets = owner.and_then(|at| self.noun_in(at)).map_or(&[][..], |it| &it.datasets);
        let are_named = datasets.iter().all(|id| self.project.has_names(id));
        let is_summed = noun
            .fields_in(&[FieldRole::Measure], self.project)
            .iter()
            .any(|id| self.project.sum_of(id).is_some());
        let derives = sentence.combined.is_some()
            || sentence.share.is_some()
            || sentence.comparison.is_some();
        let by_row = sentence.list.is_some()
            || self.is_ranked()
            || !is_summed && (are_named || noun.plural == Some(true));
        by_row && !derives && !self.is_split(owner)
    }

    /// Lets the owner be ranked, compared or listed, unless the question has named it already.
    fn free_the_owner(&mut self, last: usize, owner: usize) {
        if owner < last || self.noun(owner).is_none() {
            return;
        }
        let is_subject = |twin: &usize| match self.kind(*twin) {
            Some(Kind::Group(_)) => true,
            Some(Kind::Noun(_)) => *twin < last,
            _ => false,
        };
        let is_named_already = self.twin(owner).is_some_and(|twin| is_subject(&twin));
        self.parts[last + 1].kind = Kind::Word(Word::Link);
        if is_named_already {
            self.echo(owner);
        }
    }
}
