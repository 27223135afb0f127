-- Built after the rows are in, which is quicker than keeping them up to date row by row.
-- Tables of a few hundred rows are scanned.

CREATE INDEX live_sessions_by_day ON live_sessions (streamed_on);
CREATE INDEX live_sessions_by_host ON live_sessions (host_id);
CREATE INDEX orders_by_day ON orders (ordered_on);
CREATE INDEX orders_by_session ON orders (session_id);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX order_items_by_order ON order_items (order_id);
CREATE INDEX order_items_by_product ON order_items (product_id);
CREATE INDEX refunds_by_day ON refunds (refunded_on);
CREATE INDEX refunds_by_session ON refunds (session_id);
CREATE INDEX order_amount_by_session ON order_amount (session_id);
CREATE INDEX settlements_by_day ON settlements (settle_date);
CREATE INDEX customer_tags_by_customer ON customer_tags (customer_id);
CREATE INDEX customer_logins_by_customer ON customer_logins (customer_id);
CREATE INDEX ad_spend_by_session ON ad_spend (session_id);
CREATE INDEX coupon_records_by_order ON coupon_records (order_id);
CREATE INDEX satisfaction_surveys_by_order ON satisfaction_surveys (order_id);

CREATE UNIQUE INDEX refunds_by_order_item ON refunds (order_item_id);
CREATE UNIQUE INDEX live_gmv_by_session ON live_gmv (session_id);
CREATE UNIQUE INDEX settlements_by_session ON settlements (session_id);
CREATE UNIQUE INDEX commissions_by_session ON commissions (session_id);

ANALYZE;
