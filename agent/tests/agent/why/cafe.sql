-- Six shops in three towns, four drinks and three ways to pay, at 10:00 to 10:09 on each day from
-- 1 February to 14 March. Every figure wobbles a little, and nothing else happens.
CREATE TABLE shops (shop_id INTEGER PRIMARY KEY, shop_name TEXT, town TEXT);
INSERT INTO shops VALUES (1, 'Quay', 'Ayr'), (2, 'Mill', 'Ayr'), (3, 'Abbey', 'Bath'),
  (4, 'Crescent', 'Bath'), (5, 'Docks', 'Cork'), (6, 'Bridge', 'Cork');

CREATE TABLE tills AS
WITH RECURSIVE
  days(day) AS (SELECT 0 UNION ALL SELECT day + 1 FROM days WHERE day < 42),
  minutes(minute) AS (VALUES (0), (4), (5), (9)),
  drinks(d, drink) AS (VALUES (1, 'tea'), (2, 'latte'), (3, 'mocha'), (4, 'juice')),
  pays(p, pay) AS (VALUES (1, 'cash'), (2, 'card'), (3, NULL)),
  cells AS (
    SELECT *, 1 + ((day * 7919 + minute * 613 + shop_id * 4051 + d * 1291 + p * 2843)
      * (day * 31 + shop_id * 17 + d * 59 + p * 97 + minute + 11) % 1009 - 504) / 10000.0 AS luck
    FROM days, minutes, shops, drinks, pays
  )
SELECT datetime('2024-02-01 10:00', day || ' days', minute || ' minutes') AS at, shop_id, drink, pay,
  CASE WHEN day < 29 THEN 'Feb' ELSE 'Mar' END AS month_name,
  ((shop_id * 10 + d) * 10 + p) * 10 + minute AS guest,
  ROUND(200 * d * luck, 2) AS takings, ROUND(50 * d * luck) AS cups, 400 AS visits,
  ROUND(60 * luck) AS wait
FROM cells;
CREATE INDEX tills_at ON tills (at);
