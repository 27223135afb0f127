//! "What can I ask?" and "how is this defined?", answered from the project alone.

use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{FieldRole, Naming, Sense, Term};
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};

use crate::Table;

type MayKnow<'a> = &'a dyn Fn(&Sense) -> bool;

/// A sentence and a table about these things, or with none about all that the caller may know.
pub fn catalogue(about: &[Sense], describer: Describer, may_know: MayKnow) -> (String, Table) {
    let (project, language) = (describer.project, describer.language);
    let mut senses: Vec<_> = about.iter().filter(|it| may_know(it)).cloned().collect();
    let asked = senses.len();
    if about.is_empty() {
        senses.extend(project.metrics.keys().cloned().map(Sense::Metric));
        senses.extend(project.datasets.keys().cloned().map(Sense::Dataset));
        senses.extend(project.filters.keys().cloned().map(Sense::Filter));
        senses.retain(may_know);
    }
    // A definition is not whole without those that it rests on.
    let mut at = 0;
    while let Some(sense) = senses.get(at) {
        if let Sense::Metric(id) = sense {
            for term in project[id].formula.terms() {
                if let Term::Metric(inner) = term
                    && !senses.contains(&Sense::Metric(inner.clone()))
                    && may_know(&Sense::Metric(inner.clone()))
                {
                    senses.push(Sense::Metric(inner.clone()));
                }
            }
        }
        at += 1;
    }
    let rows: Vec<_> = senses.iter().map(|sense| row(sense, describer, may_know)).collect();
    let sentence = match about {
        [] => overview(describer, may_know),
        _ => {
            let defined = rows.iter().take(asked).map(|row| match &row[4] {
                Value::Null => say!(language, "{}: {}.", "{}：{}。", row[1], row[3]),
                description => {
                    say!(language, "{}: {}. {description}", "{}：{}。{description}", row[1], row[3])
                }
            });
            defined.collect::<Vec<_>>().join(" ")
        }
    };
    let titles = [
        ("kind", "类型"),
        ("name", "名称"),
        ("also called", "别名"),
        ("definition", "定义"),
        ("description", "说明"),
    ];
    (sentence, Table::plain(&titles, rows, language))
}

fn overview(describer: Describer, may_know: MayKnow) -> String {
    let (project, language) = (describer.project, describer.language);
    let first_metric = project.metrics.keys().find(|id| may_know(&Sense::Metric((*id).clone())));
    let first_dataset = project.datasets.keys().find(|id| may_know(&Sense::Dataset((*id).clone())));
    let example = first_metric
        .cloned()
        .map(Measure::Metric)
        .or_else(|| first_dataset.cloned().map(Measure::Count))
        .map(|measure| {
            let bases = measure.datasets(project);
            let fits = |dataset| bases.iter().all(|base| project.belongs_to(base, dataset));
            let dimension = project
                .fields
                .iter()
                .filter(|(_, it)| it.role == FieldRole::Dimension && fits(&it.dataset))
                // It would have a group for each row.
                .filter(|(_, it)| !it.naming.id.ends_with("number"))
                .find(|(id, _)| may_know(&Sense::Field((*id).clone())));
            match (
                describer.measure(&measure),
                dimension.map(|(id, _)| describer.group(&Group::Field(id.clone()))),
            ) {
                (measure, Some(group)) => {
                    say!(language, " Try “{measure} by {group}”.", "试试“各{group}的{measure}”。")
                }
                (measure, None) => say!(language, " Try “{measure}”.", "试试“{measure}”。"),
            }
        });
    say!(
        language,
        "You can ask for totals, breakdowns, trends, rankings, comparisons, shares and lists of what is named below.{}",
        "你可以问下面这些内容的总数、拆分、趋势、排名、对比、占比和明细。{}",
        example.unwrap_or_default(),
    )
}

fn row(sense: &Sense, describer: Describer, may_know: MayKnow) -> Row {
    let (project, language) = (describer.project, describer.language);
    let (kind, naming, title, definition): (_, &Naming, _, _) = match sense {
        Sense::Metric(id) => {
            let measure = Measure::Metric(id.clone());
            (
                ("metric", "指标"),
                &project[id].naming,
                describer.measure(&measure),
                describer.definition(&measure),
            )
        }
        Sense::Dataset(id) => {
            let fields = project[id]
                .fields
                .iter()
                .filter(|id| may_know(&Sense::Field((*id).clone())))
                .map(|id| &project[id])
                .filter(|it| it.role != FieldRole::Id);
            let fields: Vec<_> = fields.map(|field| field.naming.title(language)).collect();
            (
                ("dataset", "数据集"),
                &project[id].naming,
                describer.dataset(id),
                fields.join(language.pick(", ", "、")),
            )
        }
        Sense::Field(id) => {
            (("field", "字段"), &project[id].naming, describer.field(id), id.to_string())
        }
        Sense::Filter(id) => {
            let filter = &project[id];
            (
                ("filter", "筛选"),
                &filter.naming,
                filter.naming.title(language),
                filter.condition.to_string(),
            )
        }
    };
    let others: Vec<_> = naming.names.iter().filter(|name| **name != title).cloned().collect();
    let texts = [language.pick(kind.0, kind.1).into(), title, others.join(", "), definition];
    texts
        .into_iter()
        .map(Value::Text)
        .chain([naming.description.clone().map_or(Value::Null, Value::Text)])
        .collect()
}
