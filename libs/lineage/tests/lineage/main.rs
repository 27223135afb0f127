mod queries;
mod scripts;
mod support;
mod traces;
