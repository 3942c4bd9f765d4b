#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

// scripts/bundle.mjs writes both files. Another version of V8 ignores the compiled one.
const url = new URL("../dist/cli.js", import.meta.url);
const cachedData = readFileSync(new URL("cli.cache", url));
new Script(readFileSync(url, "utf8"), { filename: "plandock/dist/cli.js", cachedData }).runInThisContext()(
  createRequire(url),
  url.href,
);
