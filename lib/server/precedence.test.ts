import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { takeTurn } from "./precedence";

// The thread's time is told by the test: each look at it is one check, and takes what a check takes.
let checks, isBusy;
beforeEach(() => {
  [checks, isBusy] = [0, () => false];
  vi.spyOn(performance, "now").mockImplementation(() => checks * 2);
  vi.spyOn(performance, "eventLoopUtilization").mockImplementation((since) => ({
    utilization: since && isBusy(++checks) ? 1 : 0,
  }));
});
afterEach(() => vi.restoreAllMocks());

/** Resolves to the number of checks that had been made when the request could start. */
const request = (url, headers = {}, response = new EventEmitter()) =>
  takeTurn({ url, headers }, response).then(() => checks);
const callWithToken = () => request("/api/v1/limits", { authorization: "Bearer pdk_x" });

test("a call with a token waits until the thread is idle, and a page's own calls do not", async () => {
  isBusy = (check) => check <= 5;
  expect(await Promise.all([callWithToken(), request("/api/search"), request("/_next/a.js")])).toEqual([6, 0, 0]);
});

test("each call of a burst waits for the work of the one before", async () => {
  let busyUntil = 0;
  isBusy = (check) => check <= busyUntil;
  const work = (started) => ((busyUntil = started + 3), started);
  expect(await Promise.all([1, 2, 3].map(() => callWithToken().then(work)))).toEqual([1, 5, 9]);
});

test("a page that pauses briefly keeps the thread, and one that stalls does not", async () => {
  const page = new EventEmitter();
  expect(await request("/runs/1", {}, page)).toBe(0);
  isBusy = (check) => check <= 20 && check % 4 === 0;
  expect(await callWithToken()).toBe(30);
  page.emit("close");
  expect(await callWithToken()).toBe(31);
});

test("a thread that never rests still starts four calls a second, one at a time", async () => {
  isBusy = () => true;
  expect(await Promise.all([callWithToken(), callWithToken()])).toEqual([125, 250]);
});
