//! A table that plays two roles becomes a dataset for each, so that a question can tell them apart.

use askgraph_semantic::project::FieldRole;

use crate::keys::KEY_WORDS;
use crate::model::{Dataset, Field, Join, Model};
use crate::naming::in_quotes;
use crate::naming::{Name, quoted, role_synonyms, unused_id};

pub fn split(model: &mut Model) {
    // Tables that point at one table in the same role share that role's dataset.
    let mut roles: Vec<(usize, Name, Vec<usize>)> = Vec::new();
    for at in 0..model.joins.len() {
        let (to, role) = (model.joins[at].to, role(model, &model.joins[at]));
        if plain_join(model, &model.joins[at]) == Some(at) {
            if is_owner(model, at) && stands_alone(model, &role) {
                model.datasets[to].names.push(role.to_string());
            }
            continue;
        }
        let is_same = |(target, name, joins): &&mut (usize, Name, Vec<usize>)| {
            let fits = |other: &Join| {
                other.to_fields == model.joins[at].to_fields && other.from != model.joins[at].from
            };
            (*target, name) == (to, &role) && joins.iter().all(|&it| fits(&model.joins[it]))
        };
        match roles.iter_mut().find(is_same) {
            Some((_, _, joins)) => joins.push(at),
            None => roles.push((to, role, vec![at])),
        }
    }
    let datasets: Vec<_> =
        roles.iter().map(|(_, role, joins)| in_role(model, joins, role)).collect();
    for ((_, _, joins), mut dataset) in roles.into_iter().zip(datasets) {
        for at in joins {
            (model.joins[at].to, model.joins[at].to_fields) =
                (model.datasets.len(), dataset.key.clone());
        }
        dataset.id =
            unused_id(&dataset.id, model.datasets.iter().map(|it| &it.id).chain(model.taken));
        model.datasets.push(dataset);
    }
    // The project file takes such a join for one that is written the wrong way round.
    let (datasets, notes) = (&model.datasets, &mut model.notes);
    model.joins.retain(|join| {
        let (many, one) = (&datasets[join.from], &datasets[join.to]);
        let covers = |fields: &[usize], key: &[usize]| key.iter().all(|it| fields.contains(it));
        let is_clear = covers(&join.to_fields, &one.key)
            || !covers(&one.key, &join.to_fields)
                && (many.key.is_empty() || !covers(&join.from_fields, &many.key));
        if !is_clear {
            notes.push(format!(
                "{} is not joined to {}: it does not point at the key.",
                many.id, one.id
            ));
        }
        is_clear
    });
}

/// The joins between the same two tables as this one.
fn rivals(model: &Model, join: &Join) -> Vec<usize> {
    let is_rival =
        |at: &usize| (model.joins[*at].from, model.joins[*at].to) == (join.from, join.to);
    (0..model.joins.len()).filter(is_rival).collect()
}

/// Which of the joins between these two tables leads to the table itself.
fn plain_join(model: &Model, join: &Join) -> Option<usize> {
    let rivals = rivals(model, join);
    let is_plain = |at: &usize| {
        rivals.len() == 1 || role(model, &model.joins[*at]).len() == 0 || is_owner(model, *at)
    };
    rivals.iter().copied().find(is_plain).filter(|_| join.from != join.to)
}

/// In `contacts(member_id, contact_id)` the rows are the member's, since the table is named for
/// the other end.
fn is_owner(model: &Model, at: usize) -> bool {
    let table = model.datasets[model.joins[at].from].name.last().id();
    let is_namesake = |at: usize| {
        let role = role(model, &model.joins[at]).id();
        role.chars().zip(table.chars()).take_while(|(left, right)| left == right).count() >= 4
    };
    let rivals = rivals(model, &model.joins[at]);
    rivals.len() == 2 && rivals.into_iter().all(|other| is_namesake(other) == (other != at))
}

/// "From" or "original" names nothing without its noun.
fn stands_alone(model: &Model, role: &Name) -> bool {
    role.len() > 0
        && !["ing", "ed"].iter().any(|ending| role.id().ends_with(ending))
        && !role.is_any("from|to|other|new|old|current|original|first|last|main|start|end|home")
        && !model.datasets.iter().any(|it| it.name == *role)
}

