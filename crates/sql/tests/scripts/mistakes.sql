-- hive: a mistake costs its own statement, and keeps its tables
INSERT INTO a SELECT x FROM s1, s2 y JION s3 ON 1 = 1;
INSERT INTO b SELECT x FROM s

-- generic: each mistake is found where it is
SELECT a FORM t;
SELECT a,, b FROM t;
SELECT a FROM (SELECT CASE WHEN b THEN c FROM t) x;
SELECT sum(a b) FROM t;
SELECT a FROM t WHERE;
SELECT a FROM t GROUP a;
SELECT (a + 1;
SELECT a，b FROM t;
CREATE TABEL t AS SELECT a FROM s;
CREATE TABLE t AS SELEC a FROM s;
FROBNICATE t;
INSERT INTO t AS (1);
INSERT my-project-1.

-- hive: an open quote does not swallow the next statement
INSERT INTO a SELECT 'x FROM s;
INSERT INTO b SELECT 'y' AS k, z FROM s;

-- tsql: without semicolons, reading goes on at the next statement
INSERT INTO a SELECT x,, y FROM s
SET NOCOUNT ON INSERT INTO b SELECT z FROM s

-- hive: undecodable bytes are harmless in comments alone
CREATE TABLE t (a INT COMMENT '��'); /* �� */
SELECT a AS �� FROM t;
SELECT a FROM t WHERE b = '��'

-- spark: a template that cannot be rendered is read as written
SELECT a FROM {{ source_table }} {% endif %}

-- hive: a table whose CREATE cannot be read stays temporary, and loses its old columns
CREATE TEMPORARY TABLE w (a INT);
CREATE TEMPORARY TABLE w AS SELECT b,, c FROM s;
SELECT * FROM w

-- generic: a statement that moves no data does not swallow the next for want of a semicolon
GRANT SELECT, INSERT ON a TO etl
INSERT INTO a SELECT x FROM s;
SHOW TABLES
INSERT INTO b SELECT x FROM s

-- generic: a script that is plainly T-SQL needs no semicolons
DECLARE @v INT SET NOCOUNT ON SELECT @v = max(x) FROM s IF @v > 0 INSERT t (a) VALUES (@v)
