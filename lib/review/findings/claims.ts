import { append, groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { HostObject } from "@/lib/providers/docker/host";
import { type ExclusiveType, kindOf } from "@/lib/providers/docker/ownership/names";
import { recordKey } from "@/lib/state/state";
import { string, type Value } from "@/lib/values/value";
import { type Context, creates, deletes, hostKey, textAt, writes } from "./detector";

/** Something of which a host has only one. Two claims to it clash if they have the same key, and `overlap`. */
export type Rules<Claim extends Readonly<{ key: string }>> = Readonly<{
  /** The types that compete with each other. */
  types: readonly ExclusiveType[];
  /** `isNew` is false for an object that is there already. */
  planned(type: string, resource: Value, isNew: boolean): Claim[];
  onHost(object: HostObject): Claim[];
  overlap?(one: Claim, other: Claim): boolean;
}>;

export type Rival = Readonly<{
  kind: "host" | "stranger" | "plan" | "old";
  /** Follows "is taken by". */ name: string;
}>;
export type Clash<Claim> = Readonly<{ change: ResourceChange; claim: Claim; rival: Rival }>;

async function onOneHost<Claim extends Readonly<{ key: string }>>(
  context: Context,
  { types, planned, onHost, overlap = () => true }: Rules<Claim>,
  changes: readonly ResourceChange[],
): Promise<Clash<Claim>[]> {
  const held = new Map<
    string,
    Readonly<{ claim: Claim; rival: Rival; /** The only block that it is in the way of. */ block?: string }>[]
  >();
  const wanted: Omit<Clash<Claim>, "rival">[] = [];
  // Objects that the plan deletes or speaks for, so that the host's word on them does not count.
  const covered = new Set<string | undefined>();

  for (const change of changes) {
    const { address, action, before, after } = change;
    const key = recordKey(change);
    const old = before.kind === "null" ? [] : planned(address.type, before, false);
    if (action !== "forget" && (action !== "no-op" || old.length > 0)) covered.add(textAt(before, "id"));
    // The engine deletes a tainted object that has its successor's name just before that create.
    const makesWay = change.reason === "replace_because_tainted" && textAt(before, "name") === textAt(after, "name");
    if (!makesWay && (action === "create-delete" || (deletes(change) && context.deletedLast?.has(key)))) {
      const rival = { kind: "old", name: `the old object of ${key}, which stays until the new one is there` } as const;
      for (const claim of old)
        append(held, claim.key, { claim, rival, block: creates(change) ? undefined : blockAddress(address) });
    }
    for (const claim of after.kind === "null" ? [] : planned(address.type, after, creates(change))) {
      append(held, claim.key, { claim, rival: { kind: "plan", name: key } });
      const isKept = !creates(change) && old.some((had) => had.key === claim.key && overlap(had, claim));
      if (writes(change) && !isKept) wanted.push({ change, claim });
    }
  }
  if (wanted.length === 0) return [];

  for (const type of types) {
    for (const object of (await context.ask(wanted[0].change, (host) => host.objects(type))) ?? []) {
      if (covered.has(object.id)) continue;
      const rival: Rival = object.stranger
        ? { kind: "stranger", name: `a ${kindOf(type)} of ${object.stranger}` }
        : { kind: "host", name: `the ${kindOf(type)} ${context.mention(string(object.name))} on the host` };
      for (const claim of onHost(object)) append(held, claim.key, { claim, rival });
    }
  }
  return wanted.flatMap(({ change, claim }) => {
    const own = blockAddress(change.address);
    const found = held
      .get(claim.key)!
      .find((other) => other.claim !== claim && (other.block ?? own) === own && overlap(other.claim, claim));
    return found ? { change, claim, rival: found.rival } : [];
  });
}

/** The claims that a plan newly makes, and that something else will hold at that moment. What the plan deletes first is free. */
export async function findClashes<Claim extends Readonly<{ key: string }>>(
  context: Context,
  rules: Rules<Claim>,
): Promise<Clash<Claim>[]> {
  const competing = context.changes.filter(
    ({ address }) => address.mode === "managed" && rules.types.some((type) => type === address.type),
  );
  const byHost = groupBy(competing, (change) => hostKey(context, change));
  return (await Promise.all(Array.from(byHost.values(), (changes) => onOneHost(context, rules, changes)))).flat();
}
