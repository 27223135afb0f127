//! A server with SuperSonic's API over SQLite. It keeps the real one's traps, numbered here.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use sqlx::sqlite::SqlitePoolOptions;
use sqlx::{AssertSqlSafe, SqlitePool};

pub const TOKEN: &str = "token-4f1c9a";
pub const SECRET: &str = "secret-77b0e2";

/// Id, model, code, display name, and the type or the formula.
type Entry = (u64, u64, &'static str, &'static str, &'static str);

const MODELS: [&str; 3] = ["", "sales", "stock"];
const METRICS: [Entry; 4] = [
    (1, 1, "revenue", "销售额", "sum(amount)"),
    (2, 1, "buyers", "购买人数", "count(distinct buyer)"),
    (3, 1, "margin", "毛利率", "1 - sum(cost) * 1.0 / sum(amount)"),
    (4, 2, "units", "库存量", "sum(units)"),
];
const DIMENSIONS: [Entry; 9] = [
    (1, 1, "dt", "数据日期", "partition_time"),
    (2, 1, "region", "大区", "categorical"),
    (3, 1, "shop", "门店", "categorical"),
    (4, 1, "channel", "渠道", "categorical"),
    (5, 1, "brand", "品牌", "categorical"),
    (6, 2, "depot", "仓库", "categorical"),
    (7, 2, "sku", "货号", "categorical"),
    (8, 2, "quality", "成色", "categorical"),
    // The catalogue offers it with every model, and none is joined to its own.
    (9, 3, "colour", "颜色", "categorical"),
];

#[derive(Default)]
pub struct Knobs {
    pub has_indicators: bool,
    /// A limit of the server's own.
    pub most_rows: Option<u64>,
    pub is_broken: bool,
    /// Each path and body that came.
    pub calls: Vec<(String, Value)>,
    pub sign_ins: usize,
    /// Tokens from earlier sign-ins are no longer taken.
    pub first_valid_sign_in: usize,
}

#[derive(Clone)]
struct Shared(SqlitePool, Arc<Mutex<Knobs>>);

pub struct StandIn {
    pub address: String,
    pub knobs: Arc<Mutex<Knobs>>,
    pub pool: SqlitePool,
    task: tokio::task::JoinHandle<()>,
}

impl StandIn {
    pub async fn start(has_indicators: bool) -> Self {
        let pool =
            SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await.unwrap();
        sqlx::raw_sql(include_str!("sales.sql")).execute(&pool).await.unwrap();
        let knobs = Arc::new(Mutex::new(Knobs { has_indicators, ..Knobs::default() }));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("supersonic:http://{}", listener.local_addr().unwrap());
        let router = Router::new().fallback(answer).with_state(Shared(pool.clone(), knobs.clone()));
        let task = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { address, knobs, pool, task }
    }

    pub async fn stop(self) {
        self.task.abort();
        self.task.await.unwrap_err();
    }
}

/// Errors too arrive as HTTP 200.
fn reply(data: Result<Value, (u16, String)>) -> Response {
    Json(match data {
        Ok(data) => json!({"code": 200, "msg": "success", "data": data}),
        Err((code, msg)) => json!({"code": code, "msg": msg, "data": null}),
    })
    .into_response()
}

async fn answer(
    State(Shared(pool, knobs)): State<Shared>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let body: Value = serde_json::from_str(&body).unwrap_or_default();
    let path = uri.path().trim_start_matches("/api/semantic/");
    let token = headers
        .get("authorization")
        .map_or("", |it| it.to_str().unwrap())
        .trim_start_matches("Bearer ");
    let (has_indicators, most_rows) = {
        let mut knobs = knobs.lock().unwrap();
        knobs.calls.push((path.to_owned(), body.clone()));
        if path == "/api/auth/service/token" {
            knobs.sign_ins += 1;
            let granted = json!({"token": format!("{TOKEN}.{}", knobs.sign_ins), "appKey": "key", "expireAt": 4_000_000_000_000_u64});
            return reply(if body["clientSecret"] == SECRET {
                Ok(granted)
            } else {
                Err((400, body.to_string()))
            });
        }
        let sign_in =
            token.strip_prefix(&format!("{TOKEN}.")).and_then(|it| it.parse::<usize>().ok());
        if token != TOKEN && sign_in.is_none_or(|it| it < knobs.first_valid_sign_in) {
            return reply(Err((403, format!("authentication failed for {token}"))));
        }
        if knobs.is_broken {
            return reply(Err((500, format!("no pool for the session {token}"))));
        }
        (knobs.has_indicators, knobs.most_rows)
    };
    let last: u64 = path.rsplit('/').next().and_then(|it| it.parse().ok()).unwrap_or_default();
    reply(match (path.trim_end_matches(|it: char| it.is_ascii_digit()), has_indicators) {
        ("query/metric", _) => query(&pool, &body, most_rows).await,
        ("dimension/queryDimValue", _) => values(&pool, &body).await,
        ("metric/queryMetric", false) => Ok(page(METRICS.iter().map(metric).collect(), &body)),
        ("dimension/getDimensionInModelCluster/", false) => {
            Ok(offered(last).map(dimension).collect())
        }
        ("asset/indicatorType/query", true) => {
            Ok(json!([{"id": 1, "typeName": "经营", "status": 1}]))
        }
        ("asset/indicator/query", true) => {
            Ok(page(METRICS.iter().map(|it| json!({"id": it.0, "status": 1})).collect(), &body))
        }
        ("asset/indicator/detail/", true) => Ok(indicator(&METRICS[last as usize - 1])),
        _ => return StatusCode::NOT_FOUND.into_response(),
    })
}

/// Three to a page, whatever is asked for.
fn page(all: Vec<Value>, body: &Value) -> Value {
    let list = all.chunks(3).nth(body["current"].as_u64().unwrap() as usize - 1);
    json!({"list": list.unwrap_or_default(), "total": all.len()})
}

fn offered(model: u64) -> impl Iterator<Item = &'static Entry> {
    DIMENSIONS.iter().filter(move |it| it.1 == model || it.1 == 3)
}

