// Generates Prisma's client for each database. That needs no schema engine, but Prisma would try to download one
// unless given a path.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { forPostgres, readSchema } from "./schemas.mjs";

const GENERATED = "lib/server/database/generated";

const generate = (schema) =>
  execFileSync(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints", "--schema", schema], {
    stdio: ["ignore", "ignore", "inherit"],
    env: {
      ...process.env,
      PATH: resolve("node_modules/.bin") + delimiter + process.env.PATH,
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: "1",
    },
  });

rmSync(GENERATED, { recursive: true, force: true });
generate("prisma/schema.prisma");
const generator =
  'generator client {\n  provider = "prisma-client"\n  output = "postgresql"\n  compilerBuild = "small"\n}\n';
writeFileSync(`${GENERATED}/postgresql.prisma`, generator + forPostgres(readSchema()));
generate(`${GENERATED}/postgresql.prisma`);
