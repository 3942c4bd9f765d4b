import { expect, test, vi } from "vitest";
import { Unanswered } from "@/lib/engine/provider";
import { Host } from "./host";

test("a silent host is not asked for the files in the queue, but is asked again later", async () => {
  const find = vi.fn().mockRejectedValue(new Unanswered([]));
  const host = new Host({ find });
  const reads = await Promise.allSettled(Array.from({ length: 200 }, (_, at) => host.digestsAt("id", `/${at}`)));
  expect(reads.filter(({ reason }) => reason instanceof Unanswered)).toHaveLength(200);
  expect(find).toHaveBeenCalledTimes(10);
  find.mockResolvedValue(["digest"]);
  expect(await host.digestsAt("id", "/0")).toEqual(["digest"]);
});
