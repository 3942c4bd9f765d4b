// What `npm start`, `npm run dev` and the test commands do first. It must work before anything is installed.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SOURCES = ["app", "components", "lib", "prisma", "scripts/bundle.mjs", "next.config.mjs", "package-lock.json"];

/** Runs a command on this terminal, passing on a request to stop, and throws unless it succeeds. */
export async function run(command, args, env = {}) {
  const shell = process.platform === "win32" && command === "npm";
  const child = spawn(command, args, {
    stdio: "inherit",
    shell,
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1", ...env },
  });
  const forward = (signal) => child.kill(signal);
  process.on("SIGINT", forward).on("SIGTERM", forward);
  const [code, signal] = await once(child, "exit");
  process.off("SIGINT", forward).off("SIGTERM", forward);
  if (code !== 0) throw new Error(`\`${[command, ...args].join(" ")}\` ended with ${signal ?? `exit code ${code}`}.`);
}

/** Runs a script's work, and ends with its error's message in place of a stack trace. */
export async function main(work) {
  // npm passes a signal on only to the shell that runs its script, and Debian's shell just ends.
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent || !process.env.npm_lifecycle_event) return;
    clearInterval(watch);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
  try {
    await work();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}

function fingerprint(paths) {
  const filesIn = (path) =>
    statSync(path).isFile()
      ? [path]
      : readdirSync(path).flatMap((name) => (name === "generated" ? [] : filesIn(join(path, name))));
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesIn).filter((file) => !file.endsWith(".test.ts")))
    hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

async function unlessDone(stamp, inputs, work) {
  const wanted = `${process.versions.modules} ${fingerprint(inputs)}`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  await work();
  writeFileSync(stamp, wanted);
}

/** npm keeps its own list of what it installed, so an install made by hand counts too. */
function isInstalled() {
  const packagesOf = (file) => JSON.parse(readFileSync(file, "utf8")).packages;
  if (!existsSync("node_modules/.package-lock.json")) return false;
  const installed = packagesOf("node_modules/.package-lock.json");
  return Object.entries(packagesOf("package-lock.json")).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
}

/** SQLite's binary fits one major version of Node. It is tried in another process, as one that does not fit can crash. */
const sqliteLoads = () =>
  spawnSync(process.execPath, ["--eval", 'require("better-sqlite3")(":memory:")', "--input-type=commonjs"]).status ===
  0;

export async function install() {
  if (!isInstalled()) {
    console.log("Installing dependencies. If SQLite has to be compiled, this takes a few minutes.");
    await run("npm", ["ci", "--include=dev"]);
  } else if (!sqliteLoads()) {
    console.log(`Installing SQLite for Node ${process.version}. If it has to be compiled, this takes a few minutes.`);
    await run("npm", ["rebuild", "better-sqlite3"]);
  }
}

/** The CLI and the worker, which take a few seconds. */
export async function bundle() {
  await run(process.execPath, ["scripts/generate-client.mjs"]);
  await run(process.execPath, ["scripts/bundle.mjs"]);
}

/** The bundle, and the pages, which take a minute or two. */
export const build = ({ isBundled = false } = {}) =>
  unlessDone(".next/built-from", SOURCES, async () => {
    if (!isBundled) await bundle();
    await run(process.execPath, ["node_modules/next/dist/bin/next", "build", "--webpack"], { NODE_ENV: "production" });
  });
