import { z } from "zod";
import { DETAILS_PER_CHUNK, indexesContaining } from "@/lib/review/diff/outline";
import { parseInput } from "@/lib/server/errors";
import type { OpenReview } from "@/lib/server/storage/reviews";

const querySchema = z.object({
  part: z.enum(["entries", "details", "causes", "graph", "order", "containing"]).default("entries"),
  chunk: z.coerce.number().int().min(0).default(0),
  text: z.string().max(1000).default(""),
});

/** Answers what components/review asks of the address that it was given. */
export function reviewPart(request: Request, open: OpenReview): Response {
  const { part, chunk, text } = parseInput(querySchema, Object.fromEntries(new URL(request.url).searchParams));
  const parts = {
    entries: () => open.entries,
    details: () => open.details.slice(chunk * DETAILS_PER_CHUNK, (chunk + 1) * DETAILS_PER_CHUNK),
    causes: () => open.causes,
    graph: () => open.review.graph,
    order: () => open.review.order ?? { nodes: [], changes: [] },
    containing: () => indexesContaining(open, text),
  };
  return Response.json(parts[part]());
}