fn metric(&(id, model, code, name, formula): &Entry) -> Value {
    json!({
        "id": id, "modelId": model, "domainId": 1, "modelBizName": MODELS[model as usize], "bizName": code,
        "name": name, "status": 1, "alias": (id == 1).then_some("GMV,turnover"), "defaultAgg": "sum",
        "metricDefineType": "FIELD", "metricDefineByFieldParams": {"expr": formula},
        "dataFormatType": (id == 3).then_some("percent"), "dataFormat": {"needMultiply100": true, "decimalPlaces": 1},
    })
}

fn dimension(&(id, model, code, name, kind): &Entry) -> Value {
    json!({
        "id": id, "modelId": model, "bizName": code, "name": name, "type": kind, "status": 1,
        "defaultValues": (code == "quality").then_some(["sound"]),
        "dimValueMaps": (code == "channel").then(|| json!([{"techName": "w", "bizName": "Web", "alias": ["online"]}])),
    })
}

fn indicator(&(id, model, code, name, _): &Entry) -> Value {
    let dimensions =
        offered(model).filter(|it| !["dt", "channel"].contains(&it.2) && (id, it.2) != (3, "shop"));
    let dimensions = dimensions
        .map(|it| json!({"dimensionId": it.0, "modelId": it.1, "dimensionBizName": it.2, "dimensionName": it.3}));
    json!({
        "id": id, "name": name, "businessCaliber": "含税", "dimensions": dimensions.collect::<Value>(),
        "metrics": [{"metricId": id, "metricName": name, "metricBizName": code, "modelId": model}],
        "models": [{"modelId": model, "modelBizName": MODELS[model as usize]}],
    })
}

/// Trap 4: nothing is escaped, and digits get no quotes.
fn pasted(value: &Value) -> String {
    let text = value.as_str().unwrap();
    let is_quoted = text.starts_with('\'') && text.ends_with('\'');
    if is_quoted || text.parse::<u64>().is_ok() { text.to_owned() } else { format!("'{text}'") }
}

fn condition(filter: &Value) -> String {
    let list = |items: &Value, each: fn(&Value) -> String| {
        items.as_array().unwrap().iter().map(each).collect::<Vec<_>>()
    };
    if let Some(relation) = filter["relation"].as_str() {
        return format!(
            "({})",
            list(&filter["children"], condition).join(&format!(" {relation} "))
        );
    }
    let (name, value) = (filter["bizName"].as_str().unwrap(), &filter["value"]);
    match filter["operator"].as_str().unwrap() {
        "IN" => format!("{name} IN ({})", list(value, pasted).join(", ")),
        // Trap 5: only beginnings match.
        "LIKE" => format!("{name} LIKE '{}%'", value.as_str().unwrap()),
        test @ ("IS_NULL" | "IS_NOT_NULL") => format!("{name} {}", test.replace('_', " ")),
        operator => format!("{name} {operator} {}", pasted(value)),
    }
}

