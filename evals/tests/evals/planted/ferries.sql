CREATE TABLE Vessel (Id INTEGER PRIMARY KEY, Title TEXT);
INSERT INTO Vessel VALUES (1, 'Petrel'), (2, 'Fulmar'), (3, 'Skua'), (4, 'Gannet');

CREATE TABLE Crossing (Id INTEGER PRIMARY KEY, VesselId, Route, Sailed, Listed, Fuel, Minutes, Taken, Seats);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 800)
INSERT INTO Crossing
SELECT i, 1 + i * i % 7 % 4 + (i % 11 = 0) * (i * i % 7 = 2), CASE i % 3 WHEN 0 THEN 'Isles' WHEN 1 THEN 'Sound' ELSE 'Firth' END,
       datetime('2023-01-01 09:30', i || ' days'), date('2022-11-20', i || ' days'),
       200 + i * 37 % 151, 40 + i * 13 % 59, 30 + i * 7 % 61, 100 + i % 5 * 10
FROM n;

CREATE TABLE Ticket (Id INTEGER PRIMARY KEY, CrossingId, Class, Fare, Void);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
INSERT INTO Ticket
SELECT i, 1 + i * 17 % 800, CASE i % 7 WHEN 0 THEN 'First' WHEN 1 THEN 'Cabin' ELSE 'Deck' END,
       12.5 + i * 31 % 43, i % 9 = 0
FROM n;
