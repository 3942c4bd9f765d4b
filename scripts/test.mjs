// `npm test` runs every suite but those on request. `npm test -- SUITE ARGS…` runs one, and passes it the arguments.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { LAB, labName, startLab, stopLab } from "./lab.mjs";
import { installPackage } from "./package.mjs";
import { build, bundle, install, main, run } from "./setup.mjs";

const SCENARIO_FOLDERS = ["e2e/conformance/scenarios", "e2e/cases/scenarios"];

const node = process.execPath;
const vitest = (project, args) => ["node_modules/vitest/vitest.mjs", "run", "--project", project, ...args];

/** The server, the browser and the containers' ports all meet inside the engine's network namespace. */
const inLab = ({ name, host }, args, env) =>
  run(LAB, ["exec", name, node, ...args], { PLANDOCK_LAB: name, DOCKER_HOST: host, ...env });

async function playScenarios({ name }, args, wrapper = []) {
  // The runner splits this at spaces, and takes quotes literally.
  const tool = `${node} ${process.cwd()}/bin/plandock.js`;
  const folders = args.includes("--cases") ? [[]] : SCENARIO_FOLDERS.map((folder) => ["--cases", folder]);
  const [command, ...before] = [...wrapper, node];
  for (const cases of folders)
    await run(command, [...before, "e2e/conformance/scenarios.mjs", "--tool", tool, "--lab", name, ...cases, ...args]);
}

const browse = async (lab, args, env) =>
  inLab(lab, ["node_modules/@playwright/test/cli.js", "test", ...args], { CHROMIUM: await findChromium(), ...env });

/** Suites with the same `lab` take turns on one engine, and the two engines work side by side. */
const suites = {
  unit: { run: (_lab, args) => run(node, vitest("unit", args)) },
  postgres: { run: (_lab, args) => run(node, vitest("postgres", args)) },
  "record-release": { onRequest: true, run: (_lab, args) => run(node, vitest("record-release", args)) },
  scenarios: { lab: "cli", run: playScenarios },
  // These two download Terraform and OpenTofu, and a current Docker engine.
  handover: {
    lab: "cli",
    onRequest: true,
    run: (lab, args) => playScenarios(lab, ["--cases", "e2e/handover", ...args], ["e2e/lab/reference-tools"]),
  },
  "new-engine": {
    lab: "new",
    onRequest: true,
    run: (lab, args) =>
      playScenarios(lab, ["--cases", SCENARIO_FOLDERS[0], ...(args.length ? args : ["course-", "better-"])]),
  },
  engine: { lab: "server", run: (lab, args) => inLab(lab, vitest("engine", args)) },
  browser: { lab: "server", onRequest: true, run: browse },
  // The browser suite again, but on the package, installed outside the checkout.
  package: {
    lab: "server",
    async run(lab, args) {
      const folder = mkdtempSync(join(tmpdir(), "plandock-package-"));
      try {
        await browse(lab, args, { PLANDOCK_BIN: await installPackage(folder) });
      } finally {
        rmSync(folder, { recursive: true });
      }
    },
  },
};

await main(async () => {
  const [only, ...args] = process.argv.slice(2);
  if (only && !Object.hasOwn(suites, only))
    throw new Error(`There is no suite ${only}. There are: ${Object.keys(suites).join(", ")}.`);
  const chosen = only ? [suites[only]] : Object.values(suites).filter((suite) => !suite.onRequest);
  async function runOn(lab) {
    for (const suite of chosen.filter((suite) => suite.lab === lab?.purpose)) await suite.run(lab, args);
  }

  // Whatever a test forgets, it cannot reach the user's own Docker or database.
  process.env.DOCKER_HOST = "unix:///nonexistent";
  delete process.env.DATABASE_URL;
  const labs = [];
  try {
    for (const purpose of new Set(chosen.flatMap((suite) => suite.lab ?? []))) {
      const name = labName(purpose) + (purpose === "new" ? "-new" : "");
      labs.push({ purpose, name, host: startLab(name) });
    }
    await install();
    // Inside a lab there is no route to Debian's packages.
    if (labs.some(({ purpose }) => purpose === "server")) (await import("../e2e/lab/postgres.mjs")).postgresPrograms();
    await (chosen.includes(suites.browser) || chosen.includes(suites.package) ? build() : bundle());
    await runOn(undefined);
    const failure = (await Promise.allSettled(labs.map(runOn))).find(({ status }) => status === "rejected");
    if (failure) throw failure.reason;
  } finally {
    for (const { name } of labs) stopLab(name);
  }
});
