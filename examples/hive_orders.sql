-- 订单日汇总：ods -> dwd -> ads
SET hive.exec.dynamic.partition.mode=nonstrict;

CREATE TABLE IF NOT EXISTS ods.orders (
  order_id BIGINT COMMENT '订单编号',
  user_id  STRING COMMENT '用户编号',
  shop_id  BIGINT COMMENT '门店编号',
  price    DOUBLE COMMENT '单价',
  quantity INT    COMMENT '数量',
  discount DOUBLE COMMENT '优惠金额',
  status   STRING COMMENT '订单状态'
) PARTITIONED BY (dt STRING);

CREATE TABLE IF NOT EXISTS dwd.order_fact (
  order_id BIGINT COMMENT '订单编号',
  user_id  STRING COMMENT '用户编号',
  city     STRING COMMENT '门店所在城市',
  channel  STRING COMMENT '线上或线下',
  amount   DOUBLE COMMENT '实付金额',
  refund   DOUBLE COMMENT '退款金额'
) PARTITIONED BY (dt STRING);

-- 一笔订单可能分多次退款
CREATE TEMPORARY TABLE refunded AS
SELECT order_id, sum(amount) AS amount
FROM ods.refunds
WHERE dt = '${bizdate}' AND state = 'DONE'
GROUP BY order_id;

-- 订单明细：补充门店属性和退款
INSERT OVERWRITE TABLE dwd.order_fact
PARTITION (dt = '${bizdate}')
SELECT
  o.order_id,
  o.user_id,
  s.city,
  CASE s.kind WHEN 'web' THEN '线上'
    ELSE '线下' END,
  o.price * o.quantity - o.discount,
  nvl(r.amount, 0)
FROM ods.orders o
JOIN dim.shop s ON s.shop_id = o.shop_id
LEFT JOIN refunded r ON r.order_id = o.order_id
WHERE o.dt = '${bizdate}' AND o.status = 'PAID';

-- 城市销售排行
WITH daily AS (
  SELECT city, channel,
    count(order_id) AS orders,
    count(DISTINCT user_id) AS buyers,
    sum(amount - refund) AS revenue
  FROM dwd.order_fact
  WHERE dt = '${bizdate}'
  GROUP BY city, channel
)
INSERT OVERWRITE TABLE ads.city_sales
SELECT city, channel, orders, buyers,
  round(revenue, 2) AS net_revenue,
  rank() OVER (ORDER BY revenue DESC) AS ranking
FROM daily;
