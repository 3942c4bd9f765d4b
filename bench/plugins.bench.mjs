// Times a plan of the AWS scenario, whole process, by Plandock and by OpenTofu in turn. See docs/performance.md.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values: options } = parseArgs({
  options: { runs: { type: "string", default: "5" }, here: { type: "boolean" } },
});
const inRepository = (path) => join(import.meta.dirname, "..", path);

// `--here` takes tofu and the mirror from the environment, as this gives them.
if (!options.here) {
  const again = ["--cloud", process.execPath, ...process.argv.slice(1), "--here"];
  process.exit(spawnSync(inRepository("e2e/lab/reference-tools"), again, { stdio: "inherit" }).status ?? 1);
}

const scenario = readFileSync(inRepository("e2e/plugins/scenarios/cloud-aws-subnets.scenario"), "utf8");
const root = mkdtempSync(join(tmpdir(), "plandock-bench-"));
const env = { ...process.env, XDG_CACHE_HOME: join(root, "cache"), AWS_EC2_METADATA_DISABLED: "true" };
const tools = { plandock: [process.execPath, inRepository("bin/plandock.js")], tofu: ["tofu"] };

function seconds(tool, command) {
  const [program, ...words] = tools[tool];
  const start = performance.now();
  const output = execFileSync(program, [...words, command, "-no-color"], {
    cwd: join(root, tool),
    env,
    encoding: "utf8",
  });
  if (command === "plan" && !output.includes("Plan: 4 to add")) throw new Error(`${tool} planned something else.`);
  return (performance.now() - start) / 1000;
}

try {
  for (const tool in tools) {
    mkdirSync(join(root, tool));
    writeFileSync(join(root, tool, "main.tf"), scenario.split("-- main.tf --\n")[1]);
    seconds(tool, "init");
  }
  const pair = () => Object.keys(tools).map((tool) => seconds(tool, "plan"));
  const cold = pair();
  const pairs = Array.from({ length: Number(options.runs) }, pair);
  const warm = [0, 1].map((at) => pairs.map((times) => times[at]).sort((a, b) => a - b)[pairs.length >> 1]);
  console.log("| schema cache | Plandock | OpenTofu | times as fast |\n| --- | --- | --- | --- |");
  for (const [name, [own, other]] of Object.entries({ cold, warm }))
    console.log(`| ${name} | ${own.toFixed(2)} s | ${other.toFixed(2)} s | ${(other / own).toFixed(1)} |`);
} finally {
  rmSync(root, { recursive: true });
}
