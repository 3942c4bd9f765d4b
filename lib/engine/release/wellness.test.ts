import { expect, test } from "vitest";
import { judge } from "./wellness";

/** Each look is `second status start`. The watch is 5 s, and the object's patience 10 s. */
function after(...looks) {
  let wellness;
  for (const [second, status, startedAt = "a"] of looks.map((look) => look.split(" ")))
    wellness = judge(
      wellness,
      { status, startedAt, phrase: `is ${status}`, patienceSeconds: 10 },
      { askedAt: second * 1000, now: second * 1000 },
      5000,
    );
  return wellness.reason ?? wellness.verdict;
}

test.each([
  [["0 running", "4.9 running"], "waiting"],
  [["0 running", "5 running"], "well"],
  [["0 starting", "4 running", "8 running"], "waiting"],
  [["0 starting", "9.9 starting", "10.1 running", "15.1 running"], "well"],
  [["0 starting", "11 starting"], "is starting after 11 s"],
  [["0 running", "3 running b", "7 running b"], "waiting"],
  [["0 running", "3 restarting", "4 running b", "9 running b"], "well"],
  [["0 running", "9 running b", "14 running b"], "well"],
  [["0 running", "9 running b", "12 running c"], "keeps restarting after 12 s"],
  [["0 running", "6 running", "12 restarting"], "keeps restarting after 12 s"],
  [["0 running", "1 unhealthy"], "is unhealthy"],
  [["0 running", "6 running", "7 ended"], "is ended"],
  [["0 missing"], "is missing"],
])("%j gives %s", (looks, verdict) => expect(after(...looks)).toBe(verdict));

test("an answer that was held up counts the delay neither for nor against a release", () => {
  const running = { status: "running", startedAt: "first", phrase: "is running", patienceSeconds: 10 };
  const first = judge(undefined, running, { askedAt: 0, now: 2000 }, 5000);
  expect(judge(first, running, { askedAt: 6000, now: 60_000 }, 5000).verdict).toBe("waiting");
  expect(judge(first, running, { askedAt: 7000, now: 7000 }, 5000).verdict).toBe("well");
  const starting = { ...running, status: "starting" };
  expect(judge(undefined, starting, { askedAt: 9000, now: 60_000 }, 5000).verdict).toBe("waiting");
});
