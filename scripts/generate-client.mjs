// Generates Prisma's client. That needs no schema engine, but Prisma would try to download one unless given a path.
import { execSync } from "node:child_process";

execSync("npm exec -- prisma generate --no-hints", {
  stdio: "inherit",
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
});
