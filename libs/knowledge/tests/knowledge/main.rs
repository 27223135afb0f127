mod documents;
mod hybrid;
mod recall;
mod skills;
mod support;
