mod product;
mod random;
mod rosters;
mod stores;
