//! The words that pick one of two fields holding the same values: "from Oslo", "to Oslo".

use std::collections::HashSet;

use super::{DatasetId, FieldId, Project};
use crate::phrase_key::{exact_key_of, singular, spaced};
use crate::text::tokenize;

/// A part of an id, and the words that pick a role so named.
const IMPLIED: [(&str, &str); 2] = [
    (
        "from|source|src|origin|departure|departing|sender|出发|起点|始发|发件",
        "from|out of|leaving|leaving from|departing|departing from|originating in|从|来自|出发",
    ),
    (
        "to|target|destination|dest|dst|arrival|arriving|receiver|recipient|到达|终点|目的|收件",
        "to|into|arriving|arriving at|arriving in|bound for|到|至|到达|前往|发往",
    ),
];

fn implied_by(id: &str) -> impl Iterator<Item = &'static str> + use<> {
    let id = spaced(id).to_lowercase();
    // "To" within a name, as in `days_to_ship`, is no role.
    let ends = [id.split(' ').next(), id.split(' ').next_back()].map(|it| it.map(singular));
    let holds =
        |part: &str| ends.contains(&Some(singular(part))) || !part.is_ascii() && id.contains(part);
    let role = IMPLIED.into_iter().find(|(parts, _)| parts.split('|').any(holds));
    role.into_iter().flat_map(|(_, words)| words.split('|'))
}

pub(super) fn implied_by_join(project: &Project, from: &FieldId, to: &DatasetId) -> Vec<String> {
    let words = |id: &str| implied_by(id).map(str::to_owned).collect::<Vec<_>>();
    let of_field = words(&project[from].naming.id);
    if of_field.is_empty() { words(to.as_str()) } else { of_field }
}

impl Project {
    /// The words that pick this field for the rows of `dataset`: those of the joins on the way to
    /// it and of a join that it starts, else those that its own name implies.
    pub fn role_words(&self, dataset: &DatasetId, field: &FieldId) -> Vec<&str> {
        let hops = self.route(dataset, &self[field].dataset).into_iter().flat_map(|it| &it.hops);
        let started = self
            .joins_at(&self[field].dataset)
            .filter(|join| join.on.iter().any(|(many, _)| many == field));
        let joins = hops.map(|hop| &self.joins[hop.join]).chain(started);
        let words: Vec<_> = joins.flat_map(|join| &join.words).map(String::as_str).collect();
        if words.is_empty() { implied_by(&self[field].naming.id).collect() } else { words }
    }

    pub(crate) fn is_role_word(&self, exact_key: &str) -> bool {
        self.names.role_words.contains(exact_key)
    }

    pub(super) fn all_role_words(&self) -> HashSet<String> {
        let of_joins = self.joins.iter().flat_map(|join| &join.words).map(String::as_str);
        let of_fields = self.fields.values().flat_map(|field| implied_by(&field.naming.id));
        let mut words: HashSet<&str> = of_fields.collect();
        words.extend(of_joins);
        words.into_iter().map(|word| exact_key_of(&tokenize(word))).collect()
    }

    /// Whether `phrase` is one of the field's [`role_words`](Self::role_words).
    pub fn picks(&self, phrase: &str, dataset: &DatasetId, field: &FieldId) -> bool {
        let key = |text: &str| exact_key_of(&tokenize(text));
        self.role_words(dataset, field).into_iter().any(|word| key(word) == key(phrase))
    }
}
