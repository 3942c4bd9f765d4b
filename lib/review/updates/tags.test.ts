import { expect, test } from "vitest";
import { newerTags } from "./tags";

test.each([
  ["1.27-alpine", "1.28-alpine 1.28 1.29.0-alpine 1.30-alpine-slim 1.26-alpine", { minor: "1.28-alpine" }],
  ["1.9.9", "1.9.10 1.9.11 1.10.0 1.11.2 1.11.1 10.0.0 2.0.0", { patch: "1.9.11", minor: "1.11.2", major: "10.0.0" }],
  ["v3.5.0", "v3.6.0-rc.1 3.6.0 v3.5.1", { patch: "v3.5.1" }],
  ["17-alpine", "18-alpine 19beta1-alpine 18.1-alpine", { major: "18-alpine" }],
  ["3", "20250108 edge latest", {}],
  ["24.04", "24.10 25.04 22.04", { minor: "24.10", major: "25.04" }],
  ["bookworm-20250101", "bookworm-20250317 trixie-20250401", { major: "bookworm-20250317" }],
  ["20250108", "20250317", { major: "20250317" }],
  ["1.2.3.4", "1.2.3.5", { patch: "1.2.3.5" }],
  ["2-arch", "3-arch", { major: "3-arch" }],
  ["1.0.0-rc1", "1.1.0-rc1", {}],
  ["1234567", "7654321", {}],
  ["sha-1abcdef", "sha-2abcdef", {}],
  ["latest", "1.0 2.0", {}],
])("%s among %s", (tag, offered, wanted) =>
  expect(Object.fromEntries(newerTags(tag, offered.split(" ")))).toEqual(wanted),
);
