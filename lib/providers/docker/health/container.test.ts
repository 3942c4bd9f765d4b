import { expect, test } from "vitest";
import { containerHealth } from "./container";

const BEGIN = Date.UTC(2026, 0, 1);
const at = (seconds) => new Date(BEGIN + seconds * 1000).toISOString();

/** What Docker says of a container that last started and ended at these seconds. */
const inspected = (restarts, started, ended, state = {}) => ({
  RestartCount: restarts,
  NetworkSettings: {},
  State: { Running: true, StartedAt: at(started), FinishedAt: at(ended), Health: { Status: "healthy" }, ...state },
});
const waiting = { Restarting: true, ExitCode: 1, Health: { Status: "unhealthy" } };

/** Each look is its second, what Docker says, and whether an `oom` event came before it. */
function problems(looks, duty = "serve") {
  let before = null;
  return looks.map(([second, info, ranOutOfMemory = false]) => {
    before = containerHealth(info, { duty, before, ranOutOfMemory, now: BEGIN + second * 1000 });
    if (before.problem) expect([before.state, before.healthcheck]).not.toEqual(["running", "healthy"]);
    return before.problem;
  });
}

test("one crash is no loop, and a second is one until it has run for 30 s", () => {
  expect(
    problems([
      [1, inspected(0, 0, 0)],
      [5, inspected(1, 0, 5, waiting)],
      [6, inspected(1, 5, 5)],
      [11, inspected(2, 10, 10)],
      [39, inspected(2, 10, 10)],
      [41, inspected(2, 10, 10)],
      [42, inspected(2, 10, 10)],
    ]),
  ).toEqual([null, null, null, "crash-loop", "crash-loop", null, null]);
});

test("a container that crashes every minute is in a loop between its crashes too", () => {
  expect(
    problems([
      [61, inspected(1, 60, 60)],
      [121, inspected(2, 120, 120)],
      [179, inspected(2, 120, 120)],
      [181, inspected(3, 180, 180)],
      [301, inspected(3, 180, 180)],
    ]),
  ).toEqual([null, "crash-loop", "crash-loop", "crash-loop", null]);
});

test("crashes that are hours apart, or long past, are no loop", () => {
  expect(
    problems([
      [9000, inspected(5, 100, 100)],
      [9101, inspected(6, 9100, 9100)],
    ]),
  ).toEqual([null, null]);
});

test("a restart for lack of memory is a problem for a while, though Docker has cleared its flag", () => {
  expect(
    problems([
      [1, inspected(0, 0, 0)],
      [900, inspected(0, 0, 0), true],
      [1001, inspected(1, 1000, 1000), true],
      [1020, inspected(1, 1000, 1000)],
      [1031, inspected(1, 1000, 1000)],
    ]),
  ).toEqual([null, null, "out-of-memory", "out-of-memory", null]);
});

test("a job that is restarted has a problem only if it fails", () => {
  const again = (ExitCode) => [
    [3, inspected(3, 2, 3, { ...waiting, ExitCode })],
    [4, inspected(3, 4, 3)],
  ];
  expect(problems(again(0), "job")).toEqual([null, null]);
  expect(problems(again(1), "job")).toEqual(["crash-loop", "crash-loop"]);
});
