-- Two reports from one pass over the sales.
CREATE VIEW IF NOT EXISTS dws.session_sales AS
SELECT s.host_id, s.channel, o.ordered_on, SUM(i.line_amount) AS sales
FROM order_items i
JOIN orders o USING (order_id)
JOIN live_sessions s ON s.session_id = o.session_id
WHERE s.duration_minutes > 0
GROUP BY s.host_id, s.channel, o.ordered_on;

FROM dws.session_sales
INSERT OVERWRITE TABLE ads.host_ranking (host_id, sales, place)
SELECT host_id, SUM(sales), RANK() OVER (ORDER BY SUM(sales) DESC) GROUP BY host_id
INSERT OVERWRITE TABLE ads.channel_days (channel, sold_on, sales)
SELECT channel, ordered_on, SUM(sales) GROUP BY channel, ordered_on;
