// Moving around in the graph, and saving it.

import type { Locator } from "@playwright/test";
import { expect, test } from "../fixtures.ts";
import { ORDERS, ORDERS_TABLES } from "../scripts.ts";

async function box(card: Locator): Promise<Record<"x" | "y" | "width" | "height", number>> {
  const { x, y, width, height } = await card.evaluate(
    (it) => it.getBoundingClientRect().toJSON() as DOMRect,
  );
  const round = Math.round;
  return { x: round(x), y: round(y), width: round(width), height: round(height) };
}

test.beforeEach(({ preview }) => preview.enter(ORDERS));

test("dragging pans, the wheel zooms, and fit undoes both", async ({ preview, page }) => {
  const card = preview.table("dwd.fact");
  const fitted = await box(card);
  await page.mouse.move(fitted.x + 60, fitted.y + 20);
  await page.mouse.down();
  await page.mouse.move(fitted.x + 110, fitted.y + 50, { steps: 4 });
  await page.mouse.up();
  expect(await box(card)).toEqual({ ...fitted, x: fitted.x + 50, y: fitted.y + 30 });
  await expect(preview.details).toBeHidden();

  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await box(card)).width).toBeGreaterThan(fitted.width * 1.3);
  await preview.button("Fit to the window").click();
  expect(await box(card)).toEqual(fitted);
});

test("a card collapses and expands where it is", async ({ preview }) => {
  const [card, row] = [preview.table("ads.sales"), preview.column("ads.sales", "city")];
  const before = await box(card);
  await card.locator("[data-action=toggle]").click();
  await expect(row).toBeHidden();
  expect(await box(card)).toMatchObject({ x: before.x, y: before.y });
  await card.locator(".title").dblclick();
  await expect(row).toBeVisible();

  await preview.switch("Columns").uncheck();
  await expect(preview.links).toHaveCount(3);
});

test("data flows to the right, or down", async ({ preview }) => {
  const ends = () => Promise.all([box(preview.table("dwd.fact")), box(preview.table("ads.sales"))]);
  let [source, target] = await ends();
  expect(target.x).toBeGreaterThan(source.x + source.width);
  await preview.button("Top down").click();
  await preview.settled();
  [source, target] = await ends();
  expect(target.y).toBeGreaterThan(source.y + source.height);
  await expect(preview.table("ads.sales")).toBeInViewport({ ratio: 1 });
});

test("the keyboard selects, follows edges and collapses", async ({ preview }) => {
  await preview.graph.press("ArrowDown");
  await expect(preview.table("dwd.fact")).toHaveClass(/selected/);
  await preview.graph.press("ArrowDown");
  await preview.graph.press("ArrowDown");
  await preview.graph.press("ArrowRight");
  await expect(preview.column("ads.sales", "revenue")).toHaveClass(/selected/);
  await expect(preview.graph).toBeFocused();
  await preview.graph.press("Enter");
  await expect(preview.column("ads.sales", "revenue")).toBeHidden();
  await preview.graph.press("Escape");
  await expect(preview.details).toBeHidden();
});

test("saved files hold the whole graph, with the network cut", async ({ preview, context }) => {
  await context.setOffline(true);
  for (let step = 0; step < 5; step++) await preview.button("Zoom in").click();
  const [svg, png] = [await preview.save("SVG"), await preview.save("PNG")];

  expect((await preview.save("Mermaid")).toString()).toMatch(/^flowchart LR.*"dwd\.fact".*-->/s);
  expect(JSON.parse((await preview.save("JSON")).toString())).toMatchObject({
    statements: [{ file: "query.sql", target_table: "dwd.fact" }, { target_table: "ads.sales" }],
  });

  const viewer = await context.newPage();
  await viewer.goto(`data:image/svg+xml;base64,${svg.toString("base64")}`);
  await expect(viewer.locator("[data-table]")).toHaveCount(ORDERS_TABLES.length);
  await expect(viewer.locator(".body").first()).toHaveCSS("fill", "rgb(255, 255, 255)");
  const { width, height } = await box(viewer.locator(".backdrop"));
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([2 * width, 2 * height]);
});

test("markup in names stays text", async ({ preview, page }) => {
  const [table, column] = ["</text><img src=x>", "'><script>&amp;"];
  await preview.enter(`SELECT "${column}" FROM "${table}"; <b>bold</b>`);
  await preview.column(table, column).click();
  await expect(preview.details.locator("h2")).toHaveText(column);
  await expect(preview.table(table).locator(".title")).toHaveText(table);
  await preview.button("Table").click();
  await expect(page.locator("td").first()).toHaveText(`${table}.${column}`);
  await expect(page.locator("main :is(img, script, b)")).toHaveCount(0);
  expect((await preview.save("SVG")).toString()).not.toMatch(/<img|<script/);
  expect((await preview.save("Mermaid")).toString()).not.toMatch(/<|&/);
});
