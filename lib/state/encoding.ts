import { type Json, parseJson, stringifyJson } from "@/lib/values/json";
import type { StateRecord } from "./state";

/** Fields are listed one by one so that equal records give equal text, however each was made. */
export function recordToJson(record: StateRecord): Json {
  const { module, mode, type, name, key } = record.address;
  return {
    address: { module: module.map((step) => ({ name: step.name, key: step.key })), mode, type, name, key },
    deposed: record.deposed,
    provider: record.provider,
    schemaVersion: record.schemaVersion,
    attributes: record.attributes,
    isFlat: record.isFlat,
    sensitivePaths: record.sensitivePaths,
    mapKeySteps: record.mapKeySteps,
    concealedPaths: record.concealedPaths,
    private: record.private,
    tainted: record.tainted,
    createBeforeDestroy: record.createBeforeDestroy,
    dependencies: record.dependencies,
    writtenBy: record.writtenBy,
  };
}

export const recordFromJson = (json: Json): StateRecord => json as StateRecord;

export const encodeRecord = (record: StateRecord): string => stringifyJson(recordToJson(record));
export const decodeRecord = (text: string): StateRecord => recordFromJson(parseJson(text));

export const isSameRecord = (a: StateRecord, b: StateRecord | undefined): boolean =>
  a === b || (b !== undefined && encodeRecord(a) === encodeRecord(b));
