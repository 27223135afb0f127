//! Random statements under a role must give what SQLite itself gives for the same text, over
//! tables that hold only that role's rows and columns.

use askgraph_agent::Status;
use fastrand::Rng;
use sqlx::{AssertSqlSafe, Row};

use super::company;

const PERMITTED: &str = "
CREATE TABLE clients AS SELECT id, raw_name AS name, area FROM raw_clients WHERE area = 'East' AND is_test = 0;
CREATE TABLE orders AS SELECT id, client_id, item_id, amount, channel FROM raw_orders WHERE client_id IN (SELECT id FROM clients);
CREATE TABLE items AS SELECT * FROM raw_items;";

/// Each has an `id`. The other columns are whole numbers.
const TABLES: [(&str, &[&str]); 3] = [
    ("clients", &["id"]),
    ("orders", &["id", "client_id", "item_id", "amount"]),
    ("items", &["id", "cost"]),
];

struct Author {
    chance: Rng,
    aliases: usize,
}

impl Author {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.chance.usize(..choices.len())].clone()
    }

    /// Two columns, `id` and `n`.
    fn query(&mut self, outer: &[String], depth: u8) -> String {
        match self.chance.u8(..8) {
            0 if depth > 0 => {
                let operator = self.pick(&["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]);
                format!(
                    "{} {operator} {}",
                    self.select(outer, depth - 1),
                    self.select(outer, depth - 1)
                )
            }
            1 if depth > 0 => {
                let name = self.pick(&["raw_orders", "raw_clients", "t"]);
                let inner = self.select(&[], depth - 1);
                format!(
                    "WITH {name} AS ({inner}) SELECT orders.id, n FROM {name} JOIN orders USING (id)"
                )
            }
            _ => self.select(outer, depth),
        }
    }

    fn select(&mut self, outer: &[String], depth: u8) -> String {
        let (mut from, mut own) = self.table(depth);
        for _ in 0..self.chance.u8(..2) {
            let (table, more) = self.table(depth);
            let join = self.pick(&["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
            from += &format!(" {join} {table} ON {} = {}", self.pick(&own), self.pick(&more));
            own.extend(more);
        }
        let all = [outer, &own].concat();
        let (key, value) = (self.pick(&own), self.pick(&own));
        let rest = format!("FROM {from} WHERE {}", self.condition(&all, depth));
        match self.chance.u8(..4) {
            0 => {
                let function = self.pick(&["sum", "count", "min", "max"]);
                format!(
                    "SELECT {key} AS id, {function}({value}) AS n {rest} GROUP BY 1 HAVING count(*) < 4"
                )
            }
            1 => format!("SELECT {key} AS id, sum({value}) OVER (ORDER BY {key}) AS n {rest}"),
            2 => format!("SELECT DISTINCT {key} AS id, {value} AS n {rest}"),
            _ => format!("SELECT {key} AS id, {} AS n {rest}", self.number(&all, depth)),
        }
    }

    fn table(&mut self, depth: u8) -> (String, Vec<String>) {
        self.aliases += 1;
        let alias = format!("a{}", self.aliases);
        let (table, columns) = match self.pick(&TABLES) {
            _ if depth > 0 && self.chance.u8(..4) == 0 => {
                (format!("({})", self.query(&[], depth - 1)), &["id", "n"][..])
            }
            (name, columns) if self.chance.bool() => (name.to_uppercase(), columns),
            (name, columns) => (name.to_owned(), columns),
        };
        (format!("{table} {alias}"), columns.iter().map(|it| format!("{alias}.{it}")).collect())
    }

    fn number(&mut self, columns: &[String], depth: u8) -> String {
        match self.chance.u8(..6) {
            0 => self.chance.u8(..8).to_string(),
            1 => format!("{} - ({} - 2) * 3", self.pick(columns), self.pick(columns)),
            2 => format!("coalesce({}, -1)", self.pick(columns)),
            3 if depth > 0 => {
                format!("(SELECT count(*) FROM ({}))", self.query(columns, depth - 1))
            }
            _ => self.pick(columns),
        }
    }

    fn condition(&mut self, columns: &[String], depth: u8) -> String {
        let (not, column) = (self.pick(&["", "NOT "]), self.pick(columns));
        match self.chance.u8(..6) {
            0 if depth > 0 => format!("{not}EXISTS ({})", self.query(columns, depth - 1)),
            1 if depth > 0 => {
                format!("{column} {not}IN (SELECT id FROM ({}))", self.query(&[], depth - 1))
            }
            2 => format!("{not}{column} > 3 OR {} IS NULL AND {column} <> 2", self.pick(columns)),
            3 => "1 = 1".into(),
            _ => format!(
                "{column} {} {}",
                self.pick(&["<", ">=", "<>"]),
                self.number(columns, depth)
            ),
        }
    }
}

#[tokio::test]
async fn a_roles_statements_see_a_database_of_only_its_rows() {
    let mut with_rows = 0;
    for seed in 0..4 {
        let (company, mut author) =
            (company().await, Author { chance: Rng::with_seed(seed), aliases: 0 });
        let mut more = String::new();
        for id in 5..12 {
            let (area, is_test) =
                (author.pick(&["'East'", "'West'", "NULL"]), author.pick(&[0, 0, 1]));
            let (client, item) = (
                author.pick(&["1", "2", "3", "5", "6", "7", "99", "NULL"]),
                author.pick(&["1", "3", "NULL"]),
            );
            more += &format!(
                "INSERT INTO raw_clients (id, area, is_test) VALUES ({id}, {area}, {is_test});
                 INSERT INTO raw_orders (id, client_id, item_id, amount) VALUES ({id}, {client}, {item}, {id} % 4);"
            );
        }
        company.execute(&(more + PERMITTED)).await;
        let mut copy = company.connect().await;
        for _ in 0..100 {
            let sql = author.query(&[], 2);
            let expected =
                sqlx::query(AssertSqlSafe(&*sql)).fetch_all(&mut copy).await.expect(&sql);
            let cell = |it: Option<i64>| it.map_or("NULL".into(), |it| it.to_string());
            let mut expected: Vec<_> =
                expected.iter().map(|row| [0, 1].map(|at| cell(row.get(at)))).collect();
            let reply = company.sql("east", &sql).await;
            assert_eq!(reply.status, Status::Answered, "{sql}\n{}", reply.answer);
            let mut found: Vec<_> =
                reply.rows.iter().map(|row| [0, 1].map(|at| row[at].to_string())).collect();
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "seed {seed}: {sql}");
            with_rows += usize::from(!found.is_empty());
        }
    }
    assert!(with_rows > 200, "{with_rows}");
}
