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

/** Its plugins, and whatever they start. Their binaries' own pages are shared, and do not count. */
function bytesOfDescendants(pid: number | string): number {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    const own = (child: string): number =>
      1024 * Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${child}/status`, "utf8"))?.[1] ?? 0);
    return children.reduce((sum, child) => sum + own(child) + bytesOfDescendants(child), 0);
  } catch {
    // One of them has just ended, or this is not Linux.
    return 0;
  }
}

function end(reason: string): void {
  try {
    writeSync(2, reason);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

let pluginBytes = 0;
setInterval(() => (pluginBytes = bytesOfDescendants(process.pid)), 1000);

let rested = secondsUsed();
setInterval(() => {
  if (Atomics.exchange(pulse, 0, 0)) rested = secondsUsed();
  if (process.memoryUsage.rss() + pluginBytes > memoryMb * 2 ** 20) end("out of memory");
  else if (secondsUsed() - rested > computeSeconds) end("out of time");
  else if (process.ppid !== parent) end("orphaned");
}, 100);
