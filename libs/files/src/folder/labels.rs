//! The columns that files get from their paths: `year` from `year=2024/`, and `source_file`.

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::Field;
use datafusion::common::ScalarValue;
use percent_encoding::percent_decode_str;

use crate::cells::{Builder, Reading, Survey, Verdict};
use crate::error::Result;

const FILE: &str = "source_file";
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// Each array has one value for each file.
pub struct Labels(Vec<(String, ArrayRef)>);

impl Labels {
    pub fn of(files: &[&str]) -> Self {
        let pairs = |file: &str| -> Vec<(String, String)> {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy().replace(NULL, "");
            let pairs = file.rsplit('/').skip(1).filter_map(|folder| folder.split_once('='));
            pairs.map(|(key, value)| (decoded(key), decoded(value))).collect()
        };
        let pairs: Vec<_> = files.iter().map(|file| pairs(file)).collect();
        let mut columns: Vec<(String, ArrayRef)> = Vec::new();
        for (key, _) in pairs.iter().flat_map(|it| it.iter().rev()) {
            if columns.iter().all(|(known, _)| known != key) {
                let value = |own: &Vec<(String, String)>| {
                    own.iter().find(|it| it.0 == *key).map(|it| it.1.clone())
                };
                let values: Vec<_> =
                    pairs.iter().map(|own| value(own).unwrap_or_default()).collect();
                columns.push((key.clone(), typed(&values)));
            }
        }
        if columns.is_empty() && files.len() > 1 {
            columns.push((FILE.into(), built(Reading::Text, files.iter().copied())));
        }
        Self(columns)
    }

    /// Without those that the files hold themselves.
    pub fn apart_from(&self, names: &[String]) -> Self {
        let is_new = |(label, _): &&(String, ArrayRef)| {
            !names.iter().any(|it| it.eq_ignore_ascii_case(label))
        };
        Self(self.0.iter().filter(is_new).cloned().collect())
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.0.iter().map(|(name, values)| Field::new(name, values.data_type().clone(), true))
    }

    pub fn row(&self, file: usize) -> Result<Vec<ScalarValue>> {
        self.0.iter().map(|(_, values)| Ok(ScalarValue::try_from_array(values, file)?)).collect()
    }
}

fn typed(values: &[String]) -> ArrayRef {
    let mut survey = Survey::default();
    values.iter().for_each(|value| survey.take(value, &String::new));
    built(Verdict::of("", &survey).reading, values.iter().map(String::as_str))
}

fn built<'a>(reading: Reading, values: impl Iterator<Item = &'a str>) -> ArrayRef {
    let mut builder = Builder::new(reading, 1);
    for value in values {
        builder.push(value);
    }
    builder.finish()
}
