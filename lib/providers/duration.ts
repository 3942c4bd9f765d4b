import type { Complaint } from "./fields";
import { invalid } from "./validation";

const nanosecondsPer: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 6e10,
  h: 36e11,
};
const part = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** A duration such as "1m30s", in nanoseconds; NaN if it is not one. */
export function parseDuration(text: string): number {
  if (text === "0") return 0;
  const parts = [...text.matchAll(part)];
  if (!text || parts.map(([whole]) => whole).join("") !== text) return NaN;
  return Math.round(parts.reduce((total, [, amount, unit]) => total + Number(amount) * nanosecondsPer[unit], 0));
}

export const validateDuration = (text: string): Complaint | undefined =>
  Number.isNaN(parseDuration(text)) ? invalid('The value must be a duration such as "30s" or "1m30s".') : undefined;
