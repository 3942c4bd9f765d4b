// A thread of the evaluation's process. The main one may be deep in a loop, and unable to watch itself.
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";

/** The main thread raises `pulse` whenever its event loop comes round. */
export type Watch = Readonly<{ memoryMb: number; computeSeconds: number; pulse: Int32Array; parent: number }>;

const { memoryMb, computeSeconds, pulse, parent }: Watch = workerData;

/** Processor time, so that a busy machine does not count against a configuration. */
function secondsUsed(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function end(reason: string): void {
  try {
    writeSync(2, reason);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

let rested = secondsUsed();
setInterval(() => {
  if (Atomics.exchange(pulse, 0, 0)) rested = secondsUsed();
  if (process.memoryUsage.rss() > memoryMb * 2 ** 20) end("out of memory");
  else if (secondsUsed() - rested > computeSeconds) end("out of time");
  else if (process.ppid !== parent) end("orphaned");
}, 100);
