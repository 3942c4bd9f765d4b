import { endOf } from "@/lib/config/graph/nodes";
import type { GraphNode } from "@/lib/review/graph/graph";
import { isJsonArray, isJsonObject, type Json } from "@/lib/values/json";
import type { ModuleJson } from "./plan-json";

/** `to` is a declaration's id. For a resource, `key` is an instance's as an address has it, such as `["a"]`. */
export type Reference = Readonly<{ to: string; key?: string; attribute?: string }>;

/** What a plan tells of a block without its constants. It tells nothing of what a local holds, or of a dynamic block. */
export type Declaration = Pick<GraphNode, "id" | "kind"> &
  Readonly<{
    /** What each argument or block refers to. The one expression of a variable or an output is `value`. */
    arguments: readonly (readonly [name: string, references: readonly Reference[]])[];
    /** What `count` or `for_each` refers to, if it has one. */
    repetition?: readonly Reference[];
    /** What else the block waits for. */
    after: readonly string[];
  }>;

const STEP = /([^.[]+)(\[(?:"(?:\\.|[^"\\])*"|\d+)\])?/g;
const BUILT_IN = ["count", "each", "path", "terraform", "tofu", "self"];

/** The expressions in an argument, or in blocks at any depth, each with the name that it is given to. */
export function expressionsIn(
  json: Json | undefined,
  name = "",
): { name: string; constant?: Json; references: string[] }[] {
  if (isJsonArray(json)) return json.flatMap((block) => expressionsIn(block, name));
  if (!isJsonObject(json)) return [];
  const { constant_value: constant, references } = json;
  if (constant !== undefined) return [{ name, constant, references: [] }];
  if (isJsonArray(references) && references.every((text) => typeof text === "string"))
    return [{ name, references: [...references] }];
  return Object.entries(json).flatMap(([inner, part]) => expressionsIn(part, inner));
}

function resolve(text: string, prefix: string): Reference[] {
  const steps = [...text.matchAll(STEP)];
  const names = steps.map(([, name]) => name);
  if (names.length < 2 || BUILT_IN.includes(names[0])) return [];
  const call = `${prefix}module.${names[1]}`;
  if (names[0] === "module") return [{ to: names[2] ? `${call}.output.${names[2]}` : endOf(call) }];
  const length = names[0] === "data" || names[0] === "ephemeral" ? 3 : 2;
  return [{ to: prefix + names.slice(0, length).join("."), key: steps[length - 1]?.[2], attribute: names[length] }];
}

/** Terraform lists each reference, and then each shorter form of it. */
const longest = (texts: readonly string[]): string[] =>
  texts.filter((text, at) => ![".", "["].some((next) => texts[at - 1]?.startsWith(text + next)));

const referencesIn = (json: Json | undefined, prefix: string): Reference[] =>
  expressionsIn(json).flatMap(({ references }) => longest(references).flatMap((text) => resolve(text, prefix)));

type Repeatable = Pick<ModuleJson["resources"][number], "count_expression" | "for_each_expression">;

function repetitionOf({ count_expression, for_each_expression }: Repeatable, prefix: string): Reference[] | undefined {
  const expression = count_expression ?? for_each_expression;
  return expression === null ? undefined : referencesIn(expression, prefix);
}

/** `given` holds a module's arguments, which are written in its caller. */
export function declarationsOf(
  module: ModuleJson,
  prefix = "",
  given = (_name: string): Reference[] => [],
): Declaration[] {
  const waitsFor = (addresses: readonly string[]): string[] => [
    ...addresses.flatMap((text) => resolve(text, prefix).map(({ to }) => to)),
    ...(prefix ? [prefix.slice(0, -1)] : []),
  ];
  const variables = Object.keys(module.variables).map((name): Declaration => ({
    id: `${prefix}var.${name}`,
    kind: "variable",
    arguments: [["value", given(name)]],
    after: [],
  }));
  const resources = module.resources.map((resource): Declaration => ({
    id: prefix + resource.address,
    kind: resource.mode === "managed" ? "resource" : "data",
    arguments: Object.entries(resource.expressions).map(([name, json]) => [name, referencesIn(json, prefix)]),
    repetition: repetitionOf(resource, prefix),
    after: waitsFor(resource.depends_on),
  }));
  const outputs = Object.entries(module.outputs).map(([name, { expression, depends_on }]): Declaration => ({
    id: `${prefix}output.${name}`,
    kind: "output",
    arguments: [["value", referencesIn(expression, prefix)]],
    after: waitsFor(depends_on),
  }));
  const calls = Object.entries(module.module_calls ?? {}).flatMap(([name, call]): Declaration[] => {
    const id = `${prefix}module.${name}`;
    const inside = call.module
      ? declarationsOf(call.module, `${id}.`, (name) => referencesIn(call.expressions[name], prefix))
      : [];
    const results = inside.filter((one) => one.id.startsWith(`${id}.output.`)).map((one) => ({ to: one.id }));
    return [
      { id, kind: "module", arguments: [], repetition: repetitionOf(call, prefix), after: waitsFor(call.depends_on) },
      ...inside,
      { id: endOf(id), kind: "module", arguments: [["value", results]], after: inside.map((one) => one.id) },
    ];
  });
  return [...variables, ...resources, ...calls, ...outputs];
}

export const referencesOf = ({ arguments: written, repetition = [] }: Declaration): Reference[] => [
  ...written.flatMap(([, references]) => references),
  ...repetition,
];

export const isLocal = (id: string): boolean => /^(module\.[^.]+\.)*local\./.test(id);
