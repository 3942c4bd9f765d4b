import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { longTestsLeftOut } from "./scripts/long-tests.mjs";

const project = (name, test) => ({ resolve: { alias: { "@": import.meta.dirname } }, test: { name, ...test } });

const testsThatHave = (pattern) =>
  ["app", "lib"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`))
    .filter((path) => path.endsWith(".test.ts") && pattern.test(readFileSync(path, "utf8")));

const serviceTests = testsThatHave(/withDatabase\(\)|server\/testing/);

const OUTAGES = "e2e/faults/outages.test.ts";
const onOneEngine = { testTimeout: 240_000, hookTimeout: 180_000, fileParallelism: false };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      project("unit", {
        include: ["{app,components,lib}/**/*.test.ts"],
        exclude: serviceTests,
        testTimeout: 90_000,
        // Loading the engine again for each file would take a third of the time.
        isolate: false,
        unstubEnvs: true,
      }),
      project("services", {
        include: serviceTests,
        exclude: ["**/postgres.test.ts"],
        testTimeout: 240_000,
        hookTimeout: 120_000,
      }),
      // Those of them that use a database, again.
      project("postgres", {
        include: testsThatHave(/withDatabase\(\)/),
        exclude: ["**/sqlite.test.ts", ...longTestsLeftOut("postgres")],
        globalSetup: "e2e/lab/postgres.mjs",
        testTimeout: 240_000,
        hookTimeout: 120_000,
      }),
      project("record-release", { include: ["e2e/releases/record.ts"], ...onOneEngine }),
      project("compose", { include: ["e2e/compose/{compare,adopt}.ts"], ...onOneEngine }),
      project("engine", { include: ["e2e/**/*.test.ts"], exclude: ["e2e/faults/**"], ...onOneEngine }),
      project("faults", {
        include: ["e2e/faults/*.test.ts"],
        exclude: [OUTAGES, ...longTestsLeftOut("faults")],
        ...onOneEngine,
      }),
      project("outages", { include: [OUTAGES], ...onOneEngine }),
    ],
  },
});
