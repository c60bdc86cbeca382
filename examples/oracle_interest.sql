-- 日终计息：逐户计提，再按机构入账
CREATE OR REPLACE PROCEDURE fin.accrue_interest (
  p_day IN DATE
) AS
  v_basis NUMBER;
BEGIN
  SELECT year_days INTO v_basis
  FROM core.calendar
  WHERE work_day = p_day;

  DELETE FROM fin.accrual WHERE work_day = p_day;

  INSERT INTO fin.accrual
    (work_day, account_no, branch_no, interest)
  SELECT p_day, a.account_no, a.branch_no,
    ROUND(a.balance
      * (r.base_rate + NVL(a.spread, 0))
      / v_basis, 2)
  FROM core.account a, core.rate r
  WHERE a.product_no = r.product_no(+)
    AND a.status = 'OPEN';

  MERGE INTO fin.branch_ledger l
  USING (
    SELECT branch_no, SUM(interest) AS total,
      COUNT(account_no) AS accounts
    FROM fin.accrual
    WHERE work_day = p_day
    GROUP BY branch_no
  ) d ON (l.branch_no = d.branch_no)
  WHEN MATCHED THEN UPDATE
    SET l.payable = d.total,
      l.accounts = d.accounts
  WHEN NOT MATCHED THEN
    INSERT (branch_no, payable, accounts)
    VALUES (d.branch_no, d.total, d.accounts);

  COMMIT;
EXCEPTION
  WHEN NO_DATA_FOUND THEN
    ROLLBACK;
    RAISE;
END accrue_interest;
/
