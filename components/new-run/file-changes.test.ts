import { expect, test } from "vitest";
import { fileChanges } from "./file-changes";

test.each([
  ["same.tf", "text", "changed"],
  ["same.tf", null, "removed"],
  ["added.tf", "text", "added"],
  ["added.tf", null, undefined],
  ["removed.tf", "text", "changed"],
  ["new.tf", "", "added"],
])("%s, edited to %j, is %s", (path, text, change) => {
  const upload = { id: "", roots: [], paths: ["same.tf", "added.tf"] };
  const stored = [
    ["added.tf", "added"],
    ["removed.tf", "removed"],
  ] as const;
  expect(fileChanges(stored, { upload, edits: new Map([[path, text]]) }).get(path)).toBe(change);
});
