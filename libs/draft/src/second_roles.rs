//! A table that plays two roles becomes a dataset for each, so that a question can tell them apart.

use askgraph_semantic::project::FieldRole;

use crate::keys::KEY_WORDS;
use crate::model::{Dataset, Join, Model};
use crate::naming::{Name, quoted, role_synonyms, unused_id};

pub fn split(model: &mut Model) {
    let pairs: Vec<_> = model.joins.iter().map(|join| (join.from, join.to)).collect();
    for (at, &(from, to)) in pairs.iter().enumerate() {
        let join = &model.joins[at];
        let role = role(model, join);
        let has_rival = pairs.iter().filter(|pair| **pair == (from, to)).count() > 1;
        let is_plain = role.len() == 0
            && !model.joins[..at].iter().any(|other| (other.from, other.to) == (from, to));
        if from == to || has_rival && !is_plain {
            let dataset = in_role(model, join, &role);
            model.joins[at].to_fields = dataset.key.clone();
            model.joins[at].to = model.datasets.len();
            model.datasets.push(dataset);
        }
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

fn in_role<'a>(model: &Model<'a>, join: &Join, role: &Name) -> Dataset<'a> {
    let (many, one) = (&model.datasets[join.from], &model.datasets[join.to]);
    let role = if role.len() == 0 { Name::of("other") } else { role.clone() };
    let roles: Vec<_> = [role.to_string()].into_iter().chain(role_synonyms(&role)).collect();
    // "From" or "original" names nothing without its noun.
    let stands_alone = |role: &&String| {
        !Name::of(role)
            .is_any("from|to|other|new|old|current|original|first|last|main|start|end|home")
            && !model.datasets.iter().any(|it| it.name.is(role))
    };
    let list = |dataset: &Dataset, fields: &[usize]| {
        dataset.columns(fields).iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", ")
    };
    // Only the rows that play the role, or "how many managers" would count everyone.
    let select = format!(
        "SELECT * FROM {} WHERE ({}) IN (SELECT {} FROM {})",
        quoted(&one.table.name),
        list(one, &join.to_fields),
        list(many, &join.from_fields),
        quoted(&many.table.name)
    );
    let full_names = roles.iter().map(|role| format!("{role} {}", one.name));
    let mut dataset = Dataset {
        id: unused_id(&format!("{}_{}", role.id(), one.id), model.datasets.iter().map(|it| &it.id)),
        names: full_names.chain(roles.iter().filter(stands_alone).cloned()).collect(),
        select: Some(select),
        fields: Vec::new(),
        key: Vec::new(),
        label: None,
        time: None,
        conditions: Vec::new(),
        notes: vec![format!(
            "{} as {}.{} points at it.",
            one.id, many.id, many.fields[join.from_fields[0]].id
        )],
        ..one.clone()
    };
    // Beside a plain join, every value would be found twice and asked about.
    let has_plain_twin = join.from == join.to
        || model
            .joins
            .iter()
            .any(|it| (it.from, it.to) == (join.from, join.to) && self::role(model, it).len() == 0);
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
        field.names = roles.iter().map(|role| format!("{role} {own}")).collect();
        field.names.push(format!("{role} {} {own}", one.name));
        field.name = Name::of(&format!("{role} {own}"));
        dataset.add(field);
    }
    dataset.key = (0..join.to_fields.len()).collect();
    dataset.label = kept.iter().position(|at| Some(*at) == one.label);
    dataset
}
