//! Declared relationships as joins. A table that plays two roles gets a dataset for each.

use std::collections::HashMap;

use askgraph_semantic::phrase_key::{singular, spaced};
use askgraph_semantic::project::FieldRole;

use crate::model::{Dataset, Field, Join, Model, Relation, Wording};
use crate::sql;

const KEY_WORDS: [&str; 7] = ["id", "key", "sk", "fk", "code", "no", "number"];

/// A join, and the name by which its many side calls the other, if it has one.
pub type Link = (Join, Option<String>);

impl Model {
    pub fn relate(&mut self, links: Vec<Link>) {
        let mut between: HashMap<_, Vec<(&[_], String)>> = HashMap::new();
        for link @ (join, _) in &links {
            let rivals = between.entry((&join.from, &join.to)).or_default();
            if !rivals.iter().any(|(on, _)| *on == join.on) {
                rivals.push((&join.on, self.role_of(link)));
            }
        }
        let mut made: HashMap<_, Join> = HashMap::new();
        for link @ (join, _) in &links {
            let (rivals, role) = (&between[&(&join.from, &join.to)], self.role_of(link));
            let unnamed = rivals.iter().filter(|(_, role)| role.is_empty()).count();
            let is_plain = rivals.len() == 1 || role.is_empty() && unnamed == 1;
            let made =
                made.entry((&join.from, &join.to, &join.on)).or_insert_with(|| {
                    match is_plain && join.from != join.to {
                        true => join.clone(),
                        false => self.in_role(join, if role.is_empty() { "other" } else { &role }),
                    }
                });
            self.joins.push(Join { name: join.name.clone(), ..made.clone() });
        }
    }

    /// "origin" for `origin_port_id` on the way to `ports`, and nothing for `port_id`.
    fn role_of(&self, (join, called): &Link) -> String {
        let name = called.as_ref().or(join.on.first().map(|(field, _)| field));
        let words = |name: &str| {
            spaced(name).to_lowercase().split(' ').map(str::to_owned).collect::<Vec<_>>()
        };
        let target: Vec<_> = words(&join.to).iter().map(|it| singular(it).into_owned()).collect();
        let mut role = words(name.map_or("", |it| it));
        role.retain(|word| {
            !KEY_WORDS.contains(&word.as_str()) && !target.iter().any(|it| *it == singular(word))
        });
        role.join("_")
    }

    fn in_role(&mut self, join: &Join, role: &str) -> Join {
        let (many, one) = (&self.datasets[&join.from], &self.datasets[&join.to]);
        let list = |dataset: &Dataset, fields: &[&String]| {
            let each = fields.iter().map(|id| dataset.fields[*id].expression.to_string());
            each.collect::<Vec<_>>().join(", ")
        };
        let (from, to): (Vec<_>, Vec<_>) = join.on.iter().map(|(from, to)| (from, to)).unzip();
        // Only the rows that play the role, or "how many managers" would count everyone.
        let relation = match &one.relation {
            Relation::Table(table) => Relation::Select(format!(
                "SELECT * FROM {} WHERE ({}) IN (SELECT {} FROM {} AS {})",
                sql::dotted(table),
                list(one, &to),
                list(many, &from),
                many.rows(),
                sql::exact(&join.from),
            )),
            select => select.clone(),
        };
        let in_role = |id: &String| format!("{role}_{id}");
        let fields = one.fields.iter().map(|(id, field)| {
            let names = field.wording.names.iter().map(|it| format!("{} {it}", spaced(role)));
            let wording = Wording { names: names.collect(), ..field.wording.clone() };
            let role = field.role.or(to.contains(&id).then_some(FieldRole::Id));
            (in_role(id), Field { wording, role, ..field.clone() })
        });
        let wording = Wording { names: vec![spaced(role)], description: None };
        let copy = Dataset {
            key: to.iter().map(|id| in_role(id)).collect(),
            fields: fields.collect(),
            ..Dataset::new(&one.written, relation, wording)
        };
        let on = join.on.iter().map(|(from, to)| (from.clone(), in_role(to))).collect();
        Join { to: self.add_dataset(&in_role(&join.to), copy), on, ..join.clone() }
    }
}
