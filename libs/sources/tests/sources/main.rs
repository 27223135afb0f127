mod product;
mod random;
