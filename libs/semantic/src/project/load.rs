//! Checks a project file and builds the model, reporting every mistake of a section at once.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::error::unknown;
use super::expression::{self, Names};
use super::file::{
    DatasetEntry, FieldEntry, FilterEntry, JoinEntry, ProjectFile, ShortOrFull, SourceEntry, Text,
    texts,
};
use super::{
    Dataset, DatasetId, Expression, Field, FieldId, FieldRole, FilterId, Join, Limits, Mistake,
    NamedFilter, Naming, Project, ProjectError, Relation, Source, names, role_words,
};
use crate::time::Fiscal;

/// Each unknown name is held against every known one, which is slow where there are thousands.
const MOST_MISTAKES: usize = 100;

/// Reads YAML as a project file is read: `no` stays text, and a mistake names its line.
pub fn from_yaml<T: serde::de::DeserializeOwned>(yaml: &str) -> Result<T, ProjectError> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        budget: serde_saphyr::budget! {
            max_nodes: 5_000_000,
            max_events: 20_000_000,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(yaml, options)
        .map_err(|error| ProjectError::of_yaml(&error, yaml))
}

impl Project {
    /// Reads the text of a project file.
    pub fn parse(yaml: &str) -> Result<Self, ProjectError> {
        let (yaml, uploaded) = super::Uploads::split(yaml);
        let (mut file, unread) = super::served::read(yaml)?;
        let mut loader = Loader::default();
        if let Some(definitions) = uploaded {
            loader.project.uploads = super::uploads::add(definitions, &mut file)?;
        }
        loader.project.unread = unread;
        loader.settings(&file);
        if file.datasets.is_none() {
            loader.mistake(1, "there are no `datasets`".into());
        }
        file.datasets.into_iter().flatten().for_each(|(id, entry)| loader.dataset(&id, entry));
        loader.shared_dimensions();
        file.joins.iter().for_each(|entry| loader.join(entry));
        // Metrics rest on datasets and joins, so mistakes there would only echo.
        loader.stop_at_mistakes()?;
        loader.metrics(file.metrics);
        file.filters.into_iter().for_each(|(id, entry)| loader.filter(&id, entry));
        loader.stop_at_mistakes()?;
        for (id, entry) in file.reconciliations {
            loader.rule(&id, entry);
        }
        file.roles.into_iter().for_each(|(id, entry)| loader.role(id, entry));
        file.users.into_iter().for_each(|(id, entry)| loader.user(id, entry));
        file.sign_in.into_iter().for_each(|entry| loader.sign_in(entry));
        loader.models_and_agents(file.models, file.agents);
        loader.stop_at_mistakes()?;
        loader.project.names = names::Names::of(&loader.project);
        Ok(loader.project)
    }

    /// Finds `dataset.field`, or a bare field of the dataset `within`.
    pub(super) fn find_field(
        &self,
        name: &str,
        within: Option<&DatasetId>,
    ) -> Result<FieldId, String> {
        let qualified = within.filter(|_| !name.contains('.')).map(|id| format!("{id}.{name}"));
        let found = self.fields.get_key_value(&FieldId::new(qualified.as_deref().unwrap_or(name)));
        let found = found.filter(|(_, field)| within.is_none_or(|id| field.dataset == *id));
        found.map(|(id, _)| id.clone()).ok_or_else(|| match within {
            None => unknown("field", name, self.fields.keys()),
            Some(id) => {
                let own = self.fields.values().filter(|field| field.dataset == *id);
                unknown("field", name, own.map(|field| &field.naming.id))
            }
        })
    }

    pub(super) fn find_time_field(
        &self,
        name: &str,
        within: Option<&DatasetId>,
    ) -> Result<FieldId, String> {
        let field = self.find_field(name, within)?;
        match self[&field].role {
            FieldRole::Time => Ok(field),
            _ => Err(format!("`{name}` is used as a time, so it needs `role: time`")),
        }
    }
}

#[derive(Default)]
pub(super) struct Loader {
    pub project: Project,
    mistakes: Vec<Mistake>,
    /// Each field with a `same_as`, which may name a later one.
    pub shared: Vec<(FieldId, Text)>,
}