/// "origin" for `origin_port_id`, and nothing for `port_id`.
fn role(model: &Model, join: &Join) -> Name {
    let (many, one) = (&model.datasets[join.from], &model.datasets[join.to]);
    let name = &many.fields[join.from_fields[0]].name;
    let subject = if name.ends_with_any(KEY_WORDS) { name.without_last() } else { name.clone() };
    let role = (subject.before(&one.name).or_else(|| subject.after(&one.name)))
        .or_else(|| name.before(&one.fields[join.to_fields[0]].name).filter(|it| it.len() == 0))
        .unwrap_or(subject);
    if role.is("reports to") { Name::of("manager") } else { role }
}

fn in_role<'a>(model: &Model<'a>, joins: &[usize], role: &Name) -> Dataset<'a> {
    let joins: Vec<_> = joins.iter().map(|&at| &model.joins[at]).collect();
    let (join, one) = (joins[0], &model.datasets[joins[0].to]);
    let role = if role.len() == 0 { Name::of("other") } else { role.clone() };
    let roles: Vec<_> = [role.to_string()].into_iter().chain(role_synonyms(&role)).collect();
    let list = |dataset: &Dataset, fields: &[usize]| {
        let sql = |field: &Field| match dataset.table.path.is_empty() {
            true => field.sql(),
            false => field.sql().replacen(
                &quoted(field.column_name()),
                &in_quotes(field.column_name()),
                1,
            ),
        };
        fields.iter().map(|&at| sql(&dataset.fields[at])).collect::<Vec<_>>().join(", ")
    };
    let pointing = joins.iter().map(|join| (&model.datasets[join.from], &join.from_fields));
    let (players, pointers): (Vec<_>, Vec<_>) = pointing
        .map(|(many, fields)| {
            let select = format!("SELECT {} FROM {}", list(many, fields), many.table.sql());
            (select, format!("{}.{}", many.id, many.fields[fields[0]].id))
        })
        .unzip();
    // Only the rows that play the role, or "how many managers" would count everyone.
    let select = format!(
        "SELECT * FROM {} WHERE ({}) IN ({})",
        one.table.sql(),
        list(one, &join.to_fields),
        players.join(" UNION "),
    );
    let full_names = roles.iter().map(|role| format!("{role} {}", one.name.one()));
    let short_names = roles.iter().filter(|role| stands_alone(model, &Name::of(role))).cloned();
    let mut dataset = Dataset {
        id: format!("{}_{}", role.id(), one.id),
        names: match ["er", "or", "ent"].iter().any(|ending| role.id().ends_with(ending)) {
            true => short_names.chain(full_names).collect(),
            false => full_names.chain(short_names).collect(),
        },
        select: Some(select),
        fields: Vec::new(),
        key: Vec::new(),
        label: None,
        time: None,
        conditions: Vec::new(),
        notes: vec![format!("The rows of {} in {}.", one.id, pointers.join(" or "))],
        ..one.clone()
    };
    // Beside a plain join, every value would be found twice and asked about.
    let has_plain_twin = join.from == join.to || plain_join(model, join).is_some();
    let rest = one.find(|it| {
        it.role != FieldRole::Id && !(has_plain_twin && it.role == FieldRole::Dimension)
    });
    let mut kept = join.to_fields.clone();
    for at in one.label.into_iter().chain(rest) {
        if !kept.contains(&at) {
            kept.push(at);
        }
    }
    for &at in &kept {
        let mut field = one.fields[at].clone();
        let own = one.own_name(&field);
        // "From city" would take the grammar out of "customers from city X".
        let nouns = roles.iter().filter(|role| !["from", "to"].contains(&role.as_str()));
        field.names = nouns.map(|role| format!("{role} {own}")).collect();
        field.names.push(format!("{role} {} {own}", one.name.one()));
        if !has_plain_twin && one.key != [at] && one.label != Some(at) {
            field.names.push(own.to_string());
        }
        field.name = Name::of(&format!("{role} {own}"));
        dataset.add(field);
    }
    dataset.key = (0..join.to_fields.len()).collect();
    dataset.label = kept.iter().position(|at| Some(*at) == one.label);
    dataset
}
