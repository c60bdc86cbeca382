-- 实时支付：每分钟汇总，并对大额交易告警
CREATE TABLE payments (
  pay_id      STRING,
  merchant_id BIGINT,
  cents       BIGINT COMMENT '金额（分）',
  paid_at     TIMESTAMP(3),
  seen_at AS PROCTIME(),
  WATERMARK FOR paid_at
    AS paid_at - INTERVAL '5' SECOND
) WITH (
  'connector' = 'kafka',
  'topic' = 'pay.settled',
  'format' = 'json'
);

CREATE TABLE merchants (
  merchant_id BIGINT,
  name        STRING COMMENT '商户名称',
  industry    STRING COMMENT '所属行业',
  cap_cents   BIGINT COMMENT '单笔限额（分）',
  PRIMARY KEY (merchant_id) NOT ENFORCED
) WITH (
  'connector' = 'jdbc',
  'table-name' = 'merchant'
);

CREATE TABLE minute_totals (
  minute_start TIMESTAMP(3),
  merchant_id  BIGINT,
  pay_count    BIGINT,
  yuan         DOUBLE COMMENT '金额（元）'
) WITH (
  'connector' = 'elasticsearch-7',
  'index' = 'pay-minute'
);

CREATE TABLE alerts (
  pay_id   STRING,
  merchant STRING,
  excess   BIGINT COMMENT '超出限额（分）'
) WITH (
  'connector' = 'kafka',
  'topic' = 'risk.alerts',
  'format' = 'json'
);

EXECUTE STATEMENT SET
BEGIN
  INSERT INTO minute_totals
  SELECT window_start, merchant_id,
    COUNT(pay_id), SUM(cents) / 100.0
  FROM TABLE(TUMBLE(TABLE payments,
    DESCRIPTOR(paid_at), INTERVAL '1' MINUTE))
  GROUP BY window_start, window_end, merchant_id;

  INSERT INTO alerts
  SELECT p.pay_id,
    CONCAT(m.industry, '/', m.name),
    p.cents - m.cap_cents
  FROM payments AS p
  JOIN merchants
    FOR SYSTEM_TIME AS OF p.seen_at AS m
    ON m.merchant_id = p.merchant_id
  WHERE p.cents > m.cap_cents;
END;
