mod folders;
mod large;
mod layout;
mod parquet;
mod place;
mod statements;
mod values;
mod workbooks;
