-- generic: an ambiguous column lists its candidates
SELECT amount FROM a JOIN b ON a.id = b.id

-- generic: a qualified mention elsewhere settles it
SELECT amount FROM a JOIN b ON a.id = b.id WHERE b.amount > 0;
UPDATE t SET total = total + s.x FROM s

-- generic: it stays ambiguous through a star, and is not for a self-join
SELECT amount FROM (SELECT * FROM a, b) x;
SELECT amount FROM a x, a y

-- spark: a lateral alias comes before a possible column, and after a known one
SELECT a + 1 AS b, b * 2 AS c FROM s;
CREATE TABLE u (a INT, b INT);
SELECT a + 1 AS b, b * 2 AS c FROM u

-- generic: a plain renaming is no lateral alias
SELECT a AS b, b AS c, d + 1 AS e, e AS f FROM s

-- postgres: quotes keep case
SELECT "Id", Id FROM "Sales".Orders

-- oracle: names fold to upper case
SELECT "id", id, "NAME", rownum AS n FROM Sales.Orders

-- tsql: USE picks the database
USE dw; INSERT INTO t SELECT a FROM stage.s

-- postgres: the search path finds a known table first
CREATE TABLE b.s (x INT); SET search_path TO "$user", a, b; INSERT INTO t SELECT * FROM s

-- hive: columns that the schema lacks, and an alias that nothing has
CREATE TABLE s (a INT); SELECT b, s.c FROM s; SELECT x.a FROM u

-- mysql: an alias that nothing has is no struct
SELECT x.a FROM u

-- hive: a placeholder may stand for several columns
INSERT INTO t_${bizdate} (a, b, c, d) SELECT x, ${more}, y FROM ${DB}.s

-- generic: double quotes are a name, unless no column is called so
SELECT concat("a", "-", date_format(d, "yyyy-MM-dd")) AS x FROM s

-- generic: in a script that is plainly Hive's, they are a string
INSERT OVERWRITE TABLE t SELECT CASE WHEN a > 0 THEN "high" ELSE "low" END AS x FROM s
