import { copyFileSync, cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./setup.mjs";

const SQLITE = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

/** Packs the checkout, installs the package in an empty folder as a user would, and returns its command. */
export async function installPackage(folder) {
  await run("npm", ["pack", "--loglevel=error", "--pack-destination", folder]);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: { plandock: `file:${tarball}` } }));
  // With the lock, npm takes the versions that it has in its cache, and drops those that the package does not ask for.
  copyFileSync("package-lock.json", join(folder, "package-lock.json"));
  await run("npm", [
    "install",
    "--prefix",
    folder,
    "--prefer-offline",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  // Compiling it again would take minutes.
  cpSync(SQLITE, join(folder, SQLITE));
  return join(folder, "node_modules/.bin/plandock");
}
