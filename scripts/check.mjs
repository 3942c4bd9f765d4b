// `npm run check`: formatting, lint with the layer rule, types, and that the migrations match the schema.
import { install, main, run } from "./setup.mjs";

await main(async () => {
  await install();
  await run(process.execPath, ["scripts/generate-client.mjs"]);
  await run(process.execPath, ["scripts/migration.mjs", "--check"]);
  const commands = ["prettier --check .", "eslint --max-warnings 0", "tsc"];
  await Promise.all(commands.map((command) => run("npm", ["exec", "--", ...command.split(" ")])));
});
