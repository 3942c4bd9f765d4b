import { createHash, randomBytes } from "node:crypto";
import { type Complaint, required } from "@/lib/providers/sdk/fields";
import { atLeast, invalid, failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

const longest = 1_000_000;

export const withinLimit =
  (minimum: number) =>
  (length: number): Complaint | undefined =>
    length > longest ? invalid(`The value must be at most ${longest}.`) : atLeast(minimum)(length);

export const length = { ...required(t.number), validate: withinLimit(1) } as const;

/** Gives whole numbers from 0 up to, but not including, a bound. */
export type Picker = (bound: number) => number;

/** With a seed, the same numbers every time. */
export function picker(seed?: string): Picker {
  let count = 0;
  return (bound) => {
    const bytes = seed ? createHash("sha256").update(`${count++}:${seed}`).digest() : randomBytes(16);
    // 128 bits make the remainder's bias too small to matter.
    return Number(BigInt(`0x${bytes.toString("hex", 0, 16)}`) % BigInt(bound));
  };
}

export function shuffled<Item>(items: readonly Item[], pick: Picker): Item[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = pick(last + 1);
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

export const failImport = (expected: string): never => failCall("Invalid import ID", `The ID must be ${expected}.`);
