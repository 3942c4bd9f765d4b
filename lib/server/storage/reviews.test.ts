import { expect, test, vi } from "vitest";
import { openReview } from "./reviews";

function reader(length, repeats = 1) {
  const rows = Array(repeats).fill({
    path: "input",
    change: "add",
    after: { kind: "string", text: "x".repeat(length) },
  });
  const changes = [{ key: "terraform_data.a", block: "terraform_data.a", kind: "create", notes: [], rows }];
  return vi.fn(async () => ({ changes, drift: [], outputs: [], graph: [], causes: {} }));
}

test("reviews with long values push older ones out, a repeat counts once, and the latest is kept whatever its size", async () => {
  const [short, long] = [reader(10), reader(61_000_000)];
  for (const key of ["short", "other", "short"]) await openReview(key, key === "short" ? short : reader(1_000_000, 61));
  expect(short).toHaveBeenCalledOnce();
  for (let count = 0; count < 2; count++) await openReview("long", long);
  expect(long).toHaveBeenCalledOnce();
  await openReview("short", short);
  expect(short).toHaveBeenCalledTimes(2);
});
