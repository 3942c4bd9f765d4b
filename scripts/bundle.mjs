// Bundles the CLI and the worker into dist/.
import { existsSync, rmSync } from "node:fs";
import { build, context } from "esbuild";
import { compileAhead } from "./compile-ahead.mjs";

if (!existsSync("lib/server/database/generated/postgresql")) await import("./generate-client.mjs");

const common = {
  bundle: true,
  packages: "external",
  // Bundled and tree-shaken, it saves every command 80 ms of loading.
  alias: { "zod/mini": "./node_modules/zod/mini/index.js" },
  platform: "node",
  target: "node20",
};

/** Splitting lets each command load only what it uses. */
const server = {
  ...common,
  entryPoints: {
    "server-main": "lib/cli/server-main.ts",
    masking: "lib/server/external-plans/masking-main.ts",
    watchdog: "lib/evaluation/watchdog.ts",
  },
  outdir: "dist",
  splitting: true,
  format: "esm",
};

/** One function for bin/plandock.js to call: Node 20 can keep the compiled form of a script, but not of a module. */
const cli = (name, leftOut) => ({
  ...common,
  entryPoints: ["lib/cli/main.ts"],
  outfile: `dist/${name}.js`,
  external: ["./server-main", ...leftOut],
  // These are ES modules: `require` warns of them on some versions of Node, and cannot give a default export.
  alias: {
    ...common.alias,
    birpc: "./node_modules/birpc/dist/index.mjs",
    "p-limit": "./node_modules/p-limit/index.js",
    "yocto-queue": "./node_modules/yocto-queue/index.js",
    // Every plan needs these, and finding them in their packages takes longer than they run.
    "better-sqlite3": "./node_modules/better-sqlite3/lib/index.js",
    "diff/lib/diff/array.js": "./node_modules/diff/libesm/diff/array.js",
  },
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: "(function (require, bundleUrl) {" },
  footer: { js: "})" },
  plugins: [{ name: "compile ahead", setup: ({ onEnd }) => onEnd(() => compileAhead("dist", name)) }],
});

/** bin/plandock.js names the same four, and takes the whole bundle for them. */
const seldomRun = ["@/lib/evaluation/main", "@/lib/cli/review", "@/lib/cli/convert", "./terraform/commands/init"];
const bundles = [server, cli("cli", []), cli("short-cli", seldomRun)];

if (process.argv.includes("--watch")) for (const options of bundles) await (await context(options)).watch();
else {
  rmSync("dist", { recursive: true, force: true });
  await Promise.all(bundles.map(build));
}
