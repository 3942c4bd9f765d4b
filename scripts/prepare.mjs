// npm runs this before `npm pack`, and for an install from a git URL: both need a build. It also runs it after an
// install in the checkout itself, which does not.
import { isAbsolute, relative } from "node:path";
import { build, install, main } from "./setup.mjs";

const startedIn = relative(process.cwd(), process.env.INIT_CWD ?? ".");
const isInCheckout = !startedIn.startsWith("..") && !isAbsolute(startedIn);

if (!isInCheckout || ["pack", "publish"].includes(process.env.npm_command)) {
  await main(async () => {
    await install();
    await build();
  });
}
