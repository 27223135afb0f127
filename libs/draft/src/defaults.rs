//! The field that shows a row, and the one that periods apply to.

use askgraph_semantic::project::FieldRole;

use crate::model::{Dataset, Field};
use crate::naming::{Name, quoted};
use crate::roles::TIMES;

/// Times that do not say when the row's own event happened.
const ASIDES: &str = "update|updated|modified|changed|edited|deleted|last|birth|birthday|born|\
    expiry|expiration|expires|due|required|end|ended|until|to|termination|loaded|synced|imported|\
    更新|修改|出生|生日|到期|截止|结束";
const BEGINNINGS: &str = "start|started|begin|open|opened|placed|signup|sign up|signed up|join|joined|\
    registration|registered|hire|hired|order|ordered|下单|注册|开始|入职";
const RECORDINGS: &str = "created|create|creation|inserted|added|创建";

pub fn choose(dataset: &mut Dataset) {
    dataset.label = label(dataset);
    dataset.time = time(dataset);
}

fn label(dataset: &mut Dataset) -> Option<usize> {
    let called = |dataset: &Dataset, names: &str| {
        names.split('|').find_map(|name| {
            let fits =
                |it: &Field| it.role == FieldRole::Dimension && dataset.own_name(it).is(name);
            dataset.find(fits).first().copied()
        })
    };
    if let Some(name) = called(dataset, "name|full name|display name|名称|姓名|名字|名") {
        return Some(name);
    }
    let parts = called(dataset, "first name|given name|forename")
        .zip(called(dataset, "last name|family name|surname"));
    if let Some((first, last)) = parts {
        let [first, last] = [first, last].map(|at| quoted(dataset.fields[at].column_name()));
        let expression = format!("TRIM(COALESCE({first}, '') || ' ' || COALESCE({last}, ''))");
        let (name, names) = (Name::of("name"), vec!["full name".to_owned()]);
        return Some(dataset.add(Field {
            name,
            names,
            expression: Some(expression),
            ..Field::default()
        }));
    }
    let namesake = dataset.find(|it| {
        it.role == FieldRole::Dimension && dataset.name.ends_with(&it.name) && is_telling(it)
    });
    let other_names = dataset.find(|it| {
        it.role == FieldRole::Dimension && it.name.ends_with_any("name") && is_telling(it)
    });
    let is_lookup = dataset.fields.len() <= 3;
    (called(dataset, "title|label|标题").or(namesake.first().copied()))
        .or(called(dataset, "company name|business name|user name|username"))
        .or(other_names.first().copied().filter(|at| *at <= 1 && other_names.len() == 1))
        .or(called(dataset, "description").filter(|_| is_lookup))
}

/// Whether the values mostly tell the rows apart.
fn is_telling(field: &Field) -> bool {
    field.column.is_some_and(|column| {
        let distinct: std::collections::HashSet<_> = column.values().collect();
        distinct.len() * 10 >= column.sample.len() * 9
    })
}

/// `None` where two times are equally likely, so that a question has to name one.
fn time(dataset: &mut Dataset) -> Option<usize> {
    let rank = |field: &Field| {
        let own = dataset.own_name(field);
        let is_namesake = field.name.words().next().is_some_and(|word| {
            dataset
                .name
                .words()
                .any(|noun| word.len() > 3 && word.starts_with(noun.trim_end_matches(['s', 'e'])))
        });
        match () {
            () if field.role != FieldRole::Time || own.has_any(ASIDES) => 0,
            () if own.words().all(|word| Name::of(word).is_any(TIMES))
                && !own.has_any(RECORDINGS) =>
            {
                5
            }
            () if is_namesake => 4,
            () if own.has_any(BEGINNINGS) => 3,
            () if own.has_any(RECORDINGS) => 2,
            () => 1,
        }
    };
    let best = dataset.fields.iter().map(rank).max().filter(|best| *best > 0)?;
    if let [only] = dataset.find(|field| rank(field) == best)[..] {
        return Some(only);
    }
    dataset
        .notes
        .push("Several dates could be meant by a period. Set `time` to the usual one.".into());
    None
}