async fn query(
    pool: &SqlitePool,
    body: &Value,
    most_rows: Option<u64>,
) -> Result<Value, (u16, String)> {
    let is_asked = |entry: &Entry, ids: &str, names: &str| {
        let holds =
            |key: &str, wanted: Value| body[key].as_array().is_some_and(|it| it.contains(&wanted));
        holds(ids, entry.0.into()) || holds(names, entry.2.into())
    };
    let metrics: Vec<_> =
        METRICS.iter().filter(|it| is_asked(it, "metricIds", "metricNames")).collect();
    let model = metrics.first().ok_or((400, "unable to obtain valid metrics".to_owned()))?.1;
    // Trap 3: what is outside the model is dropped.
    let dimensions = DIMENSIONS
        .iter()
        .filter(|it| it.1 == model && is_asked(it, "dimensionIds", "dimensionNames"));
    let mut groups: Vec<_> = dimensions.map(|it| it.2).collect();
    let mut conditions: Vec<_> =
        body["filters"].as_array().unwrap().iter().map(condition).collect();
    // Trap 2: a model with no partition drops the period.
    let date = Some(&body["dateInfo"]).filter(|_| model == 1);
    groups.extend(date.filter(|it| it["groupByDate"] == true).map(|_| "dt"));
    conditions.extend(date.and_then(|date| match date["dateMode"].as_str() {
        Some("ALL") => None,
        // Trap 1: both ends are included, MONTH cuts them to months, and the default is one day.
        Some("BETWEEN") => {
            let length = if date["period"] == "MONTH" { 7 } else { 10 };
            Some(format!(
                "dt >= substr({}, 1, {length}) AND dt <= substr({}, 1, {length})",
                pasted(&date["startDate"]),
                pasted(&date["endDate"])
            ))
        }
        _ => Some("dt = '2024-04-14'".into()),
    }));
    if conditions.is_empty() {
        conditions.push(
            if model == 2 && body["domainId"] == 1 { "quality = 'sound'" } else { "1" }.into(),
        );
    }
    let figures = metrics.iter().filter(|it| it.1 == model).map(|it| (it.2, it.4));
    let columns: Vec<_> = groups.iter().map(|it| (*it, *it)).chain(figures).collect();
    let grouping =
        if groups.is_empty() { String::new() } else { format!(" GROUP BY {}", groups.join(", ")) };
    // Trap 6: the rows are cut in no useful order.
    let limit = body["limit"].as_u64().unwrap_or(200).min(most_rows.unwrap_or(u64::MAX));
    run(
        pool,
        &columns,
        format!(
            "{} WHERE {}{grouping} limit {limit}",
            MODELS[model as usize],
            conditions.join(" AND ")
        ),
    )
    .await
}

async fn values(pool: &SqlitePool, body: &Value) -> Result<Value, (u16, String)> {
    let &(_, model, code, ..) = DIMENSIONS.iter().find(|it| body["elementID"] == it.0).unwrap();
    let table = MODELS.get(model as usize).ok_or((500, "no such model".to_owned()))?;
    let date = &body["dateInfo"];
    let period = match (model, date["dateField"].as_str()) {
        (1, Some(field)) => format!(
            "{field} BETWEEN {} AND {}",
            pasted(&date["startDate"]),
            pasted(&date["endDate"])
        ),
        (1, None) => "no_date_field".into(),
        _ => "1".into(),
    };
    run(pool, &[(code, code)], format!("{table} WHERE {period} GROUP BY {code} limit 1000")).await
}

async fn run(
    pool: &SqlitePool,
    columns: &[(&str, &str)],
    rest: String,
) -> Result<Value, (u16, String)> {
    let cells: Vec<_> = columns.iter().map(|(name, sql)| format!("'{name}', {sql}")).collect();
    let sql = format!("SELECT json_object({}) FROM {rest}", cells.join(", "));
    let rows: Vec<String> = (sqlx::query_scalar(AssertSqlSafe(sql.clone())).fetch_all(pool).await)
        .map_err(|error| (500, error.to_string()))?;
    let rows =
        rows.iter().map(|row| serde_json::from_str(&row.replace("\"w\"", "\"Web\"")).unwrap());
    let columns: Value =
        columns.iter().map(|it| json!({"bizName": it.0, "authorized": true})).collect();
    Ok(
        json!({"columns": columns, "resultList": rows.collect::<Vec<Value>>(), "sql": sql, "totalCount": -1}),
    )
}
