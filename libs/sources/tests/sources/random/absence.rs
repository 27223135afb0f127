//! The naive reading of things with no activity.

use askgraph_semantic::proposal::Filter;

use super::naive::Slice;
use super::rows::{Column, column_of, dataset_filtered, dataset_of, is_within};
use super::schema::Record;

impl Slice<'_> {
    /// The first child on the way to what is missing, or the parent that is.
    fn first_missing(&self, base: usize) -> Option<usize> {
        let (schema, missing) = (self.world.schema, dataset_of(self.contract.without.as_ref()?));
        let mut way = schema.path(base, missing).into_iter().map(|(_, next)| next);
        way.find(|next| !schema.belongs_to(base, *next)).or(Some(missing))
    }

    pub fn is_missing(&self, base: usize, dataset: usize) -> bool {
        let way = self.world.schema.path(base, dataset);
        way.iter().any(|(_, next)| Some(*next) == self.first_missing(base))
    }

    pub fn time_of_missing(&self, base: usize) -> Option<Column> {
        let (schema, contract) = (self.world.schema, self.contract);
        let first = contract.period.and(self.first_missing(base))?;
        let dates = match &contract.time_field {
            Some(named) => vec![column_of(named)],
            None if schema.belongs_to(base, first) => Vec::new(),
            None => [dataset_of(contract.without.as_ref()?), first]
                .map(|it| schema.usual_times(it))
                .concat(),
        };
        dates.into_iter().find(|(dataset, _)| self.is_missing(base, *dataset))
    }

    pub fn has_what_is_missing(
        &self,
        base: usize,
        row: &Record,
        filters: &[&Filter],
        time: Option<&Column>,
    ) -> bool {
        let Some(missing) = self.contract.without.as_ref().map(dataset_of) else { return false };
        let filtered = filters.iter().map(|filter| dataset_filtered(filter));
        let needed: Vec<_> = filtered.chain([missing]).chain(time.map(|it| it.0)).collect();
        self.world.joined(base, row, &needed).iter().any(|joined| {
            joined.has(missing)
                && filters.iter().all(|filter| joined.passes(filter))
                && time.is_none_or(|time| is_within(joined.day(time), self.period))
        })
    }
}
