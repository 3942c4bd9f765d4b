// Times Plandock's CLI and OpenTofu in turn, whole process. See docs/performance.md.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { labName, startLab, stopLab } from "../scripts/lab.mjs";

const limitSeconds = 120;
const plandock = [process.execPath, join(import.meta.dirname, "../bin/plandock.js")];
const tofu = spawnSync("tofu", ["version"]).error
  ? [join(import.meta.dirname, "../e2e/lab/reference-tools"), "tofu"]
  : ["tofu"];
const steps = { plan: ["plan"], apply: ["apply", "-auto-approve"] };
const dockerSteps = { ...steps, "no-change plan": ["plan"], destroy: ["destroy", "-auto-approve"] };

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "3" } },
});
const workloads =
  positionals.length > 0
    ? positionals
    : ["language:1000", "chain:1000", "language:10000", "chain:10000", "containers:50"];

/** The most memory that a process has held so far, in MB; Linux only. */
function peakMemory(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
  } catch {
    return 0;
  }
}

async function measure([program, ...words], cwd) {
  const start = performance.now();
  const child = spawn(program, words, {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: limitSeconds * 1000,
    killSignal: "SIGKILL",
  });
  child.stdout.resume();
  let memory = 0;
  const watcher = setInterval(() => (memory = Math.max(memory, peakMemory(child.pid))), 10);
  const [code] = await once(child, "close");
  clearInterval(watcher);
  if (code !== 0 && !child.killed) throw new Error(`${program} ${words.join(" ")} failed in ${cwd}`);
  return { seconds: (performance.now() - start) / 1000, memory, wasStopped: child.killed };
}

/** Takes one tool through the steps in a new folder. */
async function play(command, kind, size) {
  const folder = mkdtempSync(join(tmpdir(), "plandock-bench-"));
  execFileSync(process.execPath, [join(import.meta.dirname, "workload.mjs"), kind, size, folder]);
  await measure([...command, "init"], folder);
  const results = {};
  for (const [name, words] of Object.entries(kind === "containers" ? dockerSteps : steps)) {
    results[name] = await measure([...command, ...words, "-input=false", "-no-color"], folder);
  }
  rmSync(folder, { recursive: true });
  return results;
}

const median = (results) => results.toSorted((one, other) => one.seconds - other.seconds)[results.length >> 1];

const tofuVersion = execFileSync(tofu[0], [...tofu.slice(1), "version"], { encoding: "utf8" });
if (workloads.some((workload) => workload.startsWith("containers"))) {
  const lab = labName("bench");
  process.env.DOCKER_HOST = startLab(lab);
  process.on("exit", () => stopLab(lab)).on("SIGINT", () => process.exit(130));
}

console.log(`${tofuVersion.split("\n")[0]}, Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log("| workload | step | Plandock | OpenTofu | times as fast | Plandock memory | OpenTofu memory |");
console.log("| --- | --- | --- | --- | --- | --- | --- |");
for (const workload of workloads) {
  const [kind, size] = workload.split(":");
  const [ours, theirs] = [[], []];
  for (let run = 0; run < Number(options.runs); run++) {
    ours.push(await play(plandock, kind, size));
    // A run that met the limit would only meet it again.
    if (!theirs.flatMap(Object.values).some(({ wasStopped }) => wasStopped)) theirs.push(await play(tofu, kind, size));
  }
  for (const step of Object.keys(ours[0])) {
    const [own, other] = [ours, theirs].map((runs) => median(runs.map((results) => results[step])));
    const bound = other.wasStopped ? "over " : "";
    const times = [
      `${own.seconds.toFixed(2)} s`,
      `${bound}${other.seconds.toFixed(2)} s`,
      bound + (other.seconds / own.seconds).toFixed(1),
    ];
    console.log(
      `| ${[`${kind} ${size}`, step, ...times, `${Math.round(own.memory)} MB`, `${Math.round(other.memory)} MB`].join(" | ")} |`,
    );
  }
}
