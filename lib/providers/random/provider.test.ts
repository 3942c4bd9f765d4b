import { compareSync } from "bcryptjs";
import { expect, test } from "vitest";
import { driver } from "@/lib/providers/sdk/testing";
import { randomProvider } from "./provider";

const random = (kind) => driver(randomProvider(), `random_${kind}`);

test.each([
  ["id", { byte_length: 2, prefix: "p-" }, "hex", /^p-[0-9a-f]{4}$/],
  ["bytes", { length: 3 }, "base64", /^[A-Za-z0-9+/]{4}$/],
  ["integer", { min: -1, max: -1 }, "id", /^-1$/],
  ["integer", { min: 0, max: 2 ** 63 }, "id", /^\d{1,16}$/],
  ["pet", { length: 4, prefix: "a", separator: "_" }, "id", /^a(_[a-z]+){4}$/],
  ["string", { length: 30, number: false, special: false }, "result", /^[A-Za-z]{30}$/],
  ["string", { length: 3, min_special: 3, override_special: "🙂" }, "result", /^🙂🙂🙂$/u],
  ["uuid4", {}, "result", /^.{8}-.{4}-4.{3}-[89ab].{3}-.{12}$/],
  ["uuid7", {}, "result", /^.{8}-.{4}-7.{3}-[89ab].{3}-.{12}$/],
])("random_%s with %j has a %s like %s", async (kind, config, name, shape) => {
  expect((await random(kind).created(config))[name]).toMatch(shape);
});

test("a password stays out of its id, and its hash checks", async () => {
  const { id, result, bcrypt_hash } = await random("password").created({ length: 12 });
  expect([id, bcrypt_hash.slice(0, 7), compareSync(result, bcrypt_hash)]).toEqual(["none", "$2a$10$", true]);
});

test("a seed repeats a shuffle", async () => {
  const config = { input: [..."abcdefghij"], seed: "s" };
  const { result } = await random("shuffle").created(config);
  expect((await random("shuffle").created(config)).result).toEqual(result);
  expect(result.toSorted()).toEqual(config.input);
});

test("a null keeper replaces nothing", async () => {
  const prior = await random("uuid").apply({ keepers: { a: "1" } });
  expect((await random("uuid").plan({ keepers: { a: "1", b: null } }, prior)).replacePaths).toEqual([]);
});

test.each([
  [{ length: 2, min_upper: 3 }, "at least the sum"],
  [{ length: 2, upper: false, lower: false, numeric: false, special: false }, "At least one"],
  [{ length: 2e6 }, "at most"],
])("a string of %j is refused", async (config, detail) => {
  expect((await random("string").problems(config))[0].detail).toContain(detail);
});

test.each(["id", "bytes", "integer", "uuid"])("random_%s refuses a malformed import ID", (kind) =>
  expect(random(kind).import("!")).rejects.toThrow("The ID must be"),
);
