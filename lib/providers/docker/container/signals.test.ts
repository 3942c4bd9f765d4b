import { expect, test } from "vitest";
import { missesSignal } from "./signals";

const none = "0000000000000000";

test.each([
  ["sleep", [none, none, "hrtimer_nanosleep"], "SIGTERM", true],
  ["a shell with no trap", ["0000000000010002", none, "do_wait"], "SIGTERM", true],
  ["that shell, which does catch SIGINT", ["0000000000010002", none, "do_wait"], "int", false],
  ["a handler for signal 15", ["0000000000004000", none, "do_epoll_wait"], "15", false],
  ["a handler among the highest signals", ["fffffffe00004000", none, "futex_wait"], "SIGQUIT", true],
  ["a reader of a signalfd", [none, "0000001000000000", "do_epoll_wait"], "SIGRTMIN+3", false],
  ["tini", [none, none, "do_sigtimedwait.isra.0"], "SIGTERM", false],
  ["a process whose wait is hidden", [none, none, "-"], "SIGTERM", false],
  ["a signal of no known number", [none, none, "hrtimer_nanosleep"], "SIGRTMAX-1", false],
  ["another ps's columns", ["root", "0:00", "sleep"], "SIGTERM", false],
])("%s, shown as %j, misses %s: %s", (_, row, signal, expected) => expect(missesSignal(row, signal)).toBe(expected));
