INSERT INTO refunds
SELECT r.refund_no, r.line_id, l.room_id, to_date(r.closed_at), r.reason, r.refund_fen / 100
FROM ods.refund_requests r
JOIN dwd.order_lines l ON l.line_id = r.line_id
JOIN live_sessions s ON s.session_id = l.room_id AND s.duration_minutes > 0
WHERE r.ds = '${bizdate}' AND r.state = 'REFUNDED';
