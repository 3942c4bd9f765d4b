import { expect, test } from "vitest";
import { serviceCondition } from "./condition";

const task = (ID, State, DesiredState = "running", Err?) => ({ ID, DesiredState, Status: { State, Err } });
const look = (tasks, UpdateStatus?) =>
  serviceCondition({ Spec: { Mode: { Replicated: { Replicas: 2 } } }, UpdateStatus }, tasks, 60);

test("a service runs once all of its tasks do, and a new task counts as a restart", () => {
  const first = look([task("a", "running"), task("b", "running"), task("old", "shutdown", "shutdown")]);
  expect(first.status).toBe("running");
  expect(look([task("b", "running"), task("a", "running")]).startedAt).toBe(first.startedAt);
  expect(look([task("a", "running"), task("c", "running")]).startedAt).not.toBe(first.startedAt);
});

test("a service that lacks tasks says why", () =>
  expect(look([task("a", "running"), task("b", "failed", "shutdown", "exit 1")])).toMatchObject({
    status: "starting",
    phrase: "has 1 of 2 tasks running (exit 1)",
  }));

test("old tasks that still run are not the update's", () => {
  const tasks = [task("a", "running"), task("b", "running")];
  expect(["updating", "paused", "rollback_completed"].map((State) => look(tasks, { State }).status)).toEqual([
    "starting",
    "unhealthy",
    "unhealthy",
  ]);
});
