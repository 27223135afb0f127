//! What people call the things of a project, and the index from those words back to them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{DatasetId, FieldId, FieldRole, FilterId, MetricId, Project};
use crate::language::Language;
use crate::phrase_key::{loose_key, singular, spaced};

#[derive(Debug)]
pub struct Naming {
    /// For a field, without its dataset.
    pub id: String,
    pub names: Vec<String>,
    pub description: Option<String>,
}

impl Naming {
    pub(super) fn new(id: &str, names: Vec<String>, description: Option<String>) -> Self {
        // Without brackets, `names: a, b` is one text to YAML.
        let names = names.iter().flat_map(|name| name.split(", ")).map(str::to_owned).collect();
        Self { id: id.to_owned(), names, description }
    }

    /// The id as words, then the other names.
    pub fn all(&self) -> impl Iterator<Item = String> {
        std::iter::once(spaced(&self.id)).chain(self.names.iter().cloned())
    }

    /// The first name in that language, else the id.
    pub fn title(&self, language: Language) -> String {
        let title = self.all().find(|name| Language::of(name) == language);
        let title = title.unwrap_or_else(|| spaced(&self.id));
        // An id such as `gmv` takes its capitals from the list of names.
        self.names.iter().find(|name| name.eq_ignore_ascii_case(&title)).cloned().unwrap_or(title)
    }
}

/// One thing that a name can stand for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sense {
    Metric(MetricId),
    Dataset(DatasetId),
    Field(FieldId),
    Filter(FilterId),
}

