//! What a database's own comments say about its tables and columns.

use crate::model::Model;

const LONGEST_NAME: usize = 8;

/// Where columns are named in English or pinyin, a comment begins with the Chinese name.
pub fn add_names(model: &mut Model) {
    for dataset in &mut model.datasets {
        let own = dataset.table.comment.as_deref().and_then(name_in);
        dataset.names.extend(own.map(|it| {
            it.strip_suffix('表').filter(|it| it.chars().count() > 1).unwrap_or(it).to_owned()
        }));
        for field in &mut dataset.fields {
            let comment = field.column.and_then(|it| it.comment.as_deref());
            field.names.extend(comment.and_then(name_in).map(str::to_owned));
        }
    }
}

fn name_in(comment: &str) -> Option<&str> {
    let head = comment.split(|it: char| !it.is_alphabetic()).next()?;
    let is_chinese = head.contains(|it| ('\u{4e00}'..='\u{9fff}').contains(&it));
    (is_chinese && (2..=LONGEST_NAME).contains(&head.chars().count())).then_some(head)
}
