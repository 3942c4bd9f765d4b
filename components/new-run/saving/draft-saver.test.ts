import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RequestFailure } from "@/components/hooks/requests";
import { DraftSaver } from "./draft-saver";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function saverWith(...failures) {
  const sent = [];
  async function send(content, known) {
    sent.push({ content, ...known });
    if (failures.length > 0) throw new RequestFailure(failures.shift(), "No.");
    return { version: `v${sent.length}` };
  }
  return { sent, saver: new DraftSaver("start", undefined, send, () => {}) };
}

test("an untouched form is not saved, the first change goes at once, and a burst as its last", async () => {
  const { sent, saver } = saverWith();
  saver.save("start");
  expect(sent).toEqual([]);
  for (const content of ["a", "ab", "abc"]) saver.save(content);
  expect(sent).toHaveLength(1);
  await vi.runAllTimersAsync();
  expect(sent).toMatchObject([{ content: "a" }, { content: "abc", version: "v1" }]);
  expect(saver.state.kind).toBe("saved");
});

test("it tries until the server answers, and is unsaved until then", async () => {
  const { sent, saver } = saverWith("unavailable", "unauthenticated");
  saver.save("a");
  await vi.advanceTimersByTimeAsync(0);
  expect(saver).toMatchObject({ isUnsaved: true, state: { kind: "failing" } });
  await vi.runAllTimersAsync();
  expect(sent).toHaveLength(3);
  expect(saver.isUnsaved).toBe(false);
});

test("after a conflict it sends nothing until it is told to overwrite", async () => {
  const { sent, saver } = saverWith("outdated");
  saver.save("a");
  await vi.runAllTimersAsync();
  saver.save("b");
  expect(sent).toHaveLength(1);
  saver.overwrite();
  await vi.runAllTimersAsync();
  expect(sent.at(-1)).toMatchObject({ content: "b", overwrites: true });
});

test("nothing is saved after the plan, but saving goes on if that is refused", async () => {
  const { sent, saver } = saverWith();
  const refused = saver.endWith(() => Promise.reject(new Error("No.")));
  saver.save("a");
  await expect(refused).rejects.toThrow("No.");
  await saver.endWith(async () => {});
  saver.save("b");
  await vi.runAllTimersAsync();
  expect(sent).toMatchObject([{ content: "a" }]);
});
