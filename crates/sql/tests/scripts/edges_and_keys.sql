-- hive: the strongest transform on each path names it
SELECT a, a + 1 AS e, CASE WHEN b > 0 THEN sum(c) END AS k, max(d) + f AS g,
       rank() OVER (PARTITION BY p ORDER BY sum(q)) AS r
FROM s

-- hive: an edge lists the hops that compute or rename
WITH priced AS (SELECT id, price * qty AS gross FROM ods.item),
     copied AS (SELECT * FROM priced),
     summed AS (SELECT id AS order_id, sum(gross) AS total FROM copied GROUP BY id)
INSERT OVERWRITE TABLE dwd.orders SELECT order_id, total FROM summed

-- postgres: keys by name, alias and position, also inside subqueries
SELECT s.region, upper(u.name) AS who, count(*) AS n
FROM s JOIN u USING (id) LEFT JOIN (SELECT k FROM v WHERE live) w ON w.k = s.k
WHERE s.dt = '2026-01-01' AND s.kind IN (SELECT kind FROM kinds)
GROUP BY 1, who HAVING sum(s.amount) > 0 ORDER BY who

-- snowflake: QUALIFY, GROUP BY ALL, EXCEPT and PIVOT's FOR column are indirect
SELECT a, sum(b) AS t FROM s GROUP BY ALL QUALIFY row_number() OVER (ORDER BY t) = 1
EXCEPT SELECT x, y FROM u;
SELECT jan FROM (SELECT k, m, v FROM s) PIVOT (sum(v) FOR m IN (1 AS jan))

-- hive: static and dynamic partitions, with and without the target's schema
INSERT OVERWRITE TABLE t PARTITION (dt = '1', hr) SELECT a, h FROM s;
CREATE TABLE u (x INT) PARTITIONED BY (dt STRING, hr STRING);
INSERT OVERWRITE TABLE u PARTITION (dt = '1', hr) SELECT a, h FROM s

-- snowflake: a swap moves rows both ways
ALTER TABLE live SWAP WITH staged
