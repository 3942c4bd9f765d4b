import type { Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { planAgain } from "./create";
import { openPlan } from "./plans";

export type Narrowing = Readonly<{ address: string; keep: "only" | "others" }>;

/** Plans again with just one change and what it needs, or without it and what needs it. */
export async function planPart(grant: Grant<"run.plan-again">, { address, keep }: Narrowing): Promise<Run> {
  const { options } = grant.run;
  if (keep === "others" && options.targets.length > 0)
    refuse("conflict", "This plan is already limited to its targets. Edit it to change them.");
  // As in Terraform, a partial plan must still take in both ends of every move.
  const moving = (await openPlan(grant.run)).review.changes.flatMap(({ key, movedFrom }) =>
    movedFrom ? [movedFrom, key] : [],
  );
  if (keep === "others" && moving.includes(address))
    refuse("conflict", "A move cannot be left out of a plan. Remove its moved block instead.");
  const narrowed =
    keep === "only"
      ? { targets: [...new Set([address, ...moving])], excludes: [] }
      : { excludes: [...options.excludes, address], replaces: options.replaces.filter((one) => one !== address) };
  return planAgain({ ...grant, run: { ...grant.run, options: { ...options, ...narrowed } } });
}
