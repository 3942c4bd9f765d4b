import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** V8 otherwise compiles each function at its first call, which is a fifth of a small plan's time. */
export function compileAhead(folder) {
  setFlagsFromString("--no-lazy");
  const script = new Script(readFileSync(join(folder, "cli.js"), "utf8"), { filename: "plandock/dist/cli.js" });
  setFlagsFromString("--lazy");
  writeFileSync(join(folder, "cli.cache"), script.createCachedData());
}
