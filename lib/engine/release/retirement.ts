import { reachable } from "@/lib/collections/graphs";
import { append, groupBy } from "@/lib/collections/maps";
import { creates, deletes, Offers } from "@/lib/engine/links/offers";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Provider, Retirement } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import { recordKey } from "@/lib/state/state";

export type RetirementInput = Readonly<{
  plan: Pick<Plan, "changes" | "order">;
  providerOf(change: ResourceChange): Pick<Provider, "release" | "claims" | "links">;
  hasDestroyProvisioner(change: ResourceChange): boolean;
  /** The apply deletes something that the change's provider is configured from, such as the machine that it talks to. */
  losesProvider(change: ResourceChange): boolean;
}>;

export const writes = (change: ResourceChange): boolean => creates(change) || change.action === "update";

/** The keys of the deletes that Terraform makes before these. */
function deletedBefore({ order }: RetirementInput["plan"], keys: ReadonlySet<string>): Set<string> {
  const stages = new Map(order.filter((stage) => stage.deletes).map((stage) => [stage.name, stage]));
  const starts = [...stages.values()].filter((stage) => stage.deletes!.some((key) => keys.has(key)));
  const found = reachable(starts, ({ after }) => after.flatMap((name) => stages.get(name) ?? []));
  return new Set([...found].flatMap((stage) => stage.deletes!));
}

/** How each object that a plan deletes is to go, by its key. Each stays for as long as it is in nothing's way. */
export function retirementsOf(input: RetirementInput): Map<string, Retirement> {
  const { plan, providerOf, hasDestroyProvisioner, losesProvider } = input;
  const [doomed, written] = [plan.changes.filter(deletes), plan.changes.filter(writes)];
  // With nothing new to prove itself, there is nothing to keep the old objects for.
  if (doomed.length === 0 || written.length === 0) return new Map();

  const created = groupBy(written.filter(creates), ({ address }) => address.type);
  const createdValues = new Map([...created].map(([type, changes]) => [type, changes.map(({ after }) => after)]));
  function asked(change: ResourceChange): Retirement {
    const { type } = change.address;
    const wanted = providerOf(change).release?.retires(type, change.before, createdValues.get(type) ?? []) ?? "first";
    return losesProvider(change) || (wanted === "last" && hasDestroyProvisioner(change)) ? "first" : wanted;
  }
  const retirements = new Map(doomed.map((change) => [recordKey(change), asked(change)]));

  const claimsOf = (change: ResourceChange, side: "before" | "after"): readonly string[] =>
    providerOf(change).claims?.(change.address.type, change[side]) ?? [];
  const claimants = new Map<string, ResourceChange[]>();
  for (const change of written) for (const claim of claimsOf(change, "after")) append(claimants, claim, change);
  const isInTheWay = (change: ResourceChange): boolean =>
    claimsOf(change, "before").some((claim) => claimants.get(claim)?.some((other) => other !== change));

  const offers = new Offers(doomed, (change) => providerOf(change).links);
  const heldBy = (change: ResourceChange): ResourceChange[] =>
    offers
      .uses(change, change.before)
      .flatMap(({ name }) => offers.removed(name))
      .flatMap((used) => (used.outlivesDelete ? [] : used.change));
  // Through another too: a container that borrows another's volumes holds them itself.
  const holdsAnEarlyDelete = (change: ResourceChange): boolean =>
    !!providerOf(change).links &&
    [...reachable(heldBy(change), heldBy)].some((used) => retirements.get(recordKey(used)) === "first");

  // Nothing says what a plugin's delete or a provisioner does, so Terraform's order holds around them.
  const opaque = doomed.filter((change) => !providerOf(change).release || hasDestroyProvisioner(change));
  const precedesOpaque = deletedBefore(plan, new Set(opaque.map(recordKey)));

  for (const change of doomed) {
    const key = recordKey(change);
    if (retirements.get(key) !== "aside" || change.action !== "delete-create") continue;
    if (!precedesOpaque.has(key) && !isInTheWay(change) && !holdsAnEarlyDelete(change)) retirements.set(key, "swap");
  }
  return retirements;
}

/** For an apply with no undo, in which an object waits only so that a container can keep running until its own turn. */
export function withoutUndo(retirements: ReadonlyMap<string, Retirement>): Map<string, Retirement> {
  const hasSwap = [...retirements.values()].includes("swap");
  return new Map([...retirements].filter(([, retirement]) => hasSwap && retirement !== "aside"));
}
