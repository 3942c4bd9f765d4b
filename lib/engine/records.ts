import { isDeepStrictEqual } from "node:util";
import type { StateRecord } from "@/lib/state/state";
import { ConversionError } from "@/lib/values/convert";
import { concealedPaths, isConcealed, markConcealed, markSensitive } from "@/lib/values/flags";
import { isJsonObject, type Json } from "@/lib/values/json";
import { valueAt } from "@/lib/values/path";
import type { Type } from "@/lib/values/type";
import { nullOf, object, type Path, type Value } from "@/lib/values/value";
import type { Provider, Stored } from "./provider";
import { recordedPaths, withSchemaFlags } from "./schema/flags";
import { blockType, own, type ResourceSchema } from "./schema/schema";
import { fromStoredJson, toStoredJson } from "./schema/stored-json";

/** An object as the engine holds it. Unlike what a provider gets, its value has flags. */
export type FlaggedObject = Stored;

/** Providers upgrade resources only. A data source is read again at each plan, so what no longer fits is left null. */
function dataValue(schema: ResourceSchema, attributes: Json): Value {
  function attribute(name: string, type: Type): Value {
    try {
      return fromStoredJson((isJsonObject(attributes) ? own(attributes, name) : null) ?? null, type);
    } catch (thrown) {
      if (thrown instanceof ConversionError) return nullOf(type);
      throw thrown;
    }
  }
  return object(Array.from(blockType(schema).attributes, ([name, type]) => [name, attribute(name, type)] as const));
}

const startsWith = (path: Path, start: Path): boolean => start.every((step, index) => step === path[index]);

export async function decodeRecord(provider: Provider, schema: ResourceSchema, record: StateRecord): Promise<Value> {
  const { address, schemaVersion, attributes, sensitivePaths } = record;
  const value =
    address.mode === "data"
      ? dataValue(schema, attributes)
      : await provider.upgrade(address.type, schemaVersion, attributes, record.isFlat);
  const isRefined = (path: Path): boolean =>
    valueAt(value, path)?.kind === "set" &&
    sensitivePaths.some((other) => other.length > path.length && startsWith(other, path));
  const paths = sensitivePaths.filter((path) => !isRefined(path));
  return withSchemaFlags(schema, markConcealed(markSensitive(value, paths), record.concealedPaths ?? []));
}

type FlagFields = Pick<StateRecord, "sensitivePaths" | "mapKeySteps" | "concealedPaths">;
type ObjectFields = FlagFields & Pick<StateRecord, "schemaVersion" | "attributes" | "isFlat" | "private">;

export function flagFields(value: Value): FlagFields {
  const sensitivePaths = recordedPaths(value);
  const mapKeys = (path: Path): number[] =>
    [...path.keys()].filter((position) => valueAt(value, path.slice(0, position))?.kind === "map");
  const mapKeySteps = sensitivePaths.length > 0 ? sensitivePaths.map(mapKeys) : undefined;
  return { sensitivePaths, mapKeySteps, concealedPaths: concealedPaths(value) };
}

/** The part of a record that describes the object itself. What is still unknown is stored as null. */
export const objectFields = (schema: ResourceSchema, held: FlaggedObject): ObjectFields => ({
  schemaVersion: schema.version ?? 0,
  attributes: toStoredJson(held.value, blockType(schema)),
  isFlat: undefined,
  ...flagFields(held.value),
  private: held.private,
});

/** The very same record unless a field differs, so that what did not change is not stored again. */
export function revise(record: StateRecord, fields: Partial<StateRecord>): StateRecord {
  const names = Object.keys(fields) as (keyof StateRecord)[];
  return names.every((name) => isDeepStrictEqual(record[name], fields[name])) ? record : { ...record, ...fields };
}

export function recordedId({ attributes }: StateRecord): string | undefined {
  return isJsonObject(attributes) && typeof attributes.id === "string" ? attributes.id : undefined;
}

/** For progress lines, so not an id that is a secret. */
export function shownId(value: Value): string | undefined {
  const id = valueAt(value, ["id"]);
  return id?.kind === "string" && !isConcealed(id) ? id.value : undefined;
}
