-- Dates are ISO text. Amounts are yuan with two decimals.

-- Live commerce

CREATE TABLE hosts (
    host_id INTEGER PRIMARY KEY,
    host_name TEXT NOT NULL,
    agency TEXT NOT NULL,
    joined_on TEXT NOT NULL
);
CREATE TABLE live_sessions (
    session_id INTEGER PRIMARY KEY,
    host_id INTEGER NOT NULL REFERENCES hosts (host_id),
    campaign_id INTEGER REFERENCES campaigns (campaign_id),
    channel TEXT NOT NULL,
    streamed_on TEXT NOT NULL,
    duration_minutes INTEGER NOT NULL,
    audience INTEGER NOT NULL
);
CREATE TABLE orders (
    order_id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    customer_id INTEGER NOT NULL REFERENCES customers (customer_id),
    ordered_on TEXT NOT NULL,
    shipped_on TEXT,
    payment_method TEXT NOT NULL,
    order_total REAL NOT NULL
);
CREATE TABLE order_items (
    order_item_id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    product_id INTEGER NOT NULL REFERENCES products (product_id),
    quantity INTEGER NOT NULL,
    selling_price REAL NOT NULL,
    line_amount REAL NOT NULL,
    line_cost REAL NOT NULL
);
CREATE TABLE refunds (
    refund_id INTEGER PRIMARY KEY,
    order_item_id INTEGER NOT NULL REFERENCES order_items (order_item_id),
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    refunded_on TEXT NOT NULL,
    refund_reason TEXT NOT NULL,
    refund_amount REAL NOT NULL
);
CREATE TABLE live_gmv (
    report_id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    reported_on TEXT NOT NULL,
    gmv REAL NOT NULL
);
CREATE TABLE order_amount (
    entry_id INTEGER PRIMARY KEY,
    session_id INTEGER REFERENCES live_sessions (session_id),
    booked_on TEXT NOT NULL,
    amount REAL NOT NULL
);
CREATE TABLE settlements (
    settlement_id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    expected_date TEXT NOT NULL,
    settle_date TEXT NOT NULL,
    gmv REAL NOT NULL,
    platform_fee REAL NOT NULL,
    refund_deduction REAL NOT NULL,
    settle_amount REAL NOT NULL
);
CREATE TABLE commissions (
    commission_id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    earned_on TEXT NOT NULL,
    commission_rate REAL NOT NULL,
    commission_amount REAL NOT NULL
);

-- Customers

CREATE TABLE customers (
    customer_id INTEGER PRIMARY KEY,
    nickname TEXT NOT NULL,
    email TEXT NOT NULL,
    region TEXT NOT NULL,
    city TEXT NOT NULL,
    tier TEXT NOT NULL,
    signed_up_on TEXT NOT NULL
);
CREATE TABLE customer_tags (
    tag_id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (customer_id),
    tag TEXT NOT NULL
);
CREATE TABLE customer_logins (
    login_id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (customer_id),
    logged_in_on TEXT NOT NULL,
    device TEXT NOT NULL
);

-- Products

CREATE TABLE product_categories (
    category_id INTEGER PRIMARY KEY,
    category_name TEXT NOT NULL
);
CREATE TABLE products (
    product_id INTEGER PRIMARY KEY,
    category_id INTEGER NOT NULL REFERENCES product_categories (category_id),
    supplier_id INTEGER NOT NULL REFERENCES suppliers (supplier_id),
    warehouse_id INTEGER NOT NULL REFERENCES warehouses (warehouse_id),
    product_name TEXT NOT NULL,
    list_price REAL NOT NULL,
    unit_cost REAL NOT NULL
);
CREATE TABLE product_price_history (
    price_change_id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (product_id),
    changed_on TEXT NOT NULL,
    old_price REAL NOT NULL,
    new_price REAL NOT NULL
);
CREATE TABLE product_inventory (
    inventory_id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (product_id),
    on_hand INTEGER NOT NULL,
    reorder_level INTEGER NOT NULL,
    value_at_cost REAL NOT NULL
);

-- Marketing

