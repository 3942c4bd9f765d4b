import { expect, test } from "vitest";
import { conditionOf } from "./condition";

const StartedAt = "2026-01-01T00:00:00Z";
const look = (State, rest = {}, seconds = 5) =>
  conditionOf(
    { Config: {}, RestartCount: 0, ...rest, State: { Running: true, StartedAt, ...State } },
    60,
    new Date(Date.parse(StartedAt) + seconds * 1000),
  );

test.each([
  [{}, "running", "runs"],
  [{ Health: { Status: "" } }, "running", "runs"],
  [{ Health: { Status: "starting" } }, "starting", "is not healthy"],
  [{ Health: { Status: "unhealthy" } }, "unhealthy", "fails its healthcheck"],
  [{ Restarting: true, ExitCode: 2, Health: { Status: "unhealthy" } }, "restarting", "ended with exit code 2"],
  [{ Running: false, ExitCode: 0, Health: { Status: "unhealthy" } }, "ended", "ended with exit code 0"],
  [{ Running: false, ExitCode: 137, OOMKilled: true }, "ended", "ran out of memory"],
  [{ Paused: true }, "starting", "is paused"],
])("%j is %s", (state, status, phrase) => expect(look(state)).toMatchObject({ status, phrase }));

test("a healthcheck that needs longer than wait_timeout gets that long", () => {
  const patience = (Healthcheck) =>
    look({ Health: { Status: "starting" } }, { Config: { Healthcheck } }).patienceSeconds;
  expect(patience({ Interval: 1e9, Timeout: 1e9 })).toBe(60);
  expect(patience({ Interval: 10e9, Timeout: 5e9, Retries: 2, StartPeriod: 120e9 })).toBe(150);
  expect(patience({})).toBe(180);
});

test("only a recent restart makes a running container shaky", () => {
  expect(
    [look({}), look({}, { RestartCount: 3 }), look({}, { RestartCount: 3 }, 600)].map((one) => one.isShaky),
  ).toEqual([false, true, false]);
});
