#!/usr/bin/env node
// This folder's package.json makes this a script, so that a command does not wait for Node's module loader.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

// The compiled form fits only V8's default flags. An evaluation's heap has its limit by now, and keeps it.
if (process.execArgv.length > 0) require("node:v8").setFlagsFromString("--max-old-space-size=0");

// These four hold a quarter of the code, which the other commands need not load.
const needsAll = ["evaluation", "review", "convert", "init"].some((word) => process.argv.includes(word));
const name = needsAll ? "cli" : "short-cli";

// scripts/bundle.mjs writes both files, the text in ASCII. Another version of V8 ignores the compiled one.
const path = join(__dirname, `../dist/${name}.js`);
const cachedData = readFileSync(join(path, `../${name}.cache`));
new Script(readFileSync(path, "latin1"), { filename: `plandock/dist/${name}.js`, cachedData }).runInThisContext()(
  createRequire(path),
  pathToFileURL(path).href,
);
