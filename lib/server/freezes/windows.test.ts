import { expect, test } from "vitest";
import { comingPeriod, scheduleText } from "./windows";

const weekly = (days, from, until, untilDay = null) => ({ kind: "weekly", days, from, until, untilDay }) as const;
const dates = (from, until) => ({ kind: "dates", from, until }) as const;
const weekend = weekly([5], "16:00", "08:00", 1);

// In 2027, Berlin's clocks skip 02:00 to 03:00 on Sunday 28 March, and show that hour twice on Sunday 31 October.
test.each([
  ["a weekend, from its Sunday", weekend, "01-10T12:00", "01-08T15:00 01-11T07:00"],
  ["a weekend, at its first moment", weekend, "01-08T15:00", "01-08T15:00 01-11T07:00"],
  ["a weekend, at its end", weekend, "01-11T07:00", "01-15T15:00 01-18T07:00"],
  ["a weekend that is an hour short", weekend, "03-28T12:00", "03-26T15:00 03-29T06:00"],
  ["a weekend that is an hour long", weekend, "10-31T12:00", "10-29T14:00 11-01T07:00"],
  ["a night, after midnight", weekly([7], "22:00", "06:00"), "01-11T02:00", "01-10T21:00 01-11T05:00"],
  [
    "a day that has begun there and not in UTC",
    weekly([1], "00:00", "01:00"),
    "01-10T23:30",
    "01-10T23:00 01-11T00:00",
  ],
  ["whole days that touch", weekly([6, 7], "00:00", "00:00"), "01-09T12:00", "01-08T23:00 01-10T23:00"],
  ["nearly a week", weekly([1], "12:00", "09:00", 1), "01-11T07:00", "01-04T11:00 01-11T08:00"],
  ["a start that the clocks skip", weekly([7], "02:30", "05:00"), "03-28T00:00", "03-28T01:30 03-28T03:00"],
  ["times that the clocks show twice", weekly([7], "02:15", "02:45"), "10-31T00:00", "10-31T00:15 10-31T01:45"],
  ["dates ahead", dates("2027-07-01T00:00", "2027-12-01T00:00"), "01-01T00:00", "06-30T22:00 11-30T23:00"],
  ["dates that are over", dates("2027-01-01T00:00", "2027-01-02T00:00"), "01-01T23:00", undefined],
])("%s", (_what, window, now, expected) => {
  const period = comingPeriod({ timeZone: "Europe/Berlin", window }, Date.parse(`2027-${now}Z`));
  const inUtc = (moment) => new Date(moment).toISOString().slice(5, 16);
  expect(period && `${inUtc(period.start)} ${inUtc(period.end)}`).toBe(expected);
});

test.each([
  [weekend, "Every Friday from 16:00 to Monday 08:00 (UTC)"],
  [weekly([1, 2], "22:00", "06:00"), "Every Monday and Tuesday from 22:00 to 06:00 the next day (UTC)"],
  [dates("2027-12-24T00:00", "2028-01-02T09:00"), "2027-12-24 00:00 to 2028-01-02 09:00 (UTC)"],
])("a schedule in words", (window, text) => expect(scheduleText({ timeZone: "UTC", window })).toBe(text));
