//! Trends and outliers, in figures and in words.

use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::time::Grain;

use super::series::Series;
use super::{Figure, Summary, Viewed, Viewer, statistics};

/// A row with what was expected of it, and its position in the table. A day with no rows has none.
type Oddity = (Option<usize>, Row);

impl Viewer<'_> {
    pub(super) fn trend(&self) -> Viewed {
        let mut summary = Summary::default();
        let sentences = self.trends(&self.series(false), &mut summary).into_iter().collect();
        Viewed { sentences, summary: Some(summary), ..Viewed::default() }
    }

    pub(super) fn outliers(&self) -> Viewed {
        let mut summary = Summary::default();
        let (sentence, found) = self.oddities(&self.series(false), &mut summary);
        let columns = [&self.table.columns[..], &[self.derived("expected", "预期值")]].concat();
        Viewed {
            sentences: vec![sentence],
            picked: self.picked(found.iter().filter_map(|(at, _)| *at)),
            table: Some(self.limited(columns, found.into_iter().map(|(_, row)| row).collect())),
            summary: Some(summary),
            chart: None,
        }
    }

    pub(super) fn trends(&self, all: &[Series], summary: &mut Summary) -> Option<String> {
        let (language, fewest) = (self.describer.language, self.fewest_for_a_trend());
        let unit = self.describer.grain(self.grain()?);
        let tested: Vec<_> = all.iter().filter(|it| it.points.len() >= fewest).collect();
        if tested.is_empty() {
            return Some(say!(
                language,
                "It takes {fewest} whole {unit}s to tell a trend from noise.",
                "至少需要{fewest}个完整的时间点，才能区分趋势和随机波动。"
            ));
        }
        let found = tested.iter().filter_map(|series| {
            let slope = statistics::trend(&series.points, tested.len())?;
            Some(self.figure(self.label(series.labels), &roughly(slope)))
        });
        let found = summary.trends.insert(found.collect());
        let moves = found.iter().map(|Figure { label, value, .. }| {
            let size = self.show(&Value::real(value.abs()));
            let of = if label.is_empty() {
                String::new()
            } else {
                say!(language, " for {label}", "{label}")
            };
            match *value > 0.0 {
                true => say!(
                    language,
                    "up{of}, by about {size} a {unit}",
                    "{of}呈上升趋势，每{unit}约增加{size}"
                ),
                false => say!(
                    language,
                    "down{of}, by about {size} a {unit}",
                    "{of}呈下降趋势，每{unit}约减少{size}"
                ),
            }
        });
        let (rhythm, skipped) = (self.rhythm(), self.skipped(all.len() - tested.len()));
        Some(match self.listed(moves) {
            none if none.is_empty() => say!(
                language,
                "There is no trend that stands out from noise{rhythm}.{skipped}",
                "没有明显超出随机波动的趋势{rhythm}。{skipped}"
            ),
            moves => say!(
                language,
                "The trend is {moves}{rhythm}.{skipped}",
                "{moves}{rhythm}。{skipped}"
            ),
        })
    }

    pub(super) fn oddities(&self, all: &[Series], summary: &mut Summary) -> (String, Vec<Oddity>) {
        let (language, fewest) = (self.describer.language, self.fewest_for_outliers());
        let tested: Vec<_> = all.iter().filter(|it| it.points.len() >= fewest).collect();
        if tested.is_empty() {
            let units = self
                .grain()
                .map_or("row".into(), |it| format!("whole {}", self.describer.grain(it)));
            let sentence = say!(
                language,
                "It takes {fewest} {units}s to tell an outlier, so none was looked for.",
                "至少需要{fewest}个完整的数据点才能判断异常值，因此没有检测。"
            );
            return (sentence, Vec::new());
        }
        let (mut figures, mut found) = (Vec::new(), Vec::new());
        for series in &tested {
            for (at, expected) in statistics::outliers(&series.points, tested.len()) {
                let (place, day) = series.places[at];
                let (value, expected) =
                    (Value::real(series.points[at].value).settled(), roughly(expected));
                let labels = match self.grain().zip(day) {
                    Some((grain, day)) => {
                        [&[Value::Text(grain.label(day))][..], series.labels].concat()
                    }
                    None => place
                        .map(|at| self.table.rows[at][..self.column].to_vec())
                        .unwrap_or_default(),
                };
                figures.push(Figure {
                    expected: expected.number(),
                    ..self.figure(self.label(&labels), &value)
                });
                let mut row = place.map_or_else(
                    || [labels, vec![value]].concat(),
                    |at| self.table.rows[at].clone(),
                );
                row.resize(self.table.columns.len(), Value::Null);
                found.push((place, [row, vec![expected]].concat()));
            }
        }
        let named = summary.outliers.insert(figures).iter().map(
            |Figure { label, shown, expected, .. }| {
                let expected = self.show(&expected.map_or(Value::Null, Value::real));
                say!(
                    language,
                    "{label} ({shown}, where about {expected} was expected)",
                    "{label}（{shown}，预期约{expected}）"
                )
            },
        );
        let points: usize = tested.iter().map(|it| it.points.len()).sum();
        let (rhythm, skipped) = (self.rhythm(), self.skipped(all.len() - tested.len()));
        let sentence = match self.listed(named) {
            none if none.is_empty() => say!(
                language,
                "None of {points} values is an outlier{rhythm}.{skipped}",
                "{points}个数据点中没有异常值{rhythm}。{skipped}"
            ),
            named => say!(
                language,
                "Outliers among {points} values{rhythm}: {named}.{skipped}",
                "{points}个数据点中的异常值{rhythm}：{named}。{skipped}"
            ),
        };
        (sentence, found)
    }

    fn rhythm(&self) -> &'static str {
        match self.grain() {
            Some(Grain::Day) => self
                .describer
                .language
                .pick(", allowing for the day of the week", "（已考虑每周的规律）"),
            _ => "",
        }
    }

    fn skipped(&self, series: usize) -> String {
        match series {
            0 => String::new(),
            _ => say!(
                self.describer.language,
                " {series} series had too few values to test.",
                "另有{series}个序列的数据点太少，没有检验。"
            ),
        }
    }
}

/// An estimate has three digits.
fn roughly(number: f64) -> Value {
    Value::real(format!("{number:.2e}").parse().unwrap_or(number))
}
