import { expect, test } from "vitest";
import { z } from "zod";
import { parseInput } from "./errors";

test.each([
  [z.string().max(2000), "x".repeat(2001), "The field it must have at most 2,000 characters."],
  [z.string().min(1), "", "The field it must not be empty."],
  [z.string(), undefined, "The field it is missing."],
  [z.string(), 7, "The field it must be text."],
  [z.coerce.number(), "many", "The field it must be a number."],
  [z.int(), 1.5, "The field it must be a whole number."],
  [z.number().positive(), 0, "The field it must be more than 0."],
  [z.array(z.string()).max(1), ["a", "b"], "The field it must have at most 1 item."],
  [z.array(z.object({ on: z.boolean() })), [{ on: 1 }], "The field it[0].on must be true or false."],
  [z.enum(["keep", "undo"]), "hunter2", "The field it must be keep or undo."],
  [z.email(), "ana", "The field it must be an email address, such as ana@example.com."],
  [z.strictObject({}), { extra: 1 }, "The field it cannot have extra."],
  [z.union([z.string(), z.number()]), null, "The field it is not valid."],
  [z.string().max(1, "Ours stands."), "ab", "Ours stands."],
])("%#: a refusal is a sentence that names its field", (schema, it, message) =>
  expect(() => parseInput(z.object({ it: schema }), { it })).toThrow(expect.objectContaining({ message, field: "it" })),
);

test("input of the wrong shape altogether names no field", () =>
  expect(() => parseInput(z.object({}), [])).toThrow("The request must be an object."));
