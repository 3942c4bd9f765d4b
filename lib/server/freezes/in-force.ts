import type { Transaction } from "@/lib/server/database/client";
import type { Freeze } from "@/lib/server/database/generated/client";
import { type Placed, scopesOf } from "@/lib/server/policies/scopes";
import { comingPeriod, momentText } from "./windows";

/** `until` is the moment at which it ends, and `untilText` that in the freeze's own time zone. */
export type Frozen = Readonly<{ reason: string; until: string; untilText: string }>;

/** Of the freezes that hold for the workspace now, the one that ends last. */
export function frozenBy(freezes: readonly Freeze[], workspace: Placed, now = Date.now()): Frozen | undefined {
  const scopes = scopesOf(workspace);
  const holding = freezes.flatMap((freeze) => {
    const period = scopes.includes(freeze.scope) && comingPeriod(freeze, now);
    return period && period.start <= now ? { ...freeze, ...period } : [];
  });
  const last = holding.sort((one, other) => one.end - other.end).at(-1);
  return (
    last && {
      reason: last.reason,
      until: new Date(last.end).toISOString(),
      untilText: momentText(last.end, last.timeZone),
    }
  );
}

export const readFrozen = async (tx: Transaction, workspace: Placed): Promise<Frozen | undefined> =>
  frozenBy(await tx.freeze.findMany({ where: { scope: { in: scopesOf(workspace) } } }), workspace);
