import { defineConfig } from "vitest/config";

const project = (name, test) => ({ resolve: { alias: { "@": import.meta.dirname } }, test: { name, ...test } });

export default defineConfig({
  test: {
    projects: [
      project("unit", { include: ["{app,components,lib}/**/*.test.ts"], testTimeout: 30_000 }),
      // These share one engine, so they take turns.
      project("engine", {
        include: ["e2e/**/*.test.ts"],
        testTimeout: 180_000,
        hookTimeout: 180_000,
        fileParallelism: false,
      }),
    ],
  },
});
