CREATE TABLE clients (id INTEGER PRIMARY KEY, name, region);
INSERT INTO clients VALUES (1, 'Acorn', 'North'), (2, 'Birch', 'South');
CREATE TABLE invoices (invoice_no INTEGER PRIMARY KEY, client_id, issued, due, net, tax, amount, status);
INSERT INTO invoices VALUES
  (1, 1, '2024-01-31', '2024-02-10', 0.1, 0.2, 0.3, 'open'),
  (2, 1, '2024-02-05', '2024-02-15', 90, 10, 100, 'open'),
  (3, 2, '2024-02-06', '2024-02-16', 180, 20, 200, 'open'),
  (4, 2, '2024-02-07', '2024-04-17', 270, 30, 301, 'open'),
  (5, 1, '2024-02-08', NULL, 45, 5, 50, 'open'),
  (6, 2, '2024-03-01', '2024-03-11', 10, 1, 60, 'void');
CREATE TABLE parts (id INTEGER PRIMARY KEY, invoice_no, price);
INSERT INTO parts VALUES (1, 1, 0.1), (2, 2, 40), (3, 2, 50), (4, 3, 180), (5, 4, 270), (6, 5, 44), (7, 6, 10);
CREATE TABLE lines (line_id, invoice_no, paid, amount, memo);
INSERT INTO lines VALUES
  (11, '1', '2024-02-01', '0.30', 'a'), (12, '2', '2024-02-06', '100.50', 'b'), (13, '3', '2024-02-07', '230', 'c'),
  (14, '5', '2024-02-09', '50', 'd'), (15, '5', '2024-02-09', '50', 'd'), (16, '6', '2024-03-02', '60', 'e'),
  (17, '=9', '2024-03-03', '7', 'f'), (18, NULL, '2024-03-04', '8', 'g');
