mod product;
mod random;
mod stores;
