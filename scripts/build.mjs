import { build, main } from "./setup.mjs";

await main(build);
