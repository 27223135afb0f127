//! Turns the drafts of a chat's uploads into definitions that clash with nothing in the project.

use std::collections::HashSet;

use askgraph_draft::quoted;
use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::{Project, from_yaml};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Record, UploadedDataset, refused};
use crate::AgentError;

/// They stand for the newest upload.
const THE_UPLOAD: &str = "upload|uploaded file|uploaded data|my file|this file|that file|\
    上传的文件|上传文件|上传的数据|上传的表|上传的表格|这个文件";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Definitions {
    uploads: Value,
    sources: IndexMap<String, String>,
    datasets: IndexMap<String, Dataset>,
    joins: Vec<IndexMap<String, Value>>,
    metrics: IndexMap<String, Formula>,
    filters: IndexMap<String, Formula>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Dataset {
    source: String,
    table: Option<String>,
    sql: Option<String>,
    names: Vec<String>,
    key: Option<Vec<String>>,
    label: Option<String>,
    time: Option<String>,
    r#where: Option<String>,
    fields: IndexMap<String, Value>,
}

/// A metric's or a filter's.
type Formula = IndexMap<String, Value>;

/// The JSON to append, and each upload's datasets.
pub(super) fn of(
    records: &[Record],
    project: &Project,
    come_first: bool,
) -> Result<(String, Vec<Vec<UploadedDataset>>), AgentError> {
    let (mut all, mut files, mut listed) = (Definitions::default(), IndexMap::new(), Vec::new());
    let mut given = HashSet::new();
    let mut is_free = |name: &str| {
        !project.is_a_name(&loose_key(&spaced(name)))
            && !project.is_a_name(&loose_key(name))
            && given.insert(loose_key(&spaced(name)))
    };
    for (nth, record) in records.iter().enumerate() {
        let draft: Definitions = from_yaml(&record.draft).map_err(|it| refused(&it.to_string()))?;
        let source = format!("upload {}", record.upload.id);
        all.sources.insert(source.clone(), record.address());
        files.insert(source.clone(), &record.upload.file_name);
        let (is_one, mut renamed, mut own) = (draft.datasets.len() == 1, Vec::new(), Vec::new());
        for (old, mut dataset) in draft.datasets {
            let wanted =
                if is_one { record.stem.clone() } else { format!("{}_{old}", record.stem) };
            let id = unused(&wanted, &mut is_free);
            let mut names =
                if is_one { vec![record.upload.file_name.clone()] } else { vec![spaced(&old)] };
            if id != wanted {
                names.push(format!("上传的{}", spaced(&wanted)));
            }
            if is_one && nth + 1 == records.len() {
                names.extend(THE_UPLOAD.split('|').map(str::to_owned));
            }
            dataset.names = names.into_iter().filter(|name| is_free(name)).collect();
            dataset.source.clone_from(&source);
            dataset.table = dataset.table.or_else(|| dataset.sql.is_none().then(|| old.clone()));
            own.push(UploadedDataset {
                name: id.clone(),
                fields: dataset.fields.keys().cloned().collect(),
            });
            all.datasets.insert(id.clone(), dataset);
            renamed.push((old, id));
        }
        listed.push(own);
        for mut join in draft.joins {
            join.values_mut().for_each(|side| rename_side(side, &renamed));
            all.joins.push(join);
        }
        for (drafted, section) in
            [(draft.metrics, &mut all.metrics), (draft.filters, &mut all.filters)]
        {
            for (old, formula) in drafted {
                let id = unused(&old, &mut is_free);
                section.extend(moved(formula, &old, &renamed).map(|formula| (id, formula)));
            }
        }
    }
    all.uploads = json!({"files": files, "come_first": come_first});
    let text = serde_json::to_string(&all).map_err(|it| refused(&it.to_string()))?;
    Ok((text, listed))
}

fn unused(wanted: &str, is_free: &mut impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("uploaded_{wanted}_{number}"));
    let mut ids = [wanted.to_owned(), format!("uploaded_{wanted}")].into_iter().chain(numbered);
    ids.find(|id| is_free(id)).unwrap_or_default()
}

/// A side is `dataset.field`, or a list of those.
fn rename_side(side: &mut Value, renamed: &[(String, String)]) {
    match side {
        Value::Array(fields) => fields.iter_mut().for_each(|it| rename_side(it, renamed)),
        Value::String(name) => {
            let new = renamed.iter().find_map(|(old, new)| {
                Some(format!("{new}.{}", name.strip_prefix(old)?.strip_prefix('.')?))
            });
            *name = new.unwrap_or_else(|| name.clone());
        }
        _ => {}
    }
}

/// `None` unless it is over exactly one of the datasets. Under its old names it could reach a
/// governed one.
fn moved(mut formula: Formula, id: &str, renamed: &[(String, String)]) -> Option<Formula> {
    let sql = formula
        .values_mut()
        .find_map(|it| if let Value::String(sql) = it { Some(sql) } else { None })?;
    let prefix = |dataset: &str| format!("{}.", quoted(dataset));
    let mut named = renamed.iter().filter(|(old, _)| sql.contains(&prefix(old)));
    let (old, new) = named.next().filter(|_| named.next().is_none())?;
    *sql = sql.replace(&prefix(old), &prefix(new));
    formula.entry("names".into()).or_insert(json!([])).as_array_mut()?.push(spaced(id).into());
    Some(formula)
}
