#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

// The compiled form fits only V8's default flags. An evaluation's heap has its limit by now, and keeps it.
if (process.execArgv.length > 0) (await import("node:v8")).setFlagsFromString("--max-old-space-size=0");

// scripts/bundle.mjs writes both files. Another version of V8 ignores the compiled one.
const url = new URL("../dist/cli.js", import.meta.url);
const cachedData = readFileSync(new URL("cli.cache", url));
new Script(readFileSync(url, "utf8"), { filename: "plandock/dist/cli.js", cachedData }).runInThisContext()(
  createRequire(url),
  url.href,
);
