// `npm start`: arguments after `--` go to `plandock serve`.
import { withDocker } from "./docker.mjs";
import { build, install, main, run } from "./setup.mjs";

await main(async () => {
  await install();
  await build();
  await withDocker((env) =>
    run(process.execPath, ["bin/plandock.js", "serve", ...process.argv.slice(2)], { NODE_ENV: "production", ...env }),
  );
});
