// When a freeze holds. A window is in its time zone's wall-clock time, so it follows daylight saving.
import { DateTime, Info } from "luxon";

/** Monday is 1. With no `untilDay`, a weekly window ends when its clock next shows `until`. */
export type FreezeWindow =
  | Readonly<{ kind: "weekly"; days: readonly number[]; from: string; untilDay: number | null; until: string }>
  | Readonly<{ kind: "dates"; from: string; until: string }>;

export type Schedule = Readonly<{ timeZone: string; window: FreezeWindow }>;

/** In milliseconds. It holds from `start` up to but not including `end`. */
export type Period = Readonly<{ start: number; end: number }>;

/** A time that the clocks skip moves on by as much. One that they show twice gives both moments. */
const momentsOf = (wallTime: string, zone: string): number[] =>
  DateTime.fromISO(wallTime, { zone })
    .getPossibleOffsets()
    .map((moment) => moment.toMillis());

const periodOf = (from: string, until: string, zone: string): Period => ({
  start: Math.min(...momentsOf(from, zone)),
  end: Math.max(...momentsOf(until, zone)),
});

/** The periods that begin within a week of `now`, either way, in order. */
function periodsAround({ timeZone, window }: Schedule, now: number): Period[] {
  if (window.kind === "dates") return [periodOf(window.from, window.until, timeZone)];
  const { days, from, until, untilDay } = window;
  // Days are counted in UTC, where each has 24 hours.
  const today = DateTime.fromMillis(now, { zone: timeZone }).setZone("utc", { keepLocalTime: true });
  return Array.from({ length: 15 }, (_, index) => today.plus({ days: index - 7 }))
    .filter(({ weekday }) => days.includes(weekday))
    .map((day) => {
      const apart = untilDay === null ? 0 : (untilDay - day.weekday + 7) % 7;
      const last = day.plus({ days: apart > 0 || until > from ? apart : untilDay === null ? 1 : 7 });
      return periodOf(`${day.toISODate()}T${from}`, `${last.toISODate()}T${until}`, timeZone);
    });
}

/** The period that holds now, or else the next. Periods that touch are one. */
export function comingPeriod(schedule: Schedule, now: number): Period | undefined {
  const [first, ...later] = periodsAround(schedule, now).filter(({ end }) => end > now);
  const join = (whole: Period, next: Period): Period =>
    next.start <= whole.end ? { start: whole.start, end: Math.max(whole.end, next.end) } : whole;
  return first && later.reduce(join, first);
}

export const momentText = (moment: number, zone: string): string =>
  `${DateTime.fromMillis(moment, { zone, locale: "en" }).toFormat("ccc d LLL yyyy, HH:mm")} (${zone})`;

const dayName = (day: number): string => Info.weekdays("long", { locale: "en" })[day - 1];

export function scheduleText({ timeZone, window }: Schedule): string {
  if (window.kind === "dates") return `${window.from} to ${window.until} (${timeZone})`.replace(/(?<=\d)T/g, " ");
  const { days, from, until, untilDay } = window;
  const starts = days.length === 7 ? "day" : new Intl.ListFormat("en-GB").format(days.map(dayName));
  const end = untilDay ? `${dayName(untilDay)} ${until}` : until > from ? until : `${until} the next day`;
  return `Every ${starts} from ${from} to ${end} (${timeZone})`;
}
