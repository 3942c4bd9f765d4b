import { z } from "zod";
import { DETAILS_PER_CHUNK, indexesContaining } from "@/lib/review/diff/outline";
import { withCausesMarked } from "@/lib/review/graph/graph";
import { pictureOf } from "@/lib/review/services/picture";
import type { Grant } from "@/lib/server/access/authorize";
import { parseInput } from "@/lib/server/errors";
import { liveOf, type Scene } from "@/lib/server/health/services";
import { withRowsAbridged } from "@/lib/server/large-values/abridge";
import { type Place, sourceOf } from "@/lib/server/large-values/places";
import type { OpenReview } from "@/lib/server/storage/reviews";

const querySchema = z.object({
  part: z.enum(["entries", "details", "causes", "graph", "order", "services", "live", "containing"]).default("entries"),
  chunk: z.coerce.number().int().min(0).default(0),
  text: z.string().max(1000).default(""),
});

/** Answers what components/review asks of the address that it was given. */
export async function reviewPart(
  request: Request,
  grant: Grant<"workspace.read" | "run.read">,
  open: OpenReview,
  place: Place,
  scene: () => Promise<Scene>,
): Promise<Response> {
  const { part, chunk, text } = parseInput(querySchema, Object.fromEntries(new URL(request.url).searchParams));
  const parts = {
    entries: () => open.entries,
    details: () =>
      open.details
        .slice(chunk * DETAILS_PER_CHUNK, (chunk + 1) * DETAILS_PER_CHUNK)
        .map((detail) => withRowsAbridged(detail, sourceOf(grant, place))),
    causes: () => open.causes,
    graph: () => withCausesMarked(open.review.graph, open.review.causes),
    services: async () => pictureOf(open.review, (await scene()).hostOf),
    live: async () => liveOf(grant, await scene()),
    order: () => open.review.order ?? { nodes: [], changes: [] },
    containing: () => indexesContaining(open, text),
  };
  return Response.json(await parts[part]());
}
