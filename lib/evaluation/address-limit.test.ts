import { expect, test } from "vitest";
import { planText } from "./testing";

const keyed = (key) => planText(`resource "terraform_data" "a" { for_each = toset(["${key}"]) }`);

test("an address that PostgreSQL could not index fails the plan, by its bytes", async () => {
  expect((await keyed("x".repeat(1900))).plan.summary.add).toBe(1);
  const { plan, diagnostics } = await keyed("я".repeat(1000));
  expect(plan).toBeUndefined();
  expect(diagnostics[0].detail).toContain("at most 2,000 bytes, and one of terraform_data.a is longer");
});
