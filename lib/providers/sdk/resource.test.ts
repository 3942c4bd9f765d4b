import { expect, test } from "vitest";
import { builtinProviders } from "@/lib/providers/registry";
import { toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { unknown } from "@/lib/values/value";
import { parseDuration } from "./duration";
import { computed, optional, optionalComputed, replacing, required } from "./fields";
import { defineProvider } from "./provider";
import { defineResource } from "./resource";
import { driver } from "./testing";
import { atLeast } from "./validation";

const box = defineResource({
  version: 1,
  schema: {
    id: computed(t.string),
    size: { ...optional(t.number), default: 1, validate: atLeast(1) },
    note: { ...optional(t.string), conflictsWith: ["size"] },
    ...replacing({
      name: { ...required(t.string), equivalent: (prior, next) => prior.toLowerCase() === next.toLowerCase() },
      command: { ...optionalComputed(t.string), resetsWhenRemoved: true },
      labels: { nesting: "set", fields: { key: required(t.string), value: optional(t.string) } },
      ports: { nesting: "list", fields: replacing({ inner: required(t.number), outer: optionalComputed(t.number) }) },
    }),
  },
  create: () => ({ id: "b1" }),
  read: (_client, prior) => ({
    name: prior.name.toUpperCase(),
    note: prior.note ?? "",
    command: prior.command ?? "inherited",
    ports: prior.ports.map((port) => ({ ...port, outer: port.outer ?? 4000 })),
  }),
});
const provider = defineProvider({ version: "1.0.0", zeroIsUnset: true, resources: { box } });
const boxes = driver(provider, "box");
const base = { name: "web", command: "run", labels: [{ key: "a" }, { key: "b" }], ports: [{ inner: 80 }] };

test("an apply keeps what was planned and fills in only the unknowns", async () => {
  expect(await boxes.created({ name: "web", ports: [{ inner: 80 }] })).toEqual({
    ...{ id: "b1", name: "web", size: 1, note: null, command: "inherited", labels: null },
    ports: [{ inner: 80, outer: 4000 }],
  });
});

test.each([
  [{}, []],
  [{ name: "WEB", note: "" }, []],
  [{ labels: [{ key: "b", value: "" }, { key: "a" }] }, []],
  [{ name: "api" }, ["name"]],
  [{ command: null }, ["command"]],
  [{ labels: [{ key: "a" }] }, ["labels"]],
  [{ ports: [{ inner: 80, outer: 1 }] }, ["ports.0.outer"]],
  [{ ports: [{ inner: 80 }, { inner: 81 }] }, ["ports", "ports.1.inner", "ports.1.outer"]],
])("the edit %j replaces because of %j", async (edit, paths) => {
  const prior = await boxes.apply(base);
  const planned = await boxes.plan({ ...base, ...edit }, prior);
  expect(planned.replacePaths.map((path) => path.join("."))).toEqual(paths);
  if (paths.length === 0) expect(toJson(planned.value)).toEqual(toJson(prior.value));
});

test("an unknown argument may differ, so it replaces", async () => {
  const planned = await boxes.plan(base, await boxes.apply(base), { name: unknown(t.string) });
  expect(planned.replacePaths).toEqual([["name"]]);
});

test("a refresh that finds another spelling reports no drift", async () => {
  const prior = await boxes.apply(base);
  expect(toJson((await boxes.read(prior)).value)).toEqual(toJson(prior.value));
});

test.each([
  [{ size: 0 }, "size", "at least 1"],
  [{ size: 2, note: "n" }, "note", 'together with "size"'],
  [{ ports: [{ inner: 1.5 }] }, "ports.0.inner", "whole number"],
])("%j is refused at %s", async (edit, path, detail) => {
  const [problem] = await boxes.problems({ ...base, ...edit });
  expect(problem.path.join(".")).toBe(path);
  expect(problem.detail).toContain(detail);
});

test("older state loses the attributes that have gone and gains defaults; newer state is refused", async () => {
  const upgraded = await provider.upgrade("box", 0, {
    id: "b1",
    name: "web",
    gone: 1,
    ports: [{ inner: 80, gone: 2 }],
  });
  expect(toJson(upgraded)).toMatchObject({ size: 1, labels: [], ports: [{ inner: 80, outer: null }] });
  await expect(provider.upgrade("box", 2, {})).rejects.toThrow("newer provider version");
});

test("a resource without an import says so", () => expect(boxes.import("b1")).rejects.toThrow("cannot be imported"));

test.each([
  ["1m30s", 90e9],
  ["1.5ms", 1.5e6],
  ["0", 0],
  ["10", NaN],
  ["1s and", NaN],
  ["", NaN],
])("the duration %j is %d ns", (text, nanoseconds) => expect(parseDuration(text)).toBe(nanoseconds));

test.each([
  ["hashicorp/local", "not available on the server"],
  ["hashicorp/aws", "no provider hashicorp/aws"],
])("the server's registry refuses %s", (source, reason) =>
  expect(builtinProviders({ localFiles: false })(source)).rejects.toThrow(reason),
);
