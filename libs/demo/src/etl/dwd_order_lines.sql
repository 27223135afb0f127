-- One row for each product on each order, from the shop's raw log.
CREATE TABLE IF NOT EXISTS dwd.order_lines (
    line_id BIGINT, order_id BIGINT, product_id BIGINT, room_id BIGINT,
    quantity BIGINT, price DECIMAL(12, 2), paid DECIMAL(12, 2)
) PARTITIONED BY (ds STRING);

INSERT OVERWRITE TABLE dwd.order_lines PARTITION (ds = '${bizdate}')
SELECT item.line_id, t.trade_no, item.sku, t.room_id, item.pieces,
       item.price_fen / 100,
       item.pieces * item.price_fen / 100
FROM ods.trades t
LATERAL VIEW inline(t.items) item AS line_id, sku, pieces, price_fen
WHERE t.ds = '${bizdate}' AND t.is_test = 0;
