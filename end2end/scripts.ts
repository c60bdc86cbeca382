// SQL that several tests share.

export const ORDERS = `-- 订单 😀
INSERT INTO dwd.fact
SELECT o.id, o.price * o.qty AS amount, u.city
FROM ods.orders o JOIN dim.users u ON u.id = o.user_id
WHERE o.dt = '2027-01-01';

INSERT INTO ads.sales
SELECT city, sum(amount) AS revenue FROM dwd.fact GROUP BY city;
`;

export const ORDERS_TABLES = ["ods.orders", "dim.users", "dwd.fact", "ads.sales"];

export function numbered(count: number, make: (index: number) => string): string[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Jobs of 25 lines. Each joins two tables through a CTE, and feeds a later job. */
export function warehouse(lines: number): string {
  const job = (index: number) => {
    const left = index < 8 ? `ods.source_${index}` : `dw.table_${index - 8 + (index % 3)}`;
    const forms = ["a.c#", "a.c# * b.rate", "coalesce(a.c#, 0)", "CASE WHEN a.c# > 0 THEN b.c# END"];
    const column = (n: number) => `  ${forms[n % 4]?.replaceAll("#", String(n))} AS c${n},`;
    return [
      `-- 第 ${index} 个任务`,
      "WITH recent AS (",
      `  SELECT * FROM ${left}`,
      "  WHERE dt >= '2027-01-01'",
      ")",
      `INSERT OVERWRITE TABLE dw.table_${index}`,
      "SELECT",
      "  a.id,",
      ...numbered(12, column),
      "  a.dt",
      "FROM recent a",
      `LEFT JOIN dim.lookup_${index % 10} b ON b.id = a.id`,
      "WHERE a.c0 IS NOT NULL;",
      "",
    ].join("\n");
  };
  return numbered(lines / 25, job).join("\n");
}
