import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** V8 otherwise compiles each function at its first call, which is a fifth of a small plan's time. */
export function compileAhead(folder, name) {
  // ASCII is read without decoding. esbuild leaves other characters in comments, patterns and tagged templates.
  const text = readFileSync(join(folder, `${name}.js`), "utf8").replace(/[^\0-\x7f]/g, escaped);
  writeFileSync(join(folder, `${name}.js`), text);
  setFlagsFromString("--no-lazy");
  const script = new Script(text, { filename: `plandock/dist/${name}.js` });
  setFlagsFromString("--lazy");
  writeFileSync(join(folder, `${name}.cache`), script.createCachedData());
}
