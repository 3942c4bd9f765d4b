import type { ApplyContext, CallContext, Change, PlannedChange, Stored } from "@/lib/engine/provider";
import { fromJson, type Json, typeFromJson } from "@/lib/values/json";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { set } from "@/lib/values/set";
import type { Type } from "@/lib/values/type";
import { list, nullOf, type Path, unknown, type Value } from "@/lib/values/value";
import { type Field, type Fields, isBlock, mapFields, objectType } from "./fields";
import { defaultOf, toAttributes, toDraft, withAttributes } from "./plain";
import { completePlanned, isUnset, keepEquivalent, planFields, replacePaths, type Rules } from "./planning";
import { type Notes, NOTES, type PrivateData, readPrivate, withNotes, writePrivate } from "./private-data";
import type { Planning, Resource } from "./resource";
import { failCall } from "./validation";
import { planZeros, storedAttributes } from "./zeros";

export type Bound<Client> = Readonly<{ resource: Resource<Client>; client: Client; rules: Rules }>;

const notesOf = (stored: Stored): Notes => readPrivate(stored).notes ?? {};

const resettables = new WeakMap<Fields, [Path, Field][]>();

/** The fields that reset when removed, each with its path, which may lead through blocks that appear once. */
const resettable = (schema: Fields): [Path, Field][] =>
  resettables.get(schema) ?? resettables.set(schema, findResettable(schema)).get(schema)!;

const findResettable = (schema: Fields): [Path, Field][] =>
  Object.entries(schema).flatMap(([name, field]): [Path, Field][] => {
    if (field.resetsWhenRemoved) return [[[name], field]];
    const inner = isBlock(field) && field.nesting === "list" && field.maxItems === 1 ? resettable(field.fields) : [];
    return inner.map(([path, nested]) => [[name, 0, ...path], nested]);
  });

const unknownAt = (value: Value, [step, ...rest]: Path): Value =>
  step === undefined
    ? unknown(value.type)
    : mapChildren(value, (child, at) => (at === step ? unknownAt(child, rest) : child));

type Request = Readonly<{ prior?: Stored; config: Value }>;

/** Makes unknown what was configured before and is no longer, and notes what is configured now. */
function planResets(
  fields: readonly [Path, Field][],
  planned: Value,
  config: Value,
  data: PrivateData,
): { value: Value; after: PrivateData } {
  let value = planned;
  const configured: string[] = [];
  for (const [path, field] of fields) {
    const name = path.join(".");
    if (!isUnset(field, valueAt(config, path) ?? nullOf())) configured.push(name);
    else if (data.configured?.includes(name)) value = unknownAt(value, path);
  }
  return { value, after: { ...data, configured } };
}

/** What the schema alone plans, with the private data to go with it. */
function planBySchema(
  schema: Fields,
  rules: Rules,
  { prior, config }: Request,
  before: PrivateData,
): { value: Value; after: PrivateData } {
  const { value, zeros } = planZeros(schema, planFields(schema, prior?.value, config, rules), config, before.zeros);
  const after = zeros || before.zeros ? { ...before, zeros } : before;
  const fields = resettable(schema);
  return fields.length > 0 ? planResets(fields, value, config, after) : { value, after };
}

const planningOf = (
  schema: Fields,
  { prior, config }: Request,
  value: Value,
  { configured, notes = {} }: PrivateData,
): Planning<Fields> => ({
  prior: prior && toAttributes(schema, prior.value),
  planned: toDraft(schema, value),
  config: toDraft(schema, config),
  isAdopted: !configured,
  notes,
});

export async function planChange<Client>(
  { resource, client, rules }: Bound<Client>,
  request: Request,
  context: CallContext,
): Promise<PlannedChange> {
  const { schema } = resource;
  const { prior } = request;
  const before = readPrivate(prior);
  const { value: planned, after } = planBySchema(schema, rules, request, before);
  const amendment = await resource.plan?.(client, planningOf(schema, request, planned, before), context);
  const value = amendment?.planned ? withAttributes(schema, planned, amendment.planned) : planned;
  const named: Path[] = amendment?.replace?.map((name) => [name]) ?? [];
  return {
    value,
    private: after === before ? prior?.private : writePrivate(after),
    replacePaths: prior ? named.concat(replacePaths(schema, prior.value, value, rules)) : [],
  };
}

export async function readResource<Client>(
  { resource, client, rules }: Bound<Client>,
  prior: Stored,
  context: CallContext,
): Promise<Stored | undefined> {
  const { schema } = resource;
  if (!resource.read) return prior;
  const found = await resource.read(client, toAttributes(schema, prior.value), context, notesOf(prior));
  if (!found) return undefined;
  const value = keepEquivalent(schema, prior.value, withAttributes(schema, prior.value, found), rules);
  return withNotes({ ...prior, value }, found[NOTES]);
}

export async function applyChange<Client>(
  { resource, client }: Bound<Client>,
  change: Change,
  context: ApplyContext,
): Promise<Stored | undefined> {
  const { schema } = resource;
  const prior = change.prior && storedAttributes(schema, change.prior);
  if (!change.planned) {
    if (prior) await resource.delete?.(client, prior, context, notesOf(change.prior!));
    return undefined;
  }
  const planned = storedAttributes(schema, change.planned);
  const notes = notesOf(change.planned);
  const made = prior
    ? await resource.update?.(client, { prior, planned }, context, notes)
    : await resource.create(client, planned, context, notes);
  const found = await resource.read?.(client, { ...planned, ...made }, context, { ...notes, ...made?.[NOTES] });
  const result = withAttributes(schema, change.planned.value, { ...made, ...found });
  const filled = Object.entries(found ?? {}).filter(([name]) => schema[name].filledIn && !Reflect.get(planned, name));
  const value = withAttributes(schema, completePlanned(change.planned.value, result), Object.fromEntries(filled));
  return withNotes({ value, private: change.planned.private }, made?.[NOTES]);
}

export async function importResource<Client>(
  { resource, client }: Bound<Client>,
  type: string,
  id: string,
  context: CallContext,
): Promise<Stored> {
  if (!resource.import)
    failCall("Resource Import Not Implemented", `A ${type} cannot be imported. Let an apply create it.`);
  const found = await resource.import(client, id, context);
  return withNotes({ value: withAttributes(resource.schema, undefined, found) }, found[NOTES]);
}

/** State holds a dynamic attribute together with its type. */
function storedValue(json: Json, type: Type): Value {
  if (type.kind !== "dynamic") return fromJson(json, type);
  const typed = json as Readonly<{ value: Json; type: Json }>;
  return fromJson(typed.value, typeFromJson(typed.type));
}

/** Reads attributes that any release wrote: those that have since gone are dropped, and new ones take their default. */
export function upgradeState(fields: Fields, json: Json): Value {
  const stored = json as Readonly<Record<string, Json | undefined>>;
  return mapFields(fields, (name, field) => {
    const item = stored[name];
    if (item === undefined || item === null) return defaultOf(field);
    if (!isBlock(field)) return storedValue(item, field.type);
    if (field.nesting === "single") return upgradeState(field.fields, item);
    const blocks = (item as readonly Json[]).map((block) => upgradeState(field.fields, block));
    return (field.nesting === "list" ? list : set)(objectType(field.fields), blocks);
  });
}
