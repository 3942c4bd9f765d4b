// A large upload drops several times its size in buffers. V8 counts little of that towards its next collection, and from
// Node 24 on it collects so seldom that 150 MB of garbage piles up, which the process then never gives back.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { singleton } from "./singleton";

const PAUSE_MS = 50;

const collector = singleton("garbage collector", (): NodeJS.GCFunction => {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc");
});

let lastCollected = 0;

/** Frees the short-lived buffers of a long loop. It takes a few milliseconds, and does nothing if it has just done so. */
export function collectYoungGarbage(): void {
  if (performance.now() - lastCollected < PAUSE_MS) return;
  collector()({ type: "minor" });
  lastCollected = performance.now();
}
