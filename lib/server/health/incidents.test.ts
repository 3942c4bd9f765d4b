import { expect, test } from "vitest";
import { advanceIncident } from "./incidents";

/** One sign for each second: x has a problem. Gives the second of each message. */
function newsOf(seconds) {
  let open = null;
  return [...seconds].flatMap((sign, now) => {
    const { incident, news } = advanceIncident(open, sign !== "x", { now, patienceMs: 2, recoveryMs: 4 });
    open = incident;
    return news ? `${news} at ${now}` : [];
  });
}

test.each([
  ["a blip", "xx........", []],
  ["a problem that lasts", "xxxxxx.....", ["degraded at 2", "recovered at 10"]],
  ["flapping", "xxx..x...xx..x.....", ["degraded at 2", "recovered at 18"]],
  ["flapping too fast for any one blip to count", "x.x.x.x.....", ["degraded at 2", "recovered at 11"]],
  ["two incidents", "xxx.....xxx", ["degraded at 2", "recovered at 7", "degraded at 10"]],
])("%s", (_what, seconds, news) => expect(newsOf(seconds)).toEqual(news));

test("an incident says when to ask again", () => {
  const timing = { now: 100, patienceMs: 2, recoveryMs: 4 };
  expect(advanceIncident(null, false, timing).dueAt).toBe(102);
  expect(advanceIncident({ openedAt: 0, isTold: true }, true, timing).dueAt).toBe(104);
  expect(advanceIncident({ openedAt: 0, isTold: true }, false, timing).dueAt).toBeUndefined();
});
