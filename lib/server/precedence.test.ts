import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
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
const request = (url, { headers = {}, socket = {}, response = {}, shutdown = {} } = {}) =>
  takeTurn({ url, headers, socket }, response, shutdown).then(() => checks);
const headers = { authorization: "Bearer pdk_x" };
const callWithToken = (options = {}) => request("/api/v1/limits", { headers, ...options });

test("a call with a token waits until the thread is idle, and metrics and a page's own calls do not", async () => {
  isBusy = (check) => check <= 5;
  const others = [request("/api/metrics", { headers }), request("/api/v1/limits"), request("/_next/a.js")];
  expect(await Promise.all([callWithToken(), ...others])).toEqual([6, 0, 0, 0]);
});

test("each call of a burst waits for the work of the one before", async () => {
  let busyUntil = 0;
  isBusy = (check) => check <= busyUntil;
  const work = (started) => ((busyUntil = started + 3), started);
  expect(await Promise.all([1, 2, 3].map(() => callWithToken().then(work)))).toEqual([1, 5, 9]);
});

test("a page that pauses briefly keeps the thread, and one that stalls does not", async () => {
  const page = Object.assign(new EventEmitter(), { socket: {} });
  expect(await request("/runs/1", { response: page })).toBe(0);
  isBusy = (check) => check <= 20 && check % 4 === 0;
  expect(await callWithToken()).toBe(30);
  page.emit("close");
  expect(await callWithToken()).toBe(31);
});

test("a thread that never rests still starts four calls a second, one at a time", async () => {
  isBusy = () => true;
  expect(await Promise.all([callWithToken(), callWithToken()])).toEqual([125, 250]);
});

test("no call waits for more than five seconds, however long the line", async () => {
  isBusy = () => true;
  performance.now.mockImplementation(() => checks * 250);
  const started = await Promise.all(Array.from({ length: 30 }, () => callWithToken()));
  expect(started.at(-1)).toBe(20);
});

test("a call does not wait once its caller has gone, or the server is stopping", async () => {
  isBusy = () => true;
  const calls = [callWithToken({ socket: { destroyed: true } }), callWithToken({ shutdown: { aborted: true } })];
  expect(await Promise.all(calls)).toEqual([0, 0]);
});

test("pipelined pages whose reader has gone hold no call back", async () => {
  const server = createServer((request, response) => takeTurn(request, response, {})).listen(0, "127.0.0.1");
  await once(server, "listening");
  const reader = connect(server.address().port, "127.0.0.1");
  const asked = once(server, "request");
  reader.write("GET / HTTP/1.1\r\nHost: x\r\n\r\n".repeat(2));
  const [, first] = await asked;
  reader.destroy();
  await once(first, "close");
  server.close();
  expect(await callWithToken()).toBe(1);
});
