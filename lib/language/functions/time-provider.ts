import { fromJson } from "@/lib/values/json";
import { parseNumber } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { number, object } from "@/lib/values/value";
import { fn, failFunction } from "./define";
import { integer } from "./parameters";
import { type Timestamp, dateFields, durationArgument, formatTimestamp, timestampArgument, wallClock } from "./time";

const DAY = 86_400_000;

const numbers = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, t.number]));
const calendar = {
  ...numbers("year year_day month day weekday hour minute second iso_year iso_week"),
  month_name: t.string,
  weekday_name: t.string,
};
const withUnix = t.object({ ...calendar, unix: t.number });
const withText = t.object({ ...calendar, rfc3339: t.string });
const lengths = t.object(numbers("hours minutes seconds milliseconds microseconds nanoseconds"));

const dayOfYear = (date: Date): number => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY + 1;

export function calendarParts(time: Timestamp): Readonly<Record<string, string | number>> {
  const date = wallClock(time);
  // A week belongs to the year of its Thursday.
  const thursday = new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * DAY);
  const { MMMM: month_name, EEEE: weekday_name } = dateFields(time);
  return {
    ...{ year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() },
    ...{ hour: date.getUTCHours(), minute: date.getUTCMinutes(), second: date.getUTCSeconds() },
    ...{ year_day: dayOfYear(date), weekday: date.getUTCDay(), month_name, weekday_name },
    ...{ iso_year: thursday.getUTCFullYear(), iso_week: Math.ceil(dayOfYear(thursday) / 7) },
    unix: date.getTime() / 1000 - time.offset * 60,
    rfc3339: formatTimestamp(time),
  };
}

export const timeProviderFunctions = {
  "provider::time::rfc3339_parse": fn({ timestamp: t.string }, withUnix, ({ timestamp }) =>
    fromJson(calendarParts(timestampArgument(timestamp, 0)), withUnix),
  ),
  "provider::time::unix_timestamp_parse": fn(
    { unix_timestamp: integer("argument") },
    withText,
    ({ unix_timestamp }) => {
      if (Math.abs(unix_timestamp) > 253_402_300_799)
        failFunction("a time in seconds, before the year 10000, is required", 0);
      return fromJson(calendarParts({ nanoseconds: BigInt(unix_timestamp) * 1_000_000_000n, offset: 0 }), withText);
    },
  ),
  "provider::time::duration_parse": fn({ duration: t.string }, lengths, ({ duration }) => {
    const total = durationArgument(duration, 0);
    const fractional = (unit: number) => number(Number(total) / unit);
    const whole = (unit: bigint) => number(parseNumber(String(total / unit))!);
    return object({
      ...{ hours: fractional(36e11), minutes: fractional(6e10), seconds: fractional(1e9) },
      ...{ milliseconds: whole(1_000_000n), microseconds: whole(1000n), nanoseconds: whole(1n) },
    });
  }),
};