impl Sense {
    /// The datasets that hold it, or that it is computed from.
    pub fn homes(&self, project: &Project) -> Vec<DatasetId> {
        match self {
            Self::Dataset(id) => vec![id.clone()],
            Self::Field(id) => vec![project[id].dataset.clone()],
            Self::Metric(id) => project.datasets_of(id),
            Self::Filter(id) => {
                project[id].condition.fields.iter().map(|it| project[it].dataset.clone()).collect()
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Names {
    senses: IndexMap<String, (String, Vec<Sense>)>,
    pub role_words: HashSet<String>,
    by_last_word: HashMap<String, Vec<DatasetId>>,
    /// From the key of an alias to each field and the key of the stored value that it names.
    aliases: HashMap<String, Vec<(FieldId, String)>>,
}

impl Names {
    pub fn of(project: &Project) -> Self {
        let mut names = Self { role_words: project.all_role_words(), ..Self::default() };
        let metrics =
            project.metrics.iter().map(|(id, it)| (Sense::Metric(id.clone()), &it.naming));
        let datasets =
            project.datasets.iter().map(|(id, it)| (Sense::Dataset(id.clone()), &it.naming));
        let fields = project.fields.iter().map(|(id, it)| (Sense::Field(id.clone()), &it.naming));
        let filters =
            project.filters.iter().map(|(id, it)| (Sense::Filter(id.clone()), &it.naming));
        let mut implied = Vec::new();
        for (sense, naming) in metrics.chain(datasets).chain(fields).chain(filters) {
            for name in naming.all().chain([naming.id.clone()]) {
                implied.extend(variants(project, &sense, &name).map(|name| (name, sense.clone())));
                names.add(name, &sense);
            }
        }
        // A variant never competes with a name that the project gives.
        implied.retain(|(name, _)| !names.senses.contains_key(&loose_key(name)));
        implied.into_iter().for_each(|(name, sense)| names.add(name, &sense));
        for (_, senses) in names.senses.values_mut().filter(|_| project.uploads.come_first) {
            if senses.iter().any(|sense| project.is_uploaded(sense)) {
                senses.retain(|sense| {
                    project.is_uploaded(sense) || matches!(sense, Sense::Dataset(_))
                });
            }
        }
        for id in project.datasets.keys() {
            if let Some((_, last)) = loose_key(&spaced(id.as_str())).rsplit_once(' ') {
                names.by_last_word.entry(last.to_owned()).or_default().push(id.clone());
            }
        }
        for (id, field) in &project.fields {
            for (stored, aliases) in &field.aliases {
                for alias in aliases {
                    let named = names.aliases.entry(loose_key(alias)).or_default();
                    named.push((id.clone(), stored.clone()));
                }
            }
        }
        names
    }

    fn add(&mut self, name: String, sense: &Sense) {
        let (_, senses) = self.senses.entry(loose_key(&name)).or_insert((name, Vec::new()));
        if senses.last() != Some(sense) {
            senses.push(sense.clone());
        }
    }
}

/// Other spellings that the language itself gives a name.
fn variants(project: &Project, sense: &Sense, name: &str) -> impl Iterator<Item = String> {
    let endings: &[(&str, &str)] = match sense {
        Sense::Metric(_) => &[
            ("额", "总额"),
            ("额", "金额"),
            ("金额", "额"),
            ("金额", "总额"),
            ("金额", "总金额"),
            ("量", "总量"),
            ("数", "总数"),
            ("数", "数量"),
        ],
        Sense::Field(id) if project[id].role == FieldRole::Time => &[
            ("ed at", "ed"),
            ("ed on", "ed"),
            ("ed date", "ed"),
            ("paid at", "paid"),
            ("paid date", "paid"),
            ("日期", "时间"),
            ("时间", "日期"),
            ("日期", ""),
            ("时间", ""),
        ],
        Sense::Field(_) => {
            &[("phone", "phone number"), ("email", "email address"), ("电话", "电话号码")]
        }
        _ => &[],
    };
    endings
        .iter()
        .filter_map(move |(old, new)| Some(format!("{}{new}", name.strip_suffix(old)?)))
        .filter(|variant| variant.chars().count() > 1)
}

impl Project {
    /// Gives each word to its one thing, and takes it from all others.
    pub(super) fn learn_words(&mut self, vocabulary: &IndexMap<String, Sense>) {
        let meant: HashMap<_, _> =
            vocabulary.iter().map(|(word, it)| (loose_key(word), it)).collect();
        let metrics =
            self.metrics.iter_mut().map(|(id, it)| (Sense::Metric(id.clone()), &mut it.naming));
        let datasets =
            self.datasets.iter_mut().map(|(id, it)| (Sense::Dataset(id.clone()), &mut it.naming));
        let fields =
            self.fields.iter_mut().map(|(id, it)| (Sense::Field(id.clone()), &mut it.naming));
        let filters =
            self.filters.iter_mut().map(|(id, it)| (Sense::Filter(id.clone()), &mut it.naming));
        for (sense, naming) in metrics.chain(datasets).chain(fields).chain(filters) {
            naming.names.retain(|name| meant.get(&loose_key(name)).is_none_or(|it| **it == sense));
            for (word, _) in vocabulary.iter().filter(|(_, it)| **it == sense) {
                if !naming.names.contains(word) {
                    naming.names.push(word.clone());
                }
            }
        }
        self.names = Names::of(self);
        // An id is a name too.
        for (word, sense) in vocabulary {
            self.names.senses.insert(loose_key(word), (word.clone(), vec![sense.clone()]));
        }
    }

    /// Everything that has a name with this key.
    pub fn senses_of(&self, loose_key: &str) -> &[Sense] {
        self.names.senses.get(loose_key).map_or(&[], |(_, senses)| senses)
    }

    /// Whether this is the key of a name, or of another name for a stored value.
    pub fn is_a_name(&self, loose_key: &str) -> bool {
        !self.senses_of(loose_key).is_empty() || !self.values_called(loose_key).is_empty()
    }

    /// Each field for which the phrase is another name of a stored value, with that value.
    pub(crate) fn values_called(&self, loose_key: &str) -> &[(FieldId, String)] {
        self.names.aliases.get(loose_key).map_or(&[], Vec::as_slice)
    }

    /// The datasets whose name has several words, and this one last.
    pub(crate) fn datasets_ending_in(&self, word: &str) -> impl Iterator<Item = &DatasetId> {
        self.names.by_last_word.get(&*singular(word)).into_iter().flatten()
    }

    /// Every name with its key.
    pub(crate) fn all_names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.names.senses.iter().map(|(key, (name, _))| (key.as_str(), name.as_str()))
    }
}