CREATE TABLE campaigns (
    campaign_id INTEGER PRIMARY KEY,
    campaign_code TEXT NOT NULL,
    campaign_type TEXT NOT NULL,
    starts_on TEXT NOT NULL,
    ends_on TEXT NOT NULL
);
CREATE TABLE campaign_budgets (
    budget_id INTEGER PRIMARY KEY,
    campaign_id INTEGER NOT NULL REFERENCES campaigns (campaign_id),
    budget_purpose TEXT NOT NULL,
    planned_amount REAL NOT NULL
);
CREATE TABLE ad_spend (
    ad_id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES live_sessions (session_id),
    advertised_on TEXT NOT NULL,
    ad_format TEXT NOT NULL,
    times_shown INTEGER NOT NULL,
    times_clicked INTEGER NOT NULL,
    ad_charge REAL NOT NULL
);
CREATE TABLE coupon_records (
    coupon_id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    redeemed_on TEXT NOT NULL,
    coupon_type TEXT NOT NULL,
    face_value REAL NOT NULL
);

-- Supply chain

CREATE TABLE suppliers (
    supplier_id INTEGER PRIMARY KEY,
    supplier_name TEXT NOT NULL,
    payment_term_days INTEGER NOT NULL
);
CREATE TABLE warehouses (
    warehouse_id INTEGER PRIMARY KEY,
    warehouse_name TEXT NOT NULL,
    floor_space INTEGER NOT NULL
);
CREATE TABLE purchase_orders (
    purchase_order_id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (product_id),
    procured_on TEXT NOT NULL,
    procured_quantity INTEGER NOT NULL,
    procured_amount REAL NOT NULL
);
CREATE TABLE logistics_records (
    delivery_id INTEGER PRIMARY KEY,
    purchase_order_id INTEGER NOT NULL REFERENCES purchase_orders (purchase_order_id),
    carrier TEXT NOT NULL,
    dispatched_on TEXT NOT NULL,
    received_on TEXT,
    transit_days INTEGER,
    freight_charge REAL NOT NULL
);

-- Finance

CREATE TABLE finance_bills (
    bill_id INTEGER PRIMARY KEY,
    billed_on TEXT NOT NULL,
    paid_on TEXT,
    cost_center TEXT NOT NULL,
    bill_amount REAL NOT NULL
);
CREATE TABLE tax_records (
    tax_record_id INTEGER PRIMARY KEY,
    filed_on TEXT NOT NULL,
    tax_type TEXT NOT NULL,
    tax_base REAL NOT NULL,
    tax_due REAL NOT NULL
);
CREATE TABLE bank_statements (
    statement_id INTEGER PRIMARY KEY,
    posted_on TEXT NOT NULL,
    transaction_type TEXT NOT NULL,
    credited REAL NOT NULL,
    debited REAL NOT NULL
);

-- Support

CREATE TABLE complaints (
    complaint_id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    complained_on TEXT NOT NULL,
    resolved_on TEXT,
    days_to_resolve INTEGER,
    complaint_type TEXT NOT NULL
);
CREATE TABLE complaint_followups (
    followup_id INTEGER PRIMARY KEY,
    complaint_id INTEGER NOT NULL REFERENCES complaints (complaint_id),
    followed_up_on TEXT NOT NULL,
    contact_method TEXT NOT NULL
);
CREATE TABLE satisfaction_surveys (
    survey_id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (order_id),
    surveyed_on TEXT NOT NULL,
    stars INTEGER NOT NULL
);

-- Operations

CREATE TABLE host_contracts (
    contract_id INTEGER PRIMARY KEY,
    host_id INTEGER NOT NULL REFERENCES hosts (host_id),
    signed_on TEXT NOT NULL,
    terminated_on TEXT,
    agreed_rate REAL NOT NULL
);
CREATE TABLE platform_rules (
    rule_id INTEGER PRIMARY KEY,
    rule_name TEXT NOT NULL,
    threshold REAL NOT NULL
);

-- Risk

CREATE TABLE risk_alerts (
    alert_id INTEGER PRIMARY KEY,
    host_id INTEGER NOT NULL REFERENCES hosts (host_id),
    raised_on TEXT NOT NULL,
    alert_type TEXT NOT NULL,
    severity TEXT NOT NULL
);
CREATE TABLE blacklist (
    ban_id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (customer_id),
    banned_on TEXT NOT NULL,
    ban_reason TEXT NOT NULL
);

-- Audit

CREATE TABLE operation_logs (
    log_id INTEGER PRIMARY KEY,
    logged_on TEXT NOT NULL,
    operator TEXT NOT NULL,
    operation TEXT NOT NULL
);
CREATE TABLE data_sync_tasks (
    sync_id INTEGER PRIMARY KEY,
    synced_on TEXT NOT NULL,
    sync_outcome TEXT NOT NULL,
    rows_copied INTEGER NOT NULL
);
