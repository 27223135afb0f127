-- Few enough rows to check every answer by hand, with each trap that a join or a date can set.
CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO regions VALUES (1, 'Coast'), (2, 'Hills'), (3, 'Plains');

CREATE TABLE goals (id INTEGER PRIMARY KEY, region_id INTEGER, amount INTEGER);
INSERT INTO goals VALUES (1, 1, 200), (2, 2, 50), (3, 3, 80);

CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, lead_id INTEGER);
INSERT INTO staff VALUES (1, 'Agent One', NULL), (2, 'Agent Two', 1), (3, 'Agent Three', 1);

CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region_id INTEGER, state TEXT, phone TEXT, joined TEXT, is_test INTEGER);
INSERT INTO customers VALUES
  (1, 'O''Brick & Co', 1, 'IN', '555-0101', '2023-12-01', 0),
  (2, 'Élan Café',     1, 'OR', NULL,       '2024-01-15', 0),
  (3, 'Twin',          2, 'CA', '',         '2024-02-01', 0),
  (4, 'Twin',          NULL, NULL, '555-0104', '2024-03-01', 0),
  (5, '100%_Test',     3, 'CA', NULL,       '2024-03-02', 1);

CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL, minutes INTEGER, retired INTEGER);
INSERT INTO products VALUES
  (1, 'Green Tea', 'Drinks', 4.5, 3, 0), (2, 'Oat Bar', 'Snacks', 2.0, 0, 0),
  (3, 'Show Me', 'Books', 20.0, 150, 1), (4, '50% Cocoa', 'Snacks', 3.0, 0, 0);

CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO tags VALUES (1, 'organic'), (2, 'vegan');
CREATE TABLE product_tags (product_id INTEGER, tag_id INTEGER);
INSERT INTO product_tags VALUES (1, 1), (1, 2), (2, 2);

CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, staff_id INTEGER, channel TEXT, status TEXT, ship_state TEXT, ordered_at TEXT, shipped_at TEXT, postage REAL);
INSERT INTO orders VALUES
  (1, 1, 2, 'web',   'paid',      'IN', '2024-01-31 23:59:59.900', '2024-02-02', 5),
  (2, 1, 2, 'store', 'paid',      'IN', '2024-02-01 00:00:00',     '2024-02-03', 3),
  (3, 2, 3, 'web',   'cancelled', 'OR', '2024-02-29 12:00:00',     NULL,         0),
  (4, 3, 3, NULL,    'paid',      'OR', '2024-03-04 08:00:00',     '2024-03-06', 7),
  (5, 4, 1, 'web',   'placed',    NULL, '2024-03-10 09:00:00',     NULL,         2),
  (6, 3, 2, 'store', 'paid',      'CA', '2023-03-05 10:00:00',     '2023-03-07', 1);

CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INTEGER, product_id INTEGER, quantity INTEGER, amount REAL);
INSERT INTO lines VALUES
  (1, 1, 1, 2, 9), (2, 1, 1, 2, 9), (3, 1, 2, 1, 2), (4, 2, 3, 1, 20),
  (5, 3, 2, 5, 10), (6, 4, 1, 10, 45), (7, 5, 3, 2, 40), (8, 6, 2, 4, 8);
