//! One call of `query/metric`, and the proof that the server did all of what it was asked.

use std::collections::{HashMap, HashSet};

use askgraph_semantic::table::{Decimal, Row, Value};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::catalogue::{Dimension, Item, Metric};
use super::condition::Tree;
use super::refusal::{Lack, Stop};
use super::{DATE, Visit};
use crate::Fault;

/// The variant's own bound on `limit`.
const MOST_INDICATOR_ROWS: usize = 2_000;

#[derive(Clone, Serialize)]
pub struct Call {
    pub metrics: Vec<String>,
    pub dimensions: Vec<String>,
    pub filters: Vec<Tree>,
    /// For the variant's date, which no filter can name. Both ends are included.
    pub period: Option<(String, String)>,
    pub limit: usize,
}

pub struct Fetched {
    /// The dimensions, then the metrics.
    pub rows: Vec<Row>,
    /// The bound that the rows reached, so that there may be more.
    pub cut_at: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    columns: Option<Vec<Column>>,
    result_list: Option<Vec<HashMap<String, Box<RawValue>>>>,
    pub sql: Option<String>,
    error_msg: Option<String>,
    total_count: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Column {
    biz_name: Option<String>,
    name_en: Option<String>,
    name: Option<String>,
    authorized: Option<bool>,
}

impl Fetched {
    pub fn whole(self) -> Result<Vec<Row>, Lack> {
        self.cut_at.map_or(Ok(self.rows), |most| Err(Lack::Truncated(most)))
    }
}

impl Column {
    fn key(&self) -> &str {
        [&self.biz_name, &self.name_en, &self.name].into_iter().flatten().next().map_or("", |it| it)
    }

    /// The server may call it by its display name, or put `SUM(…)` around it.
    fn is(&self, item: &Item) -> bool {
        let inside = self.key().split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        let keys = [self.key(), inside.unwrap_or(self.key()).trim_matches('`')];
        item.names
            .first()
            .into_iter()
            .chain([&item.code])
            .any(|name| keys.iter().any(|it| it.eq_ignore_ascii_case(name)))
    }
}

impl Reply {
    /// The server's SQL may end in a lower limit than the one that it was sent.
    pub fn cut_at(&self, limit: usize) -> Option<usize> {
        let rows = self.result_list.as_ref().map_or(0, Vec::len);
        let sql = self.sql.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<_> = sql.split([' ', '\n', ')', ';']).filter(|it| !it.is_empty()).collect();
        let mut applied =
            words.windows(2).filter(|it| it[0] == "limit").filter_map(|it| it[1].parse().ok());
        let is_short = self.total_count.is_some_and(|total| total > rows as i64);
        (rows >= limit || is_short || applied.any(|it: usize| it == rows && rows > 0))
            .then_some(rows)
    }

    /// Those of the first column.
    pub fn values(&self) -> Vec<Value> {
        let key = self.columns.iter().flatten().next().map_or("", Column::key);
        self.result_list
            .iter()
            .flatten()
            .filter_map(|row| row.get(key))
            .map(|it| cell(it))
            .collect()
    }
}

fn cell(raw: &RawValue) -> Value {
    match raw.get() {
        "null" => Value::Null,
        text if text.starts_with('"') => {
            Value::Text(serde_json::from_str(text).unwrap_or_default())
        }
        other => number(other).unwrap_or_else(|| Value::Text(other.into())),
    }
}

/// Read from its digits, since a float would lose those of a long decimal.
pub fn number(digits: &str) -> Option<Value> {
    let exact = || Decimal::from_str_exact(digits).ok().map(Value::decimal);
    (digits.parse().ok().map(Value::Integer).or_else(exact))
        .or_else(|| digits.parse().ok().map(Value::real))
}

impl Visit<'_> {
    pub async fn call(&self, call: &Call) -> Result<Fetched, Stop> {
        let metrics =
            call.metrics.iter().map(|it| self.metric(it)).collect::<Result<Vec<_>, _>>()?;
        let dimensions =
            call.dimensions.iter().map(|it| self.dimension(it)).collect::<Result<Vec<_>, _>>()?;
        let limit =
            if self.has_indicators { call.limit.min(MOST_INDICATOR_ROWS) } else { call.limit };
        let reply: Reply = match self.body(call, &metrics, &dimensions, limit)? {
            Some(body) => self.server.client.call("query/metric", Some(&body)).await?,
            None => return Ok(Fetched { rows: Vec::new(), cut_at: None }),
        };
        if reply.error_msg.as_ref().is_some_and(|it| !it.trim().is_empty()) {
            return Err(self.failure("could not run the query. Its log has the cause"));
        }
        let keys = self.keys(&reply, &dimensions, &metrics)?;
        let row = |row: &HashMap<String, Box<RawValue>>| {
            let cells = keys.iter().map(|key| row.get(*key).map_or(Value::Null, |it| cell(it)));
            let figure = |(at, cell): (usize, Value)| match cell {
                Value::Text(digits) if at >= dimensions.len() => number(&digits),
                other => Some(other),
            };
            cells.enumerate().map(figure).collect::<Option<Row>>()
        };
        let rows = reply.result_list.iter().flatten().map(row).collect::<Option<Vec<_>>>();
        let rows = rows.ok_or_else(|| self.failure("gave text in place of a metric's number"))?;
        let mut groups = HashSet::new();
        if !rows.iter().all(|row| groups.insert(&row[..dimensions.len()])) {
            return Err(
                self.failure("gave several rows for one group, which askgraph does not add up")
            );
        }
        Ok(Fetched { cut_at: reply.cut_at(limit), rows })
    }

