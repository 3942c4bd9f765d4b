import { stringifyJson, toJson } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";
import { attribute } from "./plain";

/** One claim of this kind, unless the value is null or not yet known. */
export const claimTo = (kind: string, value: Value | undefined): string[] =>
  value && "value" in value ? [`${kind} ${stringifyJson(toJson(value))}`] : [];

/** Most services allow one object of each type and name. */
export const nameClaims = (type: string, object: Value): string[] => claimTo(type, attribute(object, "name"));
