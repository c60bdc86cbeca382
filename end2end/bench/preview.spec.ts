// Measures the preview. It prints figures, and fails only if the page does not work.

import type { Request } from "@playwright/test";
import { expect, Preview, test } from "../fixtures.ts";
import { ORDERS, ORDERS_TABLES, warehouse } from "../scripts.ts";

const KEYSTROKES = 40;
const PAUSE_MS = 250;

test("bytes until the first graph", async ({ page, context }) => {
  const requests: Request[] = [];
  context.on("request", (request) => requests.push(request));
  const preview = new Preview(page);
  await preview.open();
  await preview.enter(ORDERS);
  await preview.expectTables(ORDERS_TABLES);
  let total = 0;
  for (const request of requests.filter((it) => it.url().startsWith("http"))) {
    const { responseBodySize, responseHeadersSize } = await request.sizes();
    total += responseBodySize + responseHeadersSize;
    console.log(`${responseBodySize}\t${new URL(request.url()).pathname}`);
  }
  console.log(`${total}\tbytes in all, with headers (goal: under 1,200,000)`);
});

/** From the next key's press to the end of the first frame that is painted with a changed graph. */
function timeNextKey(graph: Element): { done: Promise<number> } {
  let pressed = 0;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true });
  const done = new Promise<number>((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - pressed);
        port2.postMessage(null);
      });
    });
    observer.observe(graph, { childList: true, subtree: true });
  });
  return { done };
}

// Each edit is typed and deleted in turn, at the end of its text in a job in the script's middle.
const EDITS = [
  { name: "renames a column", after: "AS c11", key: "x" },
  { name: "changes a source table", after: "JOIN dim.lookup_0", key: "1" },
];

// Fitted, a long script's rows are too small to be drawn. Zoomed in, it stands at 51%.
const CASES = [
  { lines: 1000, zoomed: false },
  { lines: 1000, zoomed: true },
  { lines: 10_000, zoomed: false },
];

for (const { lines, zoomed } of CASES) {
  for (const { name, after, key } of EDITS) {
    const view = zoomed ? "zoomed in" : "fitted";
    test(`${lines} lines, ${view}: a key ${name}`, async ({ preview, page }) => {
      const sql = warehouse(lines);
      await page.getByLabel("Dialect").selectOption("hive");
      await preview.enter(sql);
      await expect(preview.problems.filter({ has: page.locator(".error") })).toHaveCount(0);
      if (zoomed) {
        await preview.table(`dw.table_${lines / 50}`).click();
        await preview.graph.press("Escape");
        for (let step = 0; step < 2; step++) await preview.graph.press("-");
        await preview.settled();
      }
      await preview.editor.evaluate(
        (area: HTMLTextAreaElement, caret) => area.setSelectionRange(caret, caret),
        sql.indexOf(after, sql.indexOf(`TABLE dw.table_${lines / 50}`)) + after.length,
      );
      await preview.editor.focus();
      const times: number[] = [];
      for (let count = 0; count < KEYSTROKES; count++) {
        await page.waitForTimeout(PAUSE_MS);
        const timer = await preview.graph.evaluateHandle(timeNextKey);
        await page.keyboard.press(count % 2 ? "Backspace" : key);
        times.push(await timer.evaluate(({ done }) => done));
      }
      times.sort((a, b) => a - b);
      const at = (share: number) => times[Math.ceil(share * times.length) - 1]?.toFixed(1);
      console.log(`median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms, worst ${at(1)} ms`);
    });
  }
}
