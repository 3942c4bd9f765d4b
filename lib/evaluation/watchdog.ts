// A thread of the evaluation's process. The main one may be deep in a loop, and unable to watch itself.
import { readdirSync, readFileSync, writeSync } from "node:fs";
import { workerData } from "node:worker_threads";

/** The main thread raises `pulse` whenever its event loop comes round. */
export type Watch = Readonly<{ memoryMb: number; computeSeconds: number; pulse: Int32Array; parent: number }>;

const { memoryMb, computeSeconds, pulse, parent }: Watch = workerData;

/** Processor time, so that a busy machine does not count against a configuration. */
function secondsUsed(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function unlessEnded(count: () => number): number {
  try {
    return count();
  } catch {
    // The process has just ended, or this is not Linux.
    return 0;
  }
}

const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** A binary's own pages are shared, and do not count. */
function bytesOf(pid: string): number {
  const sizes = readFileSync(`/proc/${pid}/status`, "utf8").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm);
  return 1024 * sum(Array.from(sizes, ([, kilobytes]) => Number(kilobytes)));
}

/** The process's plugins, and whatever they start. */
function bytesOfDescendants(pid: number | string): number {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return sum(children.map((child) => unlessEnded(() => bytesOf(child) + bytesOfDescendants(child))));
}

function end(reason: string): void {
  try {
    writeSync(2, reason);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

let pluginBytes = 0;
setInterval(() => (pluginBytes = unlessEnded(() => bytesOfDescendants(process.pid))), 1000);

let rested = secondsUsed();
setInterval(() => {
  if (Atomics.exchange(pulse, 0, 0)) rested = secondsUsed();
  if (process.memoryUsage.rss() + pluginBytes > memoryMb * 2 ** 20) end("out of memory");
  else if (secondsUsed() - rested > computeSeconds) end("out of time");
  else if (process.ppid !== parent) end("orphaned");
}, 100);
