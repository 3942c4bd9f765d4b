import { expect, test } from "vitest";
import { nameState } from "./state-names";

test.each([
  [{ status: "planned" }, undefined, "Waiting for approval"],
  [{ status: "planned" }, "changes", "Changes requested"],
  [{ status: "planned" }, "apply", "Ready to apply"],
  [{ status: "failed", approvedBy: [] }, undefined, "Plan failed"],
  [{ status: "failed", approvedBy: ["ana@example.com"] }, undefined, "Failed"],
  [{ status: "failed" }, undefined, "Failed"],
  [{ status: "canceled", undone: true }, undefined, "Undone"],
  [{ status: "failed", undone: true, partlyUndone: true }, undefined, "Partly undone"],
] as const)("%j, waiting for %s, is called %s", (run, waitsFor, label) =>
  expect(nameState(run, waitsFor).label).toBe(label),
);
