// `npm run check`: formatting, lint with the layer rule, types, and that the migrations match the schema.
import { install, main, run } from "./setup.mjs";

await main(async () => {
  await install();
  await run(process.execPath, ["scripts/generate-client.mjs"]);
  await run(process.execPath, ["scripts/migration.mjs", "--check"]);
  for (const command of ["prettier --check .", "eslint --max-warnings 0", "tsc"])
    await run("npm", ["exec", "--", ...command.split(" ")]);
});
