-- Monthly recurring revenue, and how it moved.
CREATE VIEW finance.account_mrr AS
SELECT s.account_id, m.month,
  sum(p.monthly_price * s.seats
    * (1 - coalesce(s.discount, 0))) AS mrr
FROM billing.subscription s
JOIN billing.plan p ON p.id = s.plan_id
JOIN finance.months m
  ON m.month >= date_trunc('month', s.started_on)
  AND m.month < coalesce(s.ended_on, 'infinity')
GROUP BY s.account_id, m.month;

CREATE MATERIALIZED VIEW finance.mrr_movement AS
WITH changes AS (
  SELECT account_id, month, mrr,
    mrr - lag(mrr, 1, 0::numeric) OVER by_account
      AS delta
  FROM finance.account_mrr
  WINDOW by_account AS (
    PARTITION BY account_id ORDER BY month
  )
)
SELECT c.month,
  a.profile ->> 'region' AS region,
  sum(c.mrr) AS mrr,
  sum(greatest(c.delta, 0)) AS gained,
  sum(least(c.delta, 0)) AS lost
FROM changes c
JOIN crm.account a ON a.id = c.account_id
WHERE NOT a.is_internal
GROUP BY 1, 2;
