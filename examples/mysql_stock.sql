-- Nightly stock levels, and what to reorder.
CREATE TABLE IF NOT EXISTS shop.stock_level (
  sku       VARCHAR(32) PRIMARY KEY,
  on_hand   INT COMMENT 'Units in all depots',
  daily_use DOUBLE COMMENT 'Mean over 28 days',
  moved_at  DATETIME
) ENGINE = InnoDB;

INSERT INTO shop.stock_level
  (sku, on_hand, moved_at)
SELECT m.sku,
  SUM(IF(m.kind = 'in', m.units, -m.units)),
  MAX(m.created_at)
FROM shop.stock_move m
GROUP BY m.sku
ON DUPLICATE KEY UPDATE
  on_hand = VALUES(on_hand),
  moved_at = VALUES(moved_at);

UPDATE shop.stock_level l
JOIN (
  SELECT sku, SUM(quantity) / 28 AS per_day
  FROM shop.order_item
  WHERE sold_at >= CURDATE() - INTERVAL 28 DAY
  GROUP BY sku
) sold ON sold.sku = l.sku
SET l.daily_use = sold.per_day;

CREATE OR REPLACE VIEW report.reorder AS
SELECT l.sku, p.title, p.supplier,
  l.on_hand / NULLIF(l.daily_use, 0) AS days_left,
  CEIL(l.daily_use * p.lead_days) - l.on_hand
    AS units_to_order
FROM shop.stock_level l
JOIN shop.product p ON p.sku = l.sku
WHERE l.on_hand < l.daily_use * p.lead_days;