    /// `None` where no row can pass the filters.
    fn body(
        &self,
        call: &Call,
        metrics: &[&Metric],
        dimensions: &[&Dimension],
        limit: usize,
    ) -> Result<Option<serde_json::Value>, Stop> {
        let Some(filters) = self.filters(&call.filters)? else { return Ok(None) };
        let is_date = |it: &Dimension| self.has_indicators && it.item.code == DATE;
        let by_date = dimensions.iter().any(|it| is_date(it));
        // With no `dateInfo` the server takes yesterday, and any period but DAY moves the bounds.
        let mut date = json!({"dateMode": "ALL", "period": "DAY", "groupByDate": by_date});
        if let Some((first, last)) = &call.period {
            (date["dateMode"], date["startDate"], date["endDate"]) =
                ("BETWEEN".into(), json!(first), json!(last));
        }
        let mut body = json!({"filters": filters, "dateInfo": date, "limit": limit});
        let (metrics, dimensions) =
            (metrics.iter().map(|it| &it.item), dimensions.iter().filter(|it| !is_date(it)));
        if self.has_indicators {
            body["metricNames"] = metrics.map(|it| it.code.as_str()).collect();
            body["dimensionNames"] = dimensions.map(|it| it.item.code.as_str()).collect();
        } else {
            body["domainId"] = self.model.domain.into();
            body["metricIds"] = metrics.map(|it| it.id).collect();
            body["dimensionIds"] = dimensions.map(|it| it.item.id).collect();
        }
        Ok(Some(body))
    }

    /// Where each wanted column is in a row. The server drops what it cannot place, and says nothing.
    fn keys<'r>(
        &self,
        reply: &'r Reply,
        dimensions: &[&Dimension],
        metrics: &[&Metric],
    ) -> Result<Vec<&'r str>, Stop> {
        let mut columns: Vec<_> = reply.columns.iter().flatten().collect();
        if columns.iter().any(|it| it.authorized == Some(false)) {
            return Err(self.failure("withholds one of these columns from askgraph's account"));
        }
        let items: Vec<_> =
            dimensions.iter().map(|it| &it.item).chain(metrics.iter().map(|it| &it.item)).collect();
        let mut take =
            |item: &Item| columns.iter().position(|it| it.is(item)).map(|at| columns.remove(at));
        let mut found: Vec<_> = items.iter().map(|item| take(item)).collect();
        for (item, column) in items.iter().zip(&mut found).filter(|(_, it)| it.is_none()) {
            match item.code == DATE && self.has_indicators {
                true => {
                    *column = Some(columns.pop().ok_or_else(|| {
                        self.failure("ignores periods for this metric, since its model has no date")
                    })?)
                }
                false => {
                    return Err(self.failure(&format!("left `{}` out of its answer", item.code)));
                }
            }
        }
        if let Some(extra) = columns.first() {
            return Err(self.failure(&format!("added `{}` to its answer", extra.key())));
        }
        let keys: Vec<_> = found.into_iter().flatten().map(Column::key).collect();
        let is_used = |key: &String| keys.contains(&key.as_str());
        match reply.result_list.iter().flatten().all(|row| row.keys().all(is_used)) {
            true => Ok(keys),
            false => Err(self.failure("gave rows that do not fit its columns")),
        }
    }

    pub fn failure(&self, cause: &str) -> Stop {
        self.server.client.error(Fault::Statement, cause).into()
    }
}

/// Wide enough for any data, for the calls that must have bounds.
pub const ALL_DAYS: (Date, Date) = (Date::constant(1900, 1, 1), Date::constant(9998, 12, 31));
