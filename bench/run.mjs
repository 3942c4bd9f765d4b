// `npm run bench` runs every NAME.bench.mjs in this folder, one at a time. `npm run bench -- NAME ARGS…` runs one.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { bundle, install, main, run } from "../scripts/setup.mjs";

const SUFFIX = ".bench.mjs";

await main(async () => {
  const files = readdirSync(import.meta.dirname).filter((file) => file.endsWith(SUFFIX));
  const names = files.map((file) => file.slice(0, -SUFFIX.length));
  const [only, ...args] = process.argv.slice(2);
  if (only && !names.includes(only)) throw new Error(`There is no benchmark ${only}. There are: ${names.join(", ")}.`);

  // Whatever a benchmark forgets, it cannot reach the user's own Docker.
  process.env.DOCKER_HOST = "unix:///nonexistent";
  await install();
  await bundle();
  for (const name of only ? [only] : names) {
    console.log(`\n## ${name}\n`);
    await run(process.execPath, [join(import.meta.dirname, name + SUFFIX), ...args]);
  }
});
