import type { Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { planAgain } from "./create";

export type Narrowing = Readonly<{ address: string; keep: "only" | "others" }>;

/** Plans again with just one change and what it needs, or without it and what needs it. */
export function planPart(grant: Grant<"run.plan-again">, { address, keep }: Narrowing): Promise<Run> {
  const { options } = grant.run;
  if (keep === "others" && options.targets.length > 0)
    refuse("conflict", "This plan is already limited to its targets. Edit it to change them.");
  const narrowed =
    keep === "only"
      ? { targets: [address], excludes: [] }
      : { excludes: [...options.excludes, address], replaces: options.replaces.filter((one) => one !== address) };
  return planAgain({ ...grant, run: { ...grant.run, options: { ...options, ...narrowed } } });
}