impl Loader {
    pub fn mistake(&mut self, line: u64, message: String) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(Mistake { line: Some(line), column: None, message });
        }
    }

    /// What `read` makes of the text, or `None` after noting the mistake on its line.
    pub fn read<T>(
        &mut self,
        text: &Text,
        read: impl FnOnce(&Project, &str) -> Result<T, String>,
    ) -> Option<T> {
        if self.mistakes.len() >= MOST_MISTAKES {
            return None;
        }
        read(&self.project, &text.text).map_err(|message| self.mistake(text.line, message)).ok()
    }

    pub fn condition(&mut self, text: &Text, within: Option<&DatasetId>) -> Option<Expression> {
        self.read(text, |project, sql| {
            let find = |name: &str| project.find_field(name, within);
            Expression::resolve(expression::parse(sql)?, &Names::Fields(&find))
        })
    }

    pub fn has_mistakes(&self) -> bool {
        !self.mistakes.is_empty()
    }

    fn stop_at_mistakes(&mut self) -> Result<(), ProjectError> {
        self.mistakes.sort_by_key(|mistake| mistake.line);
        if self.has_mistakes() { Err(ProjectError(self.mistakes.clone())) } else { Ok(()) }
    }

    fn settings(&mut self, file: &ProjectFile) {
        let source = |entry: &ShortOrFull<String, SourceEntry>| match entry {
            ShortOrFull::Short(address) => Source::at(address),
            ShortOrFull::Full(it) => {
                Source { replica: it.replica.clone(), ..Source::at(&it.address) }
            }
        };
        self.project.sources =
            file.sources.iter().map(|(id, it)| (id.text.clone(), source(it))).collect();
        self.project.timezone = file.timezone.as_ref().and_then(|zone| {
            let zones = jiff::tz::TimeZoneDatabase::bundled();
            self.read(zone, |_, name| {
                zones.get(name).map_err(|_| unknown("time zone", name, zones.available()))
            })
        });
        self.project.knowledge = file.knowledge.as_ref().map(|paths| paths.0.clone());
        self.project.etl = file.etl.as_ref().map(|entry| self.etl(entry));
        self.project.fiscal_year = file.fiscal_year.as_ref().and_then(|entry| {
            let first_month = self.read(&entry.first_month, |_, month| month_number(month))?;
            Some(Fiscal { first_month, named_for: entry.named_for })
        });
        if let Some(limits) = &file.limits {
            let Limits { rows, groups, timeout_seconds, .. } = limits.value;
            if rows == 0 || rows > groups || groups > 100_000_000 {
                let message = "`rows` must be at least 1, and `groups` from `rows` to 100000000";
                self.mistake(limits.referenced.line(), message.into());
            }
            if !(0.001..=86_400.0).contains(&timeout_seconds) {
                let message = "`timeout_seconds` must be from 0.001 to 86400";
                self.mistake(limits.referenced.line(), message.into());
            }
            self.project.limits = limits.value;
        }
    }

    fn dataset(&mut self, name: &Text, entry: DatasetEntry) {
        let id = DatasetId::new(&name.text);
        let within = Some(&id);
        if name.text.contains('.') {
            self.mistake(name.line, format!("the dataset id `{id}` cannot hold a dot"));
        }
        let fields = (entry.fields.into_iter())
            .map(|(field, entry)| self.field(&id, &field, entry.unwrap_or_default()))
            .collect();
        let relation = match (entry.table, &entry.sql) {
            (table, None) => Relation::Table(table.unwrap_or_else(|| name.text.clone())),
            (table, Some(sql)) => {
                if table.is_some() {
                    self.mistake(sql.line, format!("`{id}` has both `table` and `sql`; keep one"));
                }
                let select = self.read(sql, |_, sql| expression::one_select(sql));
                Relation::Select(select.unwrap_or_default())
            }
        };
        let own_field = |project: &Project, name: &str| project.find_field(name, within);
        let dataset = Dataset {
            naming: Naming::new(&name.text, entry.names.0, entry.description),
            source: self.source_of(name, entry.source.as_ref()),
            base_table: expression::base_table(&relation),
            relation,
            key: entry
                .key
                .iter()
                .flat_map(texts)
                .filter_map(|key| self.read(&key, own_field))
                .collect(),
            time: entry.time.and_then(|time| {
                self.read(&time, |project, name| project.find_time_field(name, within))
            }),
            label: entry.label.and_then(|label| self.read(&label, own_field)),
            condition: entry.condition.and_then(|condition| self.condition(&condition, within)),
            fields,
            joins: Vec::new(),
            is_a_link: OnceLock::new(),
            routes_up: OnceLock::new(),
            routes: OnceLock::new(),
            lineage: OnceLock::new(),
        };
        self.project.datasets.insert(id, dataset);
    }

    pub fn source_of(&mut self, dataset: &Text, named: Option<&Text>) -> String {
        let source =
            self.read(named.unwrap_or(dataset), |Project { sources, uploads, .. }, name| {
                // A served source and an upload bring their own datasets.
                let mut others = sources.iter().filter(|(name, source)| {
                    !source.is_served() && !uploads.files.contains_key(*name)
                });
                match (named, others.next()) {
                    (Some(_), _) if sources.contains_key(name) => Ok(name.to_owned()),
                    (Some(_), _) => Err(unknown("source", name, sources.keys())),
                    (None, Some((only, _))) if others.next().is_none() => Ok(only.clone()),
                    (None, _) => {
                        Err(format!("`{name}` needs a `source`, one of those under `sources`"))
                    }
                }
            });
        source.unwrap_or_default()
    }

    fn field(&mut self, dataset: &DatasetId, name: &Text, entry: FieldEntry) -> FieldId {
        let id = FieldId::new(&format!("{dataset}.{}", name.text));
        if entry.column.is_some() && entry.expr.is_some() {
            self.mistake(name.line, format!("`{id}` has both `column` and `expr`; keep one"));
        }
        let computed = entry.expr.and_then(|text| {
            self.read(&text, |_, sql| Expression::resolve(expression::parse(sql)?, &Names::Columns))
        });
        self.shared.extend(entry.same_as.map(|other| (id.clone(), other)));
        let column = entry.column.as_deref().unwrap_or(&name.text);
        let field = Field {
            naming: Naming::new(&name.text, entry.names.0, entry.description),
            dataset: dataset.clone(),
            role: entry.role,
            expression: computed.unwrap_or_else(|| Expression::column(column)),
            same_as: None,
            unit: entry.unit,
            format: entry.format,
            aliases: (entry.values.into_iter())
                .map(|(stored, names)| (stored, names.0))
                .collect::<IndexMap<_, _>>(),
        };
        self.project.fields.insert(id.clone(), field);
        id
    }

    fn join(&mut self, entry: &JoinEntry) {
        let [from, to] = [&entry.from, &entry.to].map(|side| {
            texts(side)
                .map(|name| self.read(&name, |project, name| project.find_field(name, None)))
                .collect::<Option<Vec<_>>>()
        });
        let (Some(from), Some(to)) = (from, to) else { return };
        match many_to_one(&self.project, &from, &to) {
            Ok((many, one)) => {
                for end in [&many, &one] {
                    self.project.datasets[end].joins.push(self.project.joins.len());
                }
                let implied = || role_words::implied_by_join(&self.project, &from[0], &one);
                self.project.joins.push(Join {
                    words: entry.words.as_ref().map_or_else(implied, |words| words.0.clone()),
                    preferred: entry.preferred,
                    on: from.into_iter().zip(to).collect(),
                    from: many,
                    to: one,
                });
            }
            Err(message) => self.mistake(entry.from.referenced.line(), message),
        }
    }

    fn filter(&mut self, name: &Text, entry: FilterEntry) {
        if let Some(condition) = self.condition(&entry.condition, None) {
            let naming = Naming::new(&name.text, entry.names.0, entry.description);
            self.project
                .filters
                .insert(FilterId::new(&name.text), NamedFilter { naming, condition });
        }
    }
}

