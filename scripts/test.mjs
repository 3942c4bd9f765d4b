// `npm test` runs every suite but those on request, and `npm test -- all` adds those that download other tools.
// `npm test -- SUITE ARGS…` runs one, and passes it the arguments.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { LAB, labName, startLab, stopLab } from "./lab.mjs";
import { LONG_TESTS, longTestsToRun } from "./long-tests.mjs";
import { installPackage } from "./package.mjs";
import { build, bundle, install, main, run } from "./setup.mjs";

const node = process.execPath;
// Reading these costs each of a suite's many processes a fifth of a second, and a suite downloads nothing with Node.
const QUICK_START = { NODE_EXTRA_CA_CERTS: "" };
const vitest = (project, args) => ["node_modules/vitest/vitest.mjs", "run", "--project", project, ...args];

/** The server, the browser and the containers' ports all meet inside the engine's network namespace. */
const inLab = ({ name, host }, args, env) =>
  run(LAB, ["exec", name, node, ...args], { ...QUICK_START, PLANDOCK_LAB: name, DOCKER_HOST: host, ...env });

function play({ name }, args, wrapper = []) {
  // The runner splits this at spaces, and takes quotes literally.
  const tool = `${node} ${process.cwd()}/bin/plandock.js`;
  const [command, ...before] = [...wrapper, node];
  return run(
    command,
    [...before, "e2e/conformance/scenarios.mjs", "--tool", tool, "--lab", name, ...args],
    QUICK_START,
  );
}

const playWithPlugins = (lab, prefix, ...flags) =>
  play(lab, ["--cases", "e2e/plugins/scenarios", prefix], ["e2e/lab/reference-tools", ...flags]);

/** It reads a limit through `docker exec`, which a busy runc 1.1.5 sometimes sets wrongly (opencontainers/runc#4195). */
const RACY = "docker-hardening.scenario";

async function playScenarios(lab, args) {
  if (args.length > 0) return play(lab, args);
  await play(
    lab,
    readdirSync("e2e/conformance/scenarios").filter((file) => file.endsWith(".scenario") && file !== RACY),
  );
  await play(lab, ["--cases", "e2e/cases/scenarios"]);
}

const browse = async (lab, args, env) =>
  inLab(lab, ["node_modules/@playwright/test/cli.js", "test", ...args], { CHROMIUM: await findChromium(), ...env });

/** Suites with the same `lab` take turns on one engine, and the engines work side by side. */
const suites = {
  unit: { run: (_lab, args) => run(node, vitest("unit", args), QUICK_START) },
  services: { run: (_lab, args) => run(node, vitest("services", args), QUICK_START) },
  postgres: { run: (_lab, args) => run(node, vitest("postgres", args), QUICK_START) },
  "record-release": { lab: "engine", onRequest: true, run: (lab, args) => inLab(lab, vitest("record-release", args)) },
  scenarios: { lab: "cli", run: playScenarios },
  // These download Terraform, OpenTofu and real providers, and a current Docker engine.
  handover: {
    lab: "engine",
    onRequest: true,
    run: (lab, args) => play(lab, ["--cases", "e2e/handover", ...args], ["e2e/lab/reference-tools"]),
  },
  plugins: { lab: "engine", onRequest: true, run: (lab) => playWithPlugins(lab, "plugin-") },
  // The AWS and OpenStack providers and moto are 2 GB, so this one is not part of `all`.
  cloud: { lab: "engine", onRequest: true, run: (lab) => playWithPlugins(lab, "cloud-", "--cloud") },
  // It downloads Docker Compose, and is not part of `all` either.
  compose: {
    lab: "engine",
    onRequest: true,
    run: ({ name, host }, args) =>
      run("e2e/lab/reference-tools", ["--compose", LAB, "exec", name, node, ...vitest("compose", args)], {
        PLANDOCK_LAB: name,
        DOCKER_HOST: host,
      }),
  },
  "new-engine": {
    lab: "new",
    onRequest: true,
    run: (lab, args) => play(lab, args.length ? args : ["course-", "release-", RACY, ...longTestsToRun("new-engine")]),
  },
  engine: { lab: "engine", run: (lab, args) => inLab(lab, vitest("engine", args)) },
  faults: { lab: "cli", run: (lab, args) => inLab(lab, vitest("faults", args)) },
  outages: { lab: "engine", run: (lab, args) => inLab(lab, vitest("outages", args)) },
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

function choose(wanted) {
  const usual = Object.keys(suites).filter((name) => !suites[name].onRequest);
  if (!wanted) return usual;
  if (wanted === "all") return [...usual, "handover", "plugins", "new-engine"];
  if (Object.hasOwn(suites, wanted)) return [wanted];
  throw new Error(`There is no suite ${wanted}. There are: ${Object.keys(suites).join(", ")}.`);
}

await main(async () => {
  const [wanted, ...args] = process.argv.slice(2);
  const chosen = choose(wanted);
  if (chosen.length > 1) {
    process.env.WITHOUT_LONG_TESTS = "1";
    for (const [name, files] of Object.entries(LONG_TESTS))
      console.log(`Only \`npm test -- ${name}\` runs ${files.join(", ")}.`);
  }
  const outcomes = [];
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (stopping = true));
  // These follow the CLI's suites, which end long before the engine's and the browser's.
  const late = chosen.length > 1 ? ["services", "postgres"] : [];
  async function runOn(lab) {
    const own = chosen.filter((name) => suites[name].lab === lab?.purpose && !late.includes(name));
    for (const name of lab?.purpose === "cli" ? [...own, ...late] : own) {
      if (stopping) return;
      const start = Date.now();
      const error = await suites[name].run(lab, args).catch((error) => error);
      outcomes.push({ name, error, seconds: Math.round((Date.now() - start) / 1000) });
    }
  }

  // Whatever a test forgets, it cannot reach the user's own Docker or database, or a provider registry.
  process.env.DOCKER_HOST = "unix:///nonexistent";
  process.env.TF_CLI_CONFIG_FILE = join(process.cwd(), "e2e/lab/no-registry.tfrc");
  delete process.env.DATABASE_URL;
  const labs = [];
  try {
    const installing = install();
    for (const purpose of new Set(chosen.flatMap((name) => suites[name].lab ?? []))) {
      const name = labName(purpose) + (purpose === "new" ? "-new" : "");
      labs.push({ purpose, name, host: startLab(name) });
    }
    await installing;
    // Inside a lab there is no route to Debian's packages.
    if (labs.length > 0) (await import("../e2e/lab/postgres.mjs")).postgresPrograms();
    // Nor to conda-forge, whose tls plugin and Gitea browser tests need.
    if (wanted === "all") await run("e2e/lab/reference-tools", ["--gitea", "true"]);
    await bundle();
    // The browser's lane is the longest, so what it needs is built before the others compete with it.
    const needsPages = chosen.includes("browser") || chosen.includes("package");
    await Promise.all([runOn(undefined), needsPages && build({ isBundled: true })]);
    await Promise.all(labs.map(runOn));
  } finally {
    for (const { name } of labs) stopLab(name);
  }
  for (const { name, error, seconds } of outcomes)
    console.log(`${name}: ${error ? `FAILED. ${error.message}` : "passed"} (${seconds} s)`);
  if (stopping || outcomes.some(({ error }) => error)) process.exitCode = 1;
});
