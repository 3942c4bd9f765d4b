import { computed, optional, optionalComputed, type Attributes, type Complaint } from "@/lib/providers/fields";
import { UNKNOWN } from "@/lib/providers/plain";
import { t } from "@/lib/values/type";

const pattern = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** The clock on the wall, held in a Date as if it were UTC, and the zone that it hangs in. */
function split(timestamp: string): { wall: Date; zone: string } {
  const [, wall, zone] = pattern.exec(timestamp) ?? [];
  return { wall: new Date(`${wall}Z`), zone: zone?.replace(/^[+-]00:00$/, "Z") };
}

const join = (wall: Date, zone: string): string => wall.toISOString().replace(/\.\d+Z$/, zone);

export const now = (): string => join(new Date(), "Z");

export function validateTimestamp(timestamp: string): Complaint | undefined {
  // The comparison catches a day such as 30 February, which a Date rolls over.
  if (!Number.isNaN(Date.parse(timestamp)) && split(timestamp).wall.toJSON()?.startsWith(timestamp.slice(0, 19)))
    return undefined;
  return {
    summary: "Invalid RFC3339 String Value",
    detail: 'The value must be a time such as "2030-01-31T12:00:00Z".',
  };
}

export const timestamp = { ...optionalComputed(t.string), validate: validateTimestamp } as const;

export type Span = Partial<Record<"years" | "months" | "days" | "hours" | "minutes" | "seconds", number>>;

export function shift(
  from: string,
  { years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0 }: Span,
): string {
  const { wall, zone } = split(from);
  // In turn, as the reference does: a month after 31 January depends on whether the days come first.
  wall.setUTCDate(wall.getUTCDate() + days);
  wall.setUTCHours(wall.getUTCHours() + hours, wall.getUTCMinutes() + minutes);
  wall.setUTCMonth(wall.getUTCMonth() + months);
  wall.setUTCSeconds(wall.getUTCSeconds() + seconds);
  wall.setUTCFullYear(wall.getUTCFullYear() + years);
  return join(wall, zone);
}

const part = computed(t.number);
const partFields = { year: part, month: part, day: part, hour: part, minute: part, second: part, unix: part };

export const triggers = { ...optional(t.map(t.string)), forcesReplacement: true } as const;
export const momentFields = { id: computed(t.string), triggers, ...partFields };

export function partsOf(moment: string): Attributes<typeof partFields> {
  const { wall } = split(moment);
  return {
    year: wall.getUTCFullYear(),
    month: wall.getUTCMonth() + 1,
    day: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    second: wall.getUTCSeconds(),
    unix: Math.floor(Date.parse(moment) / 1000),
  };
}

export const unknownParts = Object.fromEntries(Object.keys(partFields).map((name) => [name, UNKNOWN]));
