import { expect, test } from "vitest";
import { rehearse } from "./rehearsal";

test("a rehearsal gets through a whole plan with no host", async () => {
  const { plan, diagnostics } = await rehearse();
  expect(diagnostics).toEqual([]);
  expect(plan.summary).toMatchObject({ add: 4 });
});
