CREATE TABLE stations (id INTEGER PRIMARY KEY, name TEXT, district TEXT);
INSERT INTO stations VALUES (1, 'Harbour', 'North'), (2, 'Mill', 'North'), (3, 'Abbey', 'South');
CREATE TABLE riders (id INTEGER PRIMARY KEY, name TEXT, tier TEXT, email TEXT, pin TEXT);
INSERT INTO riders VALUES (1, 'Ana', 'gold', 'ana@example.com', '1'), (2, 'Bo', 'basic', 'bo@example.org', '2'),
  (3, 'Cy', 'Gold trial', NULL, '3'), (4, 'Di', 'basic', NULL, '4');
CREATE TABLE bikes (fleet TEXT, number INTEGER, colour TEXT, PRIMARY KEY (fleet, number));
INSERT INTO bikes VALUES ('A', 1, 'red'), ('A', 2, 'blue'), ('B', 1, 'blue');
CREATE TABLE trips (id INTEGER PRIMARY KEY, rider_id INTEGER, origin_station_id INTEGER, destination_station_id INTEGER,
  fleet TEXT, bike_number INTEGER, started_at TEXT, paid_at TEXT, status TEXT, cents INTEGER, minutes INTEGER);
INSERT INTO trips VALUES
  (1, 1, 1, 2, 'A', 1, '2024-01-05 08:00:00', '2024-01-05 09:00:00', 'done', 1050, 10),
  (2, 1, 2, 3, 'A', 2, '2024-01-31 23:00:00', '2024-02-01 01:00:00', 'done', 2000, 25),
  (3, 2, 1, 3, 'B', 1, '2024-02-10 12:00:00', '2024-02-13 10:00:00', 'done', 450, 5),
  (4, 2, 3, 1, 'A', 1, '2024-02-11 12:00:00', NULL, 'void', 700, 8),
  (5, 3, 3, 3, 'B', 1, '2024-03-01 07:00:00', '2024-03-01 07:30:00', 'done', 300, NULL);
CREATE TABLE docks (day TEXT, station_id INTEGER, parked INTEGER);
INSERT INTO docks VALUES ('2024-01-30', 1, 5), ('2024-01-30', 2, 7), ('2024-01-31', 1, 4), ('2024-01-31', 2, 6),
  ('2024-02-29', 1, 3), ('2024-02-29', 2, 1);
