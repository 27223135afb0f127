//! Where the rows of one dataset hold what is a field of another.

use super::{DatasetId, FieldId, Project};
use crate::phrase_key::{loose_key, spaced};

impl Project {
    /// The field in which rows of `dataset` hold the values of `field`: along a join, by
    /// `same_as`, or under the same name.
    pub fn counterpart<'a>(
        &'a self,
        dataset: &DatasetId,
        field: &'a FieldId,
    ) -> Option<&'a FieldId> {
        let points_at = |from: &DatasetId, to: &'a FieldId| {
            let route =
                self.route(from, &self[to].dataset).filter(|it| !it.to_many() && !it.tied)?;
            // The pointer is there also where the row that it points at is not.
            let last = route.hops.last().map(|hop| &self.joins[hop.join].on);
            Some(last.into_iter().flatten().find(|(_, one)| one == to).map_or(to, |(many, _)| many))
        };
        let mut pointed =
            self.joins.iter().flat_map(|join| &join.on).filter(|(many, _)| many == field);
        (points_at(dataset, field))
            .or_else(|| pointed.find_map(|(_, one)| points_at(dataset, one)))
            .or_else(|| self.namesake(dataset, field))
    }

    /// The dataset's own field that is `same_as` this one, or goes by its name.
    pub fn namesake(&self, dataset: &DatasetId, field: &FieldId) -> Option<&FieldId> {
        let (own, name) = (&self[dataset].fields, loose_key(&spaced(&self[field].naming.id)));
        let is_called = |it: &&FieldId| self[*it].naming.all().any(|it| loose_key(&it) == name);
        own.iter().find(|it| self.are_same(it, field)).or_else(|| own.iter().find(is_called))
    }
}
