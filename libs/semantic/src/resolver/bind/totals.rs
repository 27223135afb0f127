//! "Total customers" is a count. "Total hours" and "the amount of sales" must not become one.

use super::Binder;
use crate::issue::{Gate, Issue};
use crate::phrase_key::loose_key;
use crate::project::{FieldId, FieldRole, Function};
use crate::proposal::Measure;
use crate::resolver::Stop;
use crate::resolver::grammar::{Counting, Quantity};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{QUANTITIES, TRANSACTIONS, Word};
use crate::say;

const AMOUNTS: &str = "amount|total|金额";

impl Binder<'_> {
    /// What may be meant beside the count, where a noun names things.
    pub(super) fn sums_meant(&self, quantity: &Quantity) -> Vec<Measure> {
        let project = self.project;
        let own =
            quantity.noun.homes(project).into_iter().flat_map(|id| project[&id].fields.clone());
        let own: Vec<_> = own.filter(|id| project[id].role == FieldRole::Measure).collect();
        let sum = |field| Measure::Aggregate(Function::Sum, field);
        // With a column `rent` in a table of rents, only "how many" settles which is meant.
        let namesake = own.iter().find(|id| quantity.noun.fields.contains(id));
        let may_add_up =
            !self.says_to_count(quantity) && !self.resolver.says(&quantity.spans, Word::Quantity);
        if let Some(field) = namesake.filter(|_| may_add_up) {
            return vec![sum(field.clone())];
        }
        let mut fields = Vec::new();
        if self.has_word(quantity, "amount") && self.resolver.says(&quantity.spans, Word::HowMuch) {
            let is_amount = |id: &&FieldId| {
                project[*id].naming.all().any(|it| loose_key(&it).ends_with("amount"))
            };
            fields.extend(own.iter().filter(is_amount).cloned());
            if fields.is_empty() {
                let named = Noun::of(project.senses_of("amount"), project).unwrap_or_default();
                fields = named.fields_in(&[FieldRole::Measure], project);
            }
        }
        if fields.is_empty() && (self.has_word(quantity, "sum") || self.names_a_quantity(quantity))
        {
            fields = own;
        }
        // The first is recommended.
        fields.sort_by_key(|id| {
            let names: Vec<_> = project[id].naming.all().collect();
            (!names.iter().any(|name| ends_with_any(name, AMOUNTS)), project.sum_of(id).is_none())
        });
        let sums = fields.into_iter().map(sum);
        // The count must stay among the options.
        let may_add_up = self.asks_for_a_total(quantity) || self.is_a_bare_amount(quantity);
        sums.filter(|_| may_add_up).take(super::MOST_OPTIONS - 1).collect()
    }

    /// "Sales by region" and 各部门的费用 are seldom a count of the rows in a table of that name.
    fn is_a_bare_amount(&self, quantity: &Quantity) -> bool {
        let noun = quantity.spans.first().map_or("", |span| self.resolver.words(span));
        !quantity.noun.datasets.is_empty()
            && ends_with_any(noun, QUANTITIES)
            && !ends_with_any(noun, TRANSACTIONS)
            && !self.says_to_count(quantity)
    }

    /// As "how many", "more than 5" and 多少笔 do.
    fn says_to_count(&self, Quantity { counting, spans, .. }: &Quantity) -> bool {
        let before = &self.resolver.question[..spans.first().map_or(0, |noun| noun.start)];
        let last = before.char_indices().next_back().map(|(at, _)| at..before.len());
        *counting == Counting::Distinct
            || [Word::HowMany, Word::Count].iter().any(|word| self.resolver.says(spans, *word))
            || self.resolver.says(last.as_slice(), Word::Classifier)
            || self.sentence.thresholds.iter().any(|(it, _)| it.spans == *spans)
    }

    /// For a noun that names only fields which hold no measure.
    pub(super) fn counts_of_values(&self, quantity: &Quantity) -> Result<Vec<Measure>, Stop> {
        let (project, Quantity { noun, spans, .. }) = (self.project, quantity);
        let fields =
            self.in_context(noun.fields_in(&[FieldRole::Dimension, FieldRole::Id], project));
        // A field of things is named for one of them, and the question has the plural.
        let holds_things = |id: &FieldId| {
            let name = project[id].naming.all().next().unwrap_or_default().to_lowercase();
            project[id].role == FieldRole::Id
                || noun.plural == Some(true) && loose_key(&name) == name
        };
        let is_a_sum = self.adds_up_text(quantity)
            || self.asks_for_a_total(quantity)
                && (self.has_word(quantity, "sum") || !fields.iter().all(holds_things));
        if let Some(field) = fields.first().filter(|_| is_a_sum) {
            let (words, name) = (self.words(spans), self.describer.field(field));
            let message = say!(
                self.describer.language,
                "I cannot work out “{words}”: {name} is not stored as numbers to add up. Ask how many different values it has, or give the field `role: measure` and an `expr` that makes it a number.",
                "无法计算“{words}”：{name}不是可以相加的数值。可以问它有多少个不同的取值，或在项目文件里给这个字段设置`role: measure`和把它转成数字的`expr`。"
            );
            return Err(Issue::new(Gate::Calculation, words, message).into());
        }
        let counts =
            fields.into_iter().map(|field| Measure::Aggregate(Function::CountDistinct, field));
        Ok(self.sums_meant(quantity).into_iter().chain(counts).collect())
    }

    /// As "total hours" does where they are text, even in a dataset that is also called hours.
    pub(super) fn adds_up_text(&self, quantity: &Quantity) -> bool {
        quantity.counting == Counting::Sum
            && !quantity.noun.is_measure_field(self.project)
            && !quantity.noun.fields_in(&[FieldRole::Dimension], self.project).is_empty()
            && self.names_a_quantity(quantity)
    }

    /// 多少 also asks how many.
    fn asks_for_a_total(&self, Quantity { counting, spans, .. }: &Quantity) -> bool {
        let says = |word| self.resolver.says(spans, word);
        *counting == Counting::Sum
            && (says(Word::Total) || says(Word::HowMuch))
            && !says(Word::Quantity)
    }

    /// The noun's span comes first.
    fn names_a_quantity(&self, quantity: &Quantity) -> bool {
        let noun = quantity.spans.first().map_or("", |span| self.resolver.words(span));
        ends_with_any(noun, QUANTITIES)
    }

    fn has_word(&self, quantity: &Quantity, word: &str) -> bool {
        let mut words =
            quantity.spans.iter().skip(1).flat_map(|it| self.resolver.words(it).split(' '));
        words.any(|it| it.eq_ignore_ascii_case(word))
    }
}

fn ends_with_any(name: &str, words: &str) -> bool {
    let key = loose_key(name);
    words.split('|').any(|word| match word.is_ascii() {
        true => key.rsplit(' ').next() == Some(word),
        false => name.ends_with(word),
    })
}
