import { expect, test } from "vitest";
import { formatGpus, parseGpus } from "./gpus";

test.each([
  ["all", { count: -1 }],
  ["2", { count: 2 }],
  ["count=all", { count: -1 }],
  ["driver=nvidia", { driver: "nvidia", count: 1 }],
  ["device=0", { device_ids: ["0"] }],
  ["device=GPU-3a23c669", { device_ids: ["GPU-3a23c669"] }],
  ["device=0,2", { device_ids: ["0", "2"] }],
  ['"device=0,2"', { device_ids: ["0", "2"] }],
  [`'"device=0,2"'`, { device_ids: ["0", "2"] }],
  ["capabilities=utility,2", { count: 2, capabilities: ["utility", "gpu"] }],
  ['all,"capabilities=compute,utility"', { count: -1, capabilities: ["compute", "utility", "gpu"] }],
  ['"device=0,1","options=a=b=c,d"', { device_ids: ["0", "1"], options: { a: "b=c", d: "" } }],
])("%s asks for %j, and an import writes what asks for the same", (text, request) => {
  const expected = { capabilities: ["gpu"], ...request };
  expect(parseGpus(text)).toEqual(expected);
  expect(parseGpus(formatGpus([expected]))).toEqual(expected);
});

test.each(["some", "1.5", "device=", "devices=0", "all,2", "2,device=0", '"device=0', "driver=a,driver=b", "all,"])(
  "%s is refused",
  (text) => expect(parseGpus(text)).toBeUndefined(),
);
