import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";

const serial = z.coerce.number().pipe(z.int32().min(0));
const address = z
  .string()
  .max(2100)
  .regex(/^[^\0]*$/);

/** The parts of a workspace's pages that show values. */
export const placeSchema = z.discriminatedUnion("in", [
  z.object({ in: z.enum(["run", "revisions"]), run: z.uuid() }),
  z.object({ in: z.literal("comparison"), earlier: serial, later: serial }),
  z.object({ in: z.literal("outputs"), serial }),
  z.object({ in: z.literal("attributes"), serial, address }),
  z.object({ in: z.literal("history"), serial, address, at: serial }),
  z.object({ in: z.enum(["drift", "variables"]) }),
]);

export type Place = z.output<typeof placeSchema>;

/** The address at which a place's large values can be found. */
export function sourceOf({ workspace }: Grant<"workspace.read" | "run.read">, place: Place): string {
  const query = new URLSearchParams(Object.entries(place).map(([name, value]) => [name, String(value)]));
  return `/api/workspaces/${workspace.name}/value?${query}`;
}

/** The same, for a page of variable sets. */
export const sourceOfSets = (page: number): string => `/api/variable-sets/value?page=${page}`;
