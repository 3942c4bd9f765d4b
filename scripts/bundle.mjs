// Bundles the CLI and the worker into dist/. Splitting lets each command load only what it uses.
import { existsSync, rmSync } from "node:fs";
import { build, context } from "esbuild";

if (!existsSync("lib/server/database/generated/postgresql")) await import("./generate-client.mjs");

const options = {
  entryPoints: {
    cli: "lib/cli/main.ts",
    evaluation: "lib/worker/evaluation/main.ts",
    watchdog: "lib/worker/evaluation/watchdog.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  // Bundled and tree-shaken, it saves every command 80 ms of loading.
  alias: { "zod/mini": "./node_modules/zod/mini/index.js" },
  platform: "node",
  format: "esm",
  target: "node20",
};

if (process.argv.includes("--watch")) await (await context(options)).watch();
else {
  rmSync("dist", { recursive: true, force: true });
  await build(options);
}
