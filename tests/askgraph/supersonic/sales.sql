CREATE TABLE sales (dt TEXT, region TEXT, shop TEXT, channel TEXT, brand TEXT, buyer INTEGER, amount NUMERIC, cost NUMERIC);
INSERT INTO sales VALUES
  ('2024-01-10', 'East', '007', 'w', 'Kid''s Choice', 1, 100, 50),
  ('2024-01-31', 'East', '7', 's', 'Blue Moon', 1, 200, 150),
  ('2024-02-01', 'West', '7', 'w', 'Moonlight', 2, 40.5, 0),
  ('2024-02-29', NULL, '8', 'w', 'Sun', 1, 10, 5),
  ('2024-04-14', 'West', '8', 's', NULL, 3, 1, 0);
CREATE TABLE stock (depot TEXT, sku TEXT, quality TEXT, units INTEGER);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2500)
INSERT INTO stock SELECT iif(n % 2, 'Upper', 'Lower'), 'part ' || n, 'sound', n FROM numbers;
INSERT INTO stock VALUES ('Upper', 'part 1', 'broken', 9);
