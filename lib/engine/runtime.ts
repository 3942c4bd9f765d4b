import { setFlagsFromString } from "node:v8";

/** For a process that plans or applies once, and ends. */
export function tuneRuntime(): void {
  // By default the heap may grow fourfold between collections, most of it garbage.
  setFlagsFromString("--heap-growing-percent=40");
  // Most runs end before optimising their warm code pays, and waiting nearly halves their CPU time. Later V8s lack the flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=600000");
}
