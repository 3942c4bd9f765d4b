/** The files that a suite runs only when it is asked for by name. That keeps a whole run short enough on two slow cores. */
export const LONG_TESTS = {
  // Their time goes on git and on evaluations, and `services` runs them on SQLite.
  postgres: [
    "git/follow",
    "forges/follow",
    "modules/modules",
    "secrets",
    "lasting-secrets",
    "on-call",
    "external-plans",
    "shared-outputs",
    "promotion",
    "policies",
    "variable-sets",
    "drafts",
    "plan-only",
    "own-runs",
  ].map((name) => `lib/worker/${name}.test.ts`),
  faults: ["e2e/faults/snapshots.test.ts", "e2e/faults/watch.test.ts"],
  // `scenarios` plays these on Debian's engine.
  "new-engine": ["better-"],
};

export const longTestsLeftOut = (suite) => (process.env.WITHOUT_LONG_TESTS ? LONG_TESTS[suite] : []);

export const longTestsToRun = (suite) => (process.env.WITHOUT_LONG_TESTS ? [] : LONG_TESTS[suite]);
