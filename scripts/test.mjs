// `npm test` runs every suite. `npm test -- SUITE ARGS…` runs one, and passes it the arguments.
import { spawnSync } from "node:child_process";
import { LAB, labName, startLab, stopLab } from "./lab.mjs";
import { build, bundle, install, main, run } from "./setup.mjs";

const SCENARIO_FOLDERS = ["e2e/conformance/scenarios"];

const node = process.execPath;
const lab = labName("test");
const vitest = (project, args) => ["node_modules/vitest/vitest.mjs", "run", "--project", project, ...args];

/** The server, the browser and the containers' ports all meet inside the engine's network namespace. */
const inLab = (args, env) => run(LAB, ["exec", lab, node, ...args], { PLANDOCK_LAB: lab, ...env });

async function findChromium() {
  const find = () =>
    spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], {
      encoding: "utf8",
    }).stdout.trim();
  if (!find())
    await run("sh", ["-c", "apt-get update -q && apt-get install -yq --no-install-recommends chromium"], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  return find();
}

const suites = {
  unit: { prepare: bundle, run: (args) => run(node, vitest("unit", args)) },
  engine: { prepare: bundle, needsLab: true, run: (args) => inLab(vitest("engine", args)) },
  scenarios: {
    prepare: bundle,
    needsLab: true,
    async run(args) {
      const tool = `'${node}' '${process.cwd()}/bin/plandock.js'`;
      for (const cases of SCENARIO_FOLDERS)
        await run(node, ["e2e/conformance/scenarios.mjs", "--tool", tool, "--lab", lab, "--cases", cases, ...args]);
    },
  },
  browser: {
    prepare: build,
    needsLab: true,
    run: async (args) =>
      inLab(["node_modules/@playwright/test/cli.js", "test", ...args], { CHROMIUM: await findChromium() }),
  },
};

await main(async () => {
  const [name, ...args] = process.argv.slice(2);
  if (name && !Object.hasOwn(suites, name))
    throw new Error(`There is no suite ${name}. There are: ${Object.keys(suites).join(", ")}.`);
  const chosen = name ? [suites[name]] : Object.values(suites);
  const needsLab = chosen.some((suite) => suite.needsLab);

  // Whatever a test forgets, it cannot reach the user's own Docker.
  process.env.DOCKER_HOST = needsLab ? startLab(lab) : "unix:///nonexistent";
  try {
    await install();
    for (const prepare of new Set(chosen.map((suite) => suite.prepare))) await prepare();
    for (const suite of chosen) await suite.run(args);
  } finally {
    if (needsLab) stopLab(lab);
  }
});
