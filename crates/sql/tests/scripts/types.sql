-- hive: loads that can lose data
CREATE TABLE s (code STRING, amount DECIMAL(18,4), at TIMESTAMP, n BIGINT, tags ARRAY<STRING>);
CREATE TABLE t (code BIGINT, amount DECIMAL(10,2), day DATE, n INT);
INSERT INTO t SELECT code, amount, at, n FROM s

-- hive: casts, literals and wider types lose nothing unasked
CREATE TABLE s (code STRING, amount DECIMAL(10,2), n INT);
CREATE TABLE t (code BIGINT, amount DECIMAL(10,2), n BIGINT, flag INT);
INSERT INTO t SELECT CAST(code AS BIGINT), coalesce(amount, 0), n + 1, if(n > 0, '1', '0') FROM s

-- hive: a new table takes the types of its query
CREATE TABLE s (tags ARRAY<STRING>, n INT, name VARCHAR(20));
CREATE TABLE t AS SELECT tags, sum(n) AS total, n > 0 AS positive, concat(name, 'x') AS label FROM s

-- hive: counts that do not match
CREATE TABLE t (a INT, b INT);
INSERT INTO t SELECT x FROM s;
SELECT a, b FROM t UNION ALL SELECT x FROM s;
INSERT INTO t SELECT * FROM s
