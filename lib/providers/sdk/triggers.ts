import { isDeepStrictEqual } from "node:util";
import { t } from "@/lib/values/type";
import { optional } from "./fields";

type Entries = Record<string, string> | undefined;

/** A map whose only use is that a change to it replaces the resource. Entries that are null count for nothing. */
export const triggers = {
  ...optional(t.map(t.string)),
  forcesReplacement: true,
  changesInPlace: (prior: Entries, next: Entries): boolean => isDeepStrictEqual(prior ?? {}, next),
} as const;
