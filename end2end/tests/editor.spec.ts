// Typing, files, and never losing text.

import { expect, Preview, test } from "../fixtures.ts";
import { numbered, ORDERS, ORDERS_TABLES } from "../scripts.ts";

test("SQL is coloured, on numbered lines that scroll with it", async ({ preview, page }) => {
  await preview.enter(`${numbered(300, (n) => `-- note ${n + 1}`).join("\n")}\n${ORDERS}`);
  await preview.editor.press("ControlOrMeta+End");
  const colours = page.locator(".colours");
  await expect(colours.locator(".keyword").first()).toHaveText("INSERT");
  await expect(colours.locator(".string")).toHaveText("'2027-01-01'");
  await expect(colours.locator(".function")).toHaveText("sum");
  const top = async (selector: string, text: string) =>
    (await page.locator(selector, { hasText: text }).boundingBox())?.y;
  await expect(colours.getByText("note 300")).toBeInViewport();
  expect(await top(".colours > div", "note 300")).toBe(await top(".gutter div div", "300"));
});

test("Tab indents, undo works, and Escape frees the focus", async ({ preview, page }) => {
  await preview.editor.click();
  await page.keyboard.press("Tab");
  await page.keyboard.type("a\nb");
  await expect(preview.editor).toHaveValue("  a\n  b");
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("Shift+Tab");
  await expect(preview.editor).toHaveValue("a\nb");
  await page.keyboard.press("ControlOrMeta+Z");
  await expect(preview.editor).toHaveValue("  a\n  b");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(preview.editor).not.toBeFocused();
});

test("an input method composes undisturbed", async ({ preview, page, context }) => {
  await preview.editor.pressSequentially("SELECT a FROM ");
  const devtools = await context.newCDPSession(page);
  for (const text of ["ding", "ding'dan"]) {
    const end = text.length;
    await devtools.send("Input.imeSetComposition", { text, selectionStart: end, selectionEnd: end });
    await preview.settled();
  }
  await devtools.send("Input.insertText", { text: "订单" });
  await expect(preview.editor).toHaveValue("SELECT a FROM 订单");
  await preview.expectTables(["订单", "result"]);
});

test("what is entered before the app starts is kept", async ({ page }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await page.goto("/preview", { waitUntil: "commit" });
  const preview = new Preview(page);
  await preview.editor.fill(ORDERS);
  await page.getByLabel("Dialect").selectOption("hive");
  release();
  await preview.expectTables(ORDERS_TABLES);
  await expect(preview.editor).toHaveValue(ORDERS);
  await expect(page.getByLabel("Dialect")).toHaveValue("hive");
});

test("an example sets the text aside, and a reload keeps both", async ({ preview, page }) => {
  await page.getByLabel("Dialect").selectOption("trino");
  await preview.enter(ORDERS);
  await preview.example("mysql_stock.sql");
  await page.reload();
  await expect(preview.editor).toHaveValue(/shop\.stock_level/);
  await preview.button("Restore").click();
  await expect(preview.editor).toHaveValue(ORDERS);
  await expect(page.getByLabel("Dialect")).toHaveValue("trino");
  await preview.expectTables(ORDERS_TABLES);
});

test("files open beside the typed text, and are analysed together", async ({ preview }) => {
  await preview.enter("INSERT INTO b SELECT x FROM a");
  await preview.openFiles({
    "utf8.sql": "\uFEFFINSERT INTO 丙\r\nSELECT x + 1 AS y FROM b",
    "utf16.sql": Buffer.from("\uFEFFINSERT INTO 丁 SELECT y FROM 丙", "utf16le"),
  });
  await preview.expectTables(["a", "b", "丙", "丁"]);
  await preview.column("丙", "y").click();
  await expect.poll(() => preview.selectedText()).toMatch(/^x \+ 1/);
  await preview.button("Close utf16.sql").click();
  await preview.expectTables(["a", "b", "丙"]);
  await preview.button("Restore").click();
  await preview.expectTables(["a", "b", "丙", "丁"]);
});

test("a GBK file is reported, and read again in its encoding", async ({ preview, page }) => {
  const name = Buffer.from("b6a9b5a5", "hex");
  await preview.openFiles({ "old.sql": Buffer.concat([Buffer.from("SELECT a FROM "), name]) });
  await expect(preview.problems.first()).toContainText("such as GBK");
  await page.getByLabel("Encoding").selectOption("GBK");
  await preview.expectTables(["订单", "result"]);
  await expect(preview.problems).toHaveCount(0);
});

test("dropped files open", async ({ preview, page }) => {
  const dataTransfer = await page.evaluateHandle((sql) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([sql], "dropped.sql"));
    return transfer;
  }, ORDERS);
  await preview.editor.dispatchEvent("dragover", { dataTransfer });
  await page.getByText("Drop files to open them").dispatchEvent("drop", { dataTransfer });
  await preview.expectTables(ORDERS_TABLES);
  await expect(preview.button("dropped.sql")).toHaveAttribute("aria-pressed", "true");
});
