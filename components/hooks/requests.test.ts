import { afterEach, expect, test, vi } from "vitest";
import { dataOf, fetchJson } from "./requests";

afterEach(() => void vi.unstubAllGlobals());

const refusal = (status, code, message) => async () => Response.json({ error: { code, message } }, { status });
const page = (status) => async () => new Response("<html>nginx</html>", { status });

test.each([
  [() => Promise.reject(new TypeError("Failed to fetch")), "Check your connection."],
  [refusal(401, "unauthenticated", "Sign in, or send a valid API token."), "You are no longer signed in."],
  [refusal(404, "not-found", "There is no such run."), "There is no such run."],
  [page(413), "raise its limit"],
  [page(502), "It may be restarting."],
  [page(200), "It may be restarting."],
])("%#: a failed fetch says why", async (fetch, words) => {
  vi.stubGlobal("fetch", fetch);
  await expect(fetchJson("/api/any")).rejects.toThrow(words);
});

test("an action's refusal keeps its code and its field", () =>
  expect(dataOf(Promise.resolve({ error: "No.", code: "invalid", field: "name" }))).rejects.toMatchObject({
    message: "No.",
    code: "invalid",
    field: "name",
  }));
