-- Cuts page views into sessions, and credits
-- each campaign with what its visitors spent.
CREATE OR REPLACE TEMPORARY VIEW visits AS
WITH gaps AS (
  SELECT visitor_id, viewed_at, url,
    unix_timestamp(viewed_at) - lag(
      unix_timestamp(viewed_at)
    ) OVER (
      PARTITION BY visitor_id ORDER BY viewed_at
    ) AS idle_seconds
  FROM raw.page_views
  WHERE day = '${run_date}' AND NOT is_bot
)
SELECT visitor_id, viewed_at,
  parse_url(url, 'QUERY', 'campaign') AS campaign,
  sum(if(idle_seconds > 1800, 1, 0)) OVER (
    PARTITION BY visitor_id ORDER BY viewed_at
  ) AS visit_no
FROM gaps;

CREATE OR REPLACE TABLE web.sessions
USING parquet AS
SELECT visitor_id, visit_no,
  min(viewed_at) AS started_at,
  max(viewed_at) AS ended_at,
  min_by(campaign, viewed_at) AS campaign
FROM visits
GROUP BY visitor_id, visit_no;

INSERT OVERWRITE TABLE mart.campaign_sales
WITH lines AS (
  SELECT c.visitor_id, c.paid_at,
    item.price * item.count AS spent
  FROM raw.checkouts c
  LATERAL VIEW explode(c.items) basket AS item
)
SELECT
  coalesce(s.campaign, 'organic') AS campaign,
  count(DISTINCT s.visitor_id) AS visitors,
  count(DISTINCT l.visitor_id) AS buyers,
  sum(l.spent) AS revenue
FROM web.sessions s
LEFT JOIN lines l
  ON l.visitor_id = s.visitor_id
  AND l.paid_at BETWEEN s.started_at AND s.ended_at
GROUP BY 1;
