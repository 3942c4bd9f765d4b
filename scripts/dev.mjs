// `npm run dev`: Next reloads the pages, and a change to the bundled code restarts the server and its worker.
import { rmSync } from "node:fs";
import { withDocker } from "./docker.mjs";
import { bundle, install, main, run } from "./setup.mjs";

await main(async () => {
  await install();
  await bundle();
  // dist/ is about to differ from the last full build's.
  rmSync(".next/built-from", { force: true });
  const serve = ["--watch-path=dist", "--watch-preserve-output", "bin/plandock.js", "serve", ...process.argv.slice(2)];
  await withDocker((env) =>
    Promise.all([
      run(process.execPath, ["scripts/bundle.mjs", "--watch"]),
      run(process.execPath, serve, { NODE_ENV: "development", ...env }),
    ]),
  );
});
