// Sorts and filters a table of containers. There is no I/O here.
import { z } from "zod";
import { type ContainerHealth, problems } from "@/lib/server/health/health";

const collator = new Intl.Collator("en", { numeric: true });

type Order = (one: ContainerHealth, other: ContainerHealth) => number;

const byText =
  (textOf: (container: ContainerHealth) => string | null): Order =>
  (one, other) =>
    collator.compare(textOf(one) ?? "", textOf(other) ?? "");

const concern = ({ problem, stale }: ContainerHealth): number => (problem ? 2 : +stale);

const upSince = ({ state, startedAt }: ContainerHealth): number =>
  state === "running" && startedAt ? Date.parse(startedAt) : Number.MAX_SAFE_INTEGER;

/** Each puts first what someone on call looks for: a problem, the latest start, the most restarts. */
const orders = {
  health: (one, other) => concern(other) - concern(one),
  name: byText(({ name, address }) => name ?? address),
  workspace: byText(({ workspace }) => workspace),
  host: byText(({ host }) => host),
  image: byText(({ image }) => image),
  uptime: (one, other) => upSince(other) - upSince(one),
  restarts: (one, other) => other.restarts - one.restarts,
} satisfies Record<string, Order>;

export type SortKey = keyof typeof orders;

export const containerQuerySchema = z.object({
  health: z
    .enum(["problem", ...problems, "stale", "well"])
    .optional()
    .catch(undefined),
  /** A part of the image's name. */
  image: z.string().optional(),
  host: z.string().optional(),
  workspace: z.string().optional(),
  sort: z
    .enum(Object.keys(orders) as SortKey[])
    .optional()
    .catch(undefined),
  order: z.literal("reverse").optional().catch(undefined),
});

export type ContainerQuery = z.output<typeof containerQuerySchema>;

function hasHealth({ problem, stale }: ContainerHealth, wanted: ContainerQuery["health"]): boolean {
  if (wanted === "problem") return problem !== null;
  if (wanted === "stale") return stale;
  if (wanted === "well") return !problem && !stale;
  return !wanted || problem === wanted;
}

export function selectContainers(
  all: readonly ContainerHealth[],
  { health, image = "", host, workspace, sort = "health", order }: ContainerQuery,
): ContainerHealth[] {
  const part = image.trim().toLowerCase();
  return all
    .filter((one) => hasHealth(one, health) && (one.image ?? "").toLowerCase().includes(part))
    .filter((one) => (!host || one.host === host) && (!workspace || one.workspace === workspace))
    .sort((one, other) => orders[sort](one, other) * (order ? -1 : 1));
}
