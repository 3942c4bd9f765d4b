import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e/browser",
  // The tests share one engine.
  workers: 1,
  timeout: 480_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    // With no graphics processor, emulating one and drawing spinners take more time than the server does.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] },
  },
});
