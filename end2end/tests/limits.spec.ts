// Large input, input past the limits, and a worker that fails.

import type { Page } from "@playwright/test";
import { expect, Preview, test } from "../fixtures.ts";
import { numbered, ORDERS, ORDERS_TABLES, warehouse } from "../scripts.ts";

const ors = (count: number) => `SELECT a FROM s WHERE ${numbered(count, (n) => `a = ${n}`).join("\nOR ")}`;
const unions = (count: number) => numbered(count, () => "SELECT a FROM s").join("\nUNION ALL ");
const nested = (depth: number) => `SELECT ${"(".repeat(depth)}a${")".repeat(depth)} FROM s`;

test("long chains of real scripts resolve", async ({ preview }) => {
  const ctes = numbered(500, (n) => `c${n + 1} AS (SELECT a FROM c${n})`).join(",\n");
  await preview.enter([ors(2000), unions(500), `WITH ${ctes} SELECT a FROM c500`].join(";\n"));
  await preview.expectTables(["s", "c0", "result", "result (2)", "result (3)"]);
  await expect(preview.problems).toHaveCount(0);
});

// The worker's stack is the browser's, and far smaller than a native thread's.
const wrapped = (depth: number, open: string, inside: string, close: string) =>
  open.repeat(depth) + inside + close.repeat(depth);
const NESTINGS: Record<string, (depth: number) => string> = {
  subqueries: (depth) => wrapped(depth, "SELECT (", "SELECT a FROM s", ") AS a"),
  conditions: (depth) => wrapped(depth, "SELECT a FROM s WHERE a = 1 + 2 * (", "SELECT a FROM s", ")"),
  calls: (depth) => `SELECT ${wrapped(depth, "f(1 + ", "a", ")")} AS a FROM s`,
  tables: (depth) => wrapped(depth, "SELECT a FROM (", "SELECT a FROM s", ") x"),
};

for (const [name, nesting] of Object.entries(NESTINGS)) {
  test(`nested ${name} resolve or are refused, at every depth`, async ({ preview }) => {
    await preview.enter([30, 39, 66, 99, 199, 500].map(nesting).join(";\n"));
    await expect(preview.column("s", "a")).toBeAttached();
    await expect(preview.problems.last()).toContainText("limit");
  });
}

test("a name is traced through the longest chain of stars", async ({ preview }) => {
  const ctes = numbered(2500, (n) => `c${n + 1} AS (SELECT * FROM c${n})`).join(",\n");
  await preview.enter(`WITH ${ctes} SELECT a FROM c2500`);
  await expect(preview.column("c0", "a")).toBeVisible();
});

for (const [name, sql] of Object.entries({ ORs: ors(120_000), parentheses: nested(50_000) })) {
  test(`a statement with too many ${name} is refused alone`, async ({ preview }) => {
    await preview.openFiles({ "big.sql": `${sql};\n${ORDERS}` });
    await expect(preview.problems).toContainText("limit");
    await expect(preview.column("ads.sales", "revenue")).toBeVisible();
  });
}

test("a large file is analysed whole, and a huge one is refused", async ({ preview, page }) => {
  await preview.openFiles({ "long.sql": "-- filler\n".repeat(120_000) + ORDERS });
  await preview.expectTables(ORDERS_TABLES);
  await expect(preview.editor).not.toBeEditable();
  await preview.openFiles({ "huge.sql": Buffer.alloc(17 << 20, " ") });
  await expect(page.getByRole("status")).toContainText("huge.sql was not opened");
  await preview.expectTables(ORDERS_TABLES);
});

test("of 10,000 lines, only what can be read is drawn", async ({ preview, page }) => {
  await preview.enter(warehouse(10_000));
  await expect(preview.cards).toHaveCount(418);
  await expect(page.locator("[data-column]")).toHaveCount(0);
  expect(await page.locator(".colours > div").count()).toBeLessThan(100);
  await preview.graph.press("ArrowDown");
  await expect(preview.column("dw.table_0", "id")).toBeInViewport();
  expect(await preview.cards.count()).toBeLessThan(100);
});

test("a table of 2,000 columns opens in part, and pages", async ({ preview, page }) => {
  await preview.enter(`INSERT INTO t SELECT ${numbered(2000, (n) => `c${n}`).join(",\n")} FROM s`);
  await preview.table("t").getByText("Show 1976 more").click();
  await expect(preview.column("t", "c25")).toBeAttached();
  expect(await page.locator("[data-column]").count()).toBeLessThan(200);
  await preview.button("Table").click();
  await preview.button("Next page").click();
  await expect(page.getByText("101–200 of 2000")).toBeVisible();
});

/** Makes the running worker answer its next message with a trap, or never. */
async function spoil(page: Page, how: "trap" | "hang"): Promise<void> {
  await page.workers()[0]?.evaluate((how) => {
    self.onmessage = () => {
      while (how === "hang");
      throw new WebAssembly.RuntimeError("unreachable");
    };
  }, how);
}

test("after a trap the worker restarts, with the network cut", async ({ page, context }) => {
  const preview = new Preview(page);
  await preview.open();
  await context.setOffline(true);
  await spoil(page, "trap");
  await preview.editor.fill(ORDERS);
  await expect(page.getByRole("alert")).toContainText("The parser stopped");
  await preview.button("Try again").click();
  await preview.expectTables(ORDERS_TABLES);
});

test("a worker that hangs makes way for newer text", async ({ preview, page, context }) => {
  await context.setOffline(true);
  await spoil(page, "hang");
  await preview.editor.fill("SELECT 1");
  await expect(page.getByText("Working…")).toBeVisible();
  await preview.editor.fill(ORDERS);
  await preview.expectTables(ORDERS_TABLES);
});

test("a parser that could not be loaded can be tried again", async ({ page }) => {
  await page.route("**/worker*.wasm", (route) => route.abort());
  await page.goto("/preview");
  const preview = new Preview(page);
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await page.unrouteAll();
  await preview.button("Try again").click();
  await preview.enter(ORDERS);
  await preview.expectTables(ORDERS_TABLES);
});
