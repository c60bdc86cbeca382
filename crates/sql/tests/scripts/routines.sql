-- oracle: values pass through variables and cursors, which end with their routine
CREATE PACKAGE BODY etl AS
  PROCEDURE run(day IN DATE) IS
    rate NUMBER;
    CURSOR lines(factor NUMBER) IS SELECT id, qty * factor AS units FROM items WHERE dt = day;
  BEGIN
    SELECT max(r) INTO rate FROM rates;
    FOR line IN lines(2) LOOP
      INSERT INTO totals (id, amount, day) VALUES (line.id, line.units * rate, day);
    END LOOP;
    audit.note('done');
    tidy;
  END run;
  PROCEDURE tidy IS BEGIN DELETE FROM work; END;
END etl;
/
INSERT INTO other SELECT rate, day FROM s

-- postgres: only the assignments that can reach a statement feed it
DO $$ DECLARE v INT; BEGIN
  SELECT a INTO v FROM old;
  SELECT b INTO v FROM first;
  IF random() > 0.5 THEN SELECT c INTO v FROM yes;
  ELSE INSERT INTO in_else (x) VALUES (v);
  END IF;
  INSERT INTO after (x) VALUES (v);
END $$

-- tsql: table variables, and dynamic SQL that is known, partly known and unknown
CREATE PROC dbo.p @name SYSNAME AS
DECLARE @t TABLE (a INT) DECLARE @sql NVARCHAR(MAX) = 'INSERT INTO known (x) '
INSERT @t SELECT b FROM s
SET @sql += 'SELECT y FROM u'
EXEC sp_executesql @sql
EXEC ('INSERT INTO partly SELECT y FROM u JOIN ' + @name + ' n ON n.k = u.k')
EXEC ('INSERT INTO ' + @name + ' SELECT y FROM u')
EXEC (@name)
INSERT INTO from_call EXEC dbo.q

-- mysql: a trigger's rows are its table's
CREATE TRIGGER keep BEFORE UPDATE ON price FOR EACH ROW BEGIN
  SET NEW.gross = NEW.net * 1.2;
  INSERT INTO history (was) VALUES (OLD.net);
END

-- snowflake: a body in another language is flagged
CREATE PROCEDURE p() RETURNS FLOAT LANGUAGE JAVASCRIPT AS $$ return 'x; $$
