// Runs the tests and benchmarks in the machine's Chromium, against the binary in $FIELDLINE.

import { defineConfig } from "@playwright/test";
import which from "which";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const onPath = NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

export default defineConfig({
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  // The debug build's WASM is many times slower than the release build's.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    locale: "en-US",
    viewport: { width: 1280, height: 800 },
    // With neither, Playwright takes the browser that it has installed.
    launchOptions: { executablePath: process.env.CHROMIUM || onPath || undefined },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench" },
  ],
});
