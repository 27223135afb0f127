INSERT INTO orders
WITH totals AS (
    SELECT order_id, SUM(paid) AS total FROM dwd.order_lines WHERE ds = '${bizdate}' GROUP BY order_id
)
SELECT t.trade_no, t.room_id, t.buyer_id, to_date(t.paid_at), to_date(t.shipped_at),
       CASE t.pay_type WHEN 1 THEN 'Alipay' WHEN 2 THEN 'WeChat Pay' ELSE 'Bank Card' END,
       totals.total
FROM ods.trades t
JOIN totals ON totals.order_id = t.trade_no
WHERE t.ds = '${bizdate}' AND t.is_test = 0;

INSERT INTO order_items
SELECT l.line_id, l.order_id, l.product_id, l.quantity, l.price, l.paid, l.quantity * p.unit_cost
FROM dwd.order_lines l
LEFT JOIN products p ON p.product_id = l.product_id
WHERE l.ds = '${bizdate}';