/// From `4`, `Apr` or `April`.
fn month_number(written: &str) -> Result<i8, String> {
    let is_written = |month: &i8| {
        let first = jiff::civil::date(2000, *month, 1);
        let mut forms =
            ["%-m", "%m", "%b", "%B"].into_iter().map(|it| first.strftime(it).to_string());
        forms.any(|form| form.eq_ignore_ascii_case(written))
    };
    (1..=12)
        .find(is_written)
        .ok_or_else(|| format!("`{written}` is no month; write 1 to 12, or its name"))
}

fn many_to_one(
    project: &Project,
    from: &[FieldId],
    to: &[FieldId],
) -> Result<(DatasetId, DatasetId), String> {
    let dataset_of = |side: &[FieldId]| {
        let dataset = &project[side.first()?].dataset;
        side.iter().all(|field| project[field].dataset == *dataset).then(|| dataset.clone())
    };
    let (Some(many), Some(one), true) = (dataset_of(from), dataset_of(to), from.len() == to.len())
    else {
        return Err("each side of a join needs the same number of fields, from one dataset".into());
    };
    if many == one {
        return Err(format!("`{one}` joins itself; declare its second role as another dataset"));
    }
    if project[&many].source != project[&one].source {
        return Err(format!(
            "`{many}` and `{one}` are in different sources and cannot be joined; to split both by one dimension, give a field `same_as`"
        ));
    }
    let is_key = |side: &[FieldId], dataset: &DatasetId| {
        let key = &project[dataset].key;
        !key.is_empty() && key.iter().all(|field| side.contains(field))
    };
    let is_part_of_key = to.iter().all(|field| project[&one].key.contains(field));
    if !is_key(to, &one) && !project[&one].key.is_empty() && (is_key(from, &many) || is_part_of_key)
    {
        return Err(format!(
            "a join goes from many rows to one, but `{}` does not identify a row of `{one}`; \
             swap `from` and `to`, or join on the whole key",
            to[0]
        ));
    }
    Ok((many, one))
}
