import { expect, test } from "vitest";
import { rejectionsOf, revertedBefore } from "./reverted-before";

const shown = (text) => ({ kind: { "?": "unknown", "*": "secret" }[text] ?? "string", text });
const change = (key, path, before, after, more = {}) => ({
  key,
  block: key.replace(/\[.*/, ""),
  rows: [
    { path, change: before === after && after !== "*" ? "same" : "change", before: shown(before), after: shown(after) },
  ],
  ...more,
});
const bump = (from, to, more?) => change("docker_image.web", "name", from, to, more);
const undone = (...changes) => ({ number: 4, how: "undone", changes });
const reverted = (...changes) => ({ number: 5, how: "reverted", changes });
const accepted = (...changes) => ({ number: 6, how: "accepted", changes });
const found = async (changes, ...setbacks) =>
  revertedBefore({ changes, graph: [] }, await rejectionsOf(setbacks)).map(
    ({ address, message }) => `${address}: ${message}`,
  );

test("an undo rejects what its run brought, and a revert what it took away", async () => {
  expect(await found([bump("web:1", "web:2")], undone(bump("web:1", "web:2")))).toEqual([
    'docker_image.web: This plan brings back name = "web:2", as in run 4, which was undone.',
  ]);
  expect(await found([bump("web:1", "web:2")], reverted(bump("web:2", "web:1")))).toEqual([
    'docker_image.web: This plan brings back name = "web:2", which run 5 reverted.',
  ]);
});

test.each([
  ["another value", bump("web:1", "web:3"), bump("web:1", "web:2")],
  ["a value that stays", bump("web:2", "web:2"), bump("web:1", "web:2")],
  ["an unknown value", bump("web:1", "?"), bump("web:1", "?")],
  ["another object", change("docker_image.db", "name", "web:1", "web:2"), bump("web:1", "web:2")],
  [
    "a tag that is now another image",
    bump("web:1", "web:2", { imageDigest: "b" }),
    bump("web:1", "web:2", { imageDigest: "a" }),
  ],
  ["another secret", bump("*", "*", { secrets: ["b"] }), bump("*", "*", { secrets: ["a"] })],
])("%s is no return", async (_, now, then) => expect(await found([now], undone(then))).toEqual([]));

test("a secret is named and not shown, and a block's instances share one finding", async () => {
  const both = [0, 1].map((index) =>
    change(`docker_container.web[${index}]`, 'env["KEY"]', "*", "*", { secrets: ["a"] }),
  );
  expect(await found(both, undone(...both))).toEqual([
    'docker_container.web: This plan brings back the same env["KEY"], as in run 4, which was undone.',
  ]);
});

test("a new object counts as a whole and by its image, so that mending it raises no warning", async () => {
  const created = (image, command) => ({
    ...change("docker_container.web", "", "", ""),
    kind: "create",
    rows: Object.entries({ name: "web", image, command }).map(([path, text]) => ({
      path,
      change: "add",
      after: shown(text),
    })),
  });
  const setback = undone(created("web:2", "serve"));
  expect(await found([created("web:3", "serve")], setback)).toEqual([]);
  expect(await found([created("web:2", "other")], setback)).toEqual([
    expect.stringContaining('back image = "web:2", as in'),
  ]);
  expect(await found([created("web:2", "serve")], setback)).toEqual([
    expect.stringContaining("and the same arguments"),
  ]);
});

test("only the value that was applied in spite of the warning is forgiven", async () => {
  const [image, limit] = ["image", "memory"].map((path) => change("docker_container.web", path, "1", "2"));
  expect(await found([image, limit], undone(image, limit), accepted(limit))).toEqual([
    'docker_container.web: This plan brings back image = "2", as in run 4, which was undone.',
  ]);
});

test("a value that is taken back again is no longer forgiven, and the latest run is named", async () => {
  const up = bump("web:1", "web:2");
  expect(await found([up], undone(up), accepted(up), { ...undone(up), number: 7 })).toEqual([
    expect.stringContaining("as in run 7"),
  ]);
});
