//! Rankings, thresholds and a row's own values have groups to be about.

use askgraph_semantic::plan::keys_of;
use askgraph_semantic::proposal::{Binding, Entry, Group, Measure};
use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let language = case.describer.language;
    let mut problems: Vec<_> = (case.proposal.ledger.iter())
        .filter_map(|entry| Some((entry.words.clone(), fault(entry, case)?)))
        .collect();
    if case.contract.measures.is_empty() && case.contract.groups.is_empty() {
        problems.push((
            String::new(),
            say!(language, "The question names nothing to measure.", "问题里没有提到指标。"),
        ));
    }
    problems
}

fn fault(Entry { words, binding, .. }: &Entry, case: &Case) -> Option<String> {
    let (project, language) = (case.describer.project, case.describer.language);
    let groups = &case.contract.groups;
    let measure = match binding {
        Binding::Group(group) if keys_of(group, project).is_empty() => {
            return Some(say!(
                language,
                "To split by “{words}”, its dataset needs a `key` or a `label` in the project file.",
                "要按“{words}”拆分，需要在项目文件里为它的数据集声明`key`或`label`。"
            ));
        }
        Binding::Ranking(ranking) => {
            let ranks_something = (groups.len() > ranking.within.len()
                || case.contract.rows_of.is_some())
                && ranking.within.iter().all(|group| groups.contains(group))
                && ranking.limit != Some(0);
            ranks_something.then_some(&ranking.measure)
        }
        Binding::Order(order)
            if !groups.contains(&order.group) || case.contract.ranking.is_some() =>
        {
            None
        }
        Binding::Threshold(threshold) => (!groups.is_empty()).then_some(&threshold.measure),
        Binding::Measure(measure) => Some(measure),
        _ => return None,
    };
    let has_its_groups = measure.is_some_and(|measure| match measure {
        Measure::Own(field) => match &case.contract.rows_of {
            Some(dataset) => project.belongs_to(dataset, &project[field].dataset),
            None => {
                groups.contains(&Group::Dataset(project[field].dataset.clone()))
                    || groups.contains(&Group::Field(field.clone()))
            }
        },
        _ => case.contract.rows_of.is_none(),
    });
    (!has_its_groups).then(|| {
        say!(
            language,
            "“{words}” does not say of what. Name the things to compare.",
            "“{words}”没有说明对象。请写出要比较的是什么。"
        )
    })
}
