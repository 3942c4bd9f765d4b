import type { Num } from "./number";
import type { Type } from "./type";

/** Flags cover the value that bears them and everything inside it. */
export type Flags = Readonly<{ sensitive?: boolean; ephemeral?: boolean }>;

type Tagged<Kind extends string, Fields = object> = Readonly<{ kind: Kind; type: Type } & Fields> & Flags;

export type Sequence = Tagged<"list" | "set" | "tuple", { items: readonly Value[] }>;
/** Entries are in key order. */
export type Mapping = Tagged<"map" | "object", { entries: ReadonlyMap<string, Value> }>;

export type Value =
  | Tagged<"null">
  | Tagged<"unknown">
  | Tagged<"string", { value: string }>
  | Tagged<"number", { value: Num }>
  | Tagged<"bool", { value: boolean }>
  | Sequence
  | Mapping;

/** Attribute names and map keys are strings; positions in a list, set or tuple are numbers. */
export type Path = readonly (string | number)[];
