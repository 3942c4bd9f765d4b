import { formatTimestamp, parseTimestamp, wallClock } from "@/lib/language/functions/time";
import { calendarParts } from "@/lib/language/functions/time-provider";
import {
  type Attributes,
  type Complaint,
  computed,
  derivedFrom,
  optional,
  optionalComputed,
} from "@/lib/providers/sdk/fields";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { t } from "@/lib/values/type";

export const now = (): string => new Date().toISOString().replace(/\.\d+/, "");

export const validateTimestamp = (text: string): Complaint | undefined =>
  parseTimestamp(text)
    ? undefined
    : { summary: "Invalid RFC3339 String Value", detail: 'The value must be a time such as "2030-01-31T12:00:00Z".' };

export const timestamp = { ...optionalComputed(t.string), validate: validateTimestamp } as const;

export type Span = Partial<Record<"years" | "months" | "days" | "hours" | "minutes" | "seconds", number>>;

export function shift(
  from: string,
  { years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0 }: Span,
): string {
  const time = parseTimestamp(from)!;
  const wall = wallClock(time);
  // In turn, as the reference does: a month after 31 January depends on whether the days come first.
  wall.setUTCDate(wall.getUTCDate() + days);
  wall.setUTCHours(wall.getUTCHours() + hours, wall.getUTCMinutes() + minutes);
  wall.setUTCMonth(wall.getUTCMonth() + months);
  wall.setUTCSeconds(wall.getUTCSeconds() + seconds);
  wall.setUTCFullYear(wall.getUTCFullYear() + years);
  return formatTimestamp({ ...time, nanoseconds: BigInt(wall.getTime() - time.offset * 60_000) * 1_000_000n });
}

const part = computed(t.number);
const partFields = { year: part, month: part, day: part, hour: part, minute: part, second: part, unix: part };

export const triggers = { ...optional(t.map(t.string)), forcesReplacement: true } as const;
/** `sources` are the arguments that can give the moment. */
export const momentFields = (...sources: string[]) =>
  ({ triggers, ...derivedFrom(sources, { id: computed(t.string), ...partFields }) }) as const;

export function partsOf(moment: string): Attributes<typeof partFields> {
  const parts = calendarParts(parseTimestamp(moment)!);
  return Object.fromEntries(Object.keys(partFields).map((name) => [name, parts[name]]));
}

export const unknownParts = Object.fromEntries(Object.keys(partFields).map((name) => [name, UNKNOWN]));
