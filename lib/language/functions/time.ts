import { notNull } from "@/lib/language/unknowns";
import { t } from "@/lib/values/type";
import { fn, failFunction, failQuoting } from "./define";

/** Nanoseconds since 1970, and the zone's offset in minutes. */
export type Timestamp = Readonly<{ nanoseconds: bigint; offset: number }>;

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const units: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

export function parseTimestamp(text: string): Timestamp | undefined {
  const match = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/.exec(text);
  if (!match) return undefined;
  const [, clock, fraction = "", sign, hours = 0, minutes = 0] = match;
  const date = new Date(`${clock}Z`);
  // Date would take 30 February for a day in March.
  if (!date.toJSON()?.startsWith(clock)) return undefined;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return {
    nanoseconds: BigInt(date.getTime() - offset * 60_000) * MILLISECOND + BigInt(fraction.padEnd(9, "0").slice(0, 9)),
    offset,
  };
}

export const timestampArgument = (text: string, argument?: number): Timestamp =>
  parseTimestamp(text) ?? failFunction('a timestamp such as "2024-03-09T07:05:01Z" is required', argument);

/** In nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  const parts = [...unsigned.matchAll(/(?=\.?\d)(\d{0,40})(?:\.(\d{0,40}))?(ns|[uµμm]?s|m|h)/gy)];
  if (unsigned !== "0" && (unsigned === "" || parts.map(([part]) => part).join("") !== unsigned)) return undefined;
  const total = parts.reduce(
    (sum, [, whole, fraction = "", unit]) =>
      sum + (BigInt(whole + fraction) * units[unit]) / 10n ** BigInt(fraction.length),
    0n,
  );
  return text.startsWith("-") ? -total : total;
}

export function durationArgument(text: string, argument?: number): bigint {
  const signed =
    parseDuration(text) ??
    failFunction('a duration such as "1h30m" is required; its units are h, m, s, ms, us and ns', argument);
  return BigInt.asIntN(64, signed) === signed ? signed : failFunction("a duration is at most 292 years", argument);
}

const two = (value: number): string => String(value).padStart(2, "0");
const monthNames = "January February March April May June July August September October November December".split(" ");
const dayNames = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** A Date whose UTC fields are what a clock in the timestamp's zone shows, in whole seconds. */
export function wallClock({ nanoseconds, offset }: Timestamp): Date {
  const seconds = nanoseconds / SECOND - (nanoseconds % SECOND < 0n ? 1n : 0n);
  return new Date((Number(seconds) + offset * 60) * 1000);
}

/** What each verb of `formatdate` stands for. */
export function dateFields(time: Timestamp): Readonly<Record<string, string | number>> {
  const [date, offset] = [wallClock(time), time.offset];
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  const [hour, minute, second] = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()];
  const [monthName, dayName] = [monthNames[month - 1], dayNames[date.getUTCDay()]];
  const zone = `${offset < 0 ? "-" : "+"}${two(Math.floor(Math.abs(offset) / 60))}:${two(Math.abs(offset) % 60)}`;
  const shortZone = zone.replace(":", "");
  return {
    ...{ YYYY: String(year).padStart(4, "0"), YY: two(year % 100), DD: two(day), D: day },
    ...{
      MMMM: monthName,
      MMM: monthName.slice(0, 3),
      MM: two(month),
      M: month,
      EEEE: dayName,
      EEE: dayName.slice(0, 3),
    },
    ...{
      hh: two(hour),
      h: hour,
      HH: two(hour % 12 || 12),
      H: hour % 12 || 12,
      AA: hour < 12 ? "AM" : "PM",
      aa: hour < 12 ? "am" : "pm",
    },
    ...{ mm: two(minute), m: minute, ss: two(second), s: second },
    ...{ ZZZZZ: zone, ZZZZ: shortZone, ZZZ: offset === 0 ? "UTC" : shortZone, Z: offset === 0 ? "Z" : zone },
  };
}

function formatDate(format: string, time: Timestamp): string {
  const fields = dateFields(time);
  return format.replace(
    /''|'(?:[^']|'')*('?)|([a-zA-Z])\2*/g,
    (token, closer: string | undefined, letter: string | undefined) => {
      if (letter)
        return String(
          fields[token] ?? failQuoting(`"${token}" is not a date verb; put plain letters in single quotes`, 0),
        );
      if (token === "''") return "'";
      return closer ? token.slice(1, -1).replaceAll("''", "'") : failFunction("a single quote is never closed", 0);
    },
  );
}

export const formatTimestamp = (time: Timestamp): string => formatDate("YYYY-MM-DD'T'hh:mm:ssZ", time);

export const timeFunctions = {
  timestamp: fn({}, t.string, (_, { scope }) =>
    scope.phase === "apply"
      ? formatTimestamp({ nanoseconds: BigInt(Date.now()) * MILLISECOND, offset: 0 })
      : notNull(t.string),
  ),
  plantimestamp: fn({}, t.string, (_, { scope }) =>
    scope.phase === "validate" ? notNull(t.string) : formatTimestamp(timestampArgument(scope.planTime)),
  ),
  formatdate: fn({ format: t.string, time: t.string }, t.string, ({ format, time }) =>
    formatDate(format, timestampArgument(time, 1)),
  ),
  timeadd: fn(
    { timestamp: t.string, duration: t.string },
    t.string,
    ({ timestamp, duration }) => {
      const { nanoseconds, offset } = timestampArgument(timestamp);
      return formatTimestamp({ nanoseconds: nanoseconds + durationArgument(duration), offset });
    },
    { nullable: true },
  ),
  timecmp: fn({ timestamp_a: t.string, timestamp_b: t.string }, t.number, ({ timestamp_a, timestamp_b }) =>
    Math.sign(Number(timestampArgument(timestamp_a, 0).nanoseconds - timestampArgument(timestamp_b, 1).nanoseconds)),
  ),
};
